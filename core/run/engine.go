package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/intent"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

// engine answers questions about the workspace in words, for a person or a model. It changes nothing.
type engine struct {
	site Site
	own  string // the change that is meant where none is named
}

func (a *attempt) workspace() agent.Workspace {
	if a.errand != nil {
		return a.errand
	}
	return engine{site: a.site, own: a.change.Name}
}

func (engine) Verbs() []intent.Verb { return intent.Looking() }

func (e engine) Carry(order intent.Order) (string, error) {
	name := cmp.Or(order.Name, e.own)
	switch {
	case order.Verb == intent.List && order.Name == intent.Specs:
		ids, err := e.site.Root.SpecIDs()
		return bulleted(ids, "spec", "There is no spec yet."), err
	case order.Verb == intent.List || order.Verb == intent.Status && name == "":
		return e.list()
	case name == "":
		return "", fmt.Errorf("%s needs the name of a change or a spec", order.Verb)
	}
	site, change, err := e.site.Read(name)
	if err != nil {
		return e.aboutSpec(order, err)
	}
	switch order.Verb {
	case intent.Status:
		return site.tellStatus(change)
	case intent.Validate:
		return tellIssues(name, site.Root.ValidateChange(change), site.planFaults(change, site.History()))
	default:
		return site.tellDocuments(change), nil
	}
}

// activeNames includes a change that only its worktree still holds.
func (s Site) activeNames() ([]string, error) {
	listing, err := s.Home().Root.List()
	trees, treesErr := s.Grove().List()
	var names []string
	for _, change := range listing.Changes {
		names = append(names, change.Name)
	}
	for _, t := range trees {
		if t.Landed != t.Head && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names, cmp.Or(err, treesErr)
}

func (e engine) list() (string, error) {
	names, err := e.site.activeNames()
	var lines []string
	for _, name := range names {
		line := name
		if _, change, err := e.site.Read(name); err == nil {
			line += ": " + tellProgress(change)
		}
		lines = append(lines, line)
	}
	return bulleted(lines, "active change", "There is no active change."), err
}

func bulleted(items []string, noun, none string) string {
	if len(items) == 0 {
		return none
	}
	return phrase.Count(len(items), noun) + ":\n- " + strings.Join(items, "\n- ")
}

func tellProgress(change *openspec.Change) string {
	if len(change.Tasks) == 0 {
		return "no tasks yet"
	}
	return fmt.Sprintf("%d of %s done", change.Tasks.Done(), phrase.Count(len(change.Tasks), "task"))
}

func (s Site) tellStatus(change *openspec.Change) (string, error) {
	settings, err := s.Settings(change)
	if err != nil {
		return "", err
	}
	standing, err := s.Standing(change, settings.SkipsReview(), s.Checkout.Fingerprint)
	if err != nil {
		return "", err
	}
	lines := []string{change.Name + ": " + tellProgress(change) + ".", fmt.Sprintf("Next is %s, as %s.", standing.Next, standing.Why)}
	if s.Tree != nil {
		lines = append(lines, "It is in "+s.Tree.Describe()+".")
	}
	pending, pendingErr := s.Pending(change, settings)
	for _, matter := range pending.Matters(change.Name) {
		lines = append(lines, phrase.Sentence(matter.String()))
	}
	r, err := s.Store.LatestRun(change.Name)
	if r.ID != "" && r.Live() {
		lines = append(lines, fmt.Sprintf("Run %s is in %s: %s", r.ID, r.Progress.Stage, r.Progress.Activity))
	} else if r.ID != "" && standing.Attempts.Includes(r.ID) {
		lines = append(lines, fmt.Sprintf("Its last run, %s: %s", r.ID, phrase.Line(r.Ending.String(), maxActivity)))
	}
	for _, task := range plan.TasksOf(change).Open() {
		lines = append(lines, "- [ ] "+task.ID+" "+phrase.Line(task.Text, maxActivity))
	}
	return strings.Join(lines, "\n"), cmp.Or(err, pendingErr)
}

func tellIssues(name string, issues openspec.Issues, faults []string) (string, error) {
	var lines []string
	for _, issue := range issues {
		lines = append(lines, issue.String())
	}
	for _, fault := range faults {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, fault) }) {
			lines = append(lines, "HOLDS THE ARCHIVE "+fault)
		}
	}
	if !issues.Valid(true) {
		return "", fmt.Errorf("%s does not pass strict validation:\n%s", name, strings.Join(lines, "\n"))
	}
	return strings.Join(append([]string{name + " is valid."}, lines...), "\n"), nil
}

func (s Site) tellDocuments(change *openspec.Change) string {
	parts := []string{change.Name + ": " + cmp.Or(change.Summary, change.Meta.Goal, "no summary")}
	documents, unquoted := s.Documents(change)
	for _, document := range documents {
		parts = append(parts, "--- "+document.Path+"\n"+strings.TrimSpace(document.Text))
	}
	for _, name := range unquoted {
		parts = append(parts, "--- "+name+" is too large to show here")
	}
	return strings.Join(parts, "\n\n")
}

// aboutSpec is for a name that is no change's. Where it is no spec's either, notChange says what there is.
func (e engine) aboutSpec(order intent.Order, notChange error) (string, error) {
	spec, err := e.site.Root.Spec(order.Name)
	switch {
	case errors.Is(notChange, plan.ErrFiled) && order.Verb == intent.Status:
		return phrase.Sentence(notChange.Error()), nil
	case err != nil || order.Verb == intent.Status:
		return "", notChange
	case order.Verb == intent.Validate:
		return tellIssues(order.Name, spec.Validate(), nil)
	}
	return e.site.Root.ReadText(openspec.SpecPath(order.Name))
}
