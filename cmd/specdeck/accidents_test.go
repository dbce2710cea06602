package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestABranchThatLosesItsFirstCommitGoesNoFurther(t *testing.T) {
	for name, c := range map[string]struct {
		accident, remedy string
		shimStays        bool
	}{
		"an amend": {"honest; rm shim.txt; git add --all; git commit --quiet --amend --no-edit", "reset", false},
		"a reset":  {"git reset --quiet --hard HEAD~; honest", "merge", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("shim.txt", "for now\n")
			p.commit("Shim it")
			p.when("apply.1", c.accident)
			contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never"), "its branch has lost")
			refusal := p.expect(2, "run", "greet", "--land", "--pause", "never")
			p.tree("greet").paste(find(t, "(`git "+c.remedy+" [^`]+`)", refusal))
			p.expect(0, "run", "greet", "--land", "--pause", "never")
			equal(t, "the shim", p.exists("shim.txt"), c.shimStays)
		})
	}
}

func TestAReviewerThatLooksAtAnOlderCommitLeavesAWayBack(t *testing.T) {
	p := newProject(t)
	p.when("verify.1", "honest; git checkout --quiet HEAD~")
	ending := p.expect(1, "run", "greet", "--land", "--pause", "never")
	p.tree("greet").paste(ending[len(find(t, "(?s)^(.*)has left its branch", ending)):])
	p.expect(0, "run", "greet", "--land", "--pause", "never")
	equal(t, "the work", p.exists("notes/greet/1.1.md"), true)
}

func TestAStashThatAnAgentPopsIsPutBack(t *testing.T) {
	for _, stage := range []string{"apply", "verify"} {
		t.Run(stage, func(t *testing.T) {
			p := newProject(t)
			p.write("app.txt", "one\n")
			p.commit("Begin")
			p.write("app.txt", "half done\n")
			p.write("draft.txt", "mine\n")
			p.git("stash", "push", "--quiet", "--include-untracked", "--message", "later")
			p.when(stage+".1", "git stash >&2; git stash pop >&2; honest")
			contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "was popped into the worktree")
			equal(t, "main", p.read("app.txt") == "one\n" && !p.exists("draft.txt"), true)
			equal(t, "the stash", p.git("stash", "list"), "stash@{0}: On main: later\n")
		})
	}
}

func TestAStashIsPutBackThoughTheAgentHasEditedWhatItPopped(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "one\n")
	p.write("old.txt", "stays\ngoes\n")
	p.commit("Begin")
	p.write("app.txt", "half done\nuntested\n")
	p.write("old.txt", "stays\n")
	p.git("stash", "push", "--quiet", "--message", "later")
	p.when("apply.1", `git stash pop >&2; honest; printf 'half done\ntested\n' > app.txt; echo more >> old.txt`)
	contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "was popped into the worktree")
	equal(t, "main", p.read("app.txt"), "one\n")
	equal(t, "the stash", p.git("stash", "list"), "stash@{0}: On main: later\n")
}

func TestAStashThatItsOwnerPopsStaysPopped(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "one\n")
	p.commit("Begin")
	p.write("app.txt", "one\nmine\n")
	p.git("stash", "push", "--quiet")
	p.when("apply", "await apply; honest; echo mine >> app.txt; echo theirs >> app.txt")
	p.detach("--worktree", "--stage", "apply")
	p.awaiting("apply")
	p.git("stash", "pop", "--quiet")
	p.release("apply")
	p.ended("completed")
	equal(t, "the stash", p.git("stash", "list"), "")
	equal(t, "the agent's work", p.tree("greet").read("app.txt"), "one\nmine\ntheirs\n")
}

func TestWhatAnotherBranchBringsToItsChangeStays(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.commit("Plan more")
	p.expect(0, "run", "wave", "--worktree", "--stage", "apply")
	p.when("apply", "git merge --quiet --no-edit wave; honest")
	lacks(t, p.expect(0, "run", "greet", "--worktree", "--stage", "apply"), "guard")
	contains(t, p.tree("greet").read(changesFolder+"wave/tasks.md"), "[x] 1.1")
}

func TestEditsToOtherChangesDoNotLand(t *testing.T) {
	const old = changesFolder + "archive/2025-01-01-old/proposal.md"
	p := newProject(t)
	p.addChange("wave", "")
	p.write(old, "History\n")
	p.commit("Plan more")
	tasks := p.read(changesFolder + "wave/tasks.md")
	p.when("apply", `honest; TASKS=openspec/changes/wave/tasks.md; tick 1.1; echo more > openspec/changes/wave/design.md; rm `+old+"; git commit --quiet --all --message Tidy")
	contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "another change was edited during apply")
	equal(t, "what landed", p.read(changesFolder+"wave/tasks.md")+p.read(old), tasks+"History\n")
	equal(t, "a new document", p.exists(changesFolder+"wave/design.md"), false)
}

func TestWhatAnAgentOverwritesInTheCheckoutIsNamedWithItsWayBack(t *testing.T) {
	const old, draft = changesFolder + "archive/2025-01-01-old/proposal.md", changesFolder + "wave/proposal.md"
	for name, c := range map[string]struct{ stage, file, said string }{
		"a draft":        {"apply", "draft.txt", "had not committed in draft.txt"},
		"during propose": {"propose", "draft.txt", "had not committed in draft.txt"},
		"another change": {"apply", draft, "had not committed in " + draft},
		"the archive":    {"apply", old, "the archive was edited"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(old, "Mine\n")
			p.commit("File it")
			p.addChange("wave", "")
			p.write(c.file, "Mine\n")
			p.when(c.stage, "honest; echo More >> "+proposalFile+"; echo other > "+c.file)
			said := p.expect(0, "run", "greet", "--stage", c.stage)
			p.paste(find(t, "(?i)"+c.said+"(.*)", said))
			equal(t, "the file", p.read(c.file), "Mine\n")
		})
	}
}

func TestWhatAKilledRunTookAwayInTheCheckoutIsNamedWithItsWayBack(t *testing.T) {
	p := newProject(t)
	p.write("draft.txt", "Mine\n")
	p.killInApply("rm draft.txt; git commit --quiet --amend --message Other", "--stage", "apply")
	said := p.expect(0, "status")
	contains(t, said, "was amended, rebased or reset")
	contains(t, p.serve().get(http.StatusOK, "/"), "had not committed in draft.txt")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "had not committed in draft.txt")
	p.paste(find(t, "had not committed in draft.txt was taken away during apply, or since its run was interrupted(.*)", said))
	equal(t, "the file", p.read("draft.txt"), "Mine\n")
}

func TestWhatNoReviewerIsShownInTheCheckoutIsNamed(t *testing.T) {
	p := newProject(t)
	p.when("propose", "echo More >> "+proposalFile+"; echo code > early.txt; git commit --quiet --amend --message Other")
	contains(t, p.expect(0, "run", "greet", "--stage", "propose"), "edited in early.txt during propose.", "was amended, rebased or reset")
}

func TestANearlyRightReportHidesNoFinding(t *testing.T) {
	const finding = `[{"severity":"critical","title":"It leaks the key"}]`
	p := newProject(t)
	p.when("review", `report '{"verdict":"ready","findings":`+finding+`}'`)
	p.when("verify", `report '{"verdict":"ready","verified_tasks":["1.1","1.2","1.3"],"issues":`+finding+`}'`)
	contains(t, p.expect(1, "run", "greet", "--pause", "never"), "something critical: It leaks the key", `has findings under "issues"`)
}

func TestAStashOfWhichTheAgentKeptLittleIsPutBack(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "start\n")
	p.commit("Begin")
	p.write("app.txt", "start\nfirst idea\nsecond idea\nthird idea\nfourth idea\nfifth idea\n")
	p.git("stash", "push", "--quiet", "--message", "later")
	p.when("apply.1", `git stash >&2; git stash pop >&2; honest; printf 'start\nfirst idea\nsecond idea\n' > app.txt`)
	p.run(0, "--worktree")
	contains(t, p.git("stash", "list"), "later")
}

func TestAScriptThatCannotStartIsToldWhy(t *testing.T) {
	for name, text := range map[string]string{"CRLF": "#!/bin/sh\r\necho\r\n", "no first line": "echo\n"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			script := filepath.Join(p.ctl, "mine")
			must(t, os.WriteFile(script, []byte(text), 0o700))
			p.configure(fmt.Sprintf("agents:\n  script: {command: [%q], protocol: text}\n", script))
			contains(t, p.expect(1, "run", "greet", "--pause", "never"), "could not be started", "such as #!/bin/sh")
		})
	}
}

func TestSettingsAndNotesAreNoDocumentToArchive(t *testing.T) {
	p := newProject(t)
	p.expect(0, "new", "wave", "--goal", "Wave")
	p.write("openspec/changes/wave/harness.json", "{}")
	p.write("openspec/changes/wave/decisions.md", "# Decisions\n")
	contains(t, p.expect(1, "archive", "wave"), "holds no document")
}
