package main_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestTimelineWeavesInRunsAndKeepsThemFromALaterNamesake(t *testing.T) {
	p := newProject(t)
	id := p.detach("--pause", "every")
	p.pausedBefore("apply")
	p.expect(0, "answer", id, "continue")
	p.pausedBefore("verify")
	p.expect(0, "stop", id, "--reason", "Wait for the designer")
	p.ended("cancelled")
	p.run(0)
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "Greet visitors")
	p.addChange("greet", "")
	s := p.serve()

	lacks(t, s.wordsAt("/timeline/greet"), "Run started", "Propose a greeting")
	folder := find(t, `Also of this name: (\S+)`, s.wordsAt("/timeline/greet"))
	followOneAnother(t, s.wordsAt("/timeline/"+folder), "Cost not reported 2 runs", "Run started", "run "+id, "Review passed The plan is ready", "usage not reported",
		"Checkpoint reached", "Checkpoint answered Continue first user", "Apply passed", "Stop requested Wait for the designer",
		"Run ended: Cancelled by first user Wait for the designer", "Run started", "Verify passed", "Run ended: Completed", "Archived, 3 tasks ticked Greet visitors")
}

func TestAnArchivedChangeListsNoRunOfALaterNamesake(t *testing.T) {
	p := newProject(t)
	_, own := p.run(0)
	folder := filepath.Base(p.filed(""))
	p.addChange("greet", "")
	p.when("review", "exit 3")
	_, later := p.run(1)
	page := p.serve().get(http.StatusOK, "/archive/"+folder)
	contains(t, page, own.RunID)
	lacks(t, page, later.RunID)
}

func TestTimelineCountsSpendUnderAFormerName(t *testing.T) {
	p := datedProject(t)
	p.greetsLife()
	var log strings.Builder
	for _, spend := range [][3]string{{"hello", "03-01", "1.25"}, {"greet", "03-04", "0.5"}, {"hello", "03-20", "7"}} {
		log.WriteString(`{"runId":"` + spend[1] + `","agent":"claude-cli","outcome":"completed","cwd":"/w","command":"implement","timestamp":"2024-` + spend[1] +
			`T15:00:00Z","changeDir":"/w/openspec/changes/` + spend[0] + `","usage":{"costUsd":` + spend[2] + "}}\n")
	}
	writeFile(t, filepath.Join(p.ctl, "audit.jsonl"), log.String())
	p.expect(0, "audit", "--import", filepath.Join(p.ctl, "audit.jsonl"))
	s := p.serve()
	page := s.wordsAt("/timeline/greet")
	followOneAnother(t, page, "Cost $1.75", "Propose a greeting", "$1.25", "Renamed from hello", "$0.50", "Build it")
	lacks(t, page, "$7")
	contains(t, s.wordsAt("/timeline?as=table"), "$1.75")
}

func TestTimelineReadsAChangeInAWorktreeFromItsBranch(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree")
	s := p.serve()
	onBranch := s.wordsAt("/timeline/greet")
	followOneAnother(t, onBranch, "Archived, not landed on ", "Proposed Propose a greeting", "3 tasks ticked", " on ", "Archived ")
	contains(t, s.wordsAt("/timeline/greet/versions"), "- [x] 1.3 Test it", "openspec/changes/archive/")
	equal(t, "rows", strings.Count(s.wordsAt("/timeline?as=table"), "first user"), 1)

	p.expect(0, "land", "greet")
	eventually(t, "the landing", func() bool { return strings.Contains(s.wordsAt("/timeline/greet"), "Change landed") })
	landed := s.wordsAt("/timeline/greet")
	contains(t, landed, "3 tasks ticked", "Review passed")
	lacks(t, landed, "not landed", "Also of this name")
}
