package openspec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// soundMerge is a well-formed spec and delta, and the requirements that their merge must give.
type soundMerge struct {
	main, delta string
	want        []string
}

func drawSoundMerge(t *rapid.T) soundMerge {
	var names, want []string
	added, modified, removed, renamed := adding("New"), "", "", ""
	for i, operation := range rapid.SliceOfN(rapid.SampledFrom([]string{"keep", "modify", "remove", "rename", "rename and modify"}), 1, 6).Draw(t, "operations") {
		name := fmt.Sprint(rapid.SampledFrom([]string{"Rule ", "Règle ", "规则"}).Draw(t, "name"), i)
		names = append(names, name)
		verb := "lend"
		if operation == "remove" {
			removed += "## REMOVED Requirements\n### Requirement: " + name + "\n**Reason**: unused\n"
			continue
		}
		if strings.HasPrefix(operation, "rename") {
			renamed += renaming(name, name+" anew")
			name += " anew"
		}
		if strings.HasSuffix(operation, "modify") {
			verb = "give"
			modified += modifying(name, verb)
		}
		want = append(want, trim(block(name, verb)))
	}
	return soundMerge{
		main:  specWith(names...) + rapid.SampledFrom([]string{"", "\n## Glossary\nA token is credit.\n"}).Draw(t, "tail"),
		delta: strings.Join(rapid.Permutation([]string{added, modified, removed, renamed}).Draw(t, "sections"), "\n"),
		want:  append(want, trim(block("New", "lend"))),
	}
}

func drawSaved(t *rapid.T, text string) string {
	return rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "BOM") + strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
}

func drawInsertion(t *rapid.T, text, insertion string) string {
	all := strings.SplitAfter(text, "\n")
	return strings.Join(slices.Insert(all, rapid.IntRange(0, len(all)-1).Draw(t, "position"), insertion+"\n"), "")
}

// drawMarred puts some of the oddities that people write into text.
func drawMarred(t *rapid.T, text string) string {
	oddities := []string{"", "---", "```", "```json", "<!--", "-->", "# Title", "## Notes", "## ", "## Purpose", "## ADDED Requirments", "## REMOVED Requirements", "### Divider",
		"#### Requirement: Deep", "**Requirement: Bold**", "###Requirement: Tight", "##### Scenario: Deep", "A note.", "- a bullet"}
	for _, oddity := range rapid.SliceOfN(rapid.SampledFrom(oddities), 0, 3).Draw(t, "oddities") {
		text = drawInsertion(t, text, oddity)
	}
	return text
}

func TestASoundMergeIsExactAndNeverHeld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawSoundMerge(t)
		p := mergeInMemory(drawSaved(t, m.main), drawSaved(t, m.delta), nil)
		if p.causes != nil || p.findings.Holding() != nil {
			t.Fatalf("stopped by %v %v", p.causes, p.findings)
		}
		var got []string
		for _, requirement := range ParseSpec("desk", p.merged().After).Requirements {
			got = append(got, requirement.Text())
		}
		if !slices.Equal(got, m.want) {
			t.Fatalf("got %q, want %q", got, m.want)
		}
		again := mergeInMemory(p.merged().After, m.delta, nil)
		if again.causes != nil || again.findings.Holding() != nil || again.plan.Specs != nil {
			t.Fatalf("a second merge gives %v %v %v", again.causes, again.findings, again.plan.Totals)
		}
	})
}

func TestNothingIsLostUnsaid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawSoundMerge(t)
		checkNothingIsLostUnsaid(t, drawSaved(t, drawMarred(t, m.main)), drawSaved(t, drawMarred(t, m.delta)))
	})
}

const tracer = "Ladders need a deposit."

func showsTracer(p *planner) bool {
	return p.causes != nil || strings.Contains(p.merged().After, tracer) ||
		slices.ContainsFunc(p.findings, func(f Finding) bool { return slices.Contains(f.Lines, tracer) })
}

func TestALineOfADeltaTakesEffectOrIsNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawSoundMerge(t)
		delta := drawInsertion(t, drawMarred(t, m.delta), tracer)
		d := ParseDelta("", "", delta)
		i := slices.IndexFunc(d.lines, func(l line) bool { return l.text == tracer })
		explainsRemoval := slices.ContainsFunc(d.Removed, func(r Removal) bool { return r.Contains(i + 1) }) || i > 0 && strings.HasPrefix(d.lines[i-1].text, "**Reason")
		if p := mergeInMemory(m.main, drawSaved(t, delta), nil); !showsTracer(p) && !explainsRemoval && !d.lines.commented()[i] {
			t.Fatalf("the line is dropped unsaid from\n%s", delta)
		}
	})
}

func TestALineOfAMainSpecStaysOrIsShown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawSoundMerge(t)
		main := drawInsertion(t, drawMarred(t, m.main), tracer)
		p := mergeInMemory(drawSaved(t, main), m.delta, nil)
		if showsTracer(p) {
			return
		}
		for _, effect := range p.merged().Effects {
			if effect.Operation == Removed && effect.Applied && strings.Contains(effect.Old.Text(), tracer) {
				return
			}
		}
		t.Fatalf("the line vanishes unsaid from\n%s", main)
	})
}

// Two changes each rewrite or delete some lines of one requirement. The second is stale unless it has the first one's edits.
func TestABlockIsStaleExactlyWhenItLacksALaterEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base, current, proposed string
		lacksAnEdit := false
		for i, fate := range rapid.SliceOfN(rapid.IntRange(0, 5), 1, 6).Draw(t, "fates") {
			old, theirs, ours := fmt.Sprintf("\nrule%d is old%d", i, i), fmt.Sprintf("\nrule%d is theirs%d", i, i), fmt.Sprintf("\nrule%d is ours%d", i, i)
			now := []string{old, old, theirs, "", theirs, ""}[fate]
			next := []string{old, ours, theirs, "", old, old}[fate]
			base, current, proposed, lacksAnEdit = base+old, current+now, proposed+next, lacksAnEdit || fate > 3
		}
		const end = "\nand so on"
		p := mergeInMemory(specHead+block("A", current+end), modifying("A", proposed+end), &fixedHistory{text: specHead + block("A", base+end)})
		if stale := staleness(p.findings) != ""; stale != lacksAnEdit {
			t.Fatalf("stale is %t for %q, %q, %q", stale, base, current, proposed)
		}
	})
}
