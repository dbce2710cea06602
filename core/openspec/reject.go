package openspec

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
)

// Rejection is a change that was filed in the archive unmerged. Both embedded types have a Date, so name the one you mean.
type Rejection struct {
	Archived `json:"archived"`
	Title    string `json:"title"`
	Decision `json:"decision"`
}

// Reject files a change in the archive unmerged, with a decision.md, or does nothing.
// What such a file held before is kept below the decision. An empty d.Date is the day of now.
func (r Root) Reject(name string, d Decision, now time.Time) (folder string, err error) {
	d = Decision{Reason: trim(splitLines(d.Reason).String()), Who: strings.Join(strings.FieldsFunc(d.Who, isSpace), " "), Date: cmp.Or(d.Date, now.Format(time.DateOnly))}
	if d.Reason == "" {
		return "", fault.New(fault.Invalid, "a rejection needs a reason, so that nobody proposes %q again; give one", name)
	}
	if _, err := time.Parse(time.DateOnly, d.Date); err != nil {
		return "", fault.New(fault.Invalid, "%q is not a date; write it as YYYY-MM-DD", d.Date)
	}
	err = r.locked(func(w *workspace) error {
		if _, err := w.recoverArchive(); err != nil {
			return err
		}
		j, err := w.planRejection(name, d, now)
		if err != nil {
			return err
		}
		folder = j.Folder
		return w.carryOut(j, w.rejectSteps(j))
	})
	if err != nil {
		return "", err
	}
	return folder, nil
}

func (w *workspace) planRejection(name string, d Decision, now time.Time) (*journal, error) {
	c, err := w.change(name)
	if err != nil {
		return nil, err
	}
	if c.Nested != nil {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s", name, c.wrapperMessage())
	}
	j := w.newJournal(&ArchivePlan{Change: name, Folder: archiveFolder(name, now)})
	if dir, err := inTheWay(w.dir.Lstat, name, now); err == nil {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s already exists, as a change of this name was filed today; reject it tomorrow, or rename one of the two folders", name, dir)
	}
	var problem *Problem
	if j.Decision, problem = w.planDecision(c, d.text()); problem != nil {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s", name, problem)
	}
	return j, nil
}

// planDecision works out the change's decision.md with text at its top.
func (w *workspace) planDecision(c *Change, text string) (*journalSpec, *Problem) {
	file := cmp.Or(findDecisionFile(c), c.Dir+"/"+decisionFile)
	if w.isSymlink(file) {
		return nil, &Problem{File: file, Message: "is a symbolic link; put the file itself there"}
	}
	before, err := w.readExact(file)
	earlier, created := "", absent(err)
	if err == nil {
		earlier, err = w.readText(file)
	}
	if err != nil && !created {
		return nil, &Problem{File: file, Message: unreadable(file, err).Message + "; mend or move it"}
	}
	write := &journalSpec{ID: path.Base(file), Before: []byte(before), After: []byte(aboveEarlier(text, earlier)), Created: created, pending: true}
	if len(write.After) > MaxFileSize {
		return nil, &Problem{File: file, Message: fmt.Sprintf("would grow past the limit of %d MiB; shorten it", MaxFileSize>>20)}
	}
	if info, err := w.dir.Stat(file); err == nil {
		write.Mode = info.Mode().Perm()
	}
	return write, nil
}

// planOverruling records that a rejected change is merged after all, or the archive would say that it never landed.
func (p *planner) planOverruling() {
	rejected := slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Code == FindingRejectedChange && f.Line > 0 })
	if o := p.plan.options; !rejected || o.SkipSpecs || !o.AcceptFindings {
		return
	}
	var problem *Problem
	text := "# Decision: accepted\n\nArchived on " + p.plan.options.Now.Format(time.DateOnly) + ", although the text below turned it down.\n"
	if p.plan.overruling, problem = p.w.planDecision(p.c, text); problem != nil {
		p.causes = append(p.causes, Cause{CodeError, *problem})
	}
}

func (w *workspace) writeDecision(j *journal) error {
	if !w.holds(j.decisionPath(), j.Decision.Before, j.Decision.Created) {
		return fault.New(fault.Refused, "%s was edited just now; try again", j.decisionPath())
	}
	j.Decision.pending = false
	return w.replace(j.decisionPath(), string(j.Decision.After))
}

// rejectSteps follows the order of archiveSteps, so that one recovery serves both.
func (w *workspace) rejectSteps(j *journal) []func() error {
	return []func() error{
		func() error { return w.writeJournal(j) },
		func() error { return w.claim(j) },
		func() error { return w.arm(j) },
		func() error { return w.writeDecision(j) },
		func() error { return w.move(j) },
	}
}

// Rejections lists the rejected changes, newest first.
func (r Root) Rejections() ([]Rejection, error) {
	return within(r, func(w *workspace) ([]Rejection, error) {
		archive, err := w.archived()
		var all []Rejection
		for _, old := range archive {
			decision, rejected := w.rejection(old)
			if !rejected {
				continue
			}
			old.Rejected, decision.Date = true, cmp.Or(decision.Date, old.Date)
			proposal, _ := w.readText(old.Dir() + "/" + proposalFile) // without one, the name is the title
			all = append(all, Rejection{Archived: old, Title: proposalTitle(splitLines(proposal), old.Name), Decision: decision})
		}
		return all, err
	})
}

// rejection reads the decision on an archived change. One that cannot be read counts as none.
func (w *workspace) rejection(old Archived) (Decision, bool) {
	name := pickDecisionFile(w.entryNames(old.Dir()))
	if name == "" {
		return Decision{}, false
	}
	text, _ := w.readText(old.Dir() + "/" + name)
	return parseDecision(text)
}
