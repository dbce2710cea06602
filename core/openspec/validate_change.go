package openspec

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// ValidateChange checks a change's deltas, markers and task list. Like OpenSpec, it does not judge
// the proposal, and it rates a delta that cannot be merged as INFO: PlanArchive says whether it archives.
func (r Root) ValidateChange(c *Change) Issues {
	w, err := r.open()
	if err != nil {
		return Issues{{Level: LevelError, Path: wholeFile, File: c.Dir, Message: err.Error()}}
	}
	defer w.close()
	return w.newChangeCheck(c).validate()
}

func (k *changeCheck) validate() Issues {
	c := k.c
	if c.Nested != nil {
		return Issues{{Level: LevelError, Path: wholeFile, File: c.Dir, Message: c.wrapperMessage()}}
	}
	k.run(true)
	k.w.checkTaskFiles(c, &k.issues)
	return k.issues
}

// changeCheck holds what the rules about a change's specs folder work from.
type changeCheck struct {
	w         *workspace
	c         *Change
	deltas    []*Delta
	unread    []Problem
	misplaced []string // files that hold a delta, but not at specs/<id>/spec.md
	issues    Issues
}

func (w *workspace) newChangeCheck(c *Change) *changeCheck {
	check := &changeCheck{w: w, c: c, issues: Issues{}}
	check.deltas, check.unread = w.deltas(c)
	for _, file := range c.specsFolderFiles() {
		if path.Base(file) == specFile && path.Dir(file) != c.deltaDir() || !strings.EqualFold(path.Ext(file), ".md") {
			continue
		}
		content, err := w.readExact(file)
		if err != nil {
			check.unread = append(check.unread, unreadable(file, err))
		} else if path.Base(file) == specFile || ParseDelta("", file, content).hasDeltaSection() {
			check.misplaced = append(check.misplaced, file)
		}
	}
	return check
}

// specsFolderFiles lists what the change has under specs/, apart from dot files.
func (c *Change) specsFolderFiles() []string {
	return c.matching(slices.Concat(c.tree.files, c.tree.unusable), "specs/**")
}

// about reports on a file under the change's specs folder, which OpenSpec's paths are relative to.
func (k *changeCheck) about(file string) reporter {
	return reporter{&k.issues, file, strings.TrimPrefix(file, k.c.deltaDir()+"/")}
}

func (k *changeCheck) run(againstMain bool) {
	operations := 0
	for _, problem := range k.unread {
		k.about(problem.File).add(LevelError, 0, "%s", problem.Message)
	}
	for _, delta := range k.deltas {
		operations += delta.Operations()
		k.checkDelta(delta, againstMain)
	}
	for _, file := range k.misplaced {
		k.about(file).add(LevelError, 0, "is never merged, because a delta counts only at specs/<capability>/spec.md; move it to %s", k.properPlace(file))
	}
	whole := reporter{&k.issues, k.c.Dir, wholeFile}
	if k.skipUnusable() {
		reporter{&k.issues, k.c.Dir + "/" + MetadataFile, MetadataFile}.add(LevelError, 0, "skip_specs has no effect until this is mended: %s", k.c.metadataFault())
	}
	switch {
	case k.skipContradicted():
		whole.add(LevelError, 0, "skip_specs says that no spec changes, yet there is %s; remove the marker or the files under specs/", k.c.specsFolderFiles()[0])
	case operations > 0 || k.misplaced != nil || k.unread != nil:
	case k.c.Meta.SkipSpecs:
		whole.add(LevelInfo, 0, "changes no spec, as skip_specs declares")
	default:
		whole.add(LevelError, 0, "has no delta; write specs/<capability>/spec.md with a section such as `## ADDED Requirements`, or, if no behaviour changes, set `skip_specs: true` in %s", MetadataFile)
	}
}

func (k *changeCheck) skipUnusable() bool { return k.c.wantsSkip && k.c.metaUnusable }

func (k *changeCheck) skipContradicted() bool {
	return k.c.Meta.SkipSpecs && len(k.c.specsFolderFiles()) > 0
}

// metadataFault says why the markers in .openspec.yaml do not hold.
func (c *Change) metadataFault() string {
	for _, problem := range c.Problems {
		if problem.File == c.Dir+"/"+MetadataFile || problem.File == configFile {
			return problem.String()
		}
	}
	return MetadataFile + " is invalid"
}

func (k *changeCheck) properPlace(file string) string {
	name := strings.TrimPrefix(file, k.c.Dir+"/")
	switch {
	case path.Dir(name) != "specs":
		return path.Dir(name) + "/" + specFile
	case strings.EqualFold(path.Base(name), specFile):
		return "the folder of its capability"
	}
	return strings.TrimSuffix(name, path.Ext(name)) + "/" + specFile
}

func (k *changeCheck) checkDelta(d *Delta, againstMain bool) {
	report, start := k.about(d.File), len(k.issues)
	d.check(report)
	switch {
	case isUTF16(d.content):
		report.add(LevelError, 0, utf16Message)
	case !d.hasDeltaSection():
		report.add(LevelError, 0, "has no delta section; put its requirements under `## ADDED Requirements`, or the same with MODIFIED, REMOVED or RENAMED")
	case d.Operations() == 0:
		report.add(LevelError, 0, "has a delta section with no entry in it; add a `### Requirement: Name` block, or delete the file")
	}
	if !againstMain {
		return
	}
	main, err := k.w.spec(d.ID)
	if err != nil && !absent(err) {
		if len(d.Modified) > 0 {
			report.add(LevelError, 0, "cannot be compared with its main spec: %s", unreadable(SpecPath(d.ID), err))
		}
		return
	}
	if main != nil {
		d.checkScenarioLoss(report, main)
	}
	if !k.issues[start:].Valid(false) {
		return
	}
	if refusals := applyDelta(main, d, k.c.Name).refusals; refusals != nil {
		report.add(LevelInfo, 0, "cannot be archived as it stands: %s", refusals[0].problem().String()+more(len(refusals)-1))
	}
}

func more(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count)
}
