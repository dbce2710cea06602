package repo

import "slices"

// OnlyMoved reports whether the file is as it was, under another name.
func (f FileChange) OnlyMoved() bool { return f.From != "" && f.Old == f.New }

// Route is the file's path, after its earlier one if it has moved.
func (f FileChange) Route() string {
	if f.From == "" {
		return f.Path
	}
	return f.From + " → " + f.Path
}

// WithMoves makes one change of a deleted file and the new one that it became. It is for reading, and not for restoring.
// Only a pair within files is joined, so one that was left out stays unseen. It takes the deleted one's place.
func (c Checkout) WithMoves(before, after Snapshot, files []FileChange) []FileChange {
	deleted, added := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		switch {
		case f.Old == "":
			added[f.Path] = true
		case f.New == "":
			deleted[f.Path] = true
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return files
	}
	moves, _ := c.compare(before, after, onlyMoves...) // without them, each is a deletion and an addition
	became, joined := map[string]FileChange{}, map[string]bool{}
	for _, move := range moves {
		if deleted[move.From] && added[move.Path] {
			became[move.From], joined[move.Path] = move, true
		}
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return joined[f.Path] })
	for i, f := range files {
		if move, moved := became[f.Path]; moved {
			files[i] = move
		}
	}
	return files
}

var onlyMoves = []string{"--find-renames", "--diff-filter=R"}
