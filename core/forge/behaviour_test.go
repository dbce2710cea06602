package forge

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"specdeck/core/fault"
	"specdeck/core/forge/forgetest"
)

// farSide is a repository as others change and see it. It starts with a main branch.
type farSide interface {
	Push(t testing.TB, branch string) (commit string)
	SetStatus(t testing.TB, commit, name, state string)
	Pulls(t testing.TB) []forgetest.PullInfo
	HasBranch(t testing.TB, branch string) bool
	Close(t testing.TB, number int)
	OpenFromFork(t testing.TB, head, base string)
}

const branch = "specdeck/add-login+2"

var draft = Draft{Head: branch, Base: "main", Title: "Add login", Body: "## Why\n\n\"Quotes\", {owner}, @file and ünïcode."}

// scene is a forge on which branch has been pushed.
type scene struct {
	*testing.T
	forge  Forge
	far    farSide
	commit string
}

func newScene(t *testing.T, f Forge, far farSide) scene {
	t.Helper()
	return scene{t, f, far, far.Push(t, branch)}
}

func (s scene) create() Pull {
	s.Helper()
	pull, err := s.forge.Create(s.Context(), draft)
	must(s.T, err)
	return pull
}

func (s scene) merge(pull Pull) error { return s.forge.Merge(s.Context(), pull, s.commit) }

// wantFound takes the zero Pull to mean none.
func (s scene) wantFound(head, base, commit string, want Pull) {
	s.Helper()
	got, found, err := s.forge.Find(s.Context(), head, base, commit)
	if err != nil || got != want || found != (want != Pull{}) {
		s.Errorf("found %+v, %t, %v; want %+v", got, found, err, want)
	}
}

func (s scene) wantMerged(want bool) {
	s.Helper()
	if got := s.far.Pulls(s)[0]; got.Merged != want {
		s.Errorf("the forge has %+v, want merged to be %t", got, want)
	}
}

// behaviours hold on every forge.
var behaviours = map[string]func(scene){
	"creates one and finds it": func(s scene) {
		s.wantFound(branch, "main", s.commit, Pull{})
		pull := s.create()
		if pull.Number != 1 || pull.Head != branch || pull.Merged || !strings.HasSuffix(pull.URL, "/1") {
			s.Errorf("created %+v", pull)
		}
		want := forgetest.PullInfo{Number: 1, Head: branch, Commit: s.commit, Title: draft.Title, Body: ownStart + draft.Body + ownEnd, Open: true}
		if got := s.far.Pulls(s); len(got) != 1 || got[0] != want {
			s.Errorf("the forge has %+v, want %+v", got, want)
		}
		s.wantFound(branch, "main", s.commit, pull)
		s.wantFound(branch, "main", s.far.Push(s, branch), pull)
		s.wantFound("other", "main", s.commit, Pull{})
		s.wantFound(branch, "other", s.commit, Pull{})
	},
	"refuses a second": func(s scene) {
		s.create()
		_, err := s.forge.Create(s.Context(), draft)
		wantError(s.T, err, fault.Refused, "already exists")
		if got := s.far.Pulls(s); len(got) != 1 {
			s.Errorf("the forge has %+v", got)
		}
	},
	"cuts a title and body that are too long": func(s scene) {
		_, err := s.forge.Create(s.Context(), Draft{branch, "main", strings.Repeat("t", 300), strings.Repeat("b", 70000)})
		must(s.T, err)
		if got := s.far.Pulls(s)[0]; !strings.HasSuffix(got.Title, "t…") || !strings.HasSuffix(got.Body, "b…"+ownEnd) {
			s.Errorf("the title has %d bytes and the body %d", len(got.Title), len(got.Body))
		}
	},
	"passes over a fork's": func(s scene) {
		s.far.OpenFromFork(s, branch, "main")
		s.wantFound(branch, "main", s.commit, Pull{})
		s.wantFound(branch, "main", s.commit, s.create())
	},
	"neither finds nor merges a closed one": func(s scene) {
		pull := s.create()
		s.far.Close(s, pull.Number)
		s.wantFound(branch, "main", s.commit, Pull{})
		wantError(s.T, s.merge(pull), fault.Refused, "closed without being merged")
	},
	"replaces only the body": func(s scene) {
		must(s.T, s.forge.Describe(s.Context(), s.create(), Draft{Title: "Another", Body: "Anew"}))
		if got := s.far.Pulls(s)[0]; got.Body != ownStart+"Anew"+ownEnd || got.Title != draft.Title {
			s.Errorf("the forge has %+v", got)
		}
	},
	"follows each check to its latest state": func(s scene) {
		pull := s.create()
		wantChecks(s.T, s.forge, pull, s.commit)
		s.far.SetStatus(s, s.commit, "docs", "skipped")
		wantChecks(s.T, s.forge, pull, s.commit, Check{"docs", Skipped})
		for _, step := range []Check{{"pending", Pending}, {"failure", Failed}, {"success", Passed}, {"pending", Pending}} {
			s.far.SetStatus(s, s.commit, "test", step.Name)
			wantChecks(s.T, s.forge, pull, s.commit, Check{"docs", Skipped}, Check{"test", step.State})
		}
	},
	"keeps checks to their commit": func(s scene) {
		pull := s.create()
		s.far.SetStatus(s, s.commit, "test", "success")
		wantChecks(s.T, s.forge, pull, s.far.Push(s, branch))
		wantChecks(s.T, s.forge, pull, s.commit, Check{"test", Passed})
	},
	"reads every page of checks": func(s scene) {
		var want Checks
		for i := range 105 {
			want = append(want, Check{fmt.Sprint("shard ", i), Passed})
			s.far.SetStatus(s, s.commit, want[i].Name, "success")
		}
		wantChecks(s.T, s.forge, s.create(), s.commit, want...)
	},
	"merges, and finds the merged one by its commit": func(s scene) {
		pull := s.create()
		must(s.T, s.merge(pull))
		s.wantMerged(true)
		if s.far.HasBranch(s, branch) {
			s.Error("the branch is still there")
		}
		pull.Merged = true
		s.wantFound(branch, "main", s.commit, pull)
		must(s.T, s.merge(pull))
	},
	"keeps a branch that another pull request leads into": func(s scene) {
		pull := s.create()
		s.far.Push(s, "stacked")
		_, err := s.forge.Create(s.Context(), Draft{Head: "stacked", Base: branch, Title: "On top"})
		must(s.T, errors.Join(err, s.merge(pull)))
		if !s.far.HasBranch(s, branch) || !s.far.Pulls(s)[1].Open {
			s.Errorf("the forge has %+v, or has lost the branch", s.far.Pulls(s))
		}
	},
	"keeps a branch that another pull request leads from": func(s scene) {
		pull := s.create()
		s.far.Push(s, "release")
		_, err := s.forge.Create(s.Context(), Draft{Head: branch, Base: "release", Title: "Backport"})
		must(s.T, errors.Join(err, s.merge(pull)))
		if !s.far.HasBranch(s, branch) || !s.far.Pulls(s)[1].Open {
			s.Errorf("the forge has %+v, or has lost the branch", s.far.Pulls(s))
		}
	},
	"deletes a branch though a fork has one of its name": func(s scene) {
		s.far.OpenFromFork(s, branch, "main")
		must(s.T, s.merge(s.create()))
		if s.far.HasBranch(s, branch) {
			s.Error("the branch is still there")
		}
	},
	"does not merge once a check has turned red": func(s scene) {
		pull := s.create()
		s.far.SetStatus(s, s.commit, "test", "failure")
		wantError(s.T, s.merge(pull), fault.Refused, "test has now failed")
		s.wantMerged(false)
	},
	"tells the head that was merged": func(s scene) {
		pull := s.create()
		before, err := s.forge.MergedAt(s.Context(), pull)
		must(s.T, errors.Join(err, s.merge(pull)))
		if after, err := s.forge.MergedAt(s.Context(), pull); before != "" || after != s.commit || err != nil {
			s.Errorf("got %q and %q, %v", before, after, err)
		}
	},
	"merges straight after a push": func(s scene) {
		pull := s.create()
		s.commit = s.far.Push(s, branch)
		must(s.T, s.merge(pull))
		pull.Merged = true
		s.wantFound(branch, "main", s.commit, pull)
	},
	"does not take a reused branch for merged": func(s scene) {
		pull := s.create()
		must(s.T, s.merge(pull))
		later := s.far.Push(s, branch)
		s.wantFound(branch, "main", later, Pull{})
		wantError(s.T, s.forge.Merge(s.Context(), pull, later), fault.Refused, "merged with a head other than")
		must(s.T, s.merge(pull))
		if !s.far.HasBranch(s, branch) {
			s.Fatal("a branch with a new commit was deleted")
		}
		s.wantFound(branch, "main", s.commit, s.create())
	},
	"does not merge a head that has moved": func(s scene) {
		pull := s.create()
		s.far.Push(s, branch)
		wantError(s.T, s.merge(pull), fault.Refused, "has moved on")
		wantError(s.T, s.forge.Merge(s.Context(), pull, ""), fault.Invalid, "without the commit")
		s.wantMerged(false)
	},
	"has the forge itself refuse a head that moves at the last moment": func(s scene) {
		pull := s.create()
		s.far.Push(s, branch)
		var err error
		eventually(s, func() (done bool) {
			again, refusal := s.forge.(*repository).merge(s.Context(), pull.Number, s.commit)
			err = refusal
			return !again
		})
		wantError(s.T, err, fault.Refused, "409")
		s.wantMerged(false)
	},
}

func runBehaviours(t *testing.T, name string, start func(*testing.T) (Forge, farSide)) {
	t.Helper()
	for title, behaviour := range behaviours {
		t.Run(title, func(t *testing.T) {
			f, far := start(t)
			if f.Name() != name {
				t.Fatalf("the forge is %s", f.Name())
			}
			behaviour(newScene(t, f, far))
		})
	}
}
