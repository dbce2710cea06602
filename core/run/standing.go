package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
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
	Next    stage.Name
	Why     string
	WaitsOn plan.Tasks // open tasks that no stage will close

	change   *openspec.Change
	attempts []store.Attempt
}

// Standing finds the first stage that has work. tree is asked only where an earlier verification may still hold.
func (s Site) Standing(change *openspec.Change, skipReview bool, tree func() (repo.Tree, error)) (Standing, error) {
	attempts, err := s.Store.ChangeAttempts(change.Name)
	if err != nil {
		return Standing{}, err
	}
	tasks := plan.TasksOf(change)
	st := Standing{WaitsOn: tasks.ForOthers().Open(), change: change, attempts: attempts}
	at := func(next stage.Name, why string) (Standing, error) {
		st.Next, st.Why = next, why
		return st, nil
	}
	if gap := planGap(change); gap != "" {
		return at(stage.Propose, gap)
	}
	if last, tried := st.last(stage.Propose); tried && last.Result != store.Passed && len(s.Root.ValidateChange(change).Errors()) > 0 {
		return at(stage.Propose, "the documents that propose left do not validate")
	}
	if !skipReview && len(tasks.Ticked()) == 0 && !st.passed(stage.Review, func() string { return s.planHash(change) }) {
		return at(stage.Review, "no task is ticked, and this plan has not passed a review")
	}
	if open := tasks.ForAgents().Open(); len(open) > 0 {
		return at(stage.Apply, phrase.Count(len(open), "task")+" still open")
	}
	verified := st.passed(stage.Verify, func() string {
		var now repo.Tree
		now, err = tree()
		return s.workHash(change, now)
	})
	if err != nil {
		return st, err
	}
	if !verified {
		return at(stage.Verify, "the files as they are now have not passed verification")
	}
	return at(stage.Archive, "the files as they are now have passed verification")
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
		return "it lists no task with a checkbox"
	}
	return ""
}

func (st Standing) last(name stage.Name) (store.Attempt, bool) {
	for _, a := range slices.Backward(st.attempts) {
		if a.Stage == name {
			return a, true
		}
	}
	return store.Attempt{}, false
}

// passed goes by the latest judgement of exactly this content, so that a later refusal outweighs an earlier pass.
func (st Standing) passed(name stage.Name, hash func() string) bool {
	return st.EverPassed(name) && st.judgement(name, hash()) == store.Passed
}

// EverPassed reports whether any run of the change has passed this stage.
func (st Standing) EverPassed(name stage.Name) bool {
	return slices.ContainsFunc(st.attempts, func(a store.Attempt) bool { return a.Stage == name && a.Result == store.Passed })
}

func (st Standing) judgement(name stage.Name, hash string) store.Result {
	for _, a := range slices.Backward(st.attempts) {
		if a.Stage == name && a.Judged == hash {
			return a.Result
		}
	}
	return ""
}

// unanswered returns the objections of an earlier run that a stage has yet to address.
func (st Standing) unanswered(name stage.Name) string {
	for _, a := range slices.Backward(st.attempts) {
		switch {
		case a.Result == store.Held && mender(a.Stage) == name:
			return a.Detail
		case a.Result == store.Passed && mender(a.Stage) == name:
			return ""
		}
	}
	return ""
}

// mender is the stage that answers an objection raised in this one.
func mender(name stage.Name) stage.Name {
	if name.Before(stage.Apply) {
		return stage.Propose
	}
	return stage.Apply
}

// planHash covers a change's documents. Raising a limit in its harness file voids no pass.
func (s Site) planHash(change *openspec.Change) string {
	sum := sha256.New()
	for _, name := range change.Files {
		if base := path.Base(name); base == "harness.json" || strings.HasPrefix(base, ".") && base != ".openspec.yaml" {
			continue
		}
		text, err := s.Root.ReadText(name)
		fmt.Fprintf(sum, "%q %t %d:%s", name, err == nil, len(text), text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (s Site) workHash(change *openspec.Change, tree repo.Tree) string {
	return string(tree) + " " + s.planHash(change)
}

// describeWait says who a change waits on.
func describeWait(tasks plan.Tasks) error {
	var each []string
	for _, task := range tasks {
		each = append(each, fmt.Sprintf("%s (%s)", task.ID, task.Owner()))
	}
	return errors.New("it waits on a person to close " + phrase.List(each, "and") + " in " + tasks[0].File)
}
