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

func (p *Preflight) doubtSentences() (sentences []string) {
	for _, doubt := range p.Doubts {
		sentences = append(sentences, phrase.Sentence(doubt))
	}
	return sentences
}

// requeued reports whether the queue is starting a delivery again after a kill. Nobody reads that preflight.
func (p *Preflight) requeued() bool {
	return p.choice.Queued && p.Entry.Delivers() && p.resumesInterrupted()
}

// takeUp records the commit that is to be delivered. Once requeued, it first holds one that has come meanwhile, as the run would have.
func (a *attempt) takeUp() error {
	t := a.site.Tree
	if a.preflight.requeued() && !t.AsTakenUp() && !t.Checkout.Contains(t.Checkout.Tip(t.Base), t.Head) {
		if doubts := a.site.unseenCommits(); len(doubts) > 0 {
			return a.lander().Hold(store.InTheWay, "", "its run was interrupted, and "+strings.Join(doubts, "; ")+": see that its branch holds what should land")
		}
	}
	t.TakenUp = t.Head
	return a.site.Grove().Save(t)
}

// weighDeletion names a deletion of the change on its base. One who then asks for the landing itself overrules that,
// unless this only resumes a run which might have been held.
func (p *Preflight) weighDeletion() {
	t := p.site.Tree
	if t == nil || t.Start == "" || p.IsReview() {
		return
	}
	bases := []string{t.Checkout.Tip(t.Base)}
	if p.Entry == stage.Git && t.Fetched != "" {
		bases = append(bases, t.Fetched)
	}
	for _, base := range bases {
		fork, _ := t.ForkWith(base) // the landing meets any error again
		if dropped, _ := p.site.Grove().DroppedIn(*t, fork, base); !dropped || t.Checkout.Contains(base, t.Head) && t.Dropped {
			continue
		}
		p.pastDeletion = p.choice.Stage.Delivers() && !p.resumesInterrupted()
		switch filed, _ := t.FiledBetween(fork, base); {
		case filed:
		case p.pastDeletion:
			p.warn(deletedOn(t.Base) + ", and this start goes on all the same")
		default:
			p.warn(deletedOn(t.Base) + ", which will hold its landing. If it is not wanted, run " + phrase.Command("specdeck worktree remove %s --discard", t.Name))
		}
		return
	}
}

func (a *attempt) holdIfDropped(since, commit string) error {
	if a.preflight.pastDeletion {
		return nil
	}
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
