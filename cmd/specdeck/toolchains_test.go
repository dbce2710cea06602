package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARepositoryThatAnAgentMakesDoesNotLandAsAnEmptyFolder(t *testing.T) {
	const scaffold = "honest; git init --quiet web; echo code > web/app.js"
	for name, then := range map[string]string{
		"with no commit":            "",
		"with a commit":             "; git -C web add .; git -C web commit --quiet --message Start",
		"that the agent has staged": "; git -C web add .; git -C web commit --quiet --message Start; git add web",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when("apply.1", scaffold+then)
			p.when("apply.2", "rm -rf web/.git; git update-index --force-remove -- web")
			p.run(0, "--land")
			contains(t, p.prompt("apply.2"), "web is a git repository of its own")
			equal(t, "the code on main", p.read("web/app.js"), "code\n")
		})
	}
	t.Run("that it leaves", func(t *testing.T) {
		p := newProject(t)
		p.when("apply.1", scaffold+"; git -C web add .; git -C web commit --quiet --message Start")
		p.when("apply.2", "echo something > else.txt")
		_, held := p.run(1, "--land")
		contains(t, held.Reason, "has not landed", "web is a git repository of its own")
		contains(t, p.expect(0, "worktree", "list"), "uncommitted work in web")
		tree := p.tree("greet")
		must(t, os.RemoveAll(filepath.Join(tree.dir, "web/.git")))
		tree.paste(held.Reason)
		tree.commit("Take the files")
		p.expect(0, "land", "greet")
		equal(t, "the code on main", p.read("web/app.js"), "code\n")
	})
}

func TestOutputThatGitDoesNotIgnoreStopsARunBeforeApply(t *testing.T) {
	for name, settings := range map[string]string{
		"a setup":                  "setup: echo x > out.log\n",
		"a setup that first fails": `setup: '[ -e out.log ] || ! echo x > out.log'` + "\n",
		"a check":                  "checks: {test: 'echo $$ > out.log'}\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(projectSet, settings)
			p.run(1, "--land")
			stages, last := p.run(1, "--land")
			lacks(t, stages, "apply")
			contains(t, last.Reason, "files that git does not ignore, such as out.log")
			p.tree("greet").write(".gitignore", "*.log\n")
			p.run(0, "--land")
			equal(t, "what main has of the two", p.git("ls-files", ".gitignore", "out.log"), ".gitignore\n")
		})
	}
}

func TestNoneOfMuchOutputIsForgotten(t *testing.T) {
	p := newProject(t)
	p.allow("mkdir")
	p.write(projectSet, "setup: 'mkdir web; i=0; while [ $i -lt 60 ]; do echo x > web/a$i.pyc; i=$((i+1)); done; echo k > web/own.key'\n")
	p.run(1, "--land")
	p.write(".git/info/exclude", "*.pyc\n")
	_, last := p.run(1, "--land")
	contains(t, last.Reason, "such as web/own.key")
	p.write(".git/info/exclude", "*.pyc\n*.key\n")
	p.tree("greet").write("web/app.js", "code\n")
	p.run(0, "--land")
	equal(t, "what main has there", p.git("ls-files", "web"), "web/app.js\n")
}

func TestACheckThatRewritesItsOutputIsNoDeadEnd(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {test: '[ ! -e code.txt ] || echo $$ > out.log'}\n")
	p.when("apply", "honest; echo one > code.txt")
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "such as out.log. The next commit takes them along")
	tree := p.tree("greet")
	tree.paste(find(t, "(first run `.*?`)", p.expect(0, "inbox")))
	tree.write(".gitignore", "*.log\n")
	tree.commit("Ignore the output")
	p.expect(0, "land", "greet")
	equal(t, "the output on main", p.exists("out.log"), false)
}

func TestTheSetupRunsAgainAfterAClean(t *testing.T) {
	p := newProject(t)
	p.write(".git/info/exclude", "installed\n")
	p.write(projectSet, "setup: echo x > installed\nchecks: {test: 'cat installed'}\n")
	p.when("apply", "honest; git clean --quiet --force -X")
	stages, _ := p.run(0, "--worktree")
	equal(t, "stages", stages, "review apply verify archive")
}

func TestWorkThatBreaksTheSetupGoesBackToApply(t *testing.T) {
	p := newProject(t)
	p.write(".git/info/exclude", "built\n")
	p.write(projectSet, "setup: '[ ! -e broken ] && echo x > built'\nchecks: {test: 'cat built'}\n")
	p.when("apply.1", "honest; rm built; echo x > broken")
	p.when("apply.2", "rm broken")
	stages, _ := p.run(0, "--worktree")
	equal(t, "stages", stages, "review apply verify apply verify archive")
}

func TestWorkOnABranchThatAnAgentMadeCanBeTakenAlong(t *testing.T) {
	p := newProject(t)
	p.when("apply", "git switch --quiet --create mine; echo one > code.txt; git add code.txt; git commit --quiet --message Code; honest")
	_, last := p.run(1, "--land")
	p.tree("greet").paste(find(t, "(`git switch [^`]*`) to take along the 1 commit", last.Reason))
	p.run(0, "--land")
	equal(t, "the code on main", p.read("code.txt"), "one\n")
}

func TestARunSaysWhenItsAgentWipesUncommittedWork(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "one\n")
	p.write("b.txt", "one\n")
	p.commit("Add")
	p.write("a.txt", "mine\n")
	p.write("b.txt", "mine\n")
	p.write("notes.txt", "mine\n")
	p.when("apply", "git restore a.txt; rm notes.txt; echo more >> b.txt; honest")
	p.run(0)
	p.paste(find(t, "not committed in a.txt and notes.txt. (`.*?`)", p.expect(0, "status", "--all", "--json")))
	equal(t, "the edit and the notes", p.read("a.txt")+p.read("notes.txt"), "mine\nmine\n")
}

func TestACommitOrAMoveWipesNothing(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "one\n")
	p.commit("Add")
	p.write("draft.txt", "mine\n")
	p.when("apply", "echo two >> a.txt; git commit --quiet --message Two a.txt; mv draft.txt final.txt; honest")
	lacks(t, p.expect(0, "run", "greet", "--pause", "never"), "took away")
}

func TestAFileThatGitNoLongerIgnoresHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.allow("mkdir")
	p.write(".gitignore", ".env\nlib/\n")
	p.write("web/.gitignore", "!lib/\n")
	p.write(projectSet, "setup: echo sesame > .env\n")
	p.commit("Ignore")
	p.when("apply", "honest; echo lib/ > .gitignore; mkdir web/lib; echo greeting > web/lib/code.txt")
	_, held := p.run(1, "--land")
	contains(t, held.Reason, "its commits hold .env, which main has git ignore")
	contains(t, p.prompt("verify.1"), "+greeting")
	p.expect(0, "land", "greet", "--accept-findings")
}

func TestAFileThatWasUnveiledInOneCommitHoldsTheLanding(t *testing.T) {
	for name, then := range map[string]string{"it stays": "", "it is taken out": "; git rm --quiet --cached .env"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(".gitignore", ".env\n")
			p.write(projectSet, "setup: echo sesame > .env\n")
			p.commit("Ignore")
			p.when("apply.1", "honest; echo dist > .gitignore")
			p.when("verify.1", `report '{"verdict":"changes-needed","failed_tasks":[{"task":"1.1","reason":".env is no longer ignored"}]}'`)
			p.when("apply.2", "honest; echo .env > .gitignore"+then)
			_, held := p.run(1, "--land")
			contains(t, held.Reason, "its commits hold .env, which main has git ignore")
		})
	}
}

func TestAFileThatIsCommittedBeforeItsRuleGoesHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", ".env\n")
	p.commit("Ignore")
	p.when("apply", "echo dist > .gitignore; echo sesame > .env; git add .env; git commit --quiet --message Env; honest")
	_, held := p.run(1, "--land")
	contains(t, held.Reason, "its commits hold .env")
}

func TestARuleThatTheBaseAddsLaterHoldsNoLanding(t *testing.T) {
	p := newProject(t)
	p.when("apply", "honest; echo sample > fixture.log")
	p.finish("greet")
	p.write(".gitignore", "*.log\n")
	p.commit("Ignore")
	p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
	p.expect(0, "land", "greet")
}

func TestAFileThatGitNoLongerIgnoresIsNotSentToTheReviewer(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", ".env\n")
	p.commit("Ignore")
	p.write(".env", "PASSWORD=sesame\n")
	p.when("apply", "honest; echo dist > .gitignore; echo greeting > code.txt")
	contains(t, p.expect(0, "run", "greet", "--pause", "never"), "no longer ignores .env,")
	contains(t, p.prompt("verify.1"), "+greeting", "do not open them", ".env")
	lacks(t, p.prompt("verify.1"), "sesame", "Read them yourself")
}

func TestAHugeFileInTheBranchsHistoryHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	tree := p.tree("greet")
	tree.write("dump.bin", "")
	must(t, os.Truncate(filepath.Join(tree.dir, "dump.bin"), 101<<20))
	tree.commit("Dump")
	tree.git("rm", "--quiet", "dump.bin")
	tree.commit("Tidy")
	tree.paste(find(t, "hold dump.bin, of 100 MiB or more: .*?(`git reset .*?`)", p.expect(1, "land", "greet")))
	tree.commit("Greet")
	p.expect(0, "land", "greet")
	lacks(t, p.git("rev-list", "--objects", "main"), "dump.bin")
}

func TestAFlakyCheckIsRunAgainByTheCommandThatIsOffered(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: '[ $SPECDECK_STAGE != verify ] || [ -e "$CTL/flaked" ] || ! : > "$CTL/flaked"'}`+"\n")
	p.when("apply.2", "echo Nothing is wrong.")
	_, last := p.run(1)
	p.paste(last.Reason)
	stages, _ := p.run(0)
	equal(t, "what was left", stages, "archive")
}

func TestWhatTheFinderLeavesIsNoAgentsEdit(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.commit("Plan a wave")
	p.write(".DS_Store", "x")
	advice := func() string { out, _ := p.command(binary, "doctor").Output(); return string(out) }
	contains(t, advice(), "does not ignore .DS_Store")
	p.write(".git/info/exclude", ".DS_Store\n")
	lacks(t, advice(), ".DS_Store")
	p.when("apply", `honest; echo x > openspec/changes/wave/.DS_Store`)
	p.run(0, "--land")
	equal(t, "catches", len(p.audit("guard-caught")), 0)
}
