package main_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func generatedProject(t *testing.T, s size) *project {
	t.Helper()
	p := emptyProject(t)
	generate(t, p.dir, p.userDir(), s)
	return p
}

// walkPages follows a list's links to its end, and checks that it meets every row once, on pages of at most perPage.
// row captures what names one. Only the part of each page from the text `from` to the next `to` counts.
func (s *server) walkPages(path, from, to, row string, rows, perPage int) {
	s.t.Helper()
	onward := regexp.MustCompile(`href="([^"]*)">(?:Next|Older)<`)
	at, seen := s.base.ResolveReference(&url.URL{}), map[string]bool{}
	for link := path; link != ""; {
		var err error
		at, err = at.Parse(html.UnescapeString(link))
		must(s.t, err)
		_, page, _ := strings.Cut(s.get(http.StatusOK, at.RequestURI()), from)
		page, _, _ = strings.Cut(page, to)
		found := regexp.MustCompile(row).FindAllStringSubmatch(page, -1)
		equal(s.t, "rows of "+at.RequestURI(), len(found), min(perPage, rows-len(seen)))
		for _, match := range found {
			if seen[match[1]] {
				s.t.Fatalf("%s repeats %s", at.RequestURI(), match[1])
			}
			seen[match[1]] = true
		}
		if link = ""; onward.MatchString(page) {
			link = onward.FindStringSubmatch(page)[1]
		}
	}
	equal(s.t, "rows on all pages of "+path, len(seen), rows)
}

func TestEveryListIsPaged(t *testing.T) {
	p := generatedProject(t, size{changes: 104, specs: 110, archived: 120, commits: 500, runsEach: 1})
	contains(t, p.expect(0, "audit", "--verify", "--json"), `"ok": true`)
	s := p.serve()
	const main, end, card = "<main", "</main>", `<article id="card-([^"]+)"`
	s.walkPages("/", `id="group-startable"`, "</section>", card, 78, 24)
	s.walkPages("/", `id="group-waiting"`, "</section>", card, 26, 24)
	s.walkPages("/queue", main, end, `name="offered" value="([^"]+)"`, 104, 24)
	s.walkPages("/changes", main, end, `<tr id="card-([^"]+)"`, 104, 100)
	s.walkPages("/specs", main, end, `href="/specs/([^"]+)"`, 110, 100)
	s.walkPages("/archive", main, end, `href="/archive/([^"]+)"`, 120, 100)
	s.walkPages("/archive?q=for+done-", main, end, `href="/archive/([^"]+)"`, 120, 100)
	s.walkPages("/graph?q=change-", main, end, `class="twig" id="card-([^"]+)"`, 104, 100)
	s.walkPages("/timeline?days=all", main, end, `href="/timeline/([^"]+)"`, 224, 200)
	s.walkPages("/search?q=lend&in=spec", main, end, `class="title" href="([^"]+)"`, 110, 20)
	s.walkPages("/spending", `id="by-change"`, "</section>", `<tr><td>([\w-]+)`, 224, 30)
	s.walkPages("/runs", main, end, `<tr id="run-(\w+)"`, 224, 50)
	s.walkPages("/audit?action=change-archived", main, end, `<tr id="entry-(\d+)"`, 120, 50)

	contains(t, s.get(http.StatusOK, "/?startable=2&waiting=2"), "25 to 48 of 78", "25 to 26 of 26")
	bySummary := "q=" + url.QueryEscape(`"for `+filedName(7)+`,"`)
	s.walkPages("/archive?"+bySummary, main, end, `href="/archive/([^"]+)"`, 1, 100)
	contains(t, s.wordsAt("/graph?"+bySummary), filedName(7))
	contains(t, s.get(http.StatusOK, "/changes?page=9"), "101 to 104 of 104", activeName(103))
	contains(t, s.get(http.StatusOK, "/search?q=lend&in=spec&page=9"), "101 to 110 of 110", specName(109))
}

func TestTheGraphCutsATreeThatIsLongerThanAPage(t *testing.T) {
	const changes = 250
	p := newProject(t)
	p.addChange(activeName(0), "follows: [greet]\n")
	for i := 1; i < changes-1; i++ {
		parent := i - 1 // a chain, and from half-way a bush
		if i > changes/2 {
			parent = i / 2
		}
		p.addChange(activeName(i), "follows: ["+activeName(parent)+"]\n")
	}
	s := p.serve()
	s.walkPages("/graph", "<main", "</main>", `class="twig" id="card-([^"]+)"`, changes, 100)
	contains(t, s.get(http.StatusOK, "/graph?page=9"), "201 to 250 of 250")
	const continues = "continues a tree from an earlier page"
	lacks(t, s.wordsAt("/graph"), continues)
	contains(t, s.wordsAt("/graph?page=2"), continues)

	for i := range changes - 1 {
		p.moveChange(activeName(i), "archive/2024-03-01-"+activeName(i))
	}
	p.moveChange("greet", "archive/2024-03-01-greet")
	eventually(t, "the fold", func() bool {
		return strings.Contains(s.wordsAt("/graph"), "249 later changes, all in the archive; they go on over the next page")
	})
	lacks(t, s.wordsAt("/graph?page=3"), "the next page")
}

func TestTheInboxAndTheWorktreesArePaged(t *testing.T) {
	const changes, card = 26, `<article id="card-([^"]+)"`
	p := newProject(t)
	for i := range changes {
		p.addChange(activeName(i), "")
		p.write("openspec/changes/"+activeName(i)+"/decisions.md", "# Decisions\n\n## Q-1: Which colour?\n")
	}
	p.commit("Ask")
	s := p.serve()
	s.walkPages("/inbox", "<main", "</main>", card, changes, 24)
	answer := find(t, `href="(/inbox[^"#]*)#card-`+activeName(25), s.get(http.StatusOK, "/?waiting=2"))
	contains(t, s.get(http.StatusOK, answer), `id="card-`+activeName(25), "25 to 26 of 26")

	folder := filepath.Dir(find(t, `"path": ?"([^"]+)"`, p.expect(0, "worktree", "add", activeName(0), "--json")))
	for i := 1; i < changes; i++ {
		p.git("worktree", "add", "--quiet", "-b", activeName(i), filepath.Join(folder, activeName(i)))
	}
	s.walkPages("/worktrees", "<main", "</main>", card, changes, 24)
}

// A card is kept between updates, so each thing that it rests on must drop it.
func TestACardFollowsWhatItIsJudgedBy(t *testing.T) {
	p := newProject(t)
	const spec, delta = "openspec/specs/loans/spec.md", "openspec/changes/greet/specs/loans/spec.md"
	p.write(spec, loans(7))
	p.write(delta, "## MODIFIED Requirements\n\n"+loanRequirement(14))
	s := p.serve()
	held := func(why string, want bool) {
		t.Helper()
		equal(t, "held "+why, strings.Contains(s.get(http.StatusOK, "/"), "As it stands"), want)
	}
	held("at first", false)
	for _, step := range [][2]string{
		{spec, strings.Replace(loans(7), "Loan period", "Loan time", 1)},
		{"openspec/specs/gre-et/spec.md", loans(7)}, // a twin of the spec that it would start
	} {
		p.write(step[0], step[1])
		held("by "+step[0], true)
		p.git("clean", "--quiet", "--force", "-d", "openspec/specs/gre-et")
		p.write(spec, loans(7))
		held("after "+step[0], false)
	}

	tree := find(t, `"path": ?"([^"]+)"`, p.expect(0, "worktree", "add", "greet", "--json"))
	for ticked := 1; ticked <= 2; ticked++ {
		writeFile(t, filepath.Join(tree, tasksFile), generatedTasks(ticked))
		contains(t, s.get(http.StatusOK, "/"), fmt.Sprintf("%d of 12 tasks", ticked))
	}
}
