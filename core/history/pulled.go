package history

import (
	"strconv"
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
	arrived, _ := remembered(g, g.logs, "@"+strconv.FormatInt(begun.Unix(), 10), func() ([]repo.Revision, error) {
		return home.Arrived(g.tip(), begun), nil
	})
	late, since = map[repo.Revision]bool{}, begun
	for _, commit := range arrived {
		if commit.Time.Before(begun) {
			late[commit], since = true, earlier(since, commit.Time)
		}
	}
	if len(late) > 0 && written.Commit != "" && !home.IsUsers(written.Commit) { // this reflog says nothing of what they had
		return nil, begun
	}
	return late, since
}
