package run

import (
	"fmt"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
)

// describeWait says who a change waits on.
func describeWait(tasks plan.Tasks) string {
	var each []string
	for _, task := range tasks {
		each = append(each, fmt.Sprintf("%s (%s)", task.ID, task.Owner()))
	}
	where := tasks[0].File
	if slices.ContainsFunc(tasks, func(t plan.Task) bool { return t.File != where }) {
		where = "its task files"
	}
	return "it waits on a person to close " + phrase.List(each, "and") + " in " + where + ", in the Inbox or with `specdeck close`"
}

// ArchiveHoldups lists what stands against an archive, each with its own remedy.
func ArchiveHoldups(preview openspec.Preview) []string {
	var holdups []string
	for _, cause := range preview.Refusals {
		holdups = append(holdups, cause.String())
	}
	for _, finding := range preview.Findings.Holding() {
		holdups = append(holdups, finding.String())
	}
	return holdups
}

// archiveRemedy says how to get a held archive going.
func archiveRemedy(preview openspec.Preview) string {
	remedy := "Mend what follows"
	beyondAgents := func(f openspec.Finding) bool { // the guard lets none edit a main spec
		return !strings.HasPrefix(f.File, openspec.ChangesDir+"/") || f.Code == openspec.FindingCutHistory
	}
	nameTaken := func(c openspec.Cause) bool { return c.Code == openspec.CodeTargetExists }
	if !slices.ContainsFunc(preview.Findings.Holding(), beyondAgents) && !slices.ContainsFunc(preview.Refusals, nameTaken) {
		remedy += ", or have an agent do so with " + phrase.Command("specdeck run %s --stage propose", preview.Change)
	}
	if len(preview.Refusals) == 0 {
		remedy += "; or accept the loss with " + phrase.Command("specdeck archive %s --accept-findings", preview.Change)
	}
	return remedy
}

// handOver ends a run that has done all it can, with what only a person can clear.
func handOver(waitsOn, reason string) error {
	return &halt{store.Ending{Outcome: store.Failed, WaitsOn: waitsOn, Reason: phrase.Clip(phrase.Plain(reason), MaxNote)}}
}

// EndsWithAnswer reports whether a run was handed over with something that a person must settle before a new one gets further.
func EndsWithAnswer(e store.Ending) bool {
	return slices.Contains([]string{"tasks", "archive", waitsOnChecks, waitsOnQuestion, waitsOnExemption, waitsOnGuard}, e.WaitsOn)
}

// readyForArchive returns why a verified change cannot be archived by its run, or nil.
func (s Site) readyForArchive(change *openspec.Change, st Standing, history openspec.History) error {
	if len(st.WaitsOn) > 0 {
		return handOver("tasks", "the agents' work is verified, and "+describeWait(st.WaitsOn)+". Then start it again")
	}
	if err := s.specsIgnored(change); err != nil && s.Tree != nil {
		return err
	}
	preview := s.preview(change, history)
	if holdups := ArchiveHoldups(preview); len(holdups) > 0 {
		return handOver("archive", "the work is verified, and its archive is held. "+archiveRemedy(preview)+".\n- "+strings.Join(phrase.Few(holdups, 5), "\n- "))
	}
	return nil
}
