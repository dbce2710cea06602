// Package forgetest gives tests a forge on loopback: a real Gitea, or a stand-in for GitHub or GitLab.
package forgetest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const giteaUser = "tester"

// Its queues are in memory, to be prompt.
const giteaConfig = `WORK_PATH = %[1]s
[server]
PROTOCOL = http+unix
HTTP_ADDR = %[2]s
ROOT_URL = %[3]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
REQUIRE_SIGNIN_VIEW = true
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[mailer]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = warn
`

// Gitea is a running Gitea with one user. It shows nothing to those who are not signed in.
type Gitea struct {
	URL   string // its web address, with no slash at the end
	Token string // the user's, with only the write:repository scope
	admin string // the user's token for setting up
}

// StartGitea runs binary on a free loopback port until the test ends.
func StartGitea(tb testing.TB, binary string) *Gitea {
	tb.Helper()
	program, err := os.ReadFile(binary)
	if err != nil {
		tb.Fatalf("%v: `make test-all` installs Gitea", err)
	}
	// Not the test's own folder, nor the binary where it is: another user may be unable to reach either.
	home, err := os.MkdirTemp("", "specdeck-gitea-")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	config, binary, socket := filepath.Join(home, "app.ini"), filepath.Join(home, "gitea"), filepath.Join(home, "web.sock")
	g := &Gitea{URL: "http://" + relayTo(tb, socket)}
	must(tb, os.WriteFile(config, fmt.Appendf(nil, giteaConfig, home, socket, g.URL), 0o600))
	syscall.ForkLock.RLock() // a child of another test would hold the file open, and so keep it from being run
	err = os.WriteFile(binary, program, 0o700)
	syscall.ForkLock.RUnlock()
	must(tb, err)
	user := unprivileged(tb, home, config, binary)
	command := func(args string) *exec.Cmd {
		cmd := exec.Command(binary, append([]string{"--config", config}, strings.Fields(args)...)...)
		cmd.Dir, cmd.SysProcAttr = home, user
		cmd.Env = []string{"HOME=" + home, "USER=gitea", "PATH=/usr/local/bin:/usr/bin:/bin"}
		return cmd
	}
	run := func(args string) string {
		out, err := command(args).CombinedOutput()
		if err != nil {
			tb.Fatalf("gitea %s: %v\n%s", args, err, out)
		}
		return regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(string(out))
	}
	run("migrate")
	g.admin = run("admin user create --username " + giteaUser + " --email tester@example.invalid --random-password --must-change-password=false --access-token --access-token-scopes all")
	g.Token = run("admin user generate-access-token --username " + giteaUser + " --token-name specdeck --scopes write:repository")
	g.serve(tb, command("web"), filepath.Join(home, "web.log"))
	return g
}

// unprivileged hands these paths to the user nobody where the tests run as root, which Gitea refuses to be.
func unprivileged(tb testing.TB, paths ...string) *syscall.SysProcAttr {
	tb.Helper()
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	for _, path := range paths {
		must(tb, os.Chown(path, nobody, nobody))
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

func (g *Gitea) serve(tb testing.TB, server *exec.Cmd, logPath string) {
	tb.Helper()
	log, err := os.Create(logPath)
	must(tb, err)
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	must(tb, server.Start())
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	tb.Cleanup(func() {
		// An orderly stop ends its git processes, which would otherwise write to the folder as it is removed.
		_ = server.Process.Signal(os.Interrupt)
		select {
		case <-ended:
		case <-time.After(10 * time.Second):
			_ = server.Process.Kill()
			<-ended
		}
		if printed, _ := os.ReadFile(logPath); tb.Failed() {
			tb.Logf("Gitea's log:\n%s", printed)
		}
	})
	for deadline := time.After(2 * time.Minute); !g.healthy(); {
		select {
		case <-ended:
			tb.Fatal("Gitea ended as it started")
		case <-deadline:
			tb.Fatal("Gitea did not come up")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (g *Gitea) healthy() bool {
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get(g.URL + "/api/healthz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
