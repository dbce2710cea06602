package main_test

import (
	"fmt"
	"net/http"
	"runtime"
	"testing"
)

func TestAFileThatGitComesToIgnoreIsNeitherLostNorQuoted(t *testing.T) {
	p := newProject(t)
	p.write(".env", "KEY=secret\n")
	p.when("apply", "honest; echo .env > .gitignore; echo MORE=1 >> .env")
	p.when("verify", "honest; echo RAN=1 >> .env")
	lacks(t, p.expect(0, "run", "greet", "--pause", "never"), "took away")
	lacks(t, p.prompt("verify.1"), "secret")
}

func TestAnIgnoredFileThatIsMovedIsNamed(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", ".env\ndata\nbuilt\n")
	p.commit("Ignore them")
	for _, name := range []string{".env", "data/rows", "built"} {
		p.write(name, "mine\n")
	}
	p.when("apply", "rm built; honest; mv .env dev.env; mv data kept")
	said := p.expect(0, "run", "greet", "--stage", "apply")
	contains(t, said, "moved your .env and data, which git ignores, to dev.env and kept.")
	lacks(t, said, "built")
}

func TestAFileThatIsMovedOutOfAnIgnoredFolderIsNamed(t *testing.T) {
	p := newProject(t)
	p.allow("cp")
	p.allow("ln")
	p.write(".gitignore", "data\n")
	p.write("sample.csv", "none\n")
	p.commit("Ignore the data")
	for _, name := range []string{"copied", "linked", "own.csv", "raw/rows.csv"} {
		p.write("data/"+name, name+"\n")
	}
	for i := range 2500 {
		p.write(fmt.Sprintf("data/cache/deep/%d", i), "")
	}
	p.when("apply", "honest; cp -p data/copied .; ln data/linked .; mv data/raw/rows.csv .; mv data/own.csv sample.csv")
	contains(t, p.expect(0, "run", "greet", "--stage", "apply"), "moved your data/raw/rows.csv and data/own.csv, which git ignores, to rows.csv and sample.csv.")
}

func TestAFileThatACheckHasGitIgnoreIsNoEditOfTheReviewers(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: "[ ! -d cache ] || echo '*' > cache/.gitignore"}`)
	p.allow("mkdir")
	p.when("apply", "honest; mkdir cache; echo made > cache/file")
	p.run(0)
}

func TestWhatARollbackExposesIsNotCommitted(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "honest; echo .env > .gitignore; echo KEY=secret > .env")
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	contains(t, p.expect(0, "rollback", "greet", "--to", "apply"), "no longer ignored by git: .env")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "git does not ignore, such as .env")
	p.tree("greet").git("clean", "--quiet", "--force", ".env")
	p.expect(0, "run", "greet", "--land", "--pause", "never")
	equal(t, "the secret on main", p.exists(".env"), false)
}

func TestAFileWhoseNameIsNotUTF8IsUndone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such a name")
	}
	p := newProject(t)
	p.when("review", `honest; echo note > "$(printf 'caf\351')"`)
	p.run(1, "--stage", "review")
	p.expect(0, "decide", "H1", "undo")
	equal(t, "the file", p.exists("caf\xe9"), false)
}

func TestSafeCRLFStopsNoSnapshot(t *testing.T) {
	p := newProject(t)
	p.write(".gitattributes", "* text=auto\n")
	p.commit("Normalise")
	p.git("config", "core.safecrlf", "true")
	p.write("export.csv", "a,b\r\n")
	p.run(0)
}

func TestGeneratedFilesHideNoEditFromTheReviewer(t *testing.T) {
	p := newProject(t)
	p.write("source.txt", "old\n")
	p.commit("Begin")
	p.when("apply", "honest; echo new > source.txt; i=0; while [ $i -lt 620 ]; do i=$((i+1)); : > gen$i; done")
	p.run(0)
	contains(t, p.prompt("verify.1"), "-old\n+new", "To list them all, run `git diff --stat ")
}

func TestTheDiffNamesALinkAndAnExecutable(t *testing.T) {
	p := newProject(t)
	p.allow("ln")
	p.allow("chmod")
	p.when("apply", "honest; ln -s elsewhere link; echo : > tool; chmod +x tool")
	_, last := p.run(0, "--stage", "apply")
	followOneAnother(t, p.serve().get(http.StatusOK, "/runs/"+last.RunID+"?tab=diff"), "<code>link ", "symbolic link", "<code>tool ", "executable")
}

func TestAnEditThatGitIsToldToOverlookIsNotLost(t *testing.T) {
	for _, flag := range []string{"--assume-unchanged", "--skip-worktree"} {
		t.Run(flag, func(t *testing.T) {
			p := newProject(t)
			p.write("code.txt", "base\n")
			p.write("local.txt", "base\n")
			p.commit("Begin")
			p.when("apply.1", "honest; git update-index "+flag+" code.txt local.txt; echo work > code.txt")
			p.when("apply.2", "git update-index --no"+flag[1:]+" code.txt")
			p.run(0, "--worktree")
			contains(t, p.prompt("apply.2"), "git is told to overlook code.txt")
			equal(t, "the branch's file", p.git("show", "greet:code.txt"), "work\n")

			p.tree("greet").write("local.txt", "mine\n")
			contains(t, p.expect(1, "land", "greet"), "git is told to overlook local.txt")
			ref := find(t, `kept as (\S+)\.`, p.expect(0, "worktree", "remove", "greet", "--discard"))
			equal(t, "what is kept", p.git("show", ref+":local.txt"), "mine\n")
		})
	}
}

func TestWhatTheSetupHasGitOverlookHoldsNoLanding(t *testing.T) {
	p := newProject(t)
	p.write("config.ini", "password=\n")
	p.write(projectSet, "setup: git update-index --skip-worktree config.ini && echo password=local > config.ini\n")
	p.withLargeFile()
	p.run(0, "--worktree")
	p.tree("greet").git("update-index", "--assume-unchanged", "big.bin")
	p.tree("greet").touch("big.bin")
	p.expect(0, "land", "greet")
	equal(t, "what landed", p.read("config.ini"), "password=\n")
}

func TestADiscardLeavesTheSetupsConfigOutOfGit(t *testing.T) {
	p := newProject(t)
	p.write("config.ini", "password=\n")
	p.write(projectSet, "setup: git update-index --skip-worktree config.ini && echo password=local > config.ini && test -e "+p.ctl+"/mended\n")
	p.commit("Begin")
	contains(t, p.expect(1, "run", "greet", "--worktree", "--pause", "never"), "setup")
	p.release("mended")
	p.run(0, "--worktree")
	ref := find(t, `kept as (\S+)\.`, p.expect(0, "worktree", "remove", "greet", "--discard"))
	equal(t, "what is kept", p.git("show", ref+":config.ini"), "password=\n")
}

func TestADiscardKeepsWhatWasOnlyStaged(t *testing.T) {
	p := newProject(t)
	p.write("code.txt", "base\n")
	p.commit("Begin")
	p.run(0, "--worktree", "--stage", "review")
	tree := p.tree("greet")
	tree.write("code.txt", "precious\n")
	tree.git("add", "code.txt")
	tree.write("code.txt", "base\n")
	ref := find(t, `kept as (\S+)\.`, p.expect(0, "worktree", "remove", "greet", "--discard"))
	equal(t, "what is kept", p.git("show", ref+"^2:code.txt"), "precious\n")
}

func TestAGitThatSeesNoEditsRefusesARun(t *testing.T) {
	p := newProject(t)
	p.git("config", "core.ignoreStat", "true")
	p.write("code.txt", "base\n")
	p.commit("Begin")
	contains(t, p.expect(1, "doctor"), "core.ignoreStat")
	said := p.expect(2, "run", "greet", "--pause", "never")
	must(t, p.command("sh", "-c", find(t, "`(git config .*?)`", said)).Run())
	p.when("apply.1", "honest; echo work > code.txt")
	p.run(0)
	contains(t, p.prompt("verify.1"), "+work")
}
