package main_test

import (
	"os"
	"strings"
	"testing"
)

func TestAFileThatWasCopiedInDoesNotLandUnderAnotherName(t *testing.T) {
	for name, script := range map[string]string{
		"moved": "mv web front", "replaced": "cp -r web front; echo KEY=test > web/.env",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.allow("cp")
			p.write(".gitignore", "/web/.*\n")
			p.write(".worktreeinclude", "web/.*\n")
			p.write("web/example", "KEY=your own\n")
			p.commit("Begin")
			p.write("web/.env", "KEY=secret\n")
			p.write("web/.defaults", "KEY=your own\n")
			p.write("web/.options", "{}\n")
			p.when("apply", "honest; "+script)
			contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "commit will have front/.env")
			equal(t, "what landed", p.git("ls-files", "front"), "front/.defaults\nfront/.options\nfront/example\n")
			lacks(t, p.prompt("verify.1"), "secret")
		})
	}
}

func TestACopyOfAFileThatWasCopiedInLandsOnlyIfItIsAccepted(t *testing.T) {
	p := newProject(t)
	p.allow("cp")
	p.write(".gitignore", "/deps/\n")
	p.write(".worktreeinclude", "deps/\n")
	p.commit("Begin")
	p.write("deps/lib.js", "function lib() {}\n")
	p.when("apply", "honest; cp deps/lib.js lib.js")
	held := p.expect(1, "run", "greet", "--land", "--pause", "never")
	contains(t, held, "lib.js, copied from what .worktreeinclude names")
	followOneAnother(t, p.prompt("verify.1"), "copies of ones that git ignores", "lib.js")
	equal(t, "the reviewer is given its text", strings.Contains(p.prompt("verify.1"), "function lib"), false)
	p.paste(find(t, "accept it with(.*)", held))
	equal(t, "what landed", p.read("lib.js"), "function lib() {}\n")
}

func includingProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.allow("cp")
	p.write(".gitignore", "/.env\n")
	p.write(".worktreeinclude", ".env\n")
	p.write(".env.example", "KEY=yours\n")
	p.commit("Begin")
	p.write(".env", "KEY=the-real-one\n")
	return p
}

func TestASecretThatIsCopiedOverATrackedFileIsFollowed(t *testing.T) {
	p := includingProject(t)
	p.when("apply", "tick 1.1; tick 1.2; tick 1.3; cp .env .env.example")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "branch gets .env.example", "its commits hold .env.example")
	followOneAnother(t, p.prompt("verify.1"), "copies of ones that git ignores", ".env.example")
	lacks(t, p.prompt("verify.1"), "the-real-one")
}

func TestASecretBehindACopiedLinkIsFollowed(t *testing.T) {
	for name, redirect := range map[string]string{"added to": ">>", "overwritten": ">"} {
		t.Run(name, func(t *testing.T) {
			p := includingProject(t)
			must(t, os.Rename(p.dir+"/.env", p.dir+"/../shop.env"))
			must(t, os.Symlink("../shop.env", p.dir+"/.env"))
			p.when("apply", "honest; cp .env env.backup; echo GREETING=hi "+redirect+" .env")
			contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold env.backup")
			lacks(t, p.prompt("verify.1"), "the-real-one")
		})
	}
}

func TestASecretInALinkedFolderIsFollowed(t *testing.T) {
	p := includingProject(t)
	must(t, os.Remove(p.dir+"/.env"))
	p.write("../vault/live/key.pem", "the-real-one\n")
	must(t, os.Symlink("../vault", p.dir+"/.env"))
	p.when("apply", "honest; cp .env/live/key.pem key.pem")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold key.pem")
	lacks(t, p.prompt("verify.1"), "the-real-one")
}

func TestACopyThatHasBeenRewrittenIsReviewed(t *testing.T) {
	p := includingProject(t)
	p.when("apply.1", "honest; cp .env settings.txt")
	p.when("verify.1", finds("settings.txt", 1, ""))
	p.when("apply.2", "echo DEBUG=1 >> settings.txt")
	p.when("verify.2", finds("settings.txt", 2, ""))
	p.when("apply.3", "echo 'wholly new' > settings.txt")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold settings.txt")
	lacks(t, p.prompt("verify.2"), "the-real-one")
	contains(t, p.prompt("verify.3"), "+wholly new")
}

func TestASecretThatACheckCopiesIsFollowed(t *testing.T) {
	const check = "checks: {test: 'test ! -e sum.sh || cp .env .env.test'}\n"
	t.Run("in a change", func(t *testing.T) {
		p := includingProject(t)
		p.write(projectSet, check)
		p.commit("Check")
		p.when("apply", "honest; echo 'echo 3' > sum.sh")
		said := p.expect(1, "run", "greet", "--land", "--pause", "never")
		contains(t, said, "its commits hold .env.test")
		equal(t, "warnings", strings.Count(said, "look before you push"), 1)
		lacks(t, p.prompt("verify.1"), "the-real-one")
	})
	t.Run("in a repair", func(t *testing.T) {
		p := includingProject(t)
		plantFault(p)
		p.write(projectSet, check)
		p.when("apply", "echo 'echo 3' > sum.sh")
		contains(t, p.expect(1, "land", p.review(0, "--base", "main", "--fix").Name), "its commits hold .env.test")
		lacks(t, p.prompt("verify.1")+p.prompt("verify.2"), "the-real-one")
	})
	t.Run("in a review that commits nothing", func(t *testing.T) {
		p := includingProject(t)
		plantFault(p)
		p.write(projectSet, check)
		lacks(t, p.expect(1, "review", "--base", "main"), "look before you push")
		lacks(t, p.prompt("verify.1"), "the-real-one")
	})
}

func TestASecretThatIsCopiedBeforeApplyIsFollowed(t *testing.T) {
	for name, settings := range map[string]string{"by a check": "checks: {test: 'cp .env .env.example'}", "by the setup": "setup: cp .env .env.example"} {
		t.Run(name, func(t *testing.T) {
			p := includingProject(t)
			p.write(projectSet, settings+"\n")
			contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold .env.example")
			lacks(t, p.prompt("verify.1"), "the-real-one")
		})
	}
}

func TestASecretBehindALinkIsFollowedThoughItsRunIsKilled(t *testing.T) {
	p := includingProject(t)
	must(t, os.Rename(p.dir+"/.env", p.dir+"/../shop.env"))
	must(t, os.Symlink("../shop.env", p.dir+"/.env"))
	p.killInApply("cp .env env.backup; echo GREETING=hi >> .env", "--land", "--pause", "never")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold env.backup")
	lacks(t, p.prompt("verify.1"), "the-real-one")
}

func TestASecretIsFollowedThoughItsRunIsKilled(t *testing.T) {
	for program, c := range map[string]struct {
		exit int
		says string
	}{"cp": {1, "its commits hold env.backup"}, "mv": {0, "landed on main"}} {
		t.Run(program, func(t *testing.T) {
			p := includingProject(t)
			p.killInApply(program+" .env env.backup", "--land", "--pause", "never")
			contains(t, p.expect(c.exit, "run", "greet", "--land", "--pause", "never"), c.says)
			lacks(t, p.prompt("verify.1"), "the-real-one")
			equal(t, "the secret on main", p.exists("env.backup"), false)
		})
	}
}

func TestASecretThatAPersonCommitsIsFollowed(t *testing.T) {
	for name, first := range map[string][]string{"before verify": {"--stage", "apply"}, "after the archive": {"--pause", "never"}} {
		t.Run(name, func(t *testing.T) {
			p := includingProject(t)
			p.expect(0, append([]string{"run", "greet", "--worktree"}, first...)...)
			p.tree("greet").write(".env.example", p.read(".env"))
			p.tree("greet").commit("Give an example")
			contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold .env.example")
			lacks(t, p.prompt("verify.1"), "the-real-one")
		})
	}
}

func TestASecretIsFollowedIntoANewWorktreeOfItsBranch(t *testing.T) {
	p := includingProject(t)
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	p.tree("greet").write(".env.example", p.read(".env"))
	p.tree("greet").commit("Give an example")
	must(t, os.RemoveAll(p.tree("greet").dir))
	p.expect(0, "worktree", "add", "greet")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its commits hold .env.example")
	lacks(t, p.prompt("verify.1"), "the-real-one")
}

func TestTheTemplateOfACopiedFileOnABorrowedBranchIsNoSecret(t *testing.T) {
	p := includingProject(t)
	p.git("switch", "--quiet", "--create", "greet")
	p.write(".env.example", "KEY=yours\nPORT=3000\n")
	p.commit("Document the port")
	p.write(".env", p.read(".env.example"))
	p.git("switch", "--quiet", "main")
	p.expect(0, "worktree", "add", "greet", "--branch", "greet")
	lacks(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "may hold secrets")
}

func TestASecretInAMendByHandIsFollowed(t *testing.T) {
	p := includingProject(t)
	plantFault(p)
	p.write(globalSet, `{"maxStageAttempts": 2}`)
	p.when("apply", "echo 'echo 4' > sum.sh")
	r := p.review(1, "--base", "main", "--fix")
	w := p.tree(r.Name)
	w.write("sum.sh", "echo 3\n")
	w.write(".env.example", w.read(".env"))
	must(t, os.Rename(w.dir+"/.env", w.dir+"/moved.env"))
	contains(t, p.expect(0, "run", r.Name, "--stage", "verify"), "commit will have moved.env", "branch gets .env.example")
	lacks(t, p.prompt("verify.3"), "the-real-one")
	contains(t, p.expect(1, "land", r.Name), "its commits hold .env.example")
}

func TestACopyThatNoCommitTakesIsNoCauseForAlarm(t *testing.T) {
	p := includingProject(t)
	p.write(projectSet, "setup: cp .env .env.local\n")
	lacks(t, p.expect(0, "review", "--full", "--fix"), "branch gets")
}
