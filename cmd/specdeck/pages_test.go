package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func cardsOf(page string) string {
	var names []string
	for _, match := range regexp.MustCompile(`<article id="card-([a-z-]+)"`).FindAllStringSubmatch(page, -1) {
		names = append(names, match[1])
	}
	return strings.Join(names, " ")
}

func TestThePipelineFollowsBlockedBy(t *testing.T) {
	p := newProject(t)
	p.addChange("a-last", "blocked_by: [b-middle, greet]\n")
	p.addChange("b-middle", "blocked_by: greet\n")
	p.addChange("a-loop", "blocked_by: a-loop\n")
	p.addChange("c-free", "blocked_by: [landed, ghost]\n")
	p.write("openspec/changes/archive/2025-01-01-landed/proposal.md", "## Why\n")
	s := p.serve()

	page := s.get(http.StatusOK, "/")
	equal(t, "order", cardsOf(page), "c-free greet b-middle a-last a-loop")
	contains(t, page, "Blocked by a cycle", "names ghost, which is no change", "0 of 3 tasks")
	lacks(t, page, "scripted")
	equal(t, "filtered", cardsOf(s.get(http.StatusOK, "/?q=MIDDLE")), "b-middle")
}

func TestASaveSendsOnlyTheCardThatChanged(t *testing.T) {
	p := newProject(t)
	p.addChange("other", "")
	next := p.serve().listen()
	equal(t, "cards on connecting", cardsOf(next("card-greet")), "greet other greet other")

	// Editors save by renaming a new file over the old one.
	draft := filepath.Join(p.ctl, "draft")
	writeFile(t, draft, strings.Replace(p.read(tasksFile), "[ ]", "[x]", 1))
	must(t, os.Rename(draft, filepath.Join(p.dir, tasksFile)))
	equal(t, "cards after a save", cardsOf(next("1 of 3 tasks")), "greet")

	p.addChange("third", "goal: A new folder.\n")
	next("A new folder.")
	p.write("openspec/changes/third/tasks.md", "- [x] one\n- [x] two\n")
	next("2 of 2 tasks")
	p.write(globalSet, `{"maxStageAttempts": 0}`)
	next("maxStageAttempts must be greater than 0")
}

func TestPlainFormsTakeANewChangeToTheArchiveAcrossARestart(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	contains(t, s.post(http.StatusUnprocessableEntity, "/changes", "name", "Dark Mode", "goal", "Keep this."), "dark-mode", "Keep this.")
	page := s.post(http.StatusOK, "/changes", "name", "dark-mode", "goal", "Follow the theme.\r\nRemember it.")
	contains(t, page, "It enters at propose", "agent.sh")

	const start = "/changes/dark-mode/start"
	page = s.post(http.StatusConflict, start, "pause", "every", "shown", shownIn(t, page))
	contains(t, page, "has changed since it was shown", "Pause after every stage")
	s.post(http.StatusOK, start, "pause", "every", "shown", shownIn(t, page))
	id := p.pausedBefore("review").InstanceID
	contains(t, s.get(http.StatusOK, "/changes/greet/start?pause="), "is using this checkout")
	contains(t, s.get(http.StatusOK, "/changes/greet/start"), `name="worktree" value="yes" checked`, "a new worktree")

	s.stop()
	p.expect(0, "answer", id, "continue")
	p.pausedBefore("apply")
	s = p.serve()
	answer := "/runs/" + id + "/answer"
	contains(t, s.post(http.StatusConflict, answer, "answer", "continue", "question", "1"), "that has been answered")
	for _, next := range []string{"apply", "verify", "archive"} {
		p.pausedBefore(next)
		s.post(http.StatusOK, answer, "answer", "continue", "question", find(t, `name="question" value="(\d+)"`, s.get(http.StatusOK, "/")))
	}
	p.ended("completed")
	contains(t, s.get(http.StatusOK, "/"), "Recently finished", "Archived as")
	contains(t, p.read("openspec/specs/dark-mode/spec.md"), "Follow the theme. Remember it.")
}

func TestTheStartFormNamesABase(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	const start = "/changes/greet/start"
	lacks(t, s.get(http.StatusOK, start), `name="base"`)
	p.git("branch", "release")
	contains(t, s.get(http.StatusOK, start), `<option value="release">`)
	lacks(t, s.get(http.StatusOK, start+"?pause=never&base=release"), "a new worktree")

	page := s.get(http.StatusOK, start+"?pause=never&land=yes&base=release")
	contains(t, page, `<option value="release" selected>`)
	before := p.git("rev-parse", "HEAD")
	s.post(http.StatusOK, start, "pause", "never", "land", "yes", "base", "release", "shown", shownIn(t, page))
	p.ended("completed")
	contains(t, p.git("show", "release:openspec/specs/greet/spec.md"), "### Requirement")
	equal(t, "the checkout", p.git("rev-parse", "HEAD"), before)
}

func TestTheQueuesFormNamesABase(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	s := p.serve()
	page := s.get(http.StatusOK, "/queue?pause=never&land=yes&base=release")
	contains(t, page, `<option value="release" selected>`, "own worktree, from release.")
	s.post(http.StatusOK, "/queue", "change", "greet", "pause", "never", "land", "yes", "base", "release", "shown", shownIn(t, page))
	p.expect(0, "queue", "list", "--wait")
	contains(t, p.git("show", "release:openspec/specs/greet/spec.md"), "### Requirement")
}

func TestAPageShowsACommitThatIsNotAnnouncedYet(t *testing.T) {
	p := newProject(t)
	p.when("review", "exit 3")
	p.run(1)
	s := p.serve()
	lacks(t, s.get(http.StatusOK, "/"), " later reason")
	_, err := p.database().Exec(`UPDATE runs SET reason = 'a later reason';
		INSERT INTO audit VALUES (NULL, 0, 'run-failed', '', '', '', 'greet', '', '', '', '', '')`)
	must(t, err)
	contains(t, s.get(http.StatusOK, "/"), " later reason")
}

func TestTheBrowserStopsARunFromTheTerminal(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	next := s.listen()
	id := p.applying().InstanceID
	contains(t, next("awaiting 1.1"), "script said this")

	stop := "/runs/" + id + "/stop"
	contains(t, s.post(http.StatusUnprocessableEntity, stop, "reason", ""), "needs a reason")
	contains(t, s.post(http.StatusConflict, stop, "reason", "Überdenken", "after", "7"), "has no task", "You wrote: Überdenken")
	contains(t, s.post(http.StatusOK, stop, "reason", "Überdenken", "after", "1.2"), "Waits for task 1.2 to be ticked", "Stop now")
	s.post(http.StatusOK, stop, "reason", "Überdenken", "now", "true")
	contains(t, next("Stopped by first user: Überdenken"), "Resume…")

	for path, listed := range map[string]bool{
		"/runs?outcome=cancelled": true, "/runs?outcome=failed": false, "/runs?q=%C3%BCBER": true, "/runs?q=%25": false,
		"/audit?action=stop-requested": true, "/audit?action=run-failed": false, "/audit?change=other": false, "/audit?run=" + id: true,
	} {
		equal(t, path+" lists it", strings.Contains(s.get(http.StatusOK, path), "Überdenken"), listed)
	}
}

func TestAKilledRunShowsAsInterruptedWithoutAReload(t *testing.T) {
	p := newProject(t)
	r := p.applying()
	next := p.serve().listen()
	next("awaiting 1.1")
	must(t, syscall.Kill(r.PID, syscall.SIGKILL))
	contains(t, next("Interrupted"), "Resume…")
}

func TestTheRunPagePagesThroughAWholeLog(t *testing.T) {
	p := newProject(t)
	p.when("review", `i=1; while [ $i -le 450 ]; do echo "line $i."; i=$((i+1)); done; honest`)
	_, last := p.run(0, "--stage", "review")
	s := p.serve()
	path := "/runs/" + last.RunID

	var seen, page string
	for query, more := "", true; more; {
		page = s.get(http.StatusOK, path+query)
		if rows := strings.Count(page, `class="event `); rows > 200 {
			t.Fatalf("a page has %d rows", rows)
		}
		seen = strings.Join(regexp.MustCompile(`line \d+\.`).FindAllString(page, -1), "") + seen
		link := find(t, `<a id="earlier" ([^>]*)>`, page)
		query, more = find(t, `href="([^"]*)"`, link), !strings.Contains(link, "hidden")
	}
	var want strings.Builder
	for i := 1; i <= 450; i++ {
		fmt.Fprintf(&want, "line %d.", i)
	}
	equal(t, "lines", seen, want.String())
	contains(t, s.get(http.StatusOK, path+find(t, `href="(\?from=\d+)"`, page)), "line 100.")
}
