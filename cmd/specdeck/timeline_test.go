package main_test

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const changesFolder = "openspec/changes/"

// datedProject is a repository with no commits, whose clock is UTC.
func datedProject(t *testing.T, initFlags ...string) *project {
	t.Helper()
	p := emptyProject(t)
	p.extraEnv = append(p.extraEnv, "TZ=UTC")
	p.git(append([]string{"init", "--quiet", "--initial-branch=main"}, initFlags...)...)
	p.write("openspec/config.yaml", "schema: spec-driven\n")
	return p
}

// commitOn commits everything at noon on a day of 2024, and returns the commit.
func (p *project) commitOn(day, author, message string) string {
	p.t.Helper()
	p.git("add", "--all")
	p.git("commit", "--quiet", "--date", "2024-"+day+"T12:00:00Z", "--author", author+" <user@example.invalid>", "--message", message)
	return strings.TrimSpace(p.git("rev-parse", "HEAD"))
}

func (p *project) moveChange(from, to string) {
	p.t.Helper()
	target := filepath.Join(p.dir, changesFolder, to)
	must(p.t, os.MkdirAll(filepath.Dir(target), 0o755))
	must(p.t, os.Rename(filepath.Join(p.dir, changesFolder, from), target))
}

func (p *project) rewrite(file, old, now string) {
	p.t.Helper()
	contains(p.t, p.read(changesFolder+file), old)
	p.write(changesFolder+file, strings.Replace(p.read(changesFolder+file), old, now, 1))
}

// wordsAt returns the words of a page's main part on one line.
func (s *server) wordsAt(path string) string {
	s.t.Helper()
	return mainWords(s.t, s.get(http.StatusOK, path))
}

func mainWords(t *testing.T, page string) string {
	t.Helper()
	page = find(t, `(?s)<main [^>]*>(.*)</main>`, page)
	page = regexp.MustCompile(`(?s)<svg.*?(</svg>)+|</?mark>`).ReplaceAllString(page, "")
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " "))), " ")
}

func followOneAnother(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in\n%s", part, text)
		}
	}
}

// greetsLife commits a change from its proposal, under another name, to the archive.
func (p *project) greetsLife() (proposed, revised, archived string) {
	p.addChange("hello", "")
	proposed = p.commitOn("03-01", "proposer", "Propose a greeting")
	p.moveChange("hello", "greet")
	p.rewrite("greet/proposal.md", "Greet them.", "Greet them warmly.")
	revised = p.commitOn("03-02", "editor", "Find a better name")
	p.rewrite("greet/tasks.md", "[ ] 1.1", "[x] 1.1")
	p.rewrite("greet/tasks.md", "[ ] 1.2", "[x] 1.2")
	p.commitOn("03-05", "builder", "Build it")
	p.rewrite("greet/tasks.md", "- [x] 1.1 Write it\n- [x] 1.2", "- [ ] 1.1 Plan it\n- [x] 1.2 Write it\n- [ ] 1.3")
	p.commitOn("03-06", "editor", "Renumber")
	p.moveChange("greet", "archive/2024-03-09-greet")
	return proposed, revised, p.commitOn("03-11", "archivist", "Archive it")
}

func TestTimelineFollowsAChangeThroughARenameIntoTheArchive(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			p := datedProject(t, "--object-format="+format)
			proposed, revised, archived := p.greetsLife()
			s := p.serve()
			page := s.wordsAt("/timeline/greet")
			followOneAnother(t, page, "Proposed 1 Mar 2024 proposer", "Archived 11 Mar 2024 archivist", "Lead time 10 days", "Commits 5",
				"1 Mar 2024 12:00 Proposed Propose a greeting", "proposer "+proposed[:7],
				"Renamed from hello Find a better name proposal.md editor "+revised[:7],
				"3 days later 2 tasks ticked Build it 1.1 Write it 1.2 Wire it", "builder",
				"Revised, 1 task unticked Renumber 1.3 Wire it tasks.md · 1 of 4 tasks ticked",
				"Archived Archive it archivist "+archived[:7])
			equal(t, "the page by its folder", s.wordsAt("/timeline/2024-03-09-greet"), page)
			s.get(http.StatusNotFound, "/timeline/hello")
		})
	}
}

func TestTimelineKeepsApartChangesThatShareANameOrTheirText(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "")
	p.commitOn("03-01", "proposer", "First greeting")
	p.addChange("wave", "")
	p.commitOn("03-03", "proposer", "A wave")
	p.moveChange("greet", "archive/2024-03-10-greet")
	p.moveChange("wave", "archive/2024-03-09-wave")
	p.addChange("greet", "")
	p.rewrite("greet/proposal.md", "no welcome", "a cold welcome")
	p.commitOn("03-10", "proposer", "Archive both and start over")
	p.addChange("archive/2024-03-12-bow", "created: 2024-03-13\n")
	p.commitOn("03-12", "proposer", "Bow, squashed")
	s := p.serve()

	followOneAnother(t, s.wordsAt("/timeline?as=table"), "Proposed 4 Archived 3 Open at the end 1 Median lead time 8 days", "of 2 changes",
		"greet Archived 1 Mar 2024 proposer 10 Mar 2024 2 9 days", "wave Archived 3 Mar 2024 proposer 10 Mar 2024 2 7 days",
		"greet Open 10 Mar 2024 proposer 1", "so far", "bow Archived 12 Mar 2024 1 one commit")
	active := s.wordsAt("/timeline/greet")
	contains(t, active, "Proposed Archive both and start over", "Also of this name: 2024-03-10-greet")
	lacks(t, active, "First greeting")
	contains(t, s.wordsAt("/timeline/bow"), "Proposed and archived at once Bow, squashed")
}

func TestTimelineKeepsApartANamesakeThatHasNoProposalYet(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "created: 2024-03-01\n")
	p.commitOn("03-01", "proposer", "First greeting")
	p.moveChange("greet", "archive/2024-03-10-greet")
	p.expect(0, "new", "greet", "--goal", "Greet anew")
	s := p.serve()
	lacks(t, s.wordsAt("/timeline/greet"), "First greeting")
	p.commitOn("03-10", "proposer", "Archive it and start over")
	contains(t, s.wordsAt("/timeline/greet"), "Archive it and start over")
	lacks(t, s.wordsAt("/timeline/greet"), "First greeting")
	contains(t, s.wordsAt("/timeline/2024-03-10-greet"), "First greeting")
}

func TestTimelineTakesLateMetadataForNoNewChange(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "")
	must(t, os.RemoveAll(filepath.Join(p.dir, changesFolder, "greet/.openspec.yaml")))
	p.commitOn("03-01", "proposer", "First greeting")
	must(t, os.CopyFS(filepath.Join(p.dir, changesFolder, "archive/2024-03-02-greet"), os.DirFS(filepath.Join(p.dir, changesFolder, "greet"))))
	p.commitOn("03-02", "proposer", "Copy it to the archive")
	p.git("revert", "--no-edit", "HEAD")
	p.write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\n")
	p.commitOn("03-04", "proposer", "Add metadata")
	contains(t, p.serve().wordsAt("/timeline/greet"), "Proposed First greeting")
}

func TestTimelinePlacesAnEditFromABranchThatMissedTheArchive(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "")
	p.commitOn("03-01", "proposer", "Propose")
	p.git("branch", "late")
	p.moveChange("greet", "archive/2024-03-02-greet")
	p.commitOn("03-02", "archivist", "Archive")
	p.git("switch", "--quiet", "late")
	p.rewrite("greet/tasks.md", "[ ] 1.3", "[x] 1.3")
	p.commitOn("03-03", "builder", "Tick late")
	p.git("switch", "--quiet", "main")
	p.git("merge", "--quiet", "--no-edit", "late")
	followOneAnother(t, p.serve().wordsAt("/timeline/greet"), "Lead time 24 h", "Proposed Propose", "1 task ticked Tick late", "Archived Archive")
}

func TestTimelineRanges(t *testing.T) {
	p := datedProject(t)
	p.greetsLife()
	p.addChange("wave", "")
	p.commitOn("09-30", "proposer", "A wave")
	s := p.serve()

	byDefault := s.wordsAt("/timeline")
	contains(t, byDefault, "3 Jul 2024 to 30 Sep 2024", "Nothing has happened since 30 Sep 2024", "wave")
	lacks(t, byDefault, "greet")
	week := "/timeline?days=7&until=2024-03-14"
	contains(t, s.get(http.StatusOK, week), `class="sign earlier"`, `<svg x="50.00%" y="50%"><path class="sign archived"`,
		"days=7&amp;until=2024-03-07", "days=7&amp;until=2024-03-21")
	lacks(t, s.wordsAt(week), "wave")
	followOneAnother(t, s.wordsAt("/timeline?days=all"), "greet", "10 days", "wave", "so far")
	contains(t, s.wordsAt("/timeline?days=2&until=2024-05-01"), "No change was under way")
	for _, bad := range []string{"days=0", "days=99999999", "days=soon", "until=yesterday"} {
		s.get(http.StatusUnprocessableEntity, "/timeline?"+bad)
	}
}

func TestTimelinePagesALongList(t *testing.T) {
	p := datedProject(t)
	for i := range 201 {
		p.write(changesFolder+"change-"+string(rune('a'+i/26))+string(rune('a'+i%26))+"/proposal.md", "## Why\n")
	}
	p.commitOn("03-01", "proposer", "Many")
	s := p.serve()
	first, second := s.wordsAt("/timeline"), s.wordsAt("/timeline?page=2")
	equal(t, "rows", [2]int{strings.Count(first, "so far"), strings.Count(second, "so far")}, [2]int{200, 1})
	contains(t, second, "change-hs", "Page 2 of 2")
}

func TestTimelineShowsWhatIsNotCommittedAndThenItsCommit(t *testing.T) {
	p := datedProject(t)
	p.addChange("greet", "")
	p.addChange("wave", "")
	p.commitOn("03-01", "proposer", "Propose")
	s := p.serve()
	lacks(t, s.wordsAt("/timeline/greet"), "not committed")

	p.rewrite("greet/tasks.md", "[ ] 1.2", "[x] 1.2")
	p.expect(0, "reject", "wave", "--reason", "Too familiar")
	eventually(t, "the tick and the rejection", func() bool {
		return strings.Contains(s.wordsAt("/timeline/greet"), "Now 1 task ticked, not committed 1.2 Wire it") &&
			strings.Contains(s.wordsAt("/timeline/wave"), "Now Rejected, not committed")
	})
	contains(t, s.wordsAt("/timeline/wave"), "Rejected by first user. Too familiar", "Proposed 1 Mar 2024")

	commit := p.commitOn("03-02", "builder", "Wire it")
	page := s.wordsAt("/timeline/greet")
	contains(t, page, "1 task ticked Wire it", commit[:7])
	lacks(t, page, "not committed")
	contains(t, s.wordsAt("/timeline?as=table"), "Archived 0 and 1 rejected", "wave Rejected 1 Mar 2024 proposer 2 Mar 2024")
	contains(t, s.get(http.StatusOK, "/timeline"), "2 Mar 2024: rejected")
}

func TestTimelineSaysWhatIsMissing(t *testing.T) {
	files := func(p *project) {
		p.addChange("archive/2024-03-09-greet", "created: 2024-03-05\n")
		p.addChange("wave", "")
	}
	check := func(t *testing.T, s *server, missing string) {
		t.Helper()
		contains(t, s.wordsAt("/timeline?days=all"), missing, "4 days", "not known")
		followOneAnother(t, s.wordsAt("/timeline/greet"), missing, "Proposed 5 Mar 2024 by its metadata", "Archived 9 Mar 2024 by its folder's name", "4 days")
		contains(t, s.wordsAt("/timeline/wave"), missing, "Proposed not known")
		contains(t, s.wordsAt("/timeline/wave/versions"), missing, "Visitors get no welcome.")
	}
	t.Run("no git", func(t *testing.T) {
		p := emptyProject(t)
		files(p)
		check(t, p.serve(), "This workspace is not in git.")
	})
	t.Run("no commits", func(t *testing.T) {
		p := datedProject(t)
		files(p)
		check(t, p.serve(), "This repository has no commits yet.")
	})
	t.Run("shallow", func(t *testing.T) {
		p := datedProject(t)
		files(p)
		p.commitOn("03-20", "proposer", "Propose")
		p.write("README.md", "A shop.\n")
		p.commitOn("06-01", "editor", "Something else")
		p.becomeClone("--depth=1")
		s := p.serve()
		check(t, s, "This is a shallow clone.")
		contains(t, s.wordsAt("/timeline/wave"), "Already there when this clone begins")
		p.git("fetch", "--quiet", "--unshallow")
		whole := s.wordsAt("/timeline/wave")
		contains(t, whole, "Proposed 20 Mar 2024 proposer")
		lacks(t, whole, "shallow")
	})
}

func (p *project) becomeClone(flags ...string) {
	clone := p.dir + " clone"
	p.git(slices.Concat([]string{"clone", "--quiet"}, flags, []string{"file://" + p.dir, clone})...)
	p.dir = clone
}

func TestTimelineOfAPartialCloneFetchesNothing(t *testing.T) {
	p := datedProject(t)
	p.greetsLife()
	p.git("config", "uploadpack.allowFilter", "true")
	p.becomeClone("--filter=blob:none")
	before := p.git("count-objects", "-v")
	s := p.serve()
	contains(t, s.wordsAt("/timeline/greet"), "Ticks are missing.", "Build it", "Archived Archive it")
	s.get(http.StatusConflict, "/timeline/greet/versions")
	equal(t, "the clone's objects", p.git("count-objects", "-v"), before)
}

func TestTimelineOfAWorkspaceBelowTheTop(t *testing.T) {
	p := datedProject(t)
	p.git("config", "diff.relative", "true")
	p.dir = filepath.Join(p.dir, "apps", "shop [1]")
	p.greetsLife()
	p.rewrite("archive/2024-03-09-greet/tasks.md", "[ ] 1.1", "[x] 1.1")
	s := p.serve()
	contains(t, s.wordsAt("/timeline/greet"), "Lead time 10 days", "2 tasks ticked Build it", "1 task ticked, not committed")
	contains(t, s.wordsAt("/timeline/greet/versions"), "Greet them warmly.")
}

func TestTimelineRunsNothingFromTheRepositoryAndKeepsMarkupAsText(t *testing.T) {
	const markup = "<img src=x>"
	p := datedProject(t)
	p.addChange(markup, "")
	p.write(changesFolder+markup+"/"+markup+".md", markup+"\n")
	p.write(".gitattributes", "* diff=trap filter=trap\n")
	p.commitOn("03-01", "a & b", markup)
	p.rewrite(markup+"/tasks.md", "[ ] 1.1 Write it", "[x] 1.1 "+markup)
	p.commitOn("03-02", "a & b", markup)
	signed := strings.Replace(p.git("cat-file", "commit", "HEAD"), "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n", 1)
	writeFile(t, filepath.Join(p.ctl, "commit"), signed)
	p.git("update-ref", "HEAD", strings.TrimSpace(p.git("hash-object", "-w", "-t", "commit", filepath.Join(p.ctl, "commit"))))
	p.rewrite(markup+"/proposal.md", "Greet", "Treat")
	trap, sprung := filepath.Join(p.ctl, "trap"), filepath.Join(p.ctl, "sprung")
	must(t, os.WriteFile(trap, []byte("#!/bin/sh\n: > '"+sprung+"'\n"), 0o755))
	for _, key := range []string{"diff.trap.textconv", "diff.external", "filter.trap.clean", "filter.trap.smudge", "core.fsmonitor", "core.pager", "gpg.program"} {
		p.git("config", key, trap)
	}
	p.git("config", "log.showSignature", "true")

	s := p.serve()
	for _, path := range []string{"", "?as=table", "/%3Cimg%20src=x%3E", "/%3Cimg%20src=x%3E/versions?from=nothing"} {
		page := s.get(http.StatusOK, "/timeline"+path)
		contains(t, page, "&lt;img src=x&gt;")
		lacks(t, page, "<img", "a & b", "could not tell")
	}
	if _, err := os.Stat(sprung); err == nil {
		t.Fatal("viewing the timeline ran a program that the repository names")
	}
	p.git("log", "-1")
	readFile(t, sprung) // an ordinary look does spring it
}

func TestARangeKeepsItsDaysWhereTheClocksSkipMidnight(t *testing.T) {
	p := newProject(t)
	p.extraEnv = append(p.extraEnv, "TZ=America/Santiago") // 8 September 2024 began at one o'clock
	p.addChange("archive/2024-09-07-before", "created: 2024-09-07\n")
	p.addChange("archive/2024-09-08-during", "created: 2024-09-08\n")
	s := p.serve()
	week := s.wordsAt("/timeline?days=7&until=2024-09-14")
	followOneAnother(t, week, "8 Sep 2024 to 14 Sep 2024", "during")
	lacks(t, week, "before")
	followOneAnother(t, s.get(http.StatusOK, "/timeline?days=7&until=2024-09-11"), "Sat 7 Sep", "Sun 8 Sep", "Mon 9 Sep", "Wed 11 Sep")
	day := s.wordsAt("/timeline?days=1&until=2024-09-07")
	contains(t, day, "before")
	lacks(t, day, "during")
}
