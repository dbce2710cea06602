package deck

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/store"
)

const sinceAnswered = "That has since been settled."

// sinceSettled is what a run that left its work in a worktree can no longer say.
var sinceSettled = map[store.TreeFate]string{
	store.TreeLanded:    "Its branch has since landed.",
	store.TreeDiscarded: "Its worktree has since been removed.",
}

// sinceOnceAnswered keeps the news of a rollback, as the undoing of a hold is one.
func sinceOnceAnswered(r store.Run) string {
	if sinceSettled[r.Worktree] != "" || strings.HasPrefix(r.Ending.Since, sinceAnswered) {
		return r.Ending.Since
	}
	return strings.TrimSpace(sinceAnswered + " " + r.Ending.Since)
}

// since says what has become of an ended run's work, where its reason no longer tells.
func since(r store.Run, last *store.Rollback) string {
	switch {
	case r.Live():
		return ""
	case sinceSettled[r.Worktree] != "":
		return sinceSettled[r.Worktree]
	case last == nil || !last.At.After(r.Ending.At):
		return ""
	case last.Cut():
		return "A rollback has begun since, and has not finished: `specdeck rollback " + r.ID + " --undo` takes it back."
	}
	return "Since then: " + last.Detail + "."
}

// sinceByHand says what a person has done to a change's worktree with git, of which specdeck has no record.
func (d *Deck) sinceByHand(change string, records []store.Worktree) string {
	i := slices.IndexFunc(records, func(w store.Worktree) bool { return w.Name == change })
	if i < 0 {
		return ""
	}
	w := records[i]
	if w.SealedAs != "" && w.Advancing == "" && d.holdsFiled(w.SealedAs) && d.Checkout.BranchOnFile() == w.Base {
		return "Its archive has since reached " + w.Base + ", as after a merge by hand."
	}
	if _, err := os.Stat(w.Path); errors.Is(err, fs.ErrNotExist) {
		return "Its worktree is no longer at " + w.Path + "."
	}
	return ""
}

// holdsFiled reports whether this checkout's archive has a folder.
func (d *Deck) holdsFiled(folder string) bool {
	_, err := os.Stat(filepath.Join(d.Root.Path, openspec.Filed(folder).Dir()))
	return err == nil
}

// describeNow adds what a card must not keep, as no news tells when it changes.
func (d *Deck) describeNow(runs ...store.Run) ([]RunInfo, error) {
	infos, err := d.describe(runs...)
	for i, r := range infos {
		if d.HasBeenSettled(r.Run) {
			infos[i].Ending.Since = sinceOnceAnswered(r.Run)
		}
	}
	leftOpen := func(r RunInfo) bool { return !r.Live() && r.Worktree == store.TreeOpen }
	if !slices.ContainsFunc(infos, leftOpen) {
		return infos, err
	}
	records, err := d.Store.Worktrees()
	for i, r := range infos {
		if leftOpen(r) {
			infos[i].Ending.Since = cmp.Or(d.sinceByHand(r.Change, records), r.Ending.Since)
		}
	}
	return infos, err
}
