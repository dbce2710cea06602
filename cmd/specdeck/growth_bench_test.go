//go:build tools

package main_test

import (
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
	growthFactor = 10
	coldStarts   = 11
)

// BenchmarkGrowth times the same things on a workspace and on one of ten times its size, in turn, and gives the ratios.
func BenchmarkGrowth(b *testing.B) {
	rigs := []rig{generatedRig(b, small), generatedRig(b, small.times(growthFactor))}
	var order []string
	times := map[string]*[2][]time.Duration{}
	measure := func(side int, what string, work func()) {
		if times[what] == nil {
			order, times[what] = append(order, what), &[2][]time.Duration{}
		}
		times[what][side] = append(times[what][side], timeOf(work))
	}
	command := func(side int, args ...string) {
		measure(side, strings.Join(args, " "), func() { rigs[side].check(rigs[side].command(args...).Run()) })
	}
	var pages [2][][2]string
	var servers [2]benchServer
	for side, r := range rigs {
		servers[side] = r.serve()
		pages[side] = growthPages(servers[side])
		servers[side].stop()
	}
	for range coldStarts {
		for side, r := range rigs {
			r.check(os.RemoveAll(r.stateFile("commits.gz")))
			s := r.serve()
			s.get("/", io.Discard)
			measure(side, "/timeline with no memo, until whole", func() {
				measure(side, "/timeline with no memo", func() { s.get("/timeline", io.Discard) })
				s.getWhole("/timeline")
			})
			s.stop()
		}
	}
	for start := range coldStarts {
		for side, r := range rigs {
			measure(side, "control", r.hashDatabase)
			command(side, "audit", "--verify")
			command(side, "validate", "--all")
			measure(side, "start-up", func() { servers[side] = r.serve() })
			for _, page := range pages[side] {
				measure(side, page[0]+" first", func() { servers[side].getWhole(page[1]) })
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
				measure(side, pages[side][i][0]+" warm", func() { s.get(pages[side][i][1], io.Discard) })
			}
		}
	}

	table, worst := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight), 0.0
	fmt.Fprintln(table, "\tsmall, ms\tlarge, ms\tratio\tquartiles\t")
	for _, what := range order {
		at, atTen := medianMillis(times[what][0]), medianMillis(times[what][1])
		low, middle, high := ratioQuartiles(times[what][0], times[what][1])
		worst = max(worst, middle)
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.1f-%.1f\t\n", what, at, atTen, middle, low, high)
	}
	rigs[0].check(table.Flush())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "worst-ratio")
	b.ReportMetric(servers[0].megabytes("VmRSS"), "small-MB")
	b.ReportMetric(servers[1].megabytes("VmRSS"), "large-MB")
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

// hashDatabase is work that is sure to be linear, and so shows what such work measures on this machine.
func (r rig) hashDatabase() {
	file, err := os.Open(r.stateFile("state.db"))
	r.check(err)
	defer file.Close()
	_, err = io.Copy(sha512.New(), file)
	r.check(err)
}

// getWhole asks again while a page says that there is more to come.
func (s benchServer) getWhole(path string) {
	for again := time.Tick(50 * time.Millisecond); ; <-again {
		var page strings.Builder
		if s.get(path, &page); !strings.Contains(page.String(), stillReading) {
			return
		}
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
		"/changes/CHANGE/start", "/specs", "/specs/SPEC", "/archive", "/archive/FILED", "/graph", "/search?q=deposit", "/spending",
		"/timeline", "/timeline?days=all", "/timeline/FILED", "/audit", "/audit?q=nowhere", "/templates", "/settings",
	} {
		pages = append(pages, [2]string{page, ids.Replace(page)})
	}
	return pages
}
