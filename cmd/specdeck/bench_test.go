//go:build tools

package main_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var small = size{changes: 100, specs: 400, archived: 500, commits: 2000, runsEach: 4}

// rig is a workspace to measure, with a user of its own.
type rig struct {
	b               *testing.B
	dir, home, path string
	env             []string
}

func newRig(b *testing.B) rig {
	b.Helper()
	base, err := filepath.EvalSymlinks(b.TempDir())
	r := rig{b: b, dir: filepath.Join(base, "shop"), home: b.TempDir(), path: b.TempDir()}
	r.check(err)
	r.check(os.Mkdir(r.dir, 0o755))
	for _, program := range []string{"git", "sh", "cat"} {
		found, err := exec.LookPath(program)
		r.check(err)
		r.check(os.Symlink(found, filepath.Join(r.path, program)))
	}
	r.write(filepath.Join(r.home, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.invalid\n")
	return r
}

func generatedRig(b *testing.B, s size) rig {
	b.Helper()
	r := newRig(b)
	generate(b, r.dir, r.userDir(), s)
	return r
}

// workspaceRig copies $WORKSPACE, as a server writes beside it, or else makes one of about the same size.
func workspaceRig(b *testing.B) rig {
	b.Helper()
	r, source := newRig(b), os.Getenv("WORKSPACE")
	if source == "" {
		source = generateWorkspace(b)
	}
	r.check(os.CopyFS(r.dir, os.DirFS(source)))
	return r
}

func (r rig) userDir() string { return (&project{home: r.home}).userDir() }

func (r rig) check(err error) {
	if r.b.Helper(); err != nil {
		r.b.Fatal(err)
	}
}

func (r rig) write(path, text string) {
	r.check(os.MkdirAll(filepath.Dir(path), 0o755))
	r.check(os.WriteFile(path, []byte(text), 0o644))
}

func (r rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Stderr = r.dir, os.Stderr
	cmd.Env = append([]string{"HOME=" + r.home, "PATH=" + r.path, "GIT_CONFIG_NOSYSTEM=1"}, r.env...)
	return cmd
}

// benchServer is a running `specdeck serve` that has shown no page yet.
type benchServer struct {
	rig
	pid    int
	base   string
	client *http.Client
	stop   func()
}

func (r rig) serve() benchServer {
	r.b.Helper()
	cmd := r.command("serve", "--port", "0", "--no-open", "--json")
	stdout, err := cmd.StdoutPipe()
	r.check(err)
	r.check(cmd.Start())
	s := benchServer{rig: r, pid: cmd.Process.Pid, stop: sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})}
	r.b.Cleanup(s.stop)
	var printed struct{ URL string }
	r.check(json.NewDecoder(stdout).Decode(&printed))
	jar, err := cookiejar.New(nil)
	r.check(err)
	s.base, _, _ = strings.Cut(printed.URL, "/?")
	s.client = &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	signIn, err := s.client.Get(printed.URL)
	r.check(err)
	r.check(signIn.Body.Close())
	return s
}

func (s benchServer) open(path string) io.ReadCloser {
	response, err := s.client.Get(s.base + path)
	if s.check(err); response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		s.b.Fatalf("%s: %s", path, response.Status)
	}
	return response.Body
}

func (s benchServer) get(path string, into io.Writer) {
	body := s.open(path)
	defer body.Close()
	_, err := io.Copy(into, body)
	s.check(err)
}

func (s benchServer) find(pattern, path string) string {
	var page strings.Builder
	s.get(path, &page)
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.String())
	if match == nil {
		s.b.Fatalf("%s has nothing that matches %s", path, pattern)
	}
	return match[1]
}

func (s benchServer) proc(file string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.pid, file))
	if err != nil {
		s.b.Skip("this measure needs Linux: ", err)
	}
	return string(text)
}

// cpu is what the server has used so far, with the git processes that it has waited for.
func (s benchServer) cpu() (used time.Duration) {
	const tick, utime = 10 * time.Millisecond, 11
	_, stat, _ := strings.Cut(s.proc("stat"), ") ")
	for _, field := range strings.Fields(stat)[utime : utime+4] {
		ticks, err := strconv.Atoi(field)
		s.check(err)
		used += time.Duration(ticks) * tick
	}
	return used
}

// megabytes reads a line of the process's status, such as VmRSS.
func (s benchServer) megabytes(key string) float64 {
	_, rest, _ := strings.Cut(s.proc("status"), key+":")
	kibibytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	s.check(err)
	return kibibytes * 1024 / 1e6
}

func timeOf(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
