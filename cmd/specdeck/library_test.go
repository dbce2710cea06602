package main_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// withLoans has a spec that two archived changes made, a rejected change that would have, and an active one that will.
func (p *project) withLoans() *project {
	for folder, delta := range map[string]string{
		"archive/2024-01-05-lend":   "## ADDED Requirements\n" + loanRequirement(5),
		"archive/2024-02-05-a-week": "## MODIFIED Requirements\n" + loanRequirement(7),
		"longer":                    "## MODIFIED Requirements\n" + loanRequirement(14),
		"forever":                   "## MODIFIED Requirements\n" + loanRequirement(9999),
	} {
		p.write(changesFolder+folder+"/proposal.md", "## Why\n\nMembers at the Café ask for it. 借用期限太短。\n\n## What Changes\n\n- The period.\n")
		p.write(changesFolder+folder+"/tasks.md", "- [x] 1.1 Set it\n- [ ] 1.2 Say so\n")
		p.write(changesFolder+folder+"/specs/desk/loans/spec.md", delta)
	}
	p.write("openspec/specs/desk/loans/spec.md", loans(7))
	p.commit("Lend tools")
	p.expect(0, "reject", "forever", "--reason", "Nothing would come back")
	return p
}

func TestTheWorkspaceIsReadInTheBrowser(t *testing.T) {
	p := newProject(t).withLoans()
	s := p.serve()
	followOneAnother(t, s.wordsAt("/changes"), "All 2", "Draft 1", "In progress 1", "1 of 5 tasks done", "greet", "Draft", "longer", "In progress", "1 of 2 tasks")
	lacks(t, s.wordsAt("/changes?state=draft"), "longer")
	lacks(t, s.wordsAt("/changes?q=CAFE"), "greet")

	followOneAnother(t, s.wordsAt("/changes/longer"), "proposal.md", "modified Loan period", "In the spec now", "for 7 days", "for 14 days", "design.md", "Not written yet", "tasks.md")
	contains(t, s.get(http.StatusOK, "/changes/longer"), "<del>7</del>", "<ins>14</ins>")

	followOneAnother(t, s.wordsAt("/specs?q=period"), "desk/", "loans", "Loan period", "1 active change")
	spec := s.wordsAt("/specs/desk/loans")
	followOneAnother(t, spec, "Loan period", "Added by lend 2024-01-05", "Modified by a-week 2024-02-05", "Active changes longer")
	lacks(t, spec, "forever")
	s.get(http.StatusNotFound, "/specs/desk/nothing")

	followOneAnother(t, s.wordsAt("/archive"), "forever", "Rejected", "Nothing would come back", "a-week", "lend")
	lacks(t, s.wordsAt("/archive?only=rejected"), "a-week")
	contains(t, s.wordsAt("/changes/lend"), "Archived · 2024-01-05", "Main spec")

	contains(t, s.wordsAt("/search?q="+url.QueryEscape("期限")), "Changes 1", "Specs 0", "Archive 3", "proposal.md:3")
	contains(t, s.wordsAt("/search?q="+url.QueryEscape(`"for 7 days"`)), "Changes 0", "Specs 1", "Archive 1")

	must(t, os.RemoveAll(filepath.Join(p.dir, "openspec/specs/desk")))
	lacks(t, s.wordsAt("/archive/lend"), "Main spec")
}

func TestAMovedChangeIsStillFollowed(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	p.moveChange("greet", "welcome")
	for _, word := range []string{"salute", "hail"} {
		contains(t, s.wordsAt("/search?q="+word), "No change or spec")
		p.rewrite("welcome/specs/greet/spec.md", "SHALL", "SHALL "+word)
		contains(t, s.wordsAt("/search?q="+word), "Changes 1")
	}
}

func TestADocumentShowsAllItSaysAndLoadsNothing(t *testing.T) {
	p := newProject(t).withLoans()
	p.write(changesFolder+"longer/specs/desk/loans/spec.md", "# Delta\n\n## RENAMED Requirements\n- FROM: `### Requirement: Loan period`\n- TO: `### Requirement: Term`\n\n"+
		"## ADDED Requirements\n"+loanRequirement(14)+"\n## Migration notes\nTell the members.\n")
	p.write(changesFolder+"longer/design.md", "![a chart](/events) [the code](../../../main.go) [why](proposal.md)\n")
	p.write(changesFolder+"longer/wide.md", strings.Repeat("|a", 1000)+"\n"+strings.Repeat("|-", 1000)+"\n"+strings.Repeat("|b\n", 1000))
	s := p.serve()
	contains(t, s.wordsAt("/changes/longer"), "added Loan period The desk SHALL lend for 14 days", "part of no requirement: Migration notes Tell the members.")
	page := s.get(http.StatusOK, "/changes/longer")
	contains(t, page, `<a href="/events">a chart</a> the code <a href="/source?file=`)
	lacks(t, page, "<img", "<td")
}

func TestALinkIntoAnotherFileKeepsItsPlace(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"greet/notes.md", "# Notes\n\n## 2. Größe & Form\n\n## 2. Größe & Form\n")
	p.write(changesFolder+"greet/design.md", "[size](notes.md#2-größe--form) [lines](notes.md#L3-L5)\n")
	s := p.serve()
	page := s.get(http.StatusOK, "/changes/greet")
	contains(t, page, `notes.md#L3">lines</a>`)
	id, err := url.PathUnescape(find(t, `notes.md#([^"]*)">size`, page))
	must(t, err)
	source := s.get(http.StatusOK, "/source?file="+changesFolder+"greet/notes.md")
	contains(t, source, `<li id="L3"><pre id="`+id+`">`, `<li id="L5"><pre>`)
}

func TestAFaultIsLinkedToItsLine(t *testing.T) {
	p := newProject(t)
	p.rewrite("greet/specs/greet/spec.md", "#### Scenario: A visit", "A visit")
	s := p.serve()
	line := find(t, `href="/source\?file=[^"]*spec.md#L(\d+)"`, s.get(http.StatusOK, "/changes/greet"))
	equal(t, "the line", line, "7")
	followOneAnother(t, s.wordsAt("/source?file="+changesFolder+"greet/specs/greet/spec.md"), "### Requirement: Greeting", "scenario", "The shop SHALL")

	const metadata = changesFolder + "greet/.openspec.yaml"
	contains(t, s.post(http.StatusOK, "/edit/preview", "file", metadata, "text", "schema: [oops"), "Validation finds fault")
	p.write(metadata, "schema: [oops")
	contains(t, s.wordsAt("/changes/greet"), "Not read .openspec.yaml:")
}

func TestOnlyTheWorkspacesFilesAreShown(t *testing.T) {
	p := newProject(t)
	p.write("private.md", "a private note")
	p.write(".env", "a private key")
	p.write("docs/design.md", "a shared design")
	for link, target := range map[string]string{"notes.md": ".env", "design.md": "docs/design.md", "more": "docs", "dangling.md": "main.go"} {
		must(t, os.Symlink("../../../"+target, filepath.Join(p.dir, changesFolder, "greet", link)))
	}
	s := p.serve()
	contains(t, s.wordsAt("/changes/greet"), "a shared design")
	lacks(t, s.wordsAt("/changes/greet"), "a private key")
	contains(t, s.wordsAt("/search?q=shared+design"), "Changes 1")
	contains(t, s.wordsAt("/search?q=private+key"), "No change or spec")
	for _, file := range []string{"notes.md", "more/new.md", "dangling.md"} {
		contains(t, s.post(http.StatusConflict, "/edit", "file", changesFolder+"greet/"+file, "text", "gone", "save", "yes"), "behind a symlink")
	}
	for _, file := range []string{"private.md", "openspec/../private.md", filepath.Join(p.dir, "private.md")} {
		lacks(t, s.get(http.StatusNotFound, "/source?file="+url.QueryEscape(file)), "a private note")
		s.post(http.StatusNotFound, "/edit", "file", file, "text", "gone", "save", "yes")
	}
	equal(t, "the note", p.read("private.md"), "a private note")
}

func TestANewChangeShowsAtOnceInAWorkspaceBehindALink(t *testing.T) {
	p := newProject(t)
	must(t, os.Rename(filepath.Join(p.dir, "openspec"), filepath.Join(p.dir, "plans")))
	must(t, os.Symlink("plans", filepath.Join(p.dir, "openspec")))
	s := p.serve()
	lacks(t, s.wordsAt("/"), "wave")
	p.expect(0, "new", "wave")
	contains(t, s.wordsAt("/"), "wave")
}

func TestOnlyALeftoverOfOwnFilesIsCleared(t *testing.T) {
	p := newProject(t).withLoans()
	p.write(changesFolder+"lend/harness.json", "{}\n")
	p.write(changesFolder+"a-week/harness.json", "{}\n")
	p.write(changesFolder+"a-week/notes.txt", "mine\n")
	p.write(changesFolder+"never-archived/harness.json", "{}\n")
	p.write(changesFolder+"forever/harness.json", "my own notes")
	for _, name := range []string{"lend", "a-week", "never-archived", "forever"} {
		must(t, os.Chtimes(filepath.Join(p.dir, changesFolder, name, "harness.json"), time.Time{}, time.Now().Add(-time.Hour)))
	}
	s := p.serve()
	eventually(t, "the leftover to go", func() bool { return !p.exists(changesFolder + "lend") })
	cleared := p.audit("leftover-cleared")
	equal(t, "entries", len(cleared), 1)
	contains(t, cleared[0].Detail, "lend/harness.json: {}")
	followOneAnother(t, s.wordsAt("/archive"), "Left behind", "a-week holds harness.json and notes.txt", "forever holds harness.json", "never-archived holds harness.json")
	followOneAnother(t, s.wordsAt("/changes"), "a-week", "Left behind", "greet")
	lacks(t, p.expect(0, "ready"), "a-week: ready")
	contains(t, p.expect(2, "run", "a-week", "--pause", "never"), "has left behind: if so, delete openspec/changes/a-week")
	shown := shownIn(t, s.get(http.StatusOK, "/changes/a-week/archive"))
	contains(t, s.post(http.StatusConflict, "/changes/a-week/archive", "shown", shown), "in the archive already")
}

func TestALeftoverDoesNotStandForItsArchivedChange(t *testing.T) {
	p := newProject(t).withLoans()
	p.addChange("greet", "blocked_by: [lend]\n")
	p.commit("Wait for the loans")
	p.write(changesFolder+"lend/.DS_Store", "x")
	p.expect(0, "run", "greet", "--dry-run")
	p.expect(0, "run", "greet", "--worktree", "--dry-run")
	s := p.serve()
	lacks(t, s.wordsAt("/"), "Blocked")
	lacks(t, s.wordsAt("/graph"), "not landed")
}

func TestAFolderWithoutAWorkspaceIsOfferedOne(t *testing.T) {
	p := newProject(t)
	must(t, os.RemoveAll(filepath.Join(p.dir, "openspec")))
	s := p.serve()
	contains(t, s.wordsAt("/specs"), "Start a workspace here")
	contains(t, p.expect(0, "open"), s.base.Host)
	contains(t, s.post(http.StatusOK, "/init"), "<h1>Pipeline")
	equal(t, "there is a config", p.exists("openspec/config.yaml"), true)
	p.addChange("first", "")
	eventually(t, "the first change", func() bool { return strings.Contains(s.wordsAt("/changes"), "first") })
}
