package deck

import "specdeck/core/store"

const sinceLanded = "Its branch has since landed."

// since says what has become of an ended run's work, where its reason no longer tells.
func since(r store.Run, last *store.Rollback) string {
	switch {
	case r.Live():
		return ""
	case r.Worktree == store.TreeLanded:
		return sinceLanded
	case r.Worktree == store.TreeDiscarded:
		return "Its worktree has since been removed."
	case last == nil || !last.At.After(r.Ending.At):
		return ""
	case last.After == "":
		return "A rollback has begun since, and has not finished."
	}
	return "Since then: " + last.Detail + "."
}
