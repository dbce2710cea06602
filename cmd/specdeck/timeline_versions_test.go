package main_test

import (
	"html"
	"net/http"
	"strings"
	"testing"
)

func TestVersionsAreComparedAcrossTheMoveIntoTheArchive(t *testing.T) {
	p := datedProject(t)
	proposed, revised, archived := p.greetsLife()
	s := p.serve()
	between := func(from, to string) string { return "/timeline/greet/versions?from=" + from + "&to=" + to }

	whole := s.wordsAt(between(proposed[:7], archived))
	followOneAnother(t, whole, "openspec/changes/hello", "openspec/changes/archive/2024-03-09-greet",
		"2 files changed, with 4 lines added and 3 removed. 2 other files stayed the same.", "- Greet them. ", "- Greet them warmly.", "1.1 Plan it")
	contains(t, s.wordsAt(between(archived, proposed)), "3 lines added and 4 removed")
	contains(t, s.wordsAt(between("nothing", proposed)), "4 files changed", "proposal.md new")
	contains(t, s.wordsAt(between(archived, "working")), "The documents are the same in both")

	link := html.UnescapeString(find(t, `href="([^"]*to=`+revised+`)"`, s.get(http.StatusOK, "/timeline/greet")))
	contains(t, s.get(http.StatusOK, link), "1 file changed", "- Greet <mark>them warmly.</mark>")

	for _, unknown := range []string{"HEAD", "--output=x", "0000000", proposed[:3]} {
		s.get(http.StatusNotFound, between(unknown, archived))
		s.get(http.StatusNotFound, between(proposed, unknown))
	}
}

func TestVersionsEndWithTheWorkingCopy(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "")
	p.commitOn("03-01", "proposer", "Propose")
	p.rewrite("greet/tasks.md", "[ ] 1.3", "[x] 1.3")
	p.write(changesFolder+"greet/proposal.md", strings.ReplaceAll(p.read(changesFolder+"greet/proposal.md"), "\n", "\r\n"))
	p.write(changesFolder+"greet/sketch.png", "\x89PNG\x00")
	p.write(changesFolder+"greet/design.md", strings.Repeat("A line.\n", 2100))
	s := p.serve()
	contains(t, s.wordsAt("/timeline/greet/versions"), "3 files changed", "design.md new · +2100", "101 more lines not shown", "Page 1 of 2")
	second := s.wordsAt("/timeline/greet/versions?page=2")
	followOneAnother(t, second, "sketch.png new", "No lines to show", "tasks.md +1 −1", "- [x] 1.3 Test it")
	lacks(t, second, "proposal.md")
}

func TestEachCommitOfParallelBranchesShowsOnlyWhatItDid(t *testing.T) {
	p := datedProject(t)
	p.addChange("hello", "")
	p.commitOn("03-01", "proposer", "Propose")
	p.git("switch", "--quiet", "--create", "side")
	p.rewrite("hello/tasks.md", "[ ] 1.1", "[x] 1.1")
	onSide := p.commitOn("03-02", "builder", "Plan on the side")
	p.git("switch", "--quiet", "main")
	p.rewrite("hello/proposal.md", "Greet them.", "Greet them warmly.")
	onMain := p.commitOn("03-03", "editor", "Reword")
	p.moveChange("hello", "greet")
	moved := p.commitOn("03-04", "editor", "Find a better name")
	p.git("merge", "--quiet", "--no-commit", "side")
	p.commitOn("03-05", "editor", "Join them")
	s := p.serve()

	line := s.wordsAt("/timeline/greet")
	followOneAnother(t, line, "1 task ticked Plan on the side", "Revised Reword", "Renamed from hello Find a better name", "Merged Join them")
	lacks(t, line, "unticked")
	for commit, did := range map[string][]string{
		onSide: {"1 file changed", "tasks.md +1 −1"},
		onMain: {"1 file changed", "proposal.md +1 −1"},
		moved:  {"The documents are the same in both"},
	} {
		link := html.UnescapeString(find(t, `href="([^"]*to=`+commit+`)"`, s.get(http.StatusOK, "/timeline/greet")))
		contains(t, s.wordsAt(link), did...)
	}
}
