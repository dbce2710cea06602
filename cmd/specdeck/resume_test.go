package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestAHeldStageIsNotSkippedByStartingAgain(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	must(t, os.Remove(filepath.Join(p.dir, tasksFile)))
	p.when("propose.1", `honest; echo '## ADDED Requirements' > openspec/changes/greet/specs/greet/spec.md`)
	p.when("propose.2", `rm openspec/changes/greet/specs/greet/spec.md; echo 'skip_specs: true' >> openspec/changes/greet/.openspec.yaml`)
	p.when("review.1", `report '{"verdict":"changes-needed","findings":[{"title":"Too vague"}]}'`)
	p.when("propose.3", `tick 1.1`) // a tick is no way round the review
	p.when("verify.1", `report '{"verdict":"ready","verified_tasks":["1.1","1.2","1.3"],"findings":[{"title":"It leaks"}]}'`)
	p.when("apply.2", `echo mended > leak.txt`)

	for _, c := range []struct{ stages, skip, refusal string }{
		{"propose", "review", "propose comes before review"},
		{"propose review", "apply", "review asked for changes"},
		{"propose review apply verify", "archive", "verify asked for changes"},
	} {
		stages, _ := p.run(1)
		equal(t, "stages", stages, c.stages)
		contains(t, p.expect(2, "run", "greet", "--stage", c.skip), c.refusal)
	}
	stages, _ := p.run(0)
	equal(t, "stages", stages, "apply verify archive")
	for call, objection := range map[string]string{"propose.3": "Too vague", "review.2": "Too vague", "apply.2": "It leaks", "verify.2": "It leaks"} {
		contains(t, p.prompt(call), objection)
	}
}

func TestWorkThatWasSentBackStaysSentBack(t *testing.T) {
	for name, c := range map[string]struct{ before, mender, failing, resumed string }{
		"the plan": {"apply", "propose", "propose.1", "propose review apply verify archive"},
		"the work": {"archive", "apply", "apply.2", "apply verify archive"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when(c.failing, "exit 1")
			id := p.detach("--pause", map[string]string{"apply": "every", "archive": "before-archive"}[c.before])
			p.pausedBefore(c.before)
			p.expect(0, "answer", id, "back", "--note", "The rounding is wrong.")
			p.ended("failed")

			contains(t, p.expect(2, "run", "greet", "--stage", c.before), "sent back with a note")
			stages, _ := p.run(0)
			equal(t, "stages", stages, c.resumed)
			contains(t, p.prompt(map[string]string{"propose": "propose.2", "apply": "apply.3"}[c.mender]), "The rounding is wrong.")
		})
	}
}

func TestAnyEditVoidsAVerification(t *testing.T) {
	moveInto := func(p *project, folder string) {
		must(p.t, os.Mkdir(filepath.Join(p.dir, folder), 0o755))
		must(p.t, os.Rename(filepath.Join(p.dir, "openspec"), filepath.Join(p.dir, folder, "openspec")))
	}
	for name, c := range map[string]struct {
		arrange     func(*project)
		cwd, edited string
	}{
		"outside the workspace's folder": {func(p *project) { moveInto(p, "app") }, "app", "library.txt"},
		"in an ignored workspace":        {func(p *project) { moveInto(p, "app"); p.write(".gitignore", "app/\n") }, "app", "app/code.txt"},
		"in a nested repository": {func(p *project) {
			p.git("init", "--quiet", "vendor")
			p.git("-C", "vendor", "commit", "--quiet", "--allow-empty", "--message", "Start")
		}, ".", "vendor/code.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			c.arrange(p)
			for _, stage := range []string{"apply", "verify"} {
				p.expect(0, "run", "greet", "--cwd", c.cwd, "--stage", stage)
			}
			contains(t, p.expect(0, "run", "greet", "--cwd", c.cwd, "--dry-run"), "Enters at archive")
			p.write(c.edited, "an edit\n")
			contains(t, p.expect(0, "run", "greet", "--cwd", c.cwd, "--dry-run"), "Enters at verify")
		})
	}
}

func TestViewingRunsNoHookOrFilter(t *testing.T) {
	p := newProject(t)
	p.write("hooks/post-index-change", "#!/bin/sh\necho ran >> \"$CTL/ran\"\ncat\n")
	must(t, os.Chmod(filepath.Join(p.dir, "hooks/post-index-change"), 0o755))
	p.write(".gitattributes", "* filter=mine\n")
	p.git("config", "core.hooksPath", "hooks")
	p.git("config", "filter.mine.clean", "hooks/post-index-change")
	p.git("config", "filter.mine.required", "true")
	p.run(0, "--stage", "apply")
	p.run(0, "--stage", "verify")
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/"), "Ready to archive")
	s.get(http.StatusOK, "/changes/greet/start")
	if _, err := os.Stat(filepath.Join(p.ctl, "ran")); err == nil {
		t.Error("the repository's own code ran")
	}
}

// holdGit makes one of git's commands hang from now until the test releases "git".
func (p *project) holdGit(command string) {
	p.beforeGit("*"+command+"*", `echo $$ > "$CTL/pid.git"; while [ ! -e "$CTL/git" ]; do sleep 0.02; done`)
}

// beforeGit runs a script first, wherever git's arguments match a pattern.
func (p *project) beforeGit(pattern, script string) {
	git, err := os.Readlink(filepath.Join(p.path, "git"))
	must(p.t, err)
	wrapper := filepath.Join(p.ctl, "wrapped-git")
	writeFile(p.t, wrapper, "#!/bin/sh\ncase \"$*\" in "+pattern+") "+script+";; esac\nexec "+git+" \"$@\"\n")
	must(p.t, os.Chmod(wrapper, 0o755))
	must(p.t, os.Rename(wrapper, filepath.Join(p.path, "git")))
}

func TestAStopWhileGitIsSlowIsNotLost(t *testing.T) {
	for name, now := range map[string]bool{"at a sound point": false, "now": true} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			id := p.detach()
			p.pausedBefore("archive")
			p.holdGit("write-tree")
			p.expect(0, "answer", id, "continue")
			git := p.pid("git")
			if now {
				p.expect(0, "stop", id, "--reason", "wait", "--now")
			} else {
				p.expect(0, "stop", id, "--reason", "wait")
				p.release("git")
			}
			p.ended("cancelled")
			awaitGone(t, git)
			equal(t, "a spec was merged", p.exists("openspec/specs/greet"), false)
		})
	}
}

func TestALaterStopCannotPostponeAnEarlierOne(t *testing.T) {
	p := newProject(t)
	p.when("apply", `await asked; "$SPECDECK" stop "$SPECDECK_RUN" --reason later --after 1.3; tick 1.1; await never`)
	id := p.detach()
	p.awaiting("asked")
	p.expect(0, "stop", id, "--reason", "wrong approach")
	p.release("asked")
	equal(t, "reason", p.ended("cancelled").Reason, "wrong approach")
	equal(t, "the refused sender", p.audit("request-refused")[0].Actor, "an agent of first user")
}
