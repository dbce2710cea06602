package worktree

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

func (g Grove) copyDir(t Tree) string { return filepath.Join(g.Root.Path, openspec.ChangeDir(t.Name)) }

// documents returns the files of the copy in the user's checkout, apart from those that git ignores.
func (g Grove) documents(t Tree) (digests, error) {
	files, err := digestsOf(g.copyDir(t))
	var unknown []string
	for name := range files {
		if t.Left[name] == nil {
			unknown = append(unknown, path.Join(openspec.ChangeDir(t.Name), name))
		}
	}
	ignored, ignoreErr := g.Checkout.Ignored(unknown...)
	for _, name := range ignored {
		delete(files, strings.TrimPrefix(name, openspec.ChangeDir(t.Name)+"/"))
	}
	return files, cmp.Or(err, ignoreErr)
}

func (t *Tree) mayGiveWay(files digests) {
	if t.Left == nil {
		t.Left = map[string][]string{}
	}
	for name, digest := range files {
		if !slices.Contains(t.Left[name], digest) {
			t.Left[name] = append(t.Left[name], digest)
		}
	}
}

func (g Grove) committedDocuments(t Tree, commit string) (digests, error) {
	scratch, err := os.MkdirTemp("", "specdeck-copy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := g.Checkout.Export(commit, openspec.ChangeDir(t.Name), scratch); err != nil {
		return nil, err
	}
	return digestsOf(filepath.Join(scratch, openspec.ChangeDir(t.Name)))
}

// adopt takes the copy in the user's checkout to be what the branch started from.
func (g Grove) adopt(t *Tree) (err error) {
	if t.Start, err = t.Fork(); err != nil {
		return err
	}
	forked, err := g.committedDocuments(*t, t.Start)
	if err != nil {
		return err
	}
	t.BuildOn(t.Start)
	t.Merged = t.Start
	t.mayGiveWay(forked)
	if own, _ := digestsOf(filepath.Join(t.Root.Path, t.ownFolder())); len(own) == 0 {
		if err := g.carry(t); err != nil {
			return err
		}
	}
	t.noteNamesakes()
	return g.Save(t)
}

// carry makes the change's folder what it is in the user's checkout, as the branch's first commit.
// A branch that holds work on the change already keeps its own, and so does a base whose documents are the newer.
func (g Grove) carry(t *Tree) error {
	mine, err := g.documents(*t)
	if err != nil || len(mine) == 0 {
		return err
	}
	fork, err := t.Fork()
	if err != nil {
		return err
	}
	shared, _ := g.Checkout.Fork("HEAD", fork) // unrelated branches share no documents
	forked, forkErr := g.committedDocuments(*t, fork)
	common, commonErr := g.committedDocuments(*t, cmp.Or(shared, fork))
	committed, homeErr := g.committedDocuments(*t, "HEAD")
	own, ownErr := g.committedDocuments(*t, t.Checkout.Head())
	there, err := digestsOf(filepath.Join(t.Root.Path, openspec.ChangeDir(t.Name)))
	if err := cmp.Or(forkErr, commonErr, homeErr, ownErr, err); err != nil {
		return err
	}
	copied := t.Left != nil && !maps.Equal(there, own) // by a try whose commit was refused, and perhaps mended since
	t.mayGiveWay(forked)
	t.Lacked = slices.DeleteFunc(slices.Sorted(maps.Keys(forked)), func(name string) bool { return mine[name] != "" })
	if _, filed := t.Filed(); filed && t.Checkout.Head() != fork || !maps.Equal(own, forked) {
		t.mayGiveWay(own)
		return nil
	}
	if !copied {
		t.mayGiveWay(committed)
		if t.mayGiveWay(mine); len(forked) > 0 && maps.Equal(mine, common) {
			return nil
		}
		if err := g.copyDocuments(t, mine); err != nil {
			return err
		}
	}
	if edits, err := t.Checkout.Edits(); err != nil || slices.ContainsFunc(edits, func(e repo.Edit) bool { return !g.InCopy(*t)(e) }) {
		return err // the first stage's commit takes the documents along with that work
	}
	if err = t.Checkout.CommitAll(t.subject("plan"), g.written(*t, mine), nil); err == nil {
		return nil
	}
	if refusal := t.Checkout.TryMessage(t.subject("plan")); refusal != nil {
		return messageRefused(t.subject("plan"), refusal)
	}
	return err
}

func (g Grove) copyDocuments(t *Tree, mine digests) error {
	if err := os.RemoveAll(filepath.Join(t.Root.Path, openspec.ChangeDir(t.Name))); err != nil {
		return err
	}
	for name := range mine {
		if err := copyFile(g.copyDir(*t), t.Root.Path, name, path.Join(openspec.ChangeDir(t.Name), name)); err != nil {
			return err
		}
	}
	return g.Save(t)
}

// written is the date of the oldest delta, by which a MODIFIED block is known to be older than a later edit to its spec.
func (g Grove) written(t Tree, mine digests) time.Time {
	const earliestYear = 2000 // an archive or a build tool may date its files 1970 or 1980
	written := time.Now()
	for name := range mine {
		if info, err := os.Stat(filepath.Join(g.copyDir(t), name)); err == nil && strings.HasPrefix(name, "specs/") && info.ModTime().Before(written) && info.ModTime().Year() >= earliestYear {
			written = info.ModTime()
		}
	}
	return written
}
