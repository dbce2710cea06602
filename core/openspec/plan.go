package openspec

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"specdeck/core/fault"
)

// ArchiveOptions are the choices for one archive.
type ArchiveOptions struct {
	AllowOpenTasks bool
	SkipSpecs      bool      // move the folder and merge nothing
	Now            time.Time // dates the folder, in its own zone; zero is the present
	AcceptFindings bool      // archive although a finding holds
	History        History   // may be nil
}

// ArchivePlan is all that archiving a change would do.
type ArchivePlan struct {
	Change   string       `json:"change"`
	Folder   string       `json:"folder"` // its name in openspec/changes/archive
	Specs    []SpecUpdate `json:"specs"`  // the specs that will be written or deleted, in id order
	Totals   Totals       `json:"totals"`
	Warnings []string     `json:"warnings,omitempty"`
	Findings Findings     `json:"findings"` // any that hold have been accepted
	// Unchanged holds the deltas that ask for nothing new. Their specs are not rewritten.
	Unchanged []SpecUpdate `json:"unchanged,omitempty"`
	OpenTasks int          `json:"-"`

	options    ArchiveOptions
	overruling *journalSpec // a decision.md to amend
}

// Dir is where the change will be, from the root.
func (p *ArchivePlan) Dir() string { return archiveDir + "/" + p.Folder }

// SpecUpdate is what one delta does to its main spec.
type SpecUpdate struct {
	ID      string `json:"id"`
	Before  string `json:"before"` // the file's bytes; "" if Created
	After   string `json:"after"`  // "" if Retired
	Created bool   `json:"created,omitempty"`
	Retired bool   `json:"retired,omitempty"`
	Totals
	Delta   *Delta   `json:"-"`
	Effects []Effect `json:"effects"`
}

// PlanArchive works out what Archive would do, and writes nothing.
// A change that cannot be archived gives a fault.Refused that wraps a *RefusalError with every cause;
// a bad or unknown name gives the error of Change. CodeOf tells OpenSpec's code for each.
func (r Root) PlanArchive(name string, o ArchiveOptions) (*ArchivePlan, error) {
	if o.Now.IsZero() {
		o.Now = time.Now()
	}
	return within(r, func(w *workspace) (*ArchivePlan, error) {
		w.lookPastInterruption()
		return w.planArchive(name, o)
	})
}

// planner gathers a plan and all that stands against it.
type planner struct {
	w        *workspace
	c        *Change
	plan     *ArchivePlan
	causes   []Cause
	findings Findings
}

func (w *workspace) planArchive(name string, o ArchiveOptions) (*ArchivePlan, error) {
	dir := changesDir + "/" + name
	if isSegment(name) && w.isSymlink(dir) {
		return nil, refusal(name, Cause{CodeSymlink, Problem{File: dir, Message: "is a symbolic link; put the folder itself there"}})
	}
	c, err := w.change(name)
	if err != nil {
		return nil, err
	}
	p := w.survey(w.newChangeCheck(c), o)
	if !o.AcceptFindings {
		for _, f := range p.plan.Findings.Holding() {
			p.refuse(CodeFindingsHold, f.File, f.Line, "%s", f.explanation())
		}
	}
	if p.causes != nil {
		return nil, fault.New(fault.Refused, "%w", &RefusalError{Change: name, Causes: p.causes, Findings: p.plan.Findings})
	}
	return p.plan, nil
}

func archiveFolder(name string, now time.Time) string {
	if splitDate(name).Date != "" {
		return name
	}
	return now.Format(time.DateOnly) + "-" + name
}

// inTheWay finds the folder that a change would get now, or a later one of its name from a time zone that is ahead, which would pass for the newer.
func inTheWay(lstat func(string) (fs.FileInfo, error), name string, now time.Time) (dir string, err error) {
	for ahead := range 3 {
		dir = archiveDir + "/" + archiveFolder(name, now.AddDate(0, 0, ahead))
		if _, err = lstat(dir); !absent(err) {
			break
		}
	}
	return dir, err
}

// survey plans as much as can be planned, and gathers every cause and finding on the way.
func (w *workspace) survey(files *changeCheck, o ArchiveOptions) *planner {
	c := files.c
	p := &planner{w: w, c: c, plan: &ArchivePlan{Change: c.Name, Folder: archiveFolder(c.Name, o.Now), Findings: Findings{}, options: o}}
	if c.Nested != nil {
		p.refuse(CodeWrapper, c.Dir, 0, "%s", c.wrapperMessage())
		return p
	}
	p.refuseSetAside()
	check := *files
	if check.issues = nil; check.gatesArchive() {
		check.run(false)
		p.refuseAll(CodeValidationFailed, check.issues)
	}
	if p.plan.OpenTasks = len(c.Tasks) - c.Tasks.Done(); !o.AllowOpenTasks {
		p.requireTasksDone()
	}
	if dir, err := inTheWay(w.dir.Lstat, c.Name, o.Now); err == nil {
		p.refuse(CodeTargetExists, dir, 0, "already exists, as a change of this name was filed today; if this is only a copy of that, delete it, and otherwise archive it tomorrow, or rename that folder in your checkout, commit that, and merge it into any worktree")
	} else if !absent(err) {
		p.refuse(CodeError, archiveDir, 0, "cannot be used: %v", cause(err))
	}
	p.findings = w.taskFindings(c)
	w.auditChange(&p.findings, c)
	w.auditConflicts(&p.findings, c)
	p.planOverruling()
	if !o.SkipSpecs {
		check.auditFiles(&p.findings)
		invalid := map[string]bool{}
		for _, issue := range check.issues.Errors() {
			invalid[issue.File] = true
		}
		for _, delta := range check.deltas {
			p.planSpec(delta, invalid[delta.File])
		}
	}
	// OpenSpec merges every spec before it validates any.
	late := func(c Cause) bool { return c.Code == CodeSpecValidationFailed }
	early := slices.DeleteFunc(slices.Clone(p.causes), late)
	p.causes = slices.Concat(early, slices.DeleteFunc(p.causes, func(c Cause) bool { return !late(c) }))
	p.plan.Findings = p.findings.sorted()
	return p
}

// gatesArchive reports whether OpenSpec validates this change before archiving it: one with no deltas gets through.
func (k *changeCheck) gatesArchive() bool {
	return k.misplaced != nil || k.unread != nil || k.skipUnusable() || k.skipContradicted() ||
		slices.ContainsFunc(k.deltas, func(d *Delta) bool {
			return isUTF16(d.content) || slices.ContainsFunc(d.lines, line.looksLikeDeltaHeading)
		})
}

func (p *planner) refuse(code ArchiveCode, file string, line int, format string, args ...any) {
	p.causes = append(p.causes, Cause{code, Problem{file, line, fmt.Sprintf(format, args...)}})
}

func (p *planner) refuseAll(code ArchiveCode, issues Issues) {
	for _, issue := range issues.Errors() {
		p.causes = append(p.causes, Cause{code, issue.problem()})
	}
}

func (p *planner) requireTasksDone() {
	const advice = "or archive with --allow-open-tasks"
	if first := slices.IndexFunc(p.c.Tasks, func(t Task) bool { return !t.Done }); first >= 0 {
		task := p.c.Tasks[first]
		p.refuse(CodeTasksIncomplete, task.File, task.Line, "open tasks: %d of %d, starting with %q; finish them, %s", p.plan.OpenTasks, len(p.c.Tasks), trim(task.Number+" "+task.Text), advice)
	}
	for _, problem := range p.c.Problems {
		if slices.Contains(p.c.TaskFiles, problem.File) {
			p.refuse(CodeTasksIncomplete, problem.File, 0, "%s, so its tasks may be open; mend it, %s", problem.Message, advice)
		}
	}
}

// planSpec only audits a delta that is invalid, since a merge would repeat its errors.
func (p *planner) planSpec(d *Delta, invalid bool) {
	main, err := p.w.spec(d.ID)
	if !isUTF16(d.content) {
		auditDelta(&p.findings, d, main)
	}
	if invalid {
		return
	}
	if err != nil && !absent(err) {
		p.causes = append(p.causes, Cause{CodeSpecUpdateFailed, unreadable(SpecPath(d.ID), err)})
		return
	}
	if !p.encodingsAgree(main, d) {
		return
	}
	m := applyDelta(main, d, p.c.Name)
	audit := mergeAudit{finder{&p.findings, d.File}, m}
	audit.checkPurpose()
	audit.checkEffects(p.w.pastOf(d.ID).wasRemoved)
	audit.checkFormerNames(p.w.pastOf(d.ID))
	audit.checkDebris()
	p.auditStaleness(m)
	if main == nil {
		p.w.auditNewCapability(audit.finder, d.ID)
	} else {
		finder{&p.findings, main.File}.holdConflict(main.ConflictLine())
	}
	if m.refusals != nil {
		p.refuseAll(CodeSpecUpdateFailed, m.refusals)
		return
	}
	causesBefore := len(p.causes)
	p.requireDistinctNames(m.main)
	update := SpecUpdate{ID: d.ID, After: m.text(), Created: main == nil, Totals: m.totals, Delta: d, Effects: m.effects}
	if main != nil {
		update.Before = main.content
	}
	after := ParseSpec(d.ID, update.After)
	errs := after.Validate().Errors()
	switch {
	case len(errs) == 1 && errs[0].Path == noRequirementsPath && len(m.index) == 0:
		update.After, update.Retired = "", p.retires(m)
	case len(update.After) > MaxFileSize:
		p.refuse(CodeSpecValidationFailed, SpecPath(d.ID), 0, "would grow past the limit of %d MiB; split the capability", MaxFileSize>>20)
	default:
		for _, issue := range errs {
			p.refuse(CodeSpecValidationFailed, issue.File, 0, "would be invalid after the merge: %s", issue.Message)
		}
	}
	p.plan.Warnings = append(p.plan.Warnings, m.warnings...)
	if len(p.causes) > causesBefore {
		return
	}
	if m.totals == (Totals{}) {
		update.After, update.Created = update.Before, false
		p.plan.Unchanged = append(p.plan.Unchanged, update)
		return
	}
	if !update.Retired {
		audit.checkResult(after)
	}
	p.plan.Specs, p.plan.Totals = append(p.plan.Specs, update), p.plan.Totals.plus(m.totals)
}

// requireDistinctNames catches the repeat that validation misses, `###Requirement:` without its space.
// OpenSpec merges such a spec by overwriting one block with the other.
func (p *planner) requireDistinctNames(main *Spec) {
	seen := map[string]int{}
	for _, r := range main.Requirements {
		if earlier := seen[r.Name]; earlier > 0 {
			p.refuse(CodeSpecUpdateFailed, main.File, r.Line, "the requirement %q is also on line %d; rename one, or join them", r.Name, earlier)
		}
		seen[r.Name] = r.Line
	}
}

// encodingsAgree refuses a merge whose result would be in no single encoding.
// A main spec in a legacy encoding keeps its bytes as long as the delta is plain ASCII.
func (p *planner) encodingsAgree(main *Spec, d *Delta) bool {
	const advice = "is not valid UTF-8, and merging would garble it; save the file as UTF-8"
	beyondASCII := func(r rune) bool { return r >= utf8.RuneSelf }
	switch {
	case !utf8.ValidString(d.content):
		p.refuse(CodeSpecUpdateFailed, d.File, d.lines.firstInvalid(), advice)
	case main != nil && isUTF16(main.content):
		p.refuse(CodeSpecUpdateFailed, main.File, 0, utf16Message)
	case main != nil && !utf8.ValidString(main.content) && strings.ContainsFunc(strings.TrimPrefix(d.content, byteOrderMark), beyondASCII):
		p.refuse(CodeSpecUpdateFailed, main.File, main.lines.firstInvalid(), advice)
	default:
		return true
	}
	return false
}

func (ls lines) firstInvalid() int {
	return slices.IndexFunc(ls, func(l line) bool { return !utf8.ValidString(l.text) }) + 1
}

// retires decides on a spec that the merge leaves without requirements, and refuses if it must stay.
func (p *planner) retires(m *merger) bool {
	const emptied = "would be left with no requirement"
	file, marked := m.main.File, p.c.Meta.RetireCapabilities
	foreign := m.main.firstForeignLine()
	switch {
	case m.isNew && marked && foreign == 0:
	case m.isNew:
		p.refuse(CodeSpecValidationFailed, m.delta.File, 0, "only removes requirements from %s, which does not exist; correct the folder's name, or delete this delta", file)
	case m.totals.Removed == 0:
		p.refuse(CodeSpecValidationFailed, file, 0, "has no requirement, and this change adds none; add one, or delete the spec")
	case foreign > 0:
		p.refuse(CodeSpecValidationFailed, file, foreign, "%s, and cannot be retired, as this line belongs to no requirement and would be lost; move it elsewhere first", emptied)
	case !marked && p.c.wantsRetire:
		p.refuse(CodeSpecValidationFailed, file, 0, "%s, and retire_capabilities has no effect until this is mended: %s", emptied, p.c.metadataFault())
	case !marked:
		p.refuse(CodeSpecValidationFailed, file, 0, "%s; to delete the spec, set `retire_capabilities: true` in %s/%s", emptied, p.c.Dir, MetadataFile)
	case p.w.isSymlink(file):
		p.refuse(CodeSpecValidationFailed, file, 0, "%s, but is a symbolic link; delete it and this delta by hand", emptied)
	default:
		m.warn(0, "this removes the last requirement, so %s is deleted, its Purpose included", file)
		return true
	}
	return false
}
