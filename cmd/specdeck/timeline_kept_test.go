package main_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTimelineAsksGitOnlyForNewCommitsAndEndsUpAsANewServerWould(t *testing.T) {
	p := datedProject(t)
	p.addChange("hello", "")
	p.addChange("wave", "")
	head := p.commitOn("03-01", "proposer", "Propose")
	p.git("branch", "late")
	fresh, trace := *p, filepath.Join(p.ctl, "trace")
	p.extraEnv = append(slices.Clone(p.extraEnv), "GIT_TRACE="+trace)
	s := p.serve()
	s.wordsAt("/timeline")

	for _, step := range []struct {
		shows   string
		onlyNew bool
		commit  func()
	}{
		{"Tick it", true, func() {
			p.moveChange("hello", "greet")
			p.commitOn("03-02", "editor", "Rename it")
			p.rewrite("greet/tasks.md", "[ ] 1.1", "[x] 1.1")
			p.commitOn("03-04", "builder", "Tick it")
		}},
		{"Amended", false, func() { p.git("commit", "--quiet", "--amend", "--message", "Amended") }},
		{"Archive it", true, func() {
			p.moveChange("greet", "archive/2024-03-05-greet")
			p.commitOn("03-05", "archivist", "Archive it")
		}},
		{"Tick late", false, func() {
			p.git("switch", "--quiet", "late")
			p.rewrite("hello/proposal.md", "Greet them.", "Greet them warmly.")
			p.commitOn("03-03", "builder", "Tick late")
			p.git("switch", "--quiet", "main")
			p.git("merge", "--quiet", "--no-edit", "late")
		}},
		{"Amended", false, func() { p.git("reset", "--quiet", "--hard", "HEAD~2") }},
	} {
		step.commit()
		must(t, os.Truncate(trace, 0))
		fresh.dir = filepath.Join(t.TempDir(), filepath.Base(p.dir)) // a checkout has only one server
		must(t, os.CopyFS(fresh.dir, os.DirFS(p.dir)))
		other := fresh.serve()
		for _, path := range []string{"/timeline/greet", "/timeline?as=table&days=all"} {
			equal(t, path+" after "+step.shows, s.wordsAt(path), other.wordsAt(path))
		}
		contains(t, s.wordsAt("/timeline/greet"), step.shows)
		was := head
		head = strings.TrimSpace(p.git("rev-parse", "HEAD"))
		asked := map[bool]string{true: was + ".." + head, false: head}[step.onlyNew]
		contains(t, readFile(t, trace), " "+asked+" -- openspec/changes")
	}
}

func TestANewServerHasGitCompareALongHistoryOnlyWhereTheLastOneLeftOff(t *testing.T) {
	t.Run("an archive just short of crowded", func(t *testing.T) { checkTheMemo(t, size{changes: 2, specs: 3, archived: 499, commits: 1600}) })
	t.Run("a crowded archive", func(t *testing.T) { checkTheMemo(t, size{changes: 2, specs: 3, archived: 500, commits: 1600}) })
}

func checkTheMemo(t *testing.T, of size) {
	t.Helper()
	p := generatedProject(t, of)
	memo, trace := filepath.Join(p.dir, ".git", "specdeck", "commits.gz"), filepath.Join(p.ctl, "trace")
	p.extraEnv = append(p.extraEnv, "GIT_TRACE="+trace)
	visit := func() (words string, compared bool) {
		must(t, os.WriteFile(trace, nil, 0o600))
		s := p.serve()
		return s.wordsAt("/timeline?as=table&days=all") + s.wordsAt("/timeline/"+filedName(1)), strings.Contains(readFile(t, trace), "diff-tree")
	}
	first, _ := visit()
	contains(t, first, "Archive "+filedName(1))
	for i := range of.archived {
		name := filedName(i)
		contains(t, p.server.wordsAt("/timeline/"+name), "Propose "+name, "Do "+name, "Archive "+name)
	}
	whole := readFile(t, memo)
	for what, text := range map[string]string{"whole": whole, "cut short": whole[:len(whole)-9], "empty": "", "not gzip": "hello"} {
		must(t, os.WriteFile(memo, []byte(text), 0o600))
		words, compared := visit()
		equal(t, "the pages, with a memo that is "+what, words, first)
		equal(t, "git compared commits, with a memo that is "+what, compared, text != whole)
	}

	p.git("switch", "--quiet", "--create", "side", "HEAD~1")
	p.rewrite(activeName(0)+"/tasks.md", "[ ] 1.1 ", "[x] 1.1 ")
	p.commit("Tick on the side")
	p.git("switch", "--quiet", "main")
	p.git("merge", "--quiet", "--no-edit", "side")
	contains(t, p.serve().wordsAt("/timeline/"+activeName(0)), "Tick on the side")
	equal(t, "the memo was written again for two commits", readFile(t, memo) != whole, false)

	p.git("replace", "--graft", "HEAD~300")
	grafted, _ := visit()
	must(t, os.Remove(memo))
	afresh, _ := visit()
	equal(t, "the pages after a graft", grafted, afresh)
}

func TestTimelineIsPutTogetherAgainForAChangeButNotForASpec(t *testing.T) {
	const spec, askedAgain = "openspec/specs/greet/spec.md", "--ignore-submodules=all -- openspec/changes"
	p := datedProject(t)
	p.addChange("greet", "")
	p.write(spec, "# Greeting\n\n## Purpose\n\nSay hello.\n")
	p.commitOn("03-01", "proposer", "Propose")
	trace := filepath.Join(p.ctl, "trace")
	p.extraEnv = append(p.extraEnv, "GIT_TRACE="+trace)
	s := p.serve()
	s.wordsAt("/timeline")
	must(t, os.Truncate(trace, 0))

	p.write(spec, "# Greeting\n\n## Purpose\n\nSay good morning.\n")
	eventually(t, "the spec's new text", func() bool { return strings.Contains(s.wordsAt("/specs/greet"), "good morning") })
	s.wordsAt("/timeline")
	lacks(t, readFile(t, trace), askedAgain)

	p.addChange("wave", "")
	eventually(t, "the new change", func() bool { return strings.Contains(s.wordsAt("/timeline?as=table"), "wave") })
	contains(t, readFile(t, trace), askedAgain)
}

func TestTimelineDoesNotKeepAFailureOfGit(t *testing.T) {
	const gap, spec = "could not tell", "openspec/specs/greet/spec.md"
	p := newProject(t)
	p.write(spec, "# Greeting\n\n## Purpose\n\nSay hello.\n")
	s := p.serve()
	p.git("config", "status.showUntrackedFiles", "sometimes")
	contains(t, s.wordsAt("/timeline/greet"), gap)
	p.git("config", "--unset", "status.showUntrackedFiles")
	p.write(spec, "# Greeting\n\n## Purpose\n\nSay goodbye.\n")
	eventually(t, "the spec's save to be seen", func() bool { return strings.Contains(s.wordsAt("/specs/greet"), "goodbye") })
	equal(t, "the gap is still shown", strings.Contains(s.wordsAt("/timeline/greet"), gap), false)
}
