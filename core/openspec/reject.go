package openspec

import (
	"cmp"
	"path"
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
	if _, err := w.dir.Lstat(archiveDir + "/" + j.Folder); err == nil {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s/%s already exists; rename the change, or that folder", name, archiveDir, j.Folder)
	}
	file := cmp.Or(findDecisionFile(c), c.Dir+"/"+decisionFile)
	if w.isSymlink(file) {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s is a symbolic link; put the file itself there", name, file)
	}
	before, err := w.readExact(file)
	earlier, created := "", absent(err)
	if err == nil {
		earlier, err = w.readText(file)
	}
	if err != nil && !created {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s; mend or move that file", name, unreadable(file, err))
	}
	after := d.text(earlier)
	if len(after) > MaxFileSize {
		return nil, fault.New(fault.Refused, "cannot reject %q: %s would grow past the limit of %d bytes; shorten it, or the reason", name, file, MaxFileSize)
	}
	j.Decision = &journalSpec{ID: path.Base(file), Before: []byte(before), After: []byte(after), Created: created}
	if info, err := w.dir.Stat(file); err == nil {
		j.Decision.Mode = info.Mode().Perm()
	}
	return j, nil
}

// rejectSteps follows the order of archiveSteps, so that one recovery serves both.
func (w *workspace) rejectSteps(j *journal) []func() error {
	return []func() error{
		func() error { return w.writeJournal(j) },
		func() error { return w.claim(j) },
		func() error { return w.arm(j) },
		func() error { return w.replace(j.decisionPath(), string(j.Decision.After)) },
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
