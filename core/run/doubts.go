package run

import (
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// unverified says what on a finished branch no reviewer has seen.
func (s Site) unverified(attempts Record) (doubts []string) {
	if !attempts.EverPassed(stage.Verify) {
		doubts = append(doubts, "it was archived with no pass of verify on record")
	} else if s.Tree.Unverified {
		doubts = append(doubts, "it was archived by hand, with edits that verify has not passed")
	}
	return append(doubts, s.unseenCommits()...)
}

func (s Site) unseenCommits() (doubts []string) {
	if files := s.Tree.WithSeal(); len(files) > 0 {
		doubts = append(doubts, "verify has not seen what was committed with the archive, in "+phrase.List(phrase.Few(files, 5), "and"))
	}
	if commits := s.Tree.AfterSeal(); len(commits) > 0 {
		doubts = append(doubts, "verify has not seen what was committed after the archive, in "+phrase.List(phrase.Few(commits, 5), "and"))
	}
	if files := s.Tree.Rewritten(); len(files) > 0 {
		doubts = append(doubts, "its commits have been rewritten, and verify has not seen what that changed in "+phrase.List(phrase.Few(files, 5), "and"))
	}
	return doubts
}

// takeUp records the commit that is to be delivered. Where the queue starts again after a kill, it first holds
// one that has come meanwhile: the run would have, and nobody reads the preflight that names it now.
func (a *attempt) takeUp() error {
	p, t := a.preflight, a.site.Tree
	if p.choice.Queued && p.Entry.Delivers() && p.resumesInterrupted() && !t.AsTakenUp() && !t.Checkout.Contains(t.Checkout.Tip(t.Base), t.Head) {
		if doubts := a.site.unseenCommits(); len(doubts) > 0 {
			return a.lander().Hold(store.InTheWay, "", "its run was interrupted, and "+strings.Join(doubts, "; ")+": see that its branch holds what should land")
		}
	}
	t.TakenUp = t.Head
	return a.site.Grove().Save(t)
}

// overrulesDeletion holds for one who asks for the landing itself, unless that only resumes a run which might have been held.
func (p *Preflight) overrulesDeletion() bool {
	return p.choice.Stage.Delivers() && !p.resumesInterrupted()
}

func (p *Preflight) warnOfDeletion() {
	if t := p.site.Tree; p.overrulesDeletion() && p.site.Review == nil {
		tip := t.Checkout.Tip(t.Base)
		fork, _ := t.ForkWith(tip) // the landing meets any error again
		if dropped, _ := p.site.Grove().DroppedIn(*t, fork, tip); !dropped {
			return
		}
		if filed, _ := t.FiledBetween(fork, tip); !filed {
			p.warn(deletedOn(t.Base) + ", and this start goes on all the same")
		}
	}
}

func (a *attempt) holdIfDropped(since, commit string) error {
	t := a.site.Tree
	dropped, err := a.site.Grove().DroppedIn(*t, since, commit)
	if err != nil || !dropped {
		return err
	}
	return a.lander().Hold(store.InTheWay, "", deletedOn(t.Base)+": make sure that it is still wanted")
}

func deletedOn(base string) string {
	return "its folder has been deleted on " + base + " since it began"
}
