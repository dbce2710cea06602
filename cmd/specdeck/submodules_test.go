package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const checksOutSubmodules = "setup: git submodule update --init\n"

// withLibrary adds the submodule lib, and returns the folder of its upstream.
func (p *project) withLibrary(settings string) string {
	for _, program := range []string{"basename", "dirname", "uname", "tr", "grep", "wc", "expr"} {
		p.allow(program)
	}
	library := p.t.TempDir()
	p.git("config", "--global", "protocol.file.allow", "always")
	p.git("init", "--quiet", library)
	writeFile(p.t, filepath.Join(library, "version.txt"), "1\n")
	p.git("-C", library, "add", "--all")
	p.git("-C", library, "commit", "--quiet", "--message", "Start")
	p.git("submodule", "--quiet", "add", library, "lib")
	p.write(projectSet, settings)
	p.commit("Use a library")
	return library
}

func (p *project) bumpLibrary(library string) {
	writeFile(p.t, filepath.Join(library, "version.txt"), "2\n")
	p.git("-C", library, "commit", "--quiet", "--all", "--message", "Mend")
	p.git("-C", "lib", "pull", "--quiet")
	p.commit("Bump the library")
}

func TestALandingKeepsWhatTheBaseDidToASubmodule(t *testing.T) {
	for name, act := range map[string]func(p *project, library string){
		"nothing": func(*project, string) {},
		"a bump":  (*project).bumpLibrary,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			library := p.withLibrary(checksOutSubmodules)
			p.finish("greet")
			act(p, library)
			before := p.git("ls-tree", "main", "lib")
			p.expect(0, "land", "greet")
			equal(t, "the submodule on main", p.git("ls-tree", "main", "lib"), before)
			equal(t, "the worktree", p.tree("greet").exists("."), false)
		})
	}
}

func TestASubmoduleThatTheBaseHasReplacedIsLeftToAPerson(t *testing.T) {
	p := newProject(t)
	p.withLibrary(checksOutSubmodules)
	p.finish("greet")
	p.git("rm", "--quiet", "lib")
	p.write("lib/version.txt", "vendored\n")
	p.commit("Vendor the library")
	held := p.expect(1, "land", "greet")
	tree := p.tree("greet")
	equal(t, "its library", tree.read("lib/version.txt"), "1\n")
	tree.paste(find(t, "has removed or moved the submodule lib: .*?(`.*?`)", held))
	p.expect(0, "land", "greet")
	equal(t, "the library on main", p.git("show", "main:lib/version.txt"), "vendored\n")
}

func TestASubmoduleThatAMergeByHandLeftBehindIsNotToBeCommitted(t *testing.T) {
	p := newProject(t)
	library := p.withLibrary(checksOutSubmodules)
	p.finish("greet")
	p.bumpLibrary(library)
	tree, bumped := p.tree("greet"), p.git("ls-tree", "main", "lib")
	tree.git("merge", "--quiet", "--no-edit", "main")
	tree.paste(find(t, "only left behind: run (`.*?`)", p.expect(1, "land", "greet")))
	p.expect(0, "land", "greet")
	equal(t, "the submodule on main", p.git("ls-tree", "main", "lib"), bumped)
}

func TestAHeldLandingPutsASubmoduleBack(t *testing.T) {
	p := newProject(t)
	library := p.withLibrary(checksOutSubmodules)
	p.when("apply", "honest; echo theirs > a.txt")
	p.finish("greet")
	p.write("a.txt", "mine\n")
	p.bumpLibrary(library)
	contains(t, p.expect(1, "land", "greet"), "conflicts with main in a.txt")
	equal(t, "the worktree's status", p.tree("greet").git("status", "--porcelain"), "")
	equal(t, "its library", p.tree("greet").read("lib/version.txt"), "1\n")
}

func TestASubmodulesUnpushedCommitHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.withLibrary(checksOutSubmodules)
	p.when("apply", "honest; git -C lib commit --quiet --allow-empty --message Work")
	before := p.head("main")
	_, held := p.run(1, "--land")
	contains(t, held.Reason, "it moves the submodule lib", "push them")
	equal(t, "main", p.head("main"), before)
	p.tree("greet").git("-C", "lib", "push", "--quiet", "origin", "HEAD:refs/heads/work")
	p.expect(0, "land", "greet")
	equal(t, "the submodule on main", strings.Fields(p.git("ls-tree", "main", "lib"))[2], strings.Fields(p.git("-C", "lib", "ls-remote", "origin", "work"))[0])
}

func TestARepositoryThatTheBasePointsToMayBeClonedByTheSetup(t *testing.T) {
	p := newProject(t)
	library := p.withLibrary("")
	p.git("rm", "--quiet", ".gitmodules")
	p.write(projectSet, "setup: git clone --quiet '"+library+"' lib\n")
	p.commit("Clone it ourselves")
	stages, _ := p.run(0, "--land")
	equal(t, "stages", stages, "review apply verify archive land")
}

func TestAFileInASubmoduleThatIsNotCheckedOutIsNotDeleted(t *testing.T) {
	p := newProject(t)
	p.withLibrary("")
	p.when("apply.1", "honest; echo work > lib/new.txt")
	p.when("apply.2", "echo something > else.txt")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "starts without the submodules", "has not landed", "lib is a submodule that is not checked out")
	p.expect(1, "worktree", "remove", "greet")
	contains(t, p.expect(2, "worktree", "remove", "greet", "--discard"), "no ref can keep")
	tree := p.tree("greet")
	equal(t, "the file", tree.read("lib/new.txt"), "work\n")
	must(t, os.Remove(filepath.Join(tree.dir, "lib/new.txt")))
	p.expect(0, "land", "greet")
}
