// Package review puts a range of commits, or the whole codebase, through the gates with no change behind it.
package review

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/repo"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Request is what a person asks to have reviewed.
type Request struct {
	Name                string // from NewName
	Base, Head          string
	Full, Thorough, Fix bool
	Agent, Model        string
}

// NewName names a review, its worktree and its branch.
func NewName() string {
	id := make([]byte, 3)
	_, _ = rand.Read(id) // it never fails
	return fmt.Sprintf("review-%x", id)
}

// Choice resolves a request to commits, as the start of a run.
func (r Request) Choice(checkout repo.Checkout) (choice run.Choice, err error) {
	if named, _ := regexp.MatchString(`^review-[0-9a-f]{6}$`, r.Name); !named {
		return choice, fault.New(fault.Invalid, "%q is no name for a review: open the form again", r.Name)
	}
	if r.Base = strings.TrimSpace(r.Base); r.Full == (r.Base != "") {
		return choice, fault.New(fault.Invalid, "say what to review: the commits after a base, or the whole codebase (--base REF or --full)")
	}
	head, scope := cmp.Or(strings.TrimSpace(r.Head), "HEAD"), &store.Scope{Thorough: r.Thorough}
	if scope.To, err = resolve(checkout, head); err != nil {
		return choice, err
	}
	if head == "HEAD" {
		head = cmp.Or(checkout.Branch(), head)
	}
	scope.Title = "the whole codebase at " + head
	if err := r.checkSight(checkout, head, scope.To); err != nil {
		return choice, err
	}
	if !r.Full {
		if scope.From, err = rangeStart(checkout, r.Base, head, scope.To); err != nil {
			return choice, err
		}
		scope.Title = r.Base + ".." + head
	}
	switch current := checkout.Branch(); {
	case !r.Fix:
	case checkout.Tip(head) == scope.To:
		scope.Onto = head
	case current != "" && checkout.Contains(checkout.Tip(current), scope.To):
		scope.Onto = current
	default:
		return choice, fault.New(fault.Invalid, "repairs need a branch to land on, and %s is neither a local branch nor a part of yours: give a branch as the head", head)
	}
	return run.Choice{Change: r.Name, Agent: r.Agent, Model: r.Model, Review: scope}, nil
}

// resolve puts a branch before a tag of its name, which git does not.
func resolve(checkout repo.Checkout, name string) (string, error) {
	if tip := checkout.Tip(name); tip != "" && name != "HEAD" {
		return tip, nil
	}
	return checkout.Resolve(name)
}

// checkSight refuses a review whose checks and reviewer would not find the code.
func (r Request) checkSight(checkout repo.Checkout, head, commit string) error {
	if files, err := checkout.BlobsIn(commit, "."); err == nil && len(files) == 0 { // a partial clone may have yet to fetch the tree
		return fault.New(fault.Invalid, "%s has no file in %s, where the checks and the reviewer would work: review another revision", head, checkout.Dir)
	}
	if !r.Full {
		return nil
	}
	hidden, err := checkout.LeftOut(".")
	if len(hidden) > 0 {
		return fault.New(fault.Invalid, "a sparse checkout leaves out a part of the codebase, such as %s: run `git sparse-checkout disable`, or review a range with --base", hidden[0])
	}
	return err
}

// rangeStart is where head left base, so that base's later work does not read as head's undoing of it.
func rangeStart(checkout repo.Checkout, base, head, to string) (string, error) {
	commit, err := resolve(checkout, base)
	if err != nil {
		return "", err
	}
	if commit, err = checkout.Fork(to, commit); err != nil {
		return "", fault.New(fault.Invalid, "%w", err) // no finding blocks
	}
	changed, err := checkout.Changed(commit, to)
	if err == nil && len(changed) == 0 {
		err = fault.New(fault.Invalid, "%s changes nothing since %s, so there is nothing to review: check their order, and commit your work first", head, base)
	}
	return commit, err
}

// Verdict is what a review has come to.
type Verdict string

// The verdicts.
const (
	Passed    Verdict = "passed"
	Blocked   Verdict = "blocked"
	Unchecked Verdict = "unchecked" // no reviewer came to a verdict
)

// Report is what one run of a review has found.
type Report struct {
	Name     string      `json:"name"`
	RunID    string      `json:"runId"`
	Scope    store.Scope `json:"scope"`
	Verdict  Verdict     `json:"verdict"`
	Summary  string      `json:"summary"`
	Findings []Finding   `json:"findings"`
	Checks   []Check     `json:"checks"`
	Branch   string      `json:"branch,omitempty"` // with repairs
	Warnings []string    `json:"warnings,omitempty"`
}

// Finding is one fault, and what has become of it.
type Finding struct {
	ID string `json:"id"`
	store.Fault
	State  store.FindingState `json:"state"`
	Blocks bool               `json:"blocks"`
}

// Check is the latest result of one check.
type Check struct {
	Name    string `json:"name"`
	Command string `json:"command,omitempty"`
	Failure string `json:"failure,omitempty"`
	Log     string `json:"log"`
}

// ReportOf reads the report of a run that has ended.
func ReportOf(site run.Site, r store.Run, scope store.Scope) (Report, error) {
	report := Report{Name: r.Change, RunID: r.ID, Scope: scope, Verdict: Unchecked, Summary: r.Ending.Reason, Findings: []Finding{}, Checks: []Check{}}
	attempts, attemptsErr := site.Store.RunAttempts(r.ID)
	findings, findingsErr := site.Store.RunFindings(r)
	checks, checksErr := site.Store.RunChecks(r.ID)
	own, err := site.Of(r.Change)
	for _, a := range attempts {
		if a.Stage == stage.Verify && a.Result == store.Held && a.Judged != "" {
			report.Verdict = Blocked
		}
	}
	if r.Ending.Outcome == store.Completed {
		report.Verdict = Passed
	}
	for _, f := range findings {
		report.Findings = append(report.Findings, Finding{ID: f.Ref(), Fault: f.Fault, State: f.State, Blocks: f.State == store.Unresolved})
	}
	for _, c := range checks {
		report.Checks = slices.DeleteFunc(report.Checks, func(earlier Check) bool { return earlier.Name == c.Name })
		report.Checks = append(report.Checks, Check{c.Name, c.Command, c.Failure, site.Store.CheckLogPath(c)})
	}
	if own.Tree != nil && (own.Tree.Head != scope.To || report.Verdict != Passed) {
		report.Branch = own.Tree.Branch
	}
	return report, cmp.Or(attemptsErr, findingsErr, checksErr, err)
}
