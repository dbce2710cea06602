package main_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheTimelineShowsWhatTheFilesSayWhileGitIsSlow(t *testing.T) {
	p := newProject(t)
	p.extraEnv = append(p.extraEnv, "TZ=UTC")
	proposed := strings.TrimSpace(p.git("rev-parse", "HEAD"))
	p.addChange("old", "")
	p.write(changesFolder+"old/.openspec.yaml", "schema: spec-driven\ncreated: 2024-02-01\n")
	p.commitOn("02-03", "proposer", "Propose the old one")
	p.moveChange("old", "archive/2024-02-08-old")
	p.commitOn("02-09", "archivist", "Archive it")
	p.run(0, "--worktree", "--stage", "review")
	p.holdGit("diff-tree*--stdin")
	s := p.serve()
	atOnce := func(path string) string {
		return mainWords(t, s.do(http.StatusOK, s.request(http.MethodGet, path, nil)))
	}

	followOneAnother(t, atOnce("/timeline?days=all&as=table"), stillReading, "old Archived 1 Feb 2024 8 Feb 2024", "7 days", "greet on ")
	followOneAnother(t, atOnce("/timeline/old"), stillReading, "Proposed 1 Feb 2024 by its metadata", "Archived 8 Feb 2024 by its folder's name")
	lacks(t, atOnce("/timeline/greet"), "not committed")

	next := s.listenTo("?view=timeline&id=old")
	next(stillReading)
	versions := "/timeline/greet/versions?to=" + proposed
	contains(t, atOnce(versions), stillReading)
	nextVersions := s.listenTo("?view=versions&id=greet&to=" + proposed)
	nextVersions(stillReading)
	contains(t, atOnce("/"), "greet")
	p.release("git")
	lacks(t, next("Propose the old one"), stillReading)
	contains(t, atOnce(versions), "Visitors get no welcome.")
	nextVersions("Visitors get no welcome.")
	followOneAnother(t, atOnce("/timeline?days=all&as=table"), "old Archived 3 Feb 2024 proposer 9 Feb 2024", "6 days")
}
