package run

import (
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Standing is where work is left in a change.
type Standing struct {
	Next     stage.Name
	Why      string
	WaitsOn  plan.Tasks // open tasks that no stage will close
	Attempts Record

	// answering is set where Next only has objections or a note to answer.
	answering bool
}

// Standing finds the first stage that has work. tree is asked only where an earlier verdict on the work may still hold.
func (s Site) Standing(change *openspec.Change, skipReview bool, tree func() (repo.Tree, error)) (st Standing, err error) {
	if st.Attempts, err = s.Store.ChangeAttempts(change.Name); err != nil {
		return st, err
	}
	if s.Tree != nil && s.onBranch(&st, change, tree) {
		return st, nil
	}
	st, err = s.firstWithWork(st, change, skipReview, tree)
	if asker := st.Attempts.asker(); asker != "" && asker.Before(st.Next) && (asker != stage.Review || !skipReview) {
		st.at(asker, "it ended with a question, and has not acted on the answer")
	}
	return st, err
}

func (s Site) firstWithWork(st Standing, change *openspec.Change, skipReview bool, tree func() (repo.Tree, error)) (Standing, error) {
	tasks := plan.TasksOf(change)
	st.WaitsOn = tasks.ForOthers().Open()
	if s.planning(&st, change, skipReview) {
		return st, nil
	}
	if open := tasks.ForAgents().Open(); len(open) > 0 {
		st.at(stage.Apply, phrase.Count(len(open), "task")+" still open")
		return st, nil
	}
	verdict, err := s.verdictOnWork(st.Attempts, change, tree)
	switch {
	case st.answers(stage.Apply, verdict):
	case verdict == store.Passed:
		st.at(stage.Archive, "the files as they are now have passed verification")
	default:
		st.at(stage.Verify, "the files as they are now have not passed verification")
	}
	return st, err
}

// verdictOnWork is verify's on the files as they are. A refusal lapses once a finding is exempt, also by another checkout's file.
func (s Site) verdictOnWork(r Record, change *openspec.Change, tree func() (repo.Tree, error)) (_ store.Result, err error) {
	verdict := r.verdictOn(stage.Verify, func() string {
		var now repo.Tree
		now, err = tree()
		return s.workHash(change, now)
	})
	if verdict == store.Held && s.excusesAnOpenFinding(change.Name) {
		return "", err
	}
	return verdict, err
}

// onBranch reports whether the state of a worktree's branch decides what comes next, and if so sets it.
func (s Site) onBranch(st *Standing, change *openspec.Change, tree func() (repo.Tree, error)) bool {
	if s.Tree.MidLanding() {
		return st.at(stage.Land, "it is archived on its branch")
	}
	if files := s.Tree.Unresolved(); len(files) > 0 {
		return st.at(stage.Apply, "it conflicts with "+s.Tree.Base+" in "+phrase.List(phrase.Few(files, 5), "and"))
	}
	if s.Review == nil {
		return change.Dir != openspec.ChangeDir(change.Name) && st.at(stage.Land, "it is archived on its branch")
	}
	if s.Tree.Reviewed {
		return st.at(stage.Land, "its repairs have passed the review")
	}
	verdict, _ := s.verdictOnWork(st.Attempts, change, tree) // files that cannot be read have none
	return s.Review.Fixes() && st.answers(stage.Apply, verdict) || st.at(stage.Verify, "it reviews "+s.Review.Title)
}

// planning reports whether propose or review has work, and if so sets it.
func (s Site) planning(st *Standing, change *openspec.Change, skipReview bool) bool {
	if gap := planGap(change); gap != "" {
		return st.at(stage.Propose, gap)
	}
	if last := st.Attempts.last(stage.Propose, store.Passed, store.Held, store.Broken, store.Cut); last != "" && last != store.Passed && len(s.planFaults(change, nil)) > 0 {
		return st.at(stage.Propose, "the documents that propose left are not sound yet")
	}
	if skipReview {
		return st.answers(stage.Propose, "")
	}
	switch verdict := st.Attempts.verdictOn(stage.Review, func() string { return s.planHash(change) }); {
	case st.answers(stage.Propose, verdict):
		return true
	case verdict == store.Passed:
		return false
	case st.Attempts.last(stage.Review, store.Passed, store.Held) == store.Held:
		return st.at(stage.Review, "the last review asked for changes, and this plan has not passed one")
	case !begun(plan.TasksOf(change)):
		return st.at(stage.Review, "none of apply's tasks is ticked, and this plan has not passed a review")
	case st.Attempts.unreviewed():
		return st.at(stage.Review, "the plan that propose wrote has not passed a review")
	}
	return false
}

// begun takes no prerequisite that a person or a delegate has closed for a start of the work.
func begun(tasks plan.Tasks) bool {
	if own := tasks.ForAgents(); len(own) > 0 {
		tasks = own
	}
	return len(tasks.Ticked()) > 0
}

func (st *Standing) at(next stage.Name, why string) bool {
	st.Next, st.Why = next, why
	return true
}

// answers sends the work to a mending stage while a person's note, or a gate's refusal of this very content, stands.
// Otherwise starting again would let rejected work through, or ask the gate until it said yes.
func (st *Standing) answers(name stage.Name, verdict store.Result) bool {
	switch owed := st.Attempts.owed(name); {
	case owed.note != "":
		st.at(name, "it was sent back with a note that no agent has acted on")
	case verdict == store.Held && owed.objections != "":
		st.at(name, string(gateOf(name))+" asked for changes, and nothing has changed since")
	default:
		return false
	}
	st.answering = true
	return true
}

// planGap says what keeps a change's documents from being a plan.
func planGap(change *openspec.Change) string {
	var missing []string
	for _, artifact := range change.MissingDocuments() {
		missing = append(missing, artifact.Generates)
	}
	if len(missing) > 0 {
		return "it has no " + phrase.List(missing, "or")
	}
	if len(change.Tasks) == 0 {
		return "it lists no task with a checkbox in " + change.Schema.TaskPattern()
	}
	return ""
}

// planFaults lists what in a change's own files is invalid, or would stop its archive after all the work is paid for.
func (s Site) planFaults(change *openspec.Change, history openspec.History) []string {
	var faults []string
	add := func(file, text string) {
		if within(change, file) && !slices.Contains(faults, text) {
			faults = append(faults, text)
		}
	}
	for _, issue := range s.Root.ValidateChange(change).Errors() {
		add(change.Dir, openspec.Problem{File: issue.File, Line: issue.Line, Message: issue.Message}.String())
	}
	preview := s.preview(change, history)
	for _, cause := range preview.Refusals {
		add(cause.File, cause.String())
	}
	for _, finding := range preview.Findings.Holding() {
		if finding.Code != openspec.FindingCutHistory { // which is the clone's fault
			add(finding.File, finding.String())
		}
	}
	return faults
}

func within(change *openspec.Change, file string) bool {
	return strings.HasPrefix(file+"/", change.Dir+"/")
}
