package openspec

import (
	"slices"
	"strings"
)

// History tells what a main spec was when a block was written. A nil History knows nothing.
// Validate asks it from several goroutines at once.
type History interface {
	// Base returns the text of specFile as it was when the lines from..to of deltaFile were first written.
	// known is false where that cannot be told.
	Base(deltaFile string, from, to int, specFile string) (text string, known bool)
}

// staleCheck judges one MODIFIED block.
type staleCheck struct {
	finder
	current, proposed *Requirement
	name              string // in the main spec, before any rename by this delta
}

// auditStaleness looks for MODIFIED blocks that would undo what happened to their requirement after they were written.
func (p *planner) auditStaleness(m *merger) {
	formerName := map[string]string{}
	for _, effect := range m.effects {
		if effect.Operation == Renamed && effect.Applied {
			formerName[effect.Name] = effect.Old.Name
		}
	}
	bases := map[string]map[string]*Requirement{} // blocks of one delta mostly share their base
	for _, effect := range m.effects {
		if effect.Operation != Modified || !effect.Applied {
			continue
		}
		s := staleCheck{finder{&p.findings, m.delta.File}, effect.Old, m.find(effect.Name), effect.Name}
		if name, renamed := formerName[s.name]; renamed {
			s.name = name
		}
		if sameWords(s.current, s.proposed) {
			continue
		}
		text, known := "", false
		if history := p.plan.options.History; history != nil {
			text, known = history.Base(m.delta.File, s.proposed.Line, s.proposed.EndLine, m.main.File)
		}
		if !known {
			s.judgeByArchives(p.w.pastOf(m.delta.ID), p.c.created())
			continue
		}
		if bases[text] == nil {
			bases[text] = byName(ParseSpec(m.delta.ID, text).Requirements)
		}
		if base := bases[text][s.name]; s.undoes(base) {
			s.report(true, base, "was edited in the main spec after this block was written")
		}
	}
}

func byName(blocks []Requirement) map[string]*Requirement {
	named := make(map[string]*Requirement, len(blocks))
	for i := range blocks {
		named[blocks[i].Name] = &blocks[i]
	}
	return named
}

func (c *Change) created() string {
	if c.Meta.Created != "" {
		return c.Meta.Created
	}
	return splitDate(c.Name).Date
}

// judgeByArchives goes by dates, which say less than git: not when the block was written, nor the order within a day.
func (s staleCheck) judgeByArchives(past *specPast, created string) {
	if created == "" {
		s.judgeUndated(past)
		return
	}
	var since []pastEdit
	var base *Requirement
	for edit := range past.editsOf(s.name, func(a Archived) bool { return since != nil || a.Date >= created }) {
		if edit.Date >= created {
			since = append(since, edit)
		} else if base = edit.block; base != nil {
			break
		}
	}
	if since == nil {
		return
	}
	latest := max(slices.IndexFunc(since, func(e pastEdit) bool { return e.block != nil }), 0)
	edit := since[latest]
	what := "was " + strings.ToLower(string(edit.operation)) + " by " + edit.Folder
	switch {
	case !s.undoes(base):
	case edit.block == nil:
		s.report(false, base, what+", since this change was created")
	case edit.Date > created:
		s.report(true, base, what+", after this change was created")
	default:
		// A block that has some of that day's edit, and none of the text that it replaced, was written after it.
		builtOnIt := (base != nil || edit.operation == Added) && s.carriesSome(base) && !s.restores(base)
		s.report(!builtOnIt, base, what+", on the day that this change was created")
	}
}

// judgeUndated has only the text to go by: a block that brings back what the last archive took out is older than it.
func (s staleCheck) judgeUndated(past *specPast) {
	var edits []pastEdit
	for edit := range past.editsOf(s.name, func(Archived) bool { return true }) {
		if edit.block == nil {
			continue
		}
		if edits = append(edits, edit); len(edits) == 2 {
			break
		}
	}
	var base *Requirement
	if len(edits) == 2 {
		base = edits[1].block
	}
	if len(edits) > 0 && edits[0].operation == Modified && s.undoes(base) {
		s.report(s.restores(base), base, "was modified by "+edits[0].Folder+", and this change has no `created` date to show which came first")
	}
}

func (s staleCheck) report(holds bool, base *Requirement, what string) {
	code, verb := FindingStaleModified, "would"
	if !holds {
		code, verb = FindingMaybeStale, "may"
	}
	finding := s.add(code, holds, s.proposed.Line, "%q %s; the block replaces the whole requirement, and %s undo some of that edit; start again from the current text, and make this change's edits there", s.name, what, verb)
	finding.Lines = s.droppedLines(base).texts()
	finding.Versions = &Versions{Current: s.current.Text(), Proposed: s.proposed.Text()}
	if base != nil {
		finding.Versions.Base = base.Text()
	}
}

// body is a block without its heading, which a rename changes. A nil block has none.
func (r *Requirement) body() lines {
	if r == nil {
		return nil
	}
	return r.lines[1:]
}

func sameWords(a, b *Requirement) bool {
	return slices.Equal(strings.Fields(a.body().String()), strings.Fields(b.body().String()))
}

// droppedLines are those that came in since base, and that the proposed block lacks.
func (s staleCheck) droppedLines(base *Requirement) lines {
	lacking := map[int]bool{}
	for _, l := range s.current.body().missingFrom(s.proposed.body()) {
		lacking[l.number] = true
	}
	return slices.DeleteFunc(s.current.body().missingFrom(base.body()), func(l line) bool { return !lacking[l.number] })
}

// undoes reports whether the proposed block would drop or reverse some of the way from base to the current text.
// It goes by phrases, so that a line which carries the later edit may be rewrapped, or edited elsewhere.
func (s staleCheck) undoes(base *Requirement) bool {
	if sameWords(base, s.current) {
		return false
	}
	before, now, proposed := countPhrases(base.body()), countPhrases(s.current.body()), countPhrases(s.proposed.body())
	for _, l := range s.droppedLines(base) {
		for phrase := range countPhrases(lines{l}) {
			if now[phrase] > before[phrase] && proposed[phrase] < now[phrase] {
				return true
			}
		}
	}
	return s.restores(base)
}

// restores reports whether the proposed block brings back a line, or most of the phrases, that went out since base.
func (s staleCheck) restores(base *Requirement) bool {
	gone := base.body().missingFrom(s.current.body())
	before, now, proposed := countPhrases(base.body()), countPhrases(s.current.body()), countPhrases(s.proposed.body())
	fresh := s.proposed.body().missingFrom(s.current.body())
	if len(gone.missingFrom(fresh)) < len(gone) {
		return true
	}
	went, back := 0, 0
	for _, l := range gone {
		for phrase := range countPhrases(lines{l}) {
			if phrase[1] != "" && now[phrase] < before[phrase] {
				went++
				if proposed[phrase] > now[phrase] {
					back++
				}
			}
		}
	}
	return back > went/2
}

func (s staleCheck) carriesSome(base *Requirement) bool {
	return len(s.droppedLines(base)) < len(s.current.body().missingFrom(base.body()))
}

// countPhrases counts each word, and each pair of neighbours, across line breaks too.
func countPhrases(text lines) map[[2]string]int {
	counts, previous := map[[2]string]int{}, ""
	for _, l := range text {
		for word := range strings.FieldsFuncSeq(l.text, isSpace) {
			if word = strings.TrimRight(word, ".,;:"); word == "" {
				continue
			}
			counts[[2]string{word}]++
			if previous != "" {
				counts[[2]string{previous, word}]++
			}
			previous = word
		}
	}
	return counts
}
