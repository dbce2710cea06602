package openspec

import (
	"fmt"
	"strings"
	"testing"
)

// fixedHistory gives one base for every block, and records what it is asked.
type fixedHistory struct {
	text      string
	unknown   bool
	uncertain bool // the base may have been replaced before the change began
	asked     []string
}

func (h *fixedHistory) Versions(block BlockOrigin) SpecHistory {
	h.asked = append(h.asked, fmt.Sprint(block.DeltaFile, " ", block.Line, "-", block.EndLine, " ", block.SpecFile))
	if h.unknown {
		return SpecHistory{}
	}
	return SpecHistory{Versions: []SpecVersion{{ID: "base", Text: h.text, Overtaken: !h.uncertain}}, Complete: true}
}

func modifying(name, verb string) string { return "## MODIFIED Requirements\n" + block(name, verb) }

// staleness gives the findings about staleness in the form of codes.
func staleness(findings Findings) string {
	var kept Findings
	for _, f := range findings {
		if f.Versions != nil {
			kept = append(kept, f)
		}
	}
	return codes(kept)
}

func TestStaleByHistory(t *testing.T) {
	const stale = "stale-modified!"
	for name, c := range map[string]struct{ base, current, proposed, want string }{
		"nothing happened since":         {"lend for 7 days", "lend for 7 days", "lend for 9 days", ""},
		"reverts the edit":               {"lend for 7 days", "lend for 21 days", "lend for 7 days.\nIt is free", stale},
		"edits the same words":           {"lend for 7 days", "lend for 21 days", "lend for 9 days", stale},
		"carries the edit":               {"lend for 7 days", "lend for 21 days", "lend for 21 days.\nIt is free", ""},
		"carries it, in a longer line":   {"lend for 7 days", "lend for 21 days", "gladly lend for 21 days to members", ""},
		"carries it, beside new words":   {"lend", "lend by post", "lend quickly by post", ""},
		"only the bullets changed since": {"lend:\n- tools\n- vans", "lend:\n* tools\n* vans", "lend:\n- tools\n- carts", ""},
		"carries it, rewrapped":          {"lend for 7 days", "lend for 21 days", "lend for 21\ndays to members", ""},
		"drops a later line":             {"lend", "lend.\nIt is free", "lend tools", stale},
		"drops a later word":             {"lend to guests", "NOT lend to guests", "lend to guests.\nIt is NOT free", stale},
		"restores a deleted line":        {"lend.\nIt is free", "lend", "lend.\nIt is free.\nIt is quick", stale},
		"restores it, reworded":          {"lend.\nIt is free for all members", "lend", "lend.\nIt is free for all guests", stale},
		"only rewrapped since":           {"lend for 7 days", "lend for\n7 days", "lend for 9 days", ""},
		"undoes a change of order":       {"weigh before lending", "lending before weigh", "weigh before lending tools", stale},
		"another script":                 {"借出七天", "借出二十一天", "借出九天", stale},
	} {
		t.Run(name, func(t *testing.T) {
			history := &fixedHistory{text: specHead + block("A", c.base)}
			p := mergeInMemory(specHead+block("A", c.current), modifying("A", c.proposed), history)
			wantText(t, staleness(p.findings), c.want)
			for _, f := range p.findings.Holding() {
				wantText(t, *f.Versions, fmt.Sprint(Versions{trim(block("A", c.base)), trim(block("A", c.current)), trim(block("A", c.proposed))}))
			}
		})
	}
}

func TestWhereTheOrderIsUncertainTheTextDecides(t *testing.T) {
	for proposed, want := range map[string]string{
		"lend for 7 days.\nIt is free":  "stale-modified!",
		"lend for 28 days":              "maybe-stale",
		"lend for 21 days.\nIt is free": "",
	} {
		history := &fixedHistory{text: specHead + block("A", "lend for 7 days"), uncertain: true}
		wantText(t, staleness(mergeInMemory(specHead+block("A", "lend for 21 days"), modifying("A", proposed), history).findings), want)
	}
}

func TestHistoryIsAskedOnlyAboutBlocksThatAlterSomething(t *testing.T) {
	history := &fixedHistory{text: specHead + block("C", "wait")}
	delta := modifying("A", "lend") + block("B", "\nlend") + block("D", "wait longer") + adding("E") + renaming("C", "D")
	p := mergeInMemory(specWith("A", "B", "C"), delta, history)
	wantText(t, history.asked, "[delta.md 16-20 openspec/specs/desk/spec.md]")
	wantText(t, staleness(p.findings), "stale-modified!") // compared under the name that it had
}

func TestStaleByArchives(t *testing.T) {
	const stale, maybe, created = "stale-modified!", "maybe-stale", "created: 2026-03-02\n"
	const old, current = "lend for 7 days.\nIt is free", "lend for 21 days.\nIt is free.\nIt is quick"
	const reverts, buildsOn = "lend for 7 days.\nIt costs", "lend for 28 days.\nIt is free.\nIt is quick"
	first, second := "## ADDED Requirements\n"+block("A", old), modifying("A", current)
	for name, c := range map[string]struct {
		meta     string
		archive  files
		proposed string
		want     string
	}{
		"edited since":                {created, files{"2026-01-01-a": first, "2026-03-05-b": second}, reverts, stale},
		"edited since, base unknown":  {created, files{"2026-03-05-b": second}, reverts, stale},
		"edited since, and carried":   {created, files{"2026-01-01-a": first, "2026-03-05-b": second}, strings.Replace(current, "is free", "costs", 1), ""},
		"edited before":               {created, files{"2026-01-01-a": first, "2026-03-01-b": second}, reverts, ""},
		"edited since, but rejected":  {created, files{"2026-03-05-no": second}, reverts, ""},
		"another requirement":         {created, files{"2026-03-05-b": modifying("B", current)}, reverts, ""},
		"edited, then renamed":        {created, files{"2026-03-05-b": modifying("Z", current), "2026-03-06-r": renaming("Z", "A")}, reverts, stale},
		"only renamed since":          {created, files{"2026-03-06-r": renaming("Z", "A")}, reverts, maybe},
		"only renamed, base known":    {created, files{"2026-01-01-a": modifying("Z", current), "2026-03-06-r": renaming("Z", "A")}, reverts, ""},
		"same day, reverts":           {created, files{"2026-01-01-a": first, "2026-03-02-b": second}, reverts, stale},
		"same day, builds on it":      {created, files{"2026-01-01-a": first, "2026-03-02-b": second}, buildsOn, maybe},
		"same day, base unknown":      {created, files{"2026-03-02-b": second}, buildsOn, stale},
		"added on the same day":       {created, files{"2026-03-02-b": "## ADDED Requirements\n" + block("A", current)}, buildsOn, maybe},
		"no date, reverts":            {"", files{"2026-01-01-a": first, "2026-03-05-b": second}, reverts, stale},
		"no date, builds on it":       {"", files{"2026-01-01-a": first, "2026-03-05-b": second}, buildsOn, maybe},
		"no date, and never modified": {"", files{"2026-01-01-a": first}, reverts, ""},
	} {
		t.Run(name, func(t *testing.T) {
			root := newRoot(t, files{
				"specs/desk/spec.md": specHead + block("A", current), "changes/c/specs/desk/spec.md": modifying("A", c.proposed),
				"changes/c/.openspec.yaml": "schema: spec-driven\n" + c.meta, "changes/archive/2026-03-05-no/decision.md": "Status: rejected",
			})
			for folder, delta := range c.archive {
				root.write(t, files{"changes/archive/" + folder + "/specs/desk/spec.md": delta})
			}
			change := must(root.Change("c"))(t)
			wantText(t, staleness(root.Preview(change, nil).Findings), c.want)
			wantText(t, staleness(root.Preview(change, &fixedHistory{unknown: true}).Findings), c.want)
			wantText(t, staleness(root.Preview(change, &fixedHistory{text: specHead + block("A", current)}).Findings), "")
		})
	}
}
