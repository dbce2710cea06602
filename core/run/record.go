package run

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Record is the attempts of every run of one change, oldest first.
type Record []store.Attempt

// EverPassed reports whether any run has passed this stage.
func (r Record) EverPassed(name stage.Name) bool { return r.last(name, store.Passed) != "" }

// Includes reports whether a run had a part in the record.
func (r Record) Includes(runID string) bool {
	return slices.ContainsFunc(r, func(a store.Attempt) bool { return a.RunID == runID })
}

// last returns the latest of these results that a stage has had.
func (r Record) last(name stage.Name, among ...store.Result) store.Result {
	for _, a := range slices.Backward(r) {
		if a.Stage == name && slices.Contains(among, a.Result) {
			return a.Result
		}
	}
	return ""
}

// applied reports whether there is work to answer for: apply has begun, or verify has.
func (r Record) applied() bool {
	return slices.ContainsFunc(r, func(a store.Attempt) bool {
		return a.Stage == stage.Verify || a.Stage == stage.Apply && a.Agent != "" && a.Task == ""
	})
}

// bases lists what applies and verifies have compared the work with.
func (r Record) bases() (all []repo.Snapshot) {
	for _, a := range r {
		if a.Base != "" {
			all = append(all, repo.Snapshot(a.Base))
		}
	}
	return slices.Compact(all)
}

// unreviewed reports whether propose has written since a review last passed, or a person chose to apply without one.
func (r Record) unreviewed() bool {
	for _, a := range slices.Backward(r) {
		if a.Agent != "" && (a.Stage != stage.Review || a.Result == store.Passed) {
			return a.Stage == stage.Propose
		}
	}
	return false
}

// asker is the stage that ended with a question, and has not come to a verdict since.
func (r Record) asker() stage.Name {
	for _, a := range slices.Backward(r) {
		switch {
		case a.Task != "":
		case a.Result == store.Asked:
			return a.Stage
		case a.Result == store.Passed || a.Result == store.Held:
			return ""
		}
	}
	return ""
}

// verdictOn returns a gate's latest judgement of exactly this content. It asks for the hash only if there is any.
// A pass does not count while a person's later note stands, which the gate had not seen.
func (r Record) verdictOn(judge stage.Name, hash func() string) store.Result {
	if r.last(judge, store.Passed, store.Held) == "" {
		return ""
	}
	now := hash()
	for _, a := range slices.Backward(r) {
		if a.Stage == judge && a.Judged == now && (a.Result != store.Passed || len(r.sentBack(judge)) == 0) {
			return a.Result
		}
	}
	return ""
}

// sentBack lists the notes with which the plan, or the work, was sent back since its gate last passed it.
func (r Record) sentBack(name stage.Name) (notes []string) {
	for _, a := range r {
		if a.Stage == gateOf(name) && a.Result == store.Passed {
			notes = nil
		} else if a.Stage == mender(name) && a.Result == store.SentBack {
			notes = append(notes, a.Detail)
		}
	}
	return slices.Compact(notes)
}

// unfinished lists the latest tries at a stage that came to no verdict.
func (r Record) unfinished(name stage.Name) (tries []store.Attempt) {
	for _, a := range slices.Backward(r) {
		switch {
		case a.Task != "":
		case a.Stage != name || a.Result == store.SentBack || a.Result == store.Passed || a.Result == store.Held:
			return tries
		case a.Before != "":
			tries = append(tries, a)
		}
	}
	return tries
}

// debt is what a stage must be told of, whichever run it came from.
type debt struct {
	objections string // from a gate
	note       string // from a person who sent the work back
}

// owed returns what a mending stage has yet to answer, or what a gate must see answered.
func (r Record) owed(name stage.Name) debt {
	var d debt
	replanned := false
	for _, a := range slices.Backward(r) {
		switch ownOrGate := a.Stage == name || a.Stage == gateOf(name); {
		case mender(a.Stage) != mender(name) || a.Task != "":
			replanned = replanned || a.Stage == stage.Propose && a.Result == store.Passed && a.Before != a.After
		case a.Result == store.SentBack && replanned: // propose was given it, and verify will be
		case a.Result == store.SentBack:
			d.note = strings.TrimSpace(a.Detail + "\n" + d.note)
		case a.Result == store.Passed && ownOrGate:
			return d
		case a.Result == store.Held && ownOrGate && !strings.Contains(d.objections, a.Detail):
			d.objections = strings.TrimSpace(d.objections + "\n" + a.Detail)
			if a.Stage == gateOf(name) && a.Judged != "" {
				return d // a gate's latest word covers all that came before it
			}
		}
	}
	return d
}

// standing joins the notes on the plan, or on the work, that its gate has not passed it since.
func (r Record) standing(notes []store.Note, name stage.Name) string {
	texts := r.sentBack(name)
	if name == stage.Propose {
		if note := r.owed(stage.Apply).note; note != "" { // it may need the deltas changed
			texts = append(texts, note)
		}
	}
	for _, n := range notes {
		passedSince := func(a store.Attempt) bool {
			return a.Stage == gateOf(name) && a.Result == store.Passed && !a.StartedAt.Before(n.At)
		}
		if mender(n.Stage) == mender(name) && !slices.ContainsFunc(r, passedSince) {
			texts = append(texts, n.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// mender is the stage that answers an objection raised in this one.
func mender(name stage.Name) stage.Name {
	if name.Before(stage.Apply) {
		return stage.Propose
	}
	return stage.Apply
}

// gateOf is the stage that judges this one's work.
func gateOf(name stage.Name) stage.Name {
	if name.Before(stage.Apply) {
		return stage.Review
	}
	return stage.Verify
}

// planHash covers a change's documents. Raising a limit, answering a question, or closing a task that is a person's, voids no review.
func (s Site) planHash(change *openspec.Change) string {
	sum := sha256.New()
	others := plan.TasksOf(change).ForOthers()
	for _, name := range change.Files {
		if base := path.Base(name); base == "harness.json" || strings.HasPrefix(base, ".") && base != ".openspec.yaml" {
			continue
		}
		inPlan := func(a openspec.ArtifactState) bool { return slices.Contains(a.Files, name) }
		if name == plan.DecisionsFile(change.Dir) && !slices.ContainsFunc(change.Artifacts, inPlan) {
			continue
		}
		text, err := s.Root.ReadText(name)
		text = withoutTasks(text, name, others)
		fmt.Fprintf(sum, "%q %t %d:%s", name, err == nil, len(text), text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// withoutTasks reduces each of these tasks to its words, dropping its box and the notes under it.
func withoutTasks(text, file string, tasks plan.Tasks) string {
	lines := strings.Split(text, "\n")
	for _, task := range tasks {
		if task.File != file || task.Line > len(lines) {
			continue
		}
		lines[task.Line-1] = task.Text
		if gate.IsDue(task) {
			lines[task.Line-1] += " [x]" // its check is now due
		}
		if task.Body != "" {
			clear(lines[task.Line:min(task.Line+strings.Count(task.Body, "\n")+1, len(lines))])
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }), "\n")
}

func (s Site) workHash(change *openspec.Change, tree repo.Tree) string {
	hash := string(tree) + " " + s.planHash(change)
	if s.Tree != nil {
		hash += s.Tree.Brought // the same files on a newer base undo that base's work
	}
	return hash + s.answers(change) + s.gates(change)
}

// answers is a part of a hash, as one that is corrected has been seen by no reviewer.
func (s Site) answers(change *openspec.Change) string {
	questions, _ := plan.QuestionsOf(s.Root, change) // a run says so if they cannot be read
	var digests []byte
	for _, q := range questions {
		if q.Answer != "" {
			digests = fmt.Appendf(digests, "%.4x", sha256.Sum256([]byte(q.Answer)))
		}
	}
	return string(digests)
}

// gates words what the settings ask of a verify, beyond the default. A pass under others does not count.
func (s Site) gates(change *openspec.Change) string {
	project := s.project
	if project == nil {
		settings, _ := s.Settings(change) // faulty ones start nothing
		project = &settings.Project
	}
	return gatesOf(*project)
}

func gatesOf(project harness.Project) string {
	if len(project.Checks) == 0 && project.Review != harness.Thorough {
		return ""
	}
	return fmt.Sprintf(" %x", sha256.Sum256(fmt.Appendf(nil, "%q %q", project.Checks, project.Review)))
}

// lastChecks returns the checks of the latest attempt that made any.
func (r Record) lastChecks(state *store.Store) []store.Check {
	for _, a := range slices.Backward(r) {
		checks, _ := state.RunChecks(a.RunID) // the attempts have just been read from the same database
		if checks = slices.DeleteFunc(checks, func(c store.Check) bool { return c.AttemptID != a.ID }); len(checks) > 0 {
			return checks
		}
	}
	return nil
}
