//go:build tools

package forge

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/fault"
	"specdeck/core/forge/forgetest"
)

// clone pushes to a Gitea repository with git. Every commit rewrites the same file.
type clone struct {
	*forgetest.Repo
	folder  string
	commits int
}

func newClone(t *testing.T, repo *forgetest.Repo) *clone {
	t.Helper()
	c := &clone{Repo: repo, folder: t.TempDir()}
	c.git(t, "init")
	c.Push(t, "main")
	c.AwaitFirstPush(t)
	return c
}

func (c *clone) git(tb testing.TB, args ...string) string {
	tb.Helper()
	cmd := exec.Command(filepath.Join(tools(tb), "git"), append([]string{"-c", "user.name=tester", "-c", "user.email=tester@example.invalid"}, args...)...)
	cmd.Dir = c.folder
	cmd.Env = []string{"HOME=" + c.folder, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c *clone) Push(tb testing.TB, branch string) string {
	tb.Helper()
	c.commits++
	if err := os.WriteFile(filepath.Join(c.folder, "count"), fmt.Appendln(nil, c.commits), 0o600); err != nil {
		tb.Fatal(err)
	}
	c.git(tb, "add", "count")
	c.git(tb, "commit", "-m", "Count")
	c.git(tb, "push", c.URL, "HEAD:refs/heads/"+branch)
	return c.git(tb, "rev-parse", "HEAD")
}

func TestGitea(t *testing.T) {
	server := forgetest.StartGitea(t, filepath.Join(tools(t), "gitea"))
	repos := 0
	start := func(t *testing.T) (Forge, *clone) {
		t.Helper()
		repos++
		c := newClone(t, server.NewRepo(t, fmt.Sprint("repo", repos)))
		return mustOpen(t, c.URL, c.Env...), c
	}
	runBehaviours(t, "Gitea", func(t *testing.T) (Forge, farSide) {
		t.Helper()
		return start(t)
	})

	t.Run("makes a merge commit", func(t *testing.T) {
		f, c := start(t)
		s := newScene(t, f, c)
		must(t, s.merge(s.create()))
		c.git(t, "fetch", c.URL, "main")
		if got := c.git(t, "rev-parse", "FETCH_HEAD^2"); got != s.commit {
			t.Errorf("the second parent is %s, want %s", got, s.commit)
		}
	})
	t.Run("names a conflict", func(t *testing.T) {
		f, c := start(t)
		s := newScene(t, f, c)
		c.git(t, "reset", "--hard", "HEAD^")
		c.Push(t, "main")
		f.(*repository).patience = 0
		wantError(t, s.merge(s.create()), fault.Refused, "conflict")
		s.wantMerged(false)
	})
	t.Run("takes errors and warnings for failures", func(t *testing.T) {
		f, c := start(t)
		commit := c.Push(t, branch)
		c.SetStatus(t, commit, "a", "error")
		c.SetStatus(t, commit, "b", "warning")
		wantChecks(t, f, Pull{}, commit, Check{"a", Failed}, Check{"b", Failed})
	})
	t.Run("gives remedies", func(t *testing.T) {
		f, c := start(t)
		_, err := f.Create(t.Context(), draft)
		wantError(t, err, fault.NotFound, "branches are pushed")
		_, err = Open(t.Context(), server.URL+"/tester/missing")
		wantError(t, err, fault.NotFound, "check the remote's address")
		setEnv(t, "GITEA_TOKEN="+strings.Repeat("0", 40))
		_, err = Open(t.Context(), c.URL)
		wantError(t, err, fault.Refused, "401", "set GITEA_TOKEN")
	})
}
