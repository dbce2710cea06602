package openspec

import (
	"slices"
	"strings"
)

// mergeAudit compares a main spec before and after a merge that was not refused.
type mergeAudit struct {
	finder // about the delta
	m      *merger
}

func (a mergeAudit) aboutMain() finder { return finder{a.findings, a.m.main.File} }

func (a mergeAudit) checkPurpose() {
	d, main := a.m.delta, a.m.main
	if d.Purpose == "" {
		return
	}
	written := d.lines[d.PurposeSpan.Line:d.PurposeSpan.EndLine]
	if strings.Contains(fold(blankComments(main.Purpose)), fold(blankComments(d.Purpose))) || placeholderLine(written) > 0 && !strings.Contains(d.Purpose, "\n") {
		return
	}
	if a.m.isNew && main.Purpose == d.Purpose {
		return
	}
	message := "this Purpose is dropped, because %s keeps its own; edit the Purpose there, and delete this one"
	if a.m.isNew {
		message = "this Purpose holds a comment, a heading or an open fence, so %s would get a placeholder instead; keep it to plain text"
	}
	a.hold(FindingUnusedPurpose, d.PurposeSpan.Line, message, main.File).Lines = written.missingFrom(nil).texts()
}

// checkEffects shows what each entry takes out of the spec. wasRemoved says whether an archived change removed a name.
func (a mergeAudit) checkEffects(wasRemoved func(name string) bool) {
	// A delta whose blocks all stand in the spec already has been merged by hand.
	d := a.m.delta
	synced := a.m.totals == Totals{} && len(d.Added)+len(d.Modified)+len(d.Renamed) > 0
	for _, effect := range a.m.effects {
		switch {
		case effect.Operation == Removed && effect.Applied:
			a.checkNotes(effect, nil)
		case effect.Operation == Removed && (synced || wasRemoved(effect.Name)):
			a.advise(FindingUnknownRequirement, effect.Line, "%s; it seems to have been removed already, so this entry does nothing", a.m.unknowns[effect.Line])
		case effect.Operation == Removed:
			a.hold(FindingUnknownRequirement, effect.Line, "%s, so nothing is removed; give the name letter for letter, or delete this entry", a.m.unknowns[effect.Line])
		case effect.Operation == Renamed && !effect.Applied:
			a.advise(FindingUnknownRequirement, effect.Line, "%s, and has %q already, so this rename does nothing", a.m.unknowns[effect.Line], effect.Name)
		case effect.Operation == Modified && effect.Applied:
			proposed := a.m.find(effect.Name)
			a.checkNotes(effect, proposed)
			if dropped := effect.Old.lines[1:].missingFrom(proposed.lines[1:]); dropped != nil {
				a.advise(FindingModifiedDrops, effect.Line, "this block replaces the whole of %q, and drops or rewords %d of its lines; copy back any that should stay", effect.Name, len(dropped)).Lines = dropped.texts()
				a.checkElision(effect.Old, proposed, dropped)
			}
		}
	}
}

// checkNotes holds when text that only follows a requirement would go with it.
func (a mergeAudit) checkNotes(effect Effect, proposed *Requirement) {
	notes, setOff := effect.Old.notes()
	if proposed != nil {
		if own, _ := proposed.notes(); own != nil && !setOff {
			return // the author saw the paragraph, and edited it
		}
		notes = notes.missingFrom(proposed.lines)
	}
	if notes = notes.missingFrom(nil); slices.ContainsFunc(notes, line.hasWords) {
		a.aboutMain().hold(FindingLostNote, notes[0].number, "the text from `%s` on follows the requirement %q, and would be deleted when that is %s; to keep it, move it to a `## ` section of its own, and otherwise delete it here first",
			excerpt(notes[0].text), effect.Name, strings.ToLower(string(effect.Operation))).Lines = notes.texts()
	}
}

// notes returns the end of a block that seems no part of the requirement: all from a heading, from a rule below the
// last scenario, or from a paragraph below that scenario's bullets. setOff is false for the paragraph.
func (r Requirement) notes() (notes lines, setOff bool) {
	lastScenario := 0
	if len(r.Scenarios) > 0 {
		lastScenario = r.Scenarios[len(r.Scenarios)-1].Line
	}
	sawBullet, paragraph := false, 0
	for i := 1; i < len(r.lines); i++ {
		l, previous := r.lines[i], r.lines[i-1]
		switch {
		case l.fenced || blank(l.text):
		case l.level > 0 && l.level <= 3 || l.resemblesRequirement() && !isListItem(l.text) && blank(previous.text):
			return r.lines[i:], true
		case l.number <= lastScenario:
		case l.isRule() && !isListItem(previous.text) && previous.level == 0 && !previous.fenced:
			return r.lines[i-1:], true
		case l.isRule():
			return r.lines[i:], true
		case sawBullet && blank(previous.text) && strings.HasPrefix(fold(bare(l.text)), "note"):
			return r.lines[i:], false
		case isListItem(l.text):
			sawBullet = true
		case sawBullet && paragraph == 0 && blank(previous.text) && indentOf(l.text) == 0 && !strings.HasSuffix(trim(l.text), ":") && l.text[0] != '|':
			paragraph = i
		}
	}
	if paragraph > 0 {
		return r.lines[paragraph:], false
	}
	return nil, false
}

// checkResult reads the merged spec again: it must hold the expected blocks, and all else that the spec had.
func (a mergeAudit) checkResult(after *Spec) {
	want := slices.DeleteFunc(slices.Clone(a.m.blocks), func(block *Requirement) bool { return block == nil })
	for i, block := range want {
		if i >= len(after.Requirements) || !sameBlock(*block, after.Requirements[i]) {
			a.aboutMain().hold(FindingResultDiffers, 0, "after the merge, the requirement %q would not read back as it is written; close any open code fence in this file or in %s", block.Name, a.file).
				Lines = block.lines.missingFrom(nil).texts()
			return
		}
	}
	if len(after.Requirements) > len(want) {
		a.aboutMain().hold(FindingResultDiffers, 0, "the merge would bring up a requirement %q that nothing asks for; close any open code fence in this file or in %s", after.Requirements[len(want)].Name, a.file)
		return
	}
	if lost := a.m.main.surroundings().missingFrom(after.surroundings()); lost != nil {
		a.aboutMain().hold(FindingResultDiffers, lost[0].number, "after the merge, the text from `%s` on would no longer stand where it does; close any open code fence in %s", excerpt(lost[0].text), a.file).Lines = lost.texts()
	}
	a.checkVisibility(after)
	a.checkStillCommented(after)
}

// checkStillCommented holds when the start of a comment goes with the block above it, and revives a requirement.
func (a mergeAudit) checkStillCommented(after *Spec) {
	if !strings.Contains(a.m.main.content, "<!--") {
		return
	}
	was, is, result := a.m.main.lines.commented(), after.lines.commented(), byName(after.Requirements)
	for _, block := range a.m.main.Requirements {
		if now := result[block.Name]; now != nil && was[block.Line-1] && !is[now.Line-1] {
			a.aboutMain().hold(FindingResultDiffers, block.Line, "the requirement %q is commented out, and would not be after the merge, as the comment starts in a block that is replaced or removed; delete the requirement, or the comment marks", block.Name)
			return
		}
	}
}

func sameBlock(a, b Requirement) bool {
	sameName := func(a, b Scenario) bool { return a.Name == b.Name }
	return a.Name == b.Name && slices.EqualFunc(a.Scenarios, b.Scenarios, sameName) && sameText(a.lines, b.lines)
}

// sameText allows for the blank lines and trailing spaces that a merge tidies.
func sameText(a, b lines) bool {
	for {
		switch {
		case len(a) > 0 && blank(a[0].text):
			a = a[1:]
		case len(b) > 0 && blank(b[0].text):
			b = b[1:]
		case len(a) == 0 || len(b) == 0:
			return len(a) == len(b)
		case trimRight(a[0].text) != trimRight(b[0].text):
			return false
		default:
			a, b = a[1:], b[1:]
		}
	}
}

// surroundings is all of a spec but its requirements.
func (s *Spec) surroundings() lines {
	return slices.Concat(s.lines[:s.start], s.preamble, s.lines[s.end:])
}

// checkVisibility holds when the merge puts a requirement where a listing, or a reader, does not see it.
func (a mergeAudit) checkVisibility(after *Spec) {
	unseen := after.unseenRequirements()
	if len(unseen) == 0 {
		return
	}
	unseenBefore := a.m.main.unseenRequirements()
	for _, rename := range a.m.delta.Renamed {
		unseenBefore[rename.To] = unseenBefore[rename.From]
	}
	for _, block := range after.Requirements {
		if why := unseen[block.Name]; why != "" && unseenBefore[block.Name] == "" {
			a.aboutMain().hold(FindingResultDiffers, 0, "after the merge, the requirement %q would be out of sight, because %s, in this file or in %s", block.Name, why, a.file).
				Lines = block.lines.missingFrom(nil).texts()
			return
		}
	}
}

// unseenRequirements gives the cause and remedy for each block that a merge can name but nobody is shown.
func (s *Spec) unseenRequirements() map[string]string {
	listed := map[int]bool{}
	if s.requirementsSection != nil {
		for _, child := range s.requirementsSection.children {
			listed[child.heading.number] = true
		}
	}
	unseen, commented := map[string]string{}, s.lines.commented()
	for _, block := range s.Requirements {
		switch {
		case commented[block.Line-1]:
			unseen[block.Name] = "an HTML comment above it stays open; close the comment"
		case block.lines[0].level == 0:
			unseen[block.Name] = "its heading has no space after ###; add the space"
		case !listed[block.Line]:
			unseen[block.Name] = "another heading ends or replaces the Requirements section above it; change that heading"
		}
	}
	return unseen
}
