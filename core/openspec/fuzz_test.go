package openspec

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"
)

// seeds returns every file of the cases whose path matches.
func seeds(f *testing.F, matches func(name string) bool) []string {
	f.Helper()
	var texts []string
	for _, name := range caseNames(f) {
		for file, text := range (Root{Path: filepath.Join(casesDir, name)}).snapshot(f, "") {
			if !strings.HasSuffix(file, "/") && matches(file) {
				texts = append(texts, text)
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func isMainSpec(name string) bool { return strings.HasPrefix(name, "specs/") }
func isDelta(name string) bool    { return strings.Contains(name, "/specs/") }

func checkSpans(t *testing.T, blocks []Requirement, all lines) {
	t.Helper()
	end := 0
	for _, block := range blocks {
		if block.Line <= end || block.EndLine < block.Line || block.EndLine > len(all) {
			t.Fatalf("%q spans %+v, after line %d and in %d lines", block.Name, block.Span, end, len(all))
		}
		if end = block.EndLine; trimRight(all[block.Line-1:end].String()) != block.Text() {
			t.Fatalf("%q is not the text of its lines", block.Name)
		}
	}
}

// asWindowsSavesIt is only the same text where text has no CR or BOM of its own.
func asWindowsSavesIt(text string) (string, bool) {
	return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n"), !strings.Contains(text, "\r") && !strings.HasPrefix(text, byteOrderMark) && !isUTF16(text)
}

func FuzzSpec(f *testing.F) {
	for _, text := range seeds(f, isMainSpec) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spec := ParseSpec("desk", text)
		checkSpans(t, spec.Requirements, spec.lines)
		if number := spec.firstForeignLine(); number > len(spec.lines) {
			t.Fatalf("line %d is past the end", number)
		}
		if summary := summarize(text); !utf8.ValidString(summary) {
			t.Fatalf("the summary %q is not UTF-8", summary)
		}
		issues := spec.Validate()
		if saved, same := asWindowsSavesIt(text); same && !slices.Equal(ParseSpec("desk", saved).Validate(), issues) {
			t.Fatal("CRLF and a BOM change the verdict")
		}
	})
}

func FuzzDelta(f *testing.F) {
	for _, text := range seeds(f, isDelta) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		audit := func(text string) (all []string) {
			var issues Issues
			var findings Findings
			d := ParseDelta("desk", "delta.md", text)
			checkSpans(t, d.Added, d.lines)
			checkSpans(t, d.Modified, d.lines)
			if shown := d.show(); len(shown) != d.Operations() {
				t.Fatalf("%d of %d entries are shown", len(shown), d.Operations())
			}
			d.check(reporter{issues: &issues})
			auditDelta(&findings, d, nil)
			for _, finding := range findings {
				if finding.Line < 1 || finding.Line > len(d.lines) {
					t.Fatalf("%v is not in the file", finding)
				}
				all = append(all, finding.String())
			}
			return append(all, digest(issues))
		}
		got := audit(text)
		if saved, same := asWindowsSavesIt(text); same && !slices.Equal(audit(saved), got) {
			t.Fatal("CRLF and a BOM change the findings")
		}
	})
}

func FuzzTasks(f *testing.F) {
	f.Add("## 1. A\n- [ ] 1.1 **Human-only** `x`\n  more\r\n<!--\n1) [x](y)\n")
	for _, text := range seeds(f, func(name string) bool { return strings.HasSuffix(name, tasksFile) }) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, counted := splitAtLF(text), map[int]bool{}
		for _, task := range ParseTasks(tasksFile, text) {
			if box, found := findTask(strings.Split(text, "\n"), task); !found || box.done != task.Done {
				t.Fatalf("%+v cannot be found again, to be ticked", task)
			}
			counted[task.Line] = true
		}
		var findings Findings
		auditTaskLines(finder{&findings, tasksFile}, all)
		for _, finding := range findings.Holding() {
			if counted[finding.Line] && !strings.Contains(all[finding.Line-1].text, "\r") {
				t.Fatalf("%v is about a task that counts", finding)
			}
		}
		document := taskDocument{reporter{issues: &Issues{}}, all}
		if document.checkNumbers(); document.firstListItem() > len(all) || document.hasBox() != (len(counted) > 0) {
			t.Fatal("validation and counting see different lists")
		}
	})
}

// FuzzYAML gives one text to the readers of metadata, configuration and schemas.
func FuzzYAML(f *testing.F) {
	for _, text := range seeds(f, func(name string) bool { return strings.HasSuffix(name, ".yaml") }) {
		f.Add(text)
	}
	f.Add(initialConfig + "rules: &a {tasks: [x], b: *a}\noperations: {apply: {guidance: [y]}}\nblocked_by: [a]\ninitiative: {store: s, id: i}\n")
	f.Fuzz(func(t *testing.T, text string) {
		meta := parseMetadata("f", text)
		if meta.unusable && meta.problems == nil || meta.Created != "" && !isDate(meta.Created) {
			t.Fatalf("metadata %+v", meta)
		}
		if config := parseConfig("f", text); len(config.Context) > maxContextSize {
			t.Fatal("the context is past its limit")
		}
		schema, err := loadSchema(fstest.MapFS{"s/schema.yaml": {Data: []byte(text)}}, "s")
		if err != nil {
			return
		}
		placed := map[string]bool{}
		for _, artifact := range schema.Artifacts {
			if placed[artifact.ID] || slices.ContainsFunc(artifact.Requires, func(id string) bool { return !placed[id] }) || slices.Contains(strings.Split(artifact.Generates, "/"), "..") {
				t.Fatalf("the schema loads with %+v", artifact)
			}
			placed[artifact.ID] = true
		}
	})
}

func FuzzDecision(f *testing.F) {
	f.Add("Too costly.", "# Decision\n\nStatus: accepted\n")
	f.Add("## Why\nDate: never", "---\nstatus: Rejected\nby: desk\n---\nReason: no room")
	f.Fuzz(func(t *testing.T, reason, earlier string) {
		parseDecision(earlier)
		want := Decision{Reason: trim(splitLines(reason).String()), Who: "desk", Date: "2026-03-09"}
		text := aboveEarlier(want.text(), earlier)
		got, rejected := parseDecision(text)
		if !rejected || !blank(earlier) && !strings.HasSuffix(text, earlier) || got != want && !strings.Contains(reason, earlierDecision) {
			t.Fatalf("%q reads back as %+v, %t", text, got, rejected)
		}
	})
}

func FuzzMerge(f *testing.F) {
	main := Root{Path: filepath.Join(casesDir, "all-four-operations")}.snapshot(f, "specs")["lending/spec.md"]
	for _, delta := range seeds(f, isDelta) {
		f.Add(main, delta)
	}
	f.Add("", adding("A"))
	f.Add("", "```\n<!--\n## Purpose\n-->")
	f.Add(specWith("A", "B")+"\n---\nA note.\n", removing("B")+renaming("A", "C"))
	f.Fuzz(func(t *testing.T, main, delta string) {
		ParseDelta("desk", "", delta).checkScenarioLoss(reporter{issues: &Issues{}}, ParseSpec("desk", main))
		checkNothingIsLostUnsaid(t, main, delta)
		// Nothing has happened since a base that is the spec as it stands.
		for _, finding := range mergeInMemory(main, delta, &fixedHistory{text: main}).findings {
			if finding.Code == FindingStaleModified {
				t.Fatalf("false alarm: %v", finding)
			}
		}
	})
}
