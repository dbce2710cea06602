//go:build tools

package main_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

const (
	growthFactor = 10
	coldStarts   = 7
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
		for range coldStarts {
			r.check(os.RemoveAll(filepath.Join(r.dir, ".git", "specdeck", "commits.gz")))
			servers[side].stop()
			servers[side] = r.serve()
			servers[side].get("/", io.Discard)
			measure(side, "/timeline in a new clone", func() { servers[side].get("/timeline", io.Discard) })
		}
		servers[side].stop()
	}
	for start := range coldStarts {
		for side, r := range rigs {
			command(side, "audit", "--verify")
			command(side, "validate", "--all")
			measure(side, "start-up", func() { servers[side] = r.serve() })
			for _, page := range pages[side] {
				measure(side, page[0]+" first", func() { servers[side].get(page[1], io.Discard) })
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
	fmt.Fprintln(table, "\tsmall, ms\tlarge, ms\tratio\t")
	for _, what := range order {
		at, atTen := medianMillis(times[what][0]), medianMillis(times[what][1])
		worst = max(worst, atTen/at)
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t\n", what, at, atTen, atTen/at)
	}
	rigs[0].check(table.Flush())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worst, "worst-ratio")
	b.ReportMetric(servers[0].megabytes("VmRSS"), "small-MB")
	b.ReportMetric(servers[1].megabytes("VmRSS"), "large-MB")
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
