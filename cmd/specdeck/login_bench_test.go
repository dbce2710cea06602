//go:build tools

package main_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"specdeck/core/scripted"
)

// BenchmarkDiagnose401 times a whole run with a wrong key, from a new HOME. Each id runs once whatever -benchtime says,
// as a run takes seconds.
func BenchmarkDiagnose401(b *testing.B) {
	for _, cli := range slices.Concat(vendorCLIs, askingCLIs) {
		var once sync.Once
		var took time.Duration
		b.Run(cli.id, func(b *testing.B) {
			once.Do(func() { took = timeWrongKey(b, cli) })
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.Seconds(), "s-to-diagnosis")
		})
	}
}

func timeWrongKey(b *testing.B, cli vendorCLI) time.Duration {
	b.Helper()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir, home, path := generateWorkspace(b), b.TempDir(), b.TempDir()
	pinned, err := filepath.Abs("../../.tools/node_modules/.bin/" + cli.program)
	check(err)
	for _, program := range []string{pinned, "git", "sh", "bash", "node"} {
		found, err := exec.LookPath(program)
		check(err)
		check(os.Symlink(found, filepath.Join(path, filepath.Base(program))))
	}
	endpoint := httptest.NewServer(&scripted.Model{Key: dummyKey})
	defer endpoint.Close()
	env, files := cli.arrange(endpoint.URL)
	check(os.CopyFS(home, files))
	env = append(env, "HOME="+home, "PATH="+path, "TMPDIR="+b.TempDir(), "GIT_CONFIG_NOSYSTEM=1", cli.keyVariable+"=sk-ant-wrong")
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	check(command("git", "init", "--quiet").Run())

	run := command(binary, append([]string{"run", "change-0"}, cli.flags("--stage", "review", "--pause", "never")...)...)
	start := time.Now()
	out, _ := run.CombinedOutput()
	if !strings.Contains(string(out), cli.id+" is not logged in") {
		b.Fatalf("the 401 was not diagnosed:\n%s", out)
	}
	return time.Since(start)
}
