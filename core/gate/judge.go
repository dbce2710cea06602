package gate

import (
	"slices"
	"strings"

	"specdeck/core/plan"
)

// Judgement is what a report means for the work.
type Judgement struct {
	Objections []string   // none means a pass
	Reopen     plan.Tasks // ticked tasks that the report did not confirm
}

// Passed reports whether nothing stands against the work.
func (j Judgement) Passed() bool { return len(j.Objections) == 0 }

// JudgePlan passes a plan on the reviewer's verdict. Findings are the reasons for a refusal.
func JudgePlan(r Report) Judgement {
	var j Judgement
	if r.Verdict == Ready {
		return j
	}
	for _, finding := range r.Findings {
		j.Objections = append(j.Objections, finding.String())
	}
	return j.respecting(r.Verdict)
}

// JudgeWork passes work only if the report confirms every task that agents may tick, and nothing in it blocks.
func JudgeWork(r Report, tasks plan.Tasks) Judgement {
	var j Judgement
	failed := map[string]bool{}
	for _, f := range r.FailedTasks {
		failed[string(f.Task)] = true
		j.Objections = append(j.Objections, strings.TrimSuffix("task "+string(f.Task)+" failed: "+f.Reason, ": "))
	}
	for _, task := range tasks.ForAgents() {
		confirmed := slices.Contains(r.VerifiedTasks, TaskID(task.ID)) && !failed[task.ID]
		switch {
		case failed[task.ID]:
		case !task.Done:
			j.Objections = append(j.Objections, "task "+task.ID+" is still open")
		case !confirmed:
			j.Objections = append(j.Objections, "task "+task.ID+" was not confirmed")
		}
		if task.Done && !confirmed {
			j.Reopen = append(j.Reopen, task)
		}
	}
	for _, finding := range r.Findings {
		if finding.Blocks() {
			j.Objections = append(j.Objections, finding.String())
		}
	}
	return j.respecting(r.Verdict)
}

// respecting keeps a refusal without reasons from reading as a pass.
func (j Judgement) respecting(verdict Verdict) Judgement {
	if verdict != Ready && j.Passed() {
		j.Objections = []string{"the reviewer asked for changes, and its report names none"}
	}
	return j
}
