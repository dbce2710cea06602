package main_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAnOldLandFormLandsNoLaterCommit(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	s := p.serve()
	old := s.form("/changes/greet/start?stage=land", "start")
	p.tree("greet").write("later.txt", "unseen\n")
	p.tree("greet").commit("One more thing")
	contains(t, s.do(http.StatusConflict, s.request(http.MethodPost, old.action, old.values)), "has changed since it was shown", "later.txt")
	equal(t, "it has landed", p.archived(), false)
}

func TestAnOldStartFormStartsNothingElsewhereOrAgain(t *testing.T) {
	for name, meanwhile := range map[string]func(*project){
		"another branch": func(p *project) { p.git("switch", "--quiet", "--create", "release") },
		"another run":    func(p *project) { p.run(0, "--stage", "review") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			s := p.serve()
			old := s.form("/changes/greet/start?stage=apply", "start")
			meanwhile(p)
			contains(t, s.do(http.StatusConflict, s.request(http.MethodPost, old.action, old.values)), "has changed since it was shown")
			equal(t, "applies", p.calls("apply"), 0)
		})
	}
}

func TestAnOldDiscardFormDiscardsNoLaterWork(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	s := p.serve()
	old := s.form("/worktrees", "discard-greet")
	old.values.Set("discard", "yes")
	p.finish("greet")
	contains(t, s.do(http.StatusConflict, s.request(http.MethodPost, old.action, old.values)), "has changed since it was shown")
	contains(t, p.expect(0, "worktree", "list"), "greet")
}

func TestACopiedCommandPassesOnlyItsOwnCheckpoint(t *testing.T) {
	p := newProject(t)
	p.detach("--pause", "every")
	p.pausedBefore("apply")
	words := strings.Fields(find(t, "Answer: specdeck (.*)", p.expect(0, "status")))
	contains(t, p.expect(0, "inbox"), strings.Join(words, " "))
	p.expect(0, words...)
	p.pausedBefore("verify")
	contains(t, p.expect(1, words...), "that has been answered")
}
