package land

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
)

const (
	largeFiles    openspec.FindingCode = "large-files"
	unveiledFiles openspec.FindingCode = "unveiled-files"

	// mostMebibytes is the size of a file past which GitHub refuses a push.
	mostMebibytes = 100
)

// checkFiles holds a branch for files that the base's history would keep for good, also if a later commit deleted them.
func (l Lander) checkFiles(tip string, touched []string) error {
	t := l.Tree
	large, err := t.Checkout.LargeFiles(tip, t.Head, mostMebibytes)
	editsRules := slices.ContainsFunc(touched, func(name string) bool { return path.Base(name) == ".gitignore" })
	if err != nil || len(large) == 0 && !editsRules {
		return err
	}
	fork, err := t.Fork()
	if err != nil {
		return err
	}
	files, err := t.Checkout.Compare(repo.Snapshot(fork), repo.Snapshot(t.Head))
	unveiled, rulesErr := t.Checkout.Unveiled(repo.Snapshot(fork), files)
	if err := cmp.Or(err, rulesErr); err != nil {
		return err
	}
	remedy := fmt.Sprintf("in %s run %s, take that out with `git rm --cached`, have .gitignore cover it, and commit; or accept it with %s",
		t.Path, phrase.Command("git reset --soft %.12s", fork), AcceptCommand(t.Worktree))
	for _, fault := range []openspec.Finding{
		{Code: largeFiles, Lines: large, Message: fmt.Sprintf("its commits hold %s, of %d MiB or more", named(large), mostMebibytes)},
		{Code: unveiledFiles, Lines: unveiled, Message: fmt.Sprintf("its commits hold %s, which %s has git ignore, and which may hold secrets", named(unveiled), t.Base)},
	} {
		if len(fault.Lines) > 0 && err == nil {
			err = l.holdForHistory(store.InTheWay, fault, remedy)
		}
	}
	return err
}
