package history

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// pulledLate finds the commits from before a change's day that its author's checkout got only once the change was there,
// and the date of the oldest. written is the block's first commit, if it has one.
func (g *Git) pulledLate(block openspec.BlockOrigin, written repo.Revision, begun time.Time) (late map[repo.Revision]bool, since time.Time) {
	home, err := g.home()
	if err != nil {
		return nil, begun
	}
	started := time.Now()
	if written.Commit != "" {
		started = written.Time.Add(-time.Second) // git counts whole seconds, and a pull may follow at once
	}
	change, _, _ := strings.Cut(strings.TrimPrefix(block.DeltaFile, openspec.ChangesDir+"/"), "/")
	for _, name := range []string{openspec.ChangeDir(change) + "/" + openspec.MetadataFile, block.DeltaFile} {
		if info, err := os.Stat(filepath.Join(home.Dir, name)); err == nil && !info.ModTime().Before(begun) {
			started = earlier(started, info.ModTime())
		}
	}
	arrived, _ := remembered(g, g.logs, "@"+strconv.FormatInt(started.Unix(), 10), func() ([]repo.Revision, error) {
		return home.Arrived(g.tip(), started), nil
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
