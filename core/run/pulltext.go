package run

import (
	"errors"
	"fmt"
	"strings"

	"specdeck/core/forge"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
)

// draft describes the change, its evidence and its spend.
func (a *attempt) draft() (forge.Draft, error) {
	attempts, err := a.site.Store.ChangeAttempts(a.change.Name)
	findings, findErr := a.site.Store.ChangeFindings(a.change.Name)
	var body strings.Builder
	// In code spans, so that no text of an agent's can mention a person, close an issue or be a command.
	item := func(label, text string) {
		fmt.Fprintf(&body, "- %s `%s`\n", label, strings.ReplaceAll(phrase.Line(text, 300), "`", "'"))
	}
	body.WriteString("## Change\n\n")
	item("Why:", a.change.Summary)
	deltas, _ := a.site.Root.Deltas(a.change)
	for _, touch := range plan.TouchesOf(deltas) {
		item(phrase.Capital(strings.ToLower(string(touch.Operation)))+":", touch.Capability+": "+touch.Requirement)
	}
	if len(a.change.Tasks) > 0 {
		fmt.Fprintf(&body, "- %d of %s done, in `%s`\n", a.change.Tasks.Done(), phrase.Count(len(a.change.Tasks), "task"), a.change.Dir)
	}
	body.WriteString("\n## Evidence\n\n")
	for _, row := range attempts {
		if row.Result == store.Passed && !row.Stage.Delivers() {
			item(phrase.Capital(string(row.Stage))+":", row.Detail)
		}
	}
	for _, c := range Record(attempts).lastChecks(a.site.Store) {
		item(map[bool]string{true: "Check passed:", false: "Check failed:"}[c.Failure == ""], strings.TrimSuffix(c.Name+": "+c.Command, ": "))
	}
	for _, doubt := range a.site.unverified(attempts) {
		item("Not verified:", doubt)
	}
	for i, f := range findings {
		if !isRepeated(findings, i) {
			item("Finding, "+string(f.State)+":", f.String())
		}
	}
	fmt.Fprintf(&body, "\n## Spend\n\n%s\n", phrase.Sentence(store.TotalUsage(attempts).WithCache()))
	t := a.site.Tree
	return forge.Draft{Head: t.Branch, Base: t.Base, Title: t.Name, Body: phrase.Clip(body.String(), 60_000)}, errors.Join(err, findErr)
}
