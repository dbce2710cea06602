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
	if there, err := ArchivedIn(t.Checkout, commit, t.Name); err != nil || !there {
		return false, err
	}
	now, err := t.timesFiled(commit)
	before, forkErr := t.timesFiled(fork)
	return now > before, cmp.Or(err, forkErr)
}

// timesFiled counts the folders of its name in a commit's archive, which may hold earlier changes.
func (t Tree) timesFiled(commit string) (int, error) {
	folders, err := t.Checkout.FoldersAt(commit, openspec.ChangeDir("archive"))
	return len(slices.DeleteFunc(folders, func(folder string) bool { return !isFolderOf(folder, t.Name) })), err
}

// RefuseIfFiled keeps such a commit out of the branch. With askForge, the remedy is to have the forge tell what became of its pull request.
func (t Tree) RefuseIfFiled(fork, commit string, askForge bool) error {
	if filed, err := t.FiledBetween(fork, commit); err != nil || !filed {
		return err
	}
	tidy := "specdeck worktree remove %s --discard"
	if t.Pull != "" && askForge {
		tidy = "specdeck land %s --pull-request"
	}
	return fault.New(fault.Refused, "%s has it in its archive already, as after a squash or a rejection: if its work is there or not wanted, %s", t.Base, phrase.Command(tidy, t.Name))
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
		return fmt.Errorf("the work is kept in its worktree, but git or a hook refused the commit: %w", repo.OwnWords(err))
	}
	t.noteCommit()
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
	t.noteCommit()
	return err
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
