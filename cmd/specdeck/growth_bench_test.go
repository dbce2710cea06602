//go:build tools

package main_test

import (
	"bufio"
	"crypto/sha512"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

const (
	growthFactor  = 10
	coldStarts    = 11
	control       = "control"
	archiveFilter = "/archive?q=done"
	wholeSearch   = "/search?q=deposit"
)

// growth holds what has been timed on the small side and on the large one.
type growth struct {
	rigs  []rig
	order []string
	times map[string]*[2][]time.Duration
}

func (g *growth) measure(side int, what string, work func()) {
	if g.times[what] == nil {
		g.order, g.times[what] = append(g.order, what), &[2][]time.Duration{}
	}
	g.times[what][side] = append(g.times[what][side], timeOf(work))
}

func (g *growth) command(side int, args ...string) {
	g.measure(side, strings.Join(args, " "), func() { g.rigs[side].check(g.rigs[side].command(args...).Run()) })
}

// BenchmarkGrowth times the same things on a workspace and on one of ten times its size, in turn, and gives the ratios.
func BenchmarkGrowth(b *testing.B) {
	g := &growth{rigs: []rig{generatedRig(b, small), generatedRig(b, small.times(growthFactor))}, times: map[string]*[2][]time.Duration{}}
	var pages [2][][2]string
	var servers [2]benchServer
	for side, r := range g.rigs {
		s := r.serve()
		pages[side] = growthPages(s)
		s.stop()
	}
	g.measureTimelineWithNoMemo()
	g.measureAlone(archiveFilter)
	g.measureAlone(wholeSearch)
	for start := range coldStarts {
		for side, r := range g.rigs {
			g.measure(side, control, r.hashDatabase)
			g.command(side, "audit", "--verify")
			g.command(side, "validate", "--all")
			g.measure(side, "start-up", func() { servers[side] = r.serve() })
			for _, page := range pages[side] {
				if page[0] != archiveFilter && page[0] != wholeSearch {
					g.measure(side, page[0]+" first", func() { servers[side].getWhole(page[1]) })
				}
			}
			if start < coldStarts-1 {
				servers[side].stop() // or its rescans would be timed with the other size
			}
		}
	}
	for b.Loop() {
		for i, page := range pages[0] {
			if page[0] == "/queue" || page[0] == "/changes/CHANGE/start" {
				continue // a preflight is never kept
			}
			for side, s := range servers {
				s.get(pages[side][i][1], io.Discard) // what rests on git is kept for only a few seconds
				g.measure(side, page[0]+" warm", func() { s.get(pages[side][i][1], io.Discard) })
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(g.print(), "worst-ratio")
	b.ReportMetric(g.rigs[1].databaseBytes()/g.rigs[0].databaseBytes(), "control-bytes-ratio")
	b.ReportMetric(servers[0].megabytes("VmRSS"), "small-MB")
	b.ReportMetric(servers[1].megabytes("VmRSS"), "large-MB")
}

func (g *growth) measureTimelineWithNoMemo() {
	for range coldStarts {
		for side, r := range g.rigs {
			r.check(os.RemoveAll(r.stateFile("commits.gz")))
			s := r.serve()
			s.get("/", io.Discard)
			g.measure(side, "/timeline with no memo, until whole", func() {
				var whole bool
				if g.measure(side, "/timeline with no memo", func() { whole = s.isWhole("/timeline") }); !whole {
					s.awaitTimeline()
				}
			})
			s.stop()
		}
	}
}

// measureAlone is for a page that reads the whole archive. After /archive, a fifth of the small one is read and a fiftieth of the large.
func (g *growth) measureAlone(page string) {
	for range coldStarts {
		for side, r := range g.rigs {
			s := r.serve()
			s.get("/", io.Discard)
			g.measure(side, page+" first", func() { s.get(page, io.Discard) })
			s.stop()
		}
	}
}

func (g *growth) print() (worst float64) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tsmall, ms\tlarge, ms\tratio\tquartiles\t")
	for _, what := range g.order {
		at, atTen := g.times[what][0], g.times[what][1]
		low, middle, high := ratioQuartiles(at, atTen)
		if what != control {
			worst = max(worst, middle)
		}
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.1f-%.1f\t\n", what, medianMillis(at), medianMillis(atTen), middle, low, high)
	}
	g.rigs[0].check(table.Flush())
	return worst
}

// ratioQuartiles divides each time by the one that was taken just before it, as a shared machine's speed drifts.
func ratioQuartiles(before, after []time.Duration) (low, middle, high float64) {
	ratios := make([]float64, len(before))
	for i := range ratios {
		ratios[i] = after[i].Seconds() / before[i].Seconds()
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/4], ratios[len(ratios)/2], ratios[len(ratios)*3/4]
}

func (r rig) stateFile(name string) string { return filepath.Join(r.dir, ".git", "specdeck", name) }

func (r rig) databaseBytes() float64 {
	info, err := os.Stat(r.stateFile("state.db"))
	r.check(err)
	return float64(info.Size())
}

// hashDatabase is work that is sure to be linear, and so shows what such work measures on this machine.
func (r rig) hashDatabase() {
	file, err := os.Open(r.stateFile("state.db"))
	r.check(err)
	defer file.Close()
	_, err = io.Copy(sha512.New(), file)
	r.check(err)
}

func (s benchServer) isWhole(path string) bool {
	var page strings.Builder
	s.get(path, &page)
	return !strings.Contains(page.String(), stillReading)
}

func (s benchServer) getWhole(path string) {
	if !s.isWhole(path) {
		s.awaitTimeline()
	}
}

// awaitTimeline listens as the open page does, until the stream brings lanes with no notice.
func (s benchServer) awaitTimeline() {
	stream := s.open("/events?view=timeline")
	defer stream.Close()
	for lines, event := bufio.NewReader(stream), new(strings.Builder); ; {
		line, err := lines.ReadString('\n')
		s.check(err)
		if event.WriteString(line); line != "\n" {
			continue
		}
		if strings.Contains(event.String(), `class="lanes"`) && !strings.Contains(event.String(), stillReading) {
			return
		}
		event.Reset()
	}
}

// growthPages pairs a name with an address, for each kind of page.
func growthPages(s benchServer) (pages [][2]string) {
	change := activeName(3)
	ids := strings.NewReplacer(
		"CHANGE", change, "SPEC", specName(1), "FILED", s.find(`href="/archive/([^"]+)"`, "/archive"),
		"RUN", s.find(`<tr id="run-(\w+)"`, "/runs?change="+change),
	)
	for _, page := range []string{
		"/", "/inbox", "/runs", "/runs/RUN", "/worktrees", "/queue", "/changes", "/changes/CHANGE", "/changes/CHANGE/archive",
		"/changes/CHANGE/start", "/specs", "/specs/SPEC", "/archive", "/archive/FILED", "/graph", wholeSearch, archiveFilter,
		"/spending", "/timeline", "/timeline?days=all", "/timeline/FILED", "/audit", "/audit?q=nowhere", "/templates", "/settings",
	} {
		pages = append(pages, [2]string{page, ids.Replace(page)})
	}
	return pages
}
