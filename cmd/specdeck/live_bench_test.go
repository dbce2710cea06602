//go:build tools

package main_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	talkers     = 20
	talkPause   = 500 * time.Millisecond // between one agent's lines, on average
	savePause   = time.Second
	idleWindow  = 14 * time.Minute // long enough for one rescan of the large workspace
	markPattern = `mark\d+x`
)

// stopwatch times marks, from when each is written to when each page that shows it is first sent it.
type stopwatch struct {
	mu      sync.Mutex
	marks   map[string]mark
	pending int
	delays  map[string][]time.Duration // by kind
}

type mark struct {
	kind    string
	written time.Time
}

// write hands a new mark to put, and expects it on so many pages.
func (w *stopwatch) write(kind string, pages int, put func(text string)) {
	w.mu.Lock()
	text := fmt.Sprintf("mark%dx", len(w.marks))
	w.marks[text], w.pending = mark{kind, time.Now()}, w.pending+pages
	w.mu.Unlock()
	put(text)
}

func (w *stopwatch) listen(stream io.Reader) {
	seen, pattern := map[string]bool{}, regexp.MustCompile(markPattern)
	lines := bufio.NewScanner(stream)
	for lines.Buffer(nil, 16<<20); lines.Scan(); {
		now := time.Now()
		for _, text := range pattern.FindAllString(lines.Text(), -1) {
			if !seen[text] {
				seen[text] = true
				w.mu.Lock()
				m := w.marks[text]
				w.delays[m.kind], w.pending = append(w.delays[m.kind], now.Sub(m.written)), w.pending-1
				w.mu.Unlock()
			}
		}
	}
}

// unseen waits a little for the last marks, and counts those that a later one replaced before a page was sent them.
func (w *stopwatch) unseen() int {
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		w.mu.Lock()
		pending := w.pending
		w.mu.Unlock()
		if pending <= 0 || time.Now().After(deadline) {
			return pending
		}
	}
}

func (s benchServer) stream(page string) io.Reader {
	body := s.open(html.UnescapeString(s.find(`"(/events\?[^"]*)"`, page)))
	s.b.Cleanup(func() { _ = body.Close() })
	return body
}

// talker is a real run in a worktree, whose agent repeats what it reads from a pipe.
type talker struct {
	change, runID string
	mouth         *os.File
}

func (r rig) startTalkers() (all []talker) {
	pipes := r.b.TempDir()
	script := `cat > /dev/null; exec cat "` + pipes + `/$SPECDECK_CHANGE"`
	r.write(filepath.Join(r.userDir(), "config.yaml"), fmt.Sprintf("agents:\n  script: {command: [sh, -c, %q], protocol: text}\n", script))
	for i := range talkers {
		t := talker{change: activeName(4 * i)} // these wait for no other
		r.check(syscall.Mkfifo(filepath.Join(pipes, t.change), 0o600))
		out, err := r.command("run", t.change, "--worktree", "--agent", "script", "--stage", "apply", "--detach", "--json").Output()
		var started event
		if err != nil || json.Unmarshal(out, &started) != nil {
			r.b.Fatalf("start %s: %v\n%s", t.change, err, out)
		}
		r.b.Cleanup(func() {
			r.check(r.command("stop", started.RunID, "--now", "--reason", "Measured.").Run())
			_ = r.command("logs", started.RunID, "--follow").Run() // it returns when the run has ended
		})
		t.runID = started.RunID
		t.mouth, err = os.OpenFile(filepath.Join(pipes, t.change), os.O_WRONLY, 0) // this waits for the agent
		r.check(err)
		all = append(all, t)
	}
	return all
}

// BenchmarkLive has 20 runs talk and files be saved while 5 pages listen. One round is three seconds of that.
func BenchmarkLive(b *testing.B) {
	r := generatedRig(b, small)
	proposal := filepath.Join(r.dir, "openspec/changes/a-draft/proposal.md") // with no run, its card shows its summary
	r.write(proposal, "## Why\n\nTo be saved.\n")
	runs, s := r.startTalkers(), r.serve()
	watch := &stopwatch{marks: map[string]mark{}, delays: map[string][]time.Duration{}}
	const spec = 1
	for _, page := range []string{"/", "/", "/runs", "/runs/" + runs[0].runID, "/specs/" + specName(spec)} {
		go watch.listen(s.stream(page))
	}
	specFile := filepath.Join(r.dir, "openspec/specs", specName(spec), "spec.md")
	specText, err := os.ReadFile(specFile)
	r.check(err)

	var writers sync.WaitGroup
	done := make(chan struct{})
	repeat := func(seed int, pause time.Duration, act func()) {
		random := rand.New(rand.NewPCG(generatorSeed, uint64(seed)))
		writers.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(pause/2 + time.Duration(random.Int64N(int64(pause)))):
					act()
				}
			}
		})
	}
	report := func(err error) {
		if err != nil {
			b.Error(err)
		}
	}
	for i, t := range runs {
		pages := 3 // both Pipelines, and the list of runs
		if i == 0 {
			pages++
		}
		repeat(i, talkPause, func() {
			watch.write("line", pages, func(text string) {
				_, err := fmt.Fprintln(t.mouth, text)
				report(err)
			})
		})
	}
	repeat(talkers, savePause, func() {
		watch.write("save", 2, func(text string) { report(os.WriteFile(proposal, []byte("## Why\n\n"+text+"\n"), 0o644)) })
	})
	repeat(talkers+1, savePause, func() {
		watch.write("save", 1, func(text string) {
			report(os.WriteFile(specFile, []byte(strings.Replace(string(specText), "Lend tools", "Lend "+text+" tools", 1)), 0o644))
		})
	})
	before, start := s.cpu(), time.Now()
	for b.Loop() {
		time.Sleep(3 * time.Second)
	}
	b.ReportMetric(100*float64(s.cpu()-before)/float64(time.Since(start)), "server-%core")
	close(done)
	writers.Wait()

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(watch.unseen()), "unseen")
	watch.mu.Lock()
	defer watch.mu.Unlock()
	for _, kind := range []string{"line", "save"} {
		delays := slices.Sorted(slices.Values(watch.delays[kind]))
		if len(delays) == 0 {
			b.Fatalf("no %s reached a page", kind)
		}
		b.ReportMetric(float64(len(delays)), kind+"-samples")
		b.ReportMetric(medianMillis(delays), kind+"-p50-ms")
		b.ReportMetric(delays[len(delays)*95/100].Seconds()*1000, kind+"-p95-ms")
	}
}

// BenchmarkIdle leaves the Pipeline open on three servers for a minute, whatever -benchtime says.
func BenchmarkIdle(b *testing.B) {
	rigs := map[string]rig{"workspace": workspaceRig(b), "small": generatedRig(b, small), "large": generatedRig(b, small.times(growthFactor))}
	servers, before := map[string]benchServer{}, map[string]time.Duration{}
	for name, r := range rigs {
		servers[name] = r.serve()
		stream := servers[name].stream("/")
		go func() { _, _ = io.Copy(io.Discard, stream) }()
	}
	for name, s := range servers {
		before[name] = s.cpu()
	}
	start := time.Now()
	for b.Loop() {
		time.Sleep(idleWindow - time.Since(start))
	}
	b.ReportMetric(0, "ns/op")
	for name, s := range servers {
		b.ReportMetric(100*float64(s.cpu()-before[name])/float64(time.Since(start)), name+"-%core")
	}
}

// BenchmarkMemory visits every page of the workspace, over and over.
func BenchmarkMemory(b *testing.B) {
	r := workspaceRig(b)
	r.env = []string{"GOMAXPROCS=16"} // as on a big machine, where Go takes more
	s := r.serve()
	pages := linkedPages(s.get)
	for b.Loop() {
		for _, page := range pages {
			s.get(page, io.Discard)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(pages)), "pages")
	b.ReportMetric(s.megabytes("VmRSS"), "resident-MB")
	b.ReportMetric(s.megabytes("VmHWM"), "peak-MB")
}
