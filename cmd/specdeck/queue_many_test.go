package main_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestManyPreflightsShareOneLookAndSayWhatEachWouldAlone(t *testing.T) {
	p := generatedProject(t, size{changes: 12, specs: 20, archived: 10, commits: 60})
	p.write("notes.txt", "not committed\n")
	trace := filepath.Join(p.ctl, "trace")
	p.extraEnv = append(p.extraEnv, "GIT_TRACE="+trace)
	type preflight struct {
		ChangeName                    string
		Refusals, Warnings, BlockedBy []string
	}
	together := decodeAll[[]preflight](t, p.expect(0, "queue", "--dry-run", "--json"))[0]
	asked := readFile(t, trace)
	equal(t, "changes", len(together), 12)
	equal(t, "looks at the user's edits", strings.Count(asked, " status --porcelain"), 1)
	equal(t, "listings of the history", strings.Count(asked, " rev-list --timestamp HEAD"), 1)
	equal(t, "listings of what was pulled", strings.Count(asked, " rev-list --timestamp ^"), 1)
	equal(t, "listings of the base's archive, for the board and for the preflights", strings.Count(asked, " -- openspec/changes/archive/"), 2)

	blocked := 0
	for _, one := range together {
		out, _ := p.command(binary, "run", one.ChangeName, "--worktree", "--dry-run", "--json").Output() // it refuses, with no agent here
		alone := decodeAll[preflight](t, string(out))[0]
		equal(t, "the preflight of "+one.ChangeName, fmt.Sprint(one), fmt.Sprint(alone))
		contains(t, fmt.Sprint(one.Warnings), "notes.txt")
		blocked += len(one.BlockedBy)
	}
	equal(t, "blockers", blocked, 3)
}

func TestTheQueueFormKeepsItsChoicesAndItsPage(t *testing.T) {
	s := generatedProject(t, size{changes: 26, specs: 20, archived: 10, commits: 80, runsEach: 1}).serve()
	first := s.get(http.StatusOK, "/queue?pause=never&land=on&offered=change-0000&change=change-0000")
	contains(t, first, `href="?land=on&amp;page=2&amp;pause=never">Next`, "only those on this page")
	refused := s.post(http.StatusUnprocessableEntity, "/queue", "page", "2", "pause", "never")
	contains(t, refused, "at least one change", "25 to 26 of 26", `name="page" value="2"`, `href="?page=1&amp;pause=never">Previous`)
}

func TestTheQueueFormQueuesOnlyWhatItShowedAndWasTicked(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--pause", "never")
	p.addChange("wave", "")
	p.expect(0, "queue", "pause")
	s := p.serve()
	f := s.form("/queue", "start-many").fill("land", "yes")
	again := s.do(http.StatusConflict, s.request(http.MethodPost, f.action, f.values))
	contains(t, again, "has changed since it was shown", `name="change" value="greet">`, `name="change" value="wave" checked`)
	equal(t, "entries", len(p.queue().Entries), 0)

	f = s.readForm(again, "start-many")
	s.do(http.StatusOK, s.request(http.MethodPost, f.action, f.values))
	p.entry("wave", "queued", "")
	equal(t, "entries", len(p.queue().Entries), 1)
}

func TestAChangeThatWaitsForAQueuedOneIsStillOffered(t *testing.T) {
	p := newProject(t)
	p.addChange("later", "blocked_by: greet\n")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet")
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/"), `href="/queue"`)
	contains(t, s.get(http.StatusOK, "/queue"), `name="offered" value="later"`, "It starts once greet has landed")
	p.expect(0, "queue")
	equal(t, "entries", len(p.queue().Entries), 2)
}

// leftInTheArchive has a run that ended before the guard could see that its agent had archived the change.
func leftInTheArchive(t *testing.T) *project {
	t.Helper()
	p := puttingItInTheArchive(t)
	p.endUninspected()
	return p
}

func puttingItInTheArchive(t *testing.T) *project {
	t.Helper()
	p := newSerialProject(t)
	for _, name := range []string{"broken", "hen", "egg"} {
		p.addChange(name, "")
	}
	p.write("openspec/changes/broken/harness.json", "{")
	p.commit("Add three")
	p.git("switch", "--quiet", "--create", "other")
	p.write("other.txt", "elsewhere\n")
	p.commit("Go elsewhere")
	p.git("switch", "--quiet", "main")
	p.allow("mkdir")
	p.when("apply.1", `mkdir -p openspec/changes/archive; mv openspec/changes/greet openspec/changes/archive/2024-01-01-greet; await never`)
	p.detach("--pause", "never")
	p.awaiting("never")
	return p
}

func (p *project) endUninspected() {
	p.git("switch", "--quiet", "other")
	p.ended("failed")
	p.git("switch", "--quiet", "main")
}

func TestARunThatEndsDuringAPreflightIsInspectedBeforeThatEnds(t *testing.T) {
	p := puttingItInTheArchive(t)
	git, err := exec.LookPath("git")
	must(t, err)
	slow := t.TempDir() // its git waits at the first call after the one that finds the repository
	must(t, os.WriteFile(filepath.Join(slow, "git"), []byte(`#!/bin/sh
case "$*" in *--git-common-dir*) ;; *) : > "$CTL/held"; until [ -e "$CTL/go" ]; do sleep 0.05; done; esac
exec '`+git+`' "$@"`), 0o755))
	preflight := p.command(binary, "run", "hen", "--worktree", "--dry-run")
	preflight.Env = append(preflight.Env, "PATH="+slow+":"+p.path)
	must(t, preflight.Start())
	defer p.release("go")
	eventually(t, "the preflight to ask git", func() bool {
		_, err := os.Stat(filepath.Join(p.ctl, "held"))
		return err == nil
	})
	p.endUninspected()
	p.release("go")
	_ = preflight.Wait() // whether hen may start is beside the point
	contains(t, fmt.Sprint(p.audit("guard-caught")), "is moved back")
}

func TestManyPreflightsInspectWhatARunLeftOnceAndNameTheFirstMistake(t *testing.T) {
	p := leftInTheArchive(t)
	p.expect(0, "queue", "--dry-run", "broken", "hen", "egg")
	equal(t, "times that it was moved back", strings.Count(fmt.Sprint(p.audit("guard-caught")), "is moved back"), 1)
	contains(t, p.expect(2, "queue", "--dry-run", "hen", "first", "second"), `no such change "first"`)
}

func TestProcessesThatMeetWhatARunLeftInspectItOnceBetweenThem(t *testing.T) {
	p := leftInTheArchive(t)
	var together sync.WaitGroup
	said := make([][]byte, 8)
	for i := range said {
		together.Go(func() { said[i], _ = p.command(binary, "run", "greet", "--dry-run").CombinedOutput() })
	}
	together.Wait()
	for _, text := range said {
		contains(t, string(text), "specdeck decide H1")
		lacks(t, string(text), "DATA RACE")
	}
	equal(t, "times that it was moved back", strings.Count(fmt.Sprint(p.audit("guard-caught")), "is moved back"), 1)
	contains(t, p.expect(0, "inbox"), "the change was put in the archive")
}
