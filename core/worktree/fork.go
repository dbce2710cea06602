package worktree

import (
	"fmt"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// Fork is the newest commit of the base that the branch has, or is just merging.
func (t Tree) Fork() (string, error) {
	tip := t.Checkout.Tip(t.Base)
	if merging := t.Checkout.MergeHead(); merging != "" && (merging == t.Merging || merging == t.Brought || t.Checkout.Contains(tip, merging)) {
		return merging, nil
	}
	if tip == "" {
		return "", t.baseGone()
	}
	fork, err := t.Checkout.Fork("HEAD", tip, t.Brought, t.FromOnBase())
	if err != nil { // git may have pruned either
		return t.ForkWith(tip)
	}
	return t.acrossRewrite(fork, tip), nil
}

// ForkWith is the newest commit of the branch's that a commit of the base builds on.
func (t Tree) ForkWith(commit string) (string, error) {
	if commit == "" {
		return "", t.baseGone()
	}
	fork, err := t.Checkout.Fork("HEAD", commit)
	return t.acrossRewrite(fork, commit), err
}

// acrossRewrite mends git's fork where the base has been rebased or amended. That is too old then: the base's earlier commits
// would count as the branch's work, bring back what the base has since undone, and cancel what the branch has undone.
func (t Tree) acrossRewrite(fork, commit string) string {
	c := t.Checkout
	for _, old := range slices.Compact(append(c.Forks(t.Base, "HEAD"), t.builtOn())) {
		if fork == "" || old == "" || old == fork || !c.Contains("HEAD", old) || c.CommittedOn(t.Branch, old) || c.Contains(old, t.Sealed) {
			continue
		}
		if kept := c.LastKept(commit, old); kept != "" && c.Contains(kept, fork) {
			fork = kept
		}
	}
	return fork
}

// BuildOn records a commit of the base that the branch has.
func (t *Tree) BuildOn(commit string) { t.From, t.FromBase = commit, t.Base }

// FromOnBase is its From, unless it has been given another base since.
func (t Tree) FromOnBase() string {
	if t.FromBase != t.Base {
		return ""
	}
	return t.From
}

// builtOn is its From also where that is of a base which is gone, as one that has landed on the present one is.
func (t Tree) builtOn() string {
	if t.FromBase != t.Base && t.Checkout.Tip(t.FromBase) == "" {
		return t.From
	}
	return t.FromOnBase()
}

// EarlierForms lists the branch's newest commits that the base once had, and at tip has in another form.
func (t Tree) EarlierForms(tip string) (earlier []string) {
	for _, old := range t.Checkout.Forks(t.Base, "HEAD") {
		if old == tip {
			continue
		}
		if kept := t.Checkout.LastKept(tip, old); kept != "" && !t.Checkout.Contains(tip, kept) {
			earlier = append(earlier, kept)
		}
	}
	return earlier
}

// Shared reports whether the branch is a person's own or has a pull request, so that specdeck must not rewrite it.
func (t Tree) Shared() bool { return t.Borrowed || t.Pushed != "" }

// RewriteRemark warns that the branch as it is would give a rewritten base its earlier commits again. Otherwise it is empty.
func (t Tree) RewriteRemark() string {
	tip := t.Checkout.Tip(t.Base)
	fork, err := t.ForkWith(tip)
	if err != nil || t.Checkout.Contains(tip, fork) {
		return ""
	}
	return fmt.Sprintf("%s has been rewritten, and would get the earlier form of %s back, which a later rebase of it would replay: to avoid that, first run %s in %s",
		t.Base, phrase.Count(t.Checkout.Ahead(tip, fork), "commit"), phrase.Command("git rebase --onto %s %.12s", t.Base, fork), t.Path)
}

// BaseFiles are those of its Fork.
func (t Tree) BaseFiles() (repo.Snapshot, error) {
	fork, err := t.Fork()
	if err != nil {
		return "", err
	}
	return t.Checkout.FilesOf(fork)
}

// SharedWithBase is the newest commit that both the branch and the base have, if there is one.
func (t Tree) SharedWithBase() string {
	commit, _ := t.Checkout.Fork("HEAD", t.Checkout.Tip(t.Base)) // a landing says so if the base is gone
	return commit
}

// StillBuildsOn says how to go back where the worktree has been switched to older files, or a commit of the base has been amended
// or reset on its branch. Git would take what the branch has removed of that commit for something that it never had.
func (t Tree) StillBuildsOn(commit string) error {
	c := t.Checkout
	if err := t.OnItsBranch(); err != nil && !c.Contains("HEAD", c.Tip(t.Branch)) {
		return err
	}
	if c.Contains("HEAD", commit) || !c.Contains(c.Tip(t.Base), commit) {
		return nil
	}
	return fault.New(fault.Declined, "its branch has lost %.8s, a commit of %s that it built on. In %s, run %s if that was amended or squashed, which keeps the files as they are; or %s if it was reset away, which brings its files back",
		commit, t.Base, t.Path, phrase.Command("git reset --soft %.12s", commit), phrase.Command("git merge %.12s", commit))
}
