package openspec

import "time"

// Preview is all that archiving a change would do or refuse, were its tasks done.
type Preview struct {
	Change   string       `json:"change"`
	Refusals []Cause      `json:"refusals"` // what no option lifts; findings are not repeated here
	Findings Findings     `json:"findings"`
	Specs    []SpecUpdate `json:"specs"` // those that can be merged
	Totals   Totals       `json:"totals"`
	Warnings []string     `json:"warnings,omitempty"`
}

// Archivable reports whether there is no refusal, and no finding that holds.
func (p Preview) Archivable() bool { return len(p.Refusals) == 0 && len(p.Findings.Holding()) == 0 }

// Preview writes nothing, and never stops at the first cause. The history may be nil.
func (r Root) Preview(c *Change, history History) Preview {
	w, err := r.open()
	if err != nil {
		return Preview{Change: c.Name, Refusals: []Cause{{CodeError, unreadable(c.Dir, err)}}, Findings: Findings{}, Specs: []SpecUpdate{}}
	}
	defer w.close()
	w.lookPastInterruption()
	return w.preview(w.newChangeCheck(c), history)
}

func (w *workspace) preview(check *changeCheck, history History) Preview {
	p := w.survey(check, ArchiveOptions{AllowOpenTasks: true, Now: time.Now(), History: history})
	return Preview{
		Change: p.c.Name, Refusals: append([]Cause{}, p.causes...), Findings: p.plan.Findings,
		Specs: append([]SpecUpdate{}, p.plan.Specs...), Totals: p.plan.Totals, Warnings: p.plan.Warnings,
	}
}
