package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// largeFile is the size from which a person should know that git is given a file.
const largeFile = 50 << 20

// warnOfUncommitted says what a run puts into git that is not there yet: into its branch, or into its snapshots.
func (s Site) warnOfUncommitted(p *Preflight) {
	t := s.Tree
	if p.Entry.Delivers() || !s.Checkout.InGit() || t != nil && (!t.Exists() || t.Branch == "" || t.Unsteady() || t.MidMerge()) {
		return
	}
	edits, _ := s.Checkout.ToLook().Edits() // the first snapshot meets any error again
	s.warnOfLarge(p, edits)
	if t == nil {
		return
	}
	if paths := slices.DeleteFunc(t.ToCommit(edits), t.InWorkspace); len(paths) > 0 {
		p.warn("its worktree holds uncommitted edits, which it commits with its work: " + phrase.List(phrase.Few(paths, 8), "and"))
	}
}

func (s Site) warnOfLarge(p *Preflight, edits []repo.Edit) {
	var large []string
	for _, e := range edits {
		if info, err := os.Lstat(filepath.Join(s.Checkout.Top(), e.Path)); err == nil && info.Size() >= largeFile {
			large = append(large, fmt.Sprintf("%s (%s)", e.Path, phrase.Bytes(info.Size())))
		}
	}
	if len(large) > 0 {
		p.warn("its snapshots would keep " + phrase.List(phrase.Few(large, 5), "and") + " in git's objects: move that away, or have git ignore it")
	}
}
