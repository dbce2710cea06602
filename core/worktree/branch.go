package worktree

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// The words of the commits that specdeck makes after an archive.
const (
	bringsIn        = "bring in "
	updatesSettings = "update its settings"
)

// LookAgain takes note of what a person has committed since Head was read, and reports whether there is any.
func (t *Tree) LookAgain() (moved bool, err error) {
	if err := t.OnItsBranch(); err != nil {
		return false, err
	}
	head, err := t.Checkout.Resolve("HEAD")
	if err != nil {
		return false, err
	}
	moved, t.Head = head != t.Head, head
	return moved, nil
}

// FiledBetween reports whether a commit of the base has the change in its archive by another way than the branch, as by a squash.
func (t Tree) FiledBetween(fork, commit string) (bool, error) {
	there, err := ArchivedIn(t.Checkout, commit, t.Name)
	before, forkErr := ArchivedIn(t.Checkout, fork, t.Name)
	return there && !before, cmp.Or(err, forkErr)
}

// PullRemark is a sentence for one who takes back work that has been offered. It is empty if none has.
func (t Tree) PullRemark() string {
	if t.Pull == "" || t.Landed != "" {
		return ""
	}
	return "Its pull request still offers what was pushed, unless you close it: " + t.Pull
}

// Commit commits all that has changed, apart from the files that were copied in. what is a few words for its subject.
func (t *Tree) Commit(what string) error {
	return t.commit(func(never []string) error { return t.Checkout.CommitAll(t.subject(what), time.Time{}, never) })
}

// CommitMerge is Commit for a merge of the base that has left no conflict, and may have been edited.
func (t *Tree) CommitMerge(edited bool) error {
	if edited {
		return t.Commit(bringsIn + t.Base)
	}
	return t.commit(func(never []string) error { return t.Checkout.CommitMerge(t.subject(bringsIn+t.Base), never) })
}

func (t *Tree) commit(allBut func(never []string) error) error {
	if now := t.Checkout.Branch(); now != t.Branch {
		return fault.New(fault.Refused, "nothing was committed, as the worktree has left its branch for %s: %s. Then start again", cmp.Or(now, "none"), t.wayBack())
	}
	if err := t.leftBehind(); err != nil {
		return fmt.Errorf("nothing was committed, as %w", err)
	}
	if err := allBut(slices.Collect(maps.Keys(t.Copied))); err != nil {
		return fmt.Errorf("the work is kept in %s, but could not be committed: %w", t.Path, err)
	}
	t.Head = t.Checkout.Head()
	return nil
}

// CommitExemptions commits any that have been granted, and nothing else.
func (t *Tree) CommitExemptions() error {
	dirty, err := t.Uncommitted()
	if name := path.Join(t.Checkout.Prefix, harness.ExemptionsFile); slices.Contains(dirty, name) {
		return t.CommitOnly("exempt", name)
	}
	return err
}

// CommitOnly commits these paths, which lead from the top.
func (t *Tree) CommitOnly(what string, paths ...string) error {
	if err := t.leftBehind(); err != nil {
		return err
	}
	err := t.Checkout.CommitFiles(t.subject(what), paths...)
	t.Head = t.Checkout.Head()
	return err
}

// Seal commits the archive, and records that commit.
func (g Grove) Seal(t *Tree) error {
	earlier := t.Sealing
	t.Sealing = cmp.Or(earlier, t.Checkout.Head()) // git finishes the commit even if the run is killed during its hooks
	if err := g.Save(t); err != nil {
		return err
	}
	if err := t.Commit("archive"); err != nil {
		return err
	}
	t.MarkSealed()
	t.SealTried = earlier
	return g.Save(t)
}

// WithSeal lists the code that the archive's commit has, or will have, beyond what there was at the first try to make it.
func (t Tree) WithSeal() []string {
	tried, sealed := t.SealTried, t.Sealed
	if t.Sealing != "" {
		tried, sealed = t.Sealing, t.Head
	}
	if tried == "" {
		return nil
	}
	joined, still := t.ownChanges(tried, sealed), repo.Among(t.ownChanges(tried, t.Head))
	return slices.DeleteFunc(joined, func(name string) bool { return t.InWorkspace(name) || !still(name) })
}

// ownChanges lists the files that differ between two of its commits, and that the base has not changed between them.
func (t Tree) ownChanges(from, to string) []string {
	tip := t.Checkout.Tip(t.Base)
	was, _ := t.Checkout.Fork(from, tip) // a landing meets any error again
	now, _ := t.Checkout.Fork(to, tip)
	changed, _ := t.Checkout.Changed(from, to)
	incoming, _ := t.Checkout.Changed(was, now)
	return slices.DeleteFunc(changed, repo.Among(incoming))
}

// recoverSeal finds the commit that a killed Seal has not recorded, so that what is committed after it is still known to be unverified.
func (t *Tree) recoverSeal() {
	if t.Sealing == "" || t.Sealing == t.Head {
		return
	}
	filed, is := t.Filed()
	if !is {
		return
	}
	since, _, _ := t.Checkout.OwnLine(t.Head, t.Sealing) // a landing meets any error again
	i := slices.IndexFunc(since, func(commit string) bool {
		archived, _ := ArchivedIn(t.Checkout, commit, t.Name)
		return archived
	})
	if i >= 0 {
		t.Sealed, t.SealedAs = since[i], filed.Folder
		t.SealedOn, _ = t.Checkout.Fork(t.Sealed, t.Checkout.Tip(t.Base))
		t.Sealing, t.SealTried = "", t.Sealing
	}
}

// MarkSealed takes the branch's last commit for that of its archive.
func (t *Tree) MarkSealed() {
	filed, _ := t.lastFiled()
	t.Sealing, t.Sealed, t.SealedAs = "", t.Head, filed.Folder
	t.SealedOn, _ = t.Fork() // a landing says so if the base is gone
}

// Rewritten lists what differs from its archive, other than by the base, once the branch has lost that commit, as by an amend.
func (t Tree) Rewritten() []string {
	if t.Sealed == t.Head || t.SealedOn == "" || t.Checkout.Contains(t.Head, t.Sealed) {
		return nil
	}
	fork, forkErr := t.Fork()
	differing, err := t.Checkout.Changed(t.Sealed, t.Head)
	incoming, baseErr := t.Checkout.Changed(t.SealedOn, fork)
	own, ownErr := t.Checkout.Changed(t.SealedOn, t.Sealed)
	if cmp.Or(forkErr, err, baseErr, ownErr) != nil {
		return []string{"files that git can no longer compare"}
	}
	if t.Checkout.WouldConflict(t.Sealed, fork) { // so someone has settled that
		incoming = slices.DeleteFunc(incoming, func(name string) bool { return slices.Contains(own, name) && !t.InWorkspace(name) })
	}
	return slices.DeleteFunc(differing, func(name string) bool { return slices.Contains(incoming, name) || path.Base(name) == "harness.json" })
}

// AfterSeal lists the commits that someone else has made since the archive.
func (t Tree) AfterSeal() []string {
	if t.Sealed == "" || !t.Checkout.Contains(t.Head, t.Sealed) {
		return nil
	}
	return t.othersSince(t.Sealed)
}

// AsTakenUp reports whether nobody else has moved the branch since its last landing or git stage began.
func (t Tree) AsTakenUp() bool {
	return t.TakenUp != "" && t.Checkout.Contains(t.Head, t.TakenUp) && len(t.othersSince(t.TakenUp)) == 0
}

func (t Tree) othersSince(commit string) []string {
	return t.Checkout.OwnCommits(commit, t.Head, t.subject(bringsIn), t.subject(updatesSettings))
}

// Uncommitted lists, from the top, what the branch does not hold. The files that were copied in are not meant to be.
func (t Tree) Uncommitted() ([]string, error) {
	edits, err := t.Checkout.Edits()
	unseen, unseenErr := t.Checkout.Unseen(edits, cmp.Or(t.From, t.Start))
	overlooked, flagsErr := t.overlooked()
	hidden := slices.Concat(unseen.Placeholders, unseen.Repositories, overlooked)
	paths := slices.Clone(hidden)
	for _, e := range edits {
		if t.Copied[e.Path] == "" && !slices.Contains(hidden, strings.TrimSuffix(e.Path, "/")) {
			paths = append(paths, e.Path)
		}
	}
	return paths, cmp.Or(err, unseenErr, flagsErr)
}

// Unseen says what to do about the first thing that no commit can hold, or is empty.
func (t Tree) Unseen() string {
	edits, _ := t.Checkout.Edits() // a commit meets any error again
	switch unseen, _ := t.Checkout.Unseen(edits, cmp.Or(t.From, t.Start)); {
	case len(unseen.Repositories) > 0:
		name := unseen.Repositories[0]
		return fmt.Sprintf("%s is a git repository of its own, so no commit holds its files: delete %[1]s/.git, and run %s", name, phrase.Command("git update-index --force-remove -- %s", name))
	case len(unseen.Placeholders) > 0:
		return fmt.Sprintf("%s is a submodule that is not checked out, so no commit holds the files in it: move them out of it", unseen.Placeholders[0])
	}
	names, _ := t.overlooked()
	if len(names) == 0 {
		return ""
	}
	each := strings.Repeat(" %s", len(names))
	return fmt.Sprintf("git is told to overlook %s, so no commit holds what was edited there: run %s and %s", phrase.List(phrase.Few(names, 5), "and"),
		phrase.Command("git update-index --no-skip-worktree --"+each, names...), phrase.Command("git update-index --no-assume-unchanged --"+each, names...))
}

// overlooked lists the edits that git is told to overlook, but for the setup's own.
func (t Tree) overlooked() ([]string, error) {
	names, err := t.Checkout.Overlooked()
	return slices.DeleteFunc(names, func(name string) bool { return t.Local[name] == t.digestAt(name) }), err
}

// OthersStashes lists the entries of the stash that were not made on its branch, nor by a hook for the length of a commit.
func (t Tree) OthersStashes() []repo.Stash {
	return slices.DeleteFunc(t.Checkout.Stashes(), func(s repo.Stash) bool { return s.MadeOn(t.Branch) || t.Checkout.OfARunningHook(s) })
}

// Changed lists, from the top, the files that the branch has changed.
func (t Tree) Changed() ([]string, error) {
	fork, err := t.Fork()
	if err != nil {
		return nil, err
	}
	return t.Checkout.Changed(fork, t.Head)
}

// Touched is those of them outside the workspace.
func (t Tree) Touched() ([]string, error) {
	paths, err := t.Changed()
	return slices.Sorted(slices.Values(slices.DeleteFunc(paths, t.InWorkspace))), err
}

// InWorkspace reports whether a path from the top lies in openspec/.
func (t Tree) InWorkspace(name string) bool {
	return strings.HasPrefix(name, path.Join(t.Checkout.Prefix, "openspec")+"/")
}

// StaysHome reports whether a run in a worktree does without a path, or reads it from the user's checkout.
func StaysHome(home repo.Checkout, fromTop string) bool {
	name := strings.TrimPrefix(fromTop, home.Prefix+"/")
	return fromTop == IncludeFile || strings.HasPrefix(name, openspec.ChangesDir+"/") ||
		slices.Contains([]string{harness.GlobalFile, harness.ProjectFile, harness.ExemptionsFile}, name)
}
