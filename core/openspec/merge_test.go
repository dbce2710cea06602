package openspec

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"specdeck/core/fault"
)

const specHead = "# Desk\n\n## Purpose\nCovers how the desk lends tools to members and takes them back.\n\n## Requirements\n"

func block(name, verb string) string {
	return "\n### Requirement: " + name + "\nThe desk SHALL " + verb + ".\n\n#### Scenario: Asked\n- **THEN** it does\n"
}

func specWith(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString(block(name, "lend"))
	}
	return specHead + text.String()
}

func adding(name string) string { return "## ADDED Requirements\n" + block(name, "lend") }
func removing(name string) string {
	return "## REMOVED Requirements\n- `### Requirement: " + name + "`\n"
}

func renaming(from, to string) string {
	return "## RENAMED Requirements\nFROM: ### Requirement: " + from + "\nTO: ### Requirement: " + to + "\n"
}

func deskRoot(t *testing.T, main, delta string) Root {
	t.Helper()
	return newRoot(t, files{"specs/a/desk/spec.md": main, "changes/c/specs/a/desk/spec.md": delta, "changes/c/.openspec.yaml": "schema: spec-driven\nretire_capabilities: true\n"})
}

func TestMergeResults(t *testing.T) {
	const fenced = "\n```\n### Requirement: X\n\n\n```\n"
	for name, c := range map[string]struct{ main, delta, want string }{
		"a rename keeps its place":  {specWith("A", "B"), renaming("A", "C#"), specWith("C#", "B")},
		"a rename of letter case":   {specWith("A"), renaming("A", "a"), specWith("a")},
		"added goes before the end": {specWith("A") + "\n\n\n## Notes\nx", adding("B"), specWith("A", "B") + "\n## Notes\nx\n"},
		"a fence keeps its lines":   {specWith("A") + fenced, adding("B"), specWith("A") + fenced + block("B", "lend")},
		"nothing new is not tidied": {specWith("B") + "\n\n", adding("B") + removing("Z"), specWith("B") + "\n\n"},
		"CRLF stays":                {strings.ReplaceAll(specWith("A"), "\n", "\r\n"), adding("B"), strings.ReplaceAll(specWith("A", "B"), "\n", "\r\n")},
	} {
		root := deskRoot(t, c.main, c.delta)
		succeed(t, root.archive("c", ArchiveOptions{}))
		wantSame(t, files{name: root.snapshot(t, "specs")["a/desk/spec.md"]}, files{name: c.want})
	}
}

func TestMergeRefusalsNameTheCause(t *testing.T) {
	for want, c := range map[string]struct{ main, delta string }{
		`the nearest is "Overdue fine"`:    {specWith("Loans", "Overdue fine"), "## MODIFIED Requirements\n" + block("Overdue fines", "x")},
		`spells "loans" as "Loans"`:        {specWith("Loans", "B"), removing("loans")},
		`already has a requirement "B"`:    {specWith("A", "B"), renaming("A", "B")},
		"spec.md:3: is not valid UTF-8":    {specWith("A"), adding("Caf\xe9")},
		"spec.md:8: is not valid UTF-8":    {specWith("Caf\xe9"), adding("Thé")},
		"UTF-16":                           {specWith("A"), "\xff\xfe#\x00#\x00"},
		`"A" is also on line 8`:            {specWith("A") + strings.Replace(block("A", "x"), "### ", "###", 1), adding("B")},
		"spec.md:14: would be left with":   {specWith("A") + "\n- a note\n", removing("A")},
		"would be invalid after the merge": {specWith("A") + "\n### Divider\n", adding("B")},
	} {
		_, err := deskRoot(t, c.main, c.delta).PlanArchive("c", ArchiveOptions{})
		wantError(t, err, fault.Refused, want)
	}
}

func TestRetirementRemovesEmptiedFolders(t *testing.T) {
	root := deskRoot(t, specWith("A")+"wrapped\n", removing("A"))
	succeed(t, root.archive("c", ArchiveOptions{}))
	wantSame(t, root.snapshot(t, "specs"), files{})
}

func TestADeltaKnowsItsLines(t *testing.T) {
	d := ParseDelta("id", "f", byteOrderMark+"## Purpose\nWhy.\n"+adding("A")+"## Limits\nx\n## REMOVED Requirements\n### Requirement: B\nUnused.\n\n"+renaming("C", "D"))
	wantText(t, []any{d.PurposeSpan, d.Added[0].Span, d.Added[0].Scenarios[0].Span, d.Sections[2], d.Removed, d.Renamed},
		"[{1 2} {5 9} {8 9} {{10 11} Limits } [{{13 14} B}] [{C D 17 18}]]")
}

func TestMergeDoesExactlyWhatTheDeltaAsks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var names []string
		var delta, want, appended string
		for i, fate := range rapid.SliceOfN(rapid.IntRange(0, 4), 1, 8).Draw(t, "fates") {
			name := fmt.Sprint(rapid.StringMatching(`[A-Za-zé漢][a-z #]{0,5}`).Draw(t, "name"), i)
			names = append(names, name)
			switch fate {
			case 0:
				delta += removing(name)
			case 1:
				delta, want = delta+"## MODIFIED Requirements"+block(name, "keep"), want+block(name, "keep")
			case 2:
				delta, want = delta+renaming(name, name+"!"), want+block(name+"!", "lend")
			case 3:
				delta, appended = delta+adding(name+"+"), appended+block(name+"+", "lend")
				fallthrough
			default:
				want += block(name, "lend")
			}
		}
		delta += adding("last")
		if rapid.Bool().Draw(t, "saved on Windows") {
			delta = byteOrderMark + strings.ReplaceAll(delta, "\n", "\r\n")
		}
		m := applyDelta(ParseSpec("id", specWith(names...)), ParseDelta("id", "f", delta), "c")
		if want = specHead + want + appended + block("last", "lend"); m.refusals != nil || m.text() != want {
			t.Fatalf("got %v\n%s\nwant\n%s", m.refusals, m.text(), want)
		}
	})
}

// BenchmarkValidateAll runs two sizes, so that one run shows how time grows with a file.
func BenchmarkValidateAll(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprint("Rule ", i)
		}
		spec := specWith(names...)
		root := newRoot(b, files{"specs/a/spec.md": spec, "changes/c/specs/a/spec.md": strings.Replace(spec, "## Requirements", "## MODIFIED Requirements", 1)})
		b.Run(fmt.Sprint(count, " requirements"), func(b *testing.B) {
			for b.Loop() {
				must(root.ValidateAll(true))(b)
			}
		})
	}
}
