package land

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

const (
	largeFiles      openspec.FindingCode = "large-files"
	unveiledFiles   openspec.FindingCode = "unveiled-files"
	duplicatedFiles openspec.FindingCode = "duplicated-files"

	// mostMebibytes is the size of a file past which GitHub refuses a push.
	mostMebibytes = 100
)

// checkFiles holds a branch for files that the base's history would keep for good, also if a later commit deleted them.
func (l Lander) checkFiles(tip string) error {
	t := l.Tree
	large, err := t.Checkout.LargeFiles(tip, t.Head, mostMebibytes)
	fork, forkErr := t.Fork()
	_, copiesErr := t.FollowCommits()
	if err := cmp.Or(err, forkErr, copiesErr); err != nil {
		return err
	}
	unveiled, err := t.Checkout.UnveiledByCommits(fork, tip, t.Head)
	duplicates := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Duplicates)), func(name string) bool {
		commits, listErr := t.Checkout.Committers(tip, t.Head, []string{name})
		err = cmp.Or(err, listErr)
		return len(commits) == 0
	})
	if err != nil {
		return err
	}
	remedy := fmt.Sprintf("in %s run %s, take that out with `git rm --cached`, have .gitignore cover it, and commit; or accept it with %s",
		t.Path, phrase.Command("git reset --soft %.12s", fork), AcceptCommand(t.Worktree))
	for _, fault := range []openspec.Finding{
		{Code: largeFiles, Lines: large, Message: fmt.Sprintf("its commits hold %s, of %d MiB or more", named(large), mostMebibytes)},
		{Code: unveiledFiles, Lines: unveiled, Message: fmt.Sprintf("its commits hold %s, which %s has git ignore, and which may hold secrets", named(unveiled), t.Base)},
		{Code: duplicatedFiles, Lines: duplicates, Message: fmt.Sprintf("its commits hold %s, copied from what %s names, which may hold secrets", named(duplicates), worktree.IncludeFile)},
	} {
		if len(fault.Lines) > 0 && err == nil {
			err = l.holdForHistory(store.InTheWay, fault, remedy)
		}
	}
	return err
}
