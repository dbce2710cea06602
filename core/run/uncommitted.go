package run

import (
	"fmt"
	"os"
	"path/filepath"

	"specdeck/core/phrase"
)

// largeFile is the size from which a person should know that git is given a file.
const largeFile = 50 << 20

// warnOfUncommitted says what a run puts into git that is not there yet: into its branch, or into its snapshots.
func (s Site) warnOfUncommitted(p *Preflight) {
	switch t := s.Tree; {
	case p.Entry.Delivers() || !s.Checkout.InGit():
	case t == nil:
		paths, _ := s.look().leftBehind() // the first snapshot meets any error again
		s.warnOfLarge(p, paths)
	case t.Exists() && t.Branch != "" && !t.Unsteady() && !t.MidMerge():
		edits, _ := s.Checkout.ToLook().Edits()
		var paths []string
		for _, e := range edits {
			if t.Copied[e.Path] == "" && !t.InWorkspace(e.Path) {
				paths = append(paths, e.Path)
			}
		}
		if len(paths) > 0 {
			p.warn("its worktree holds uncommitted edits, which it commits with its work: " + phrase.List(phrase.Few(paths, 8), "and"))
		}
		s.warnOfLarge(p, paths)
	}
}

func (s Site) warnOfLarge(p *Preflight, paths []string) {
	var large []string
	for _, name := range paths {
		if info, err := os.Lstat(filepath.Join(s.Checkout.Top(), name)); err == nil && info.Size() >= largeFile {
			large = append(large, fmt.Sprintf("%s (%s)", name, phrase.Bytes(info.Size())))
		}
	}
	if len(large) > 0 {
		p.warn("its snapshots would keep " + phrase.List(phrase.Few(large, 5), "and") + " in git's objects: move that away, or have git ignore it")
	}
}
