package history

import (
	"slices"
	"time"

	"specdeck/core/repo"
)

// pulledLate finds the commits from before a change's day that its author's checkout got only on that day or later,
// and the date of the oldest. Files' times cannot tell the hour, as a stash resets them. written is the block's first commit, if it has one.
func (g *Git) pulledLate(written repo.Revision, begun time.Time) (late map[repo.Revision]bool, since time.Time) {
	home, err := g.home()
	if err != nil {
		return nil, begun
	}
	late, since = map[repo.Revision]bool{}, begun
	for _, commit := range g.arrived(home, begun) {
		if commit.Time.Before(begun) {
			late[commit], since = true, earlier(since, commit.Time)
		}
	}
	if len(late) > 0 && written.Commit != "" && !home.IsUsers(written.Commit) { // this reflog says nothing of what they had
		return nil, begun
	}
	return late, since
}

// arrived lists the commits that a checkout has got since a time, or since its reflog began. Without one it is empty.
func (g *Git) arrived(home repo.Checkout, since time.Time) []repo.Revision {
	moves, _ := remembered(g, g.logs, "@", home.Reflog)
	if len(moves) == 0 {
		return nil
	}
	then := moves[len(moves)-1].Commit
	if i := slices.IndexFunc(moves, func(move repo.Revision) bool { return !move.Time.After(since) }); i >= 0 {
		then = moves[i].Commit
	}
	commits, _ := remembered(g, g.logs, "@"+then, func() ([]repo.Revision, error) { return home.CommitsBeyond(g.tip(), then) })
	return commits
}
