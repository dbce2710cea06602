package deck

import "specdeck/core/store"

// sinceSettled is what a run that left its work in a worktree can no longer say.
var sinceSettled = map[store.TreeFate]string{
	store.TreeLanded:    "Its branch has since landed.",
	store.TreeDiscarded: "Its worktree has since been removed.",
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
	case last.After == "":
		return "A rollback has begun since, and has not finished."
	}
	return "Since then: " + last.Detail + "."
}
