package run

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// recordFindings holds the reports against the open findings, and returns those that this review touched.
func (a *attempt) recordFindings(whole bool, reports ...gate.Report) (findings []store.Finding, err error) {
	docket := gate.Docket{Dir: a.site.Checkout.Dir}
	if docket.Open, err = a.site.OpenFindings(a.change.Name, a.turn.stage); err != nil {
		return nil, err
	}
	if a.turn.stage == stage.Verify {
		if docket.Exemptions, err = a.site.exemptions(); err != nil {
			return nil, err
		}
	}
	var reported []gate.Finding
	for _, report := range reports {
		reported = append(reported, report.Findings...)
	}
	findings = docket.Settle(reported, store.Finding{RunID: a.ID(), AttemptID: a.row.ID, Stage: a.turn.stage}, whole)
	var lines []string
	for i := range findings {
		f := &findings[i]
		switch {
		case f.State == store.Resolved:
			f.Ruling = fmt.Sprintf("%s did not find it again, in run %s", a.step.Agent, a.ID())
		case a.turn.stage == stage.Review && reports[0].Verdict == gate.Ready:
			f.State = store.Advice
		}
		lines = append(lines, string(f.State)+": "+f.String())
	}
	if len(findings) == 0 {
		return nil, nil
	}
	return findings, a.site.Store.SaveFindings(a.person.Key, a.entry(store.FindingsRecorded, a.turn.stage, strings.Join(lines, "\n")), findings, "")
}

func (s Site) excusesAnOpenFinding(change string) bool {
	open, _ := s.OpenFindings(change, stage.Verify) // verify reads both again, and says what is wrong
	if len(open) == 0 {
		return false
	}
	exemptions, _ := s.exemptions()
	return slices.ContainsFunc(open, gate.Docket{Dir: s.Checkout.Dir, Exemptions: exemptions}.Excuses)
}

// grantExemptions acts on a reviewer's grants, for findings that were open before this review.
func (a *attempt) grantExemptions(reports []gate.Report) error {
	open, err := a.site.OpenFindings(a.change.Name, stage.Verify)
	for _, report := range reports {
		for _, grant := range report.Exemptions {
			i := slices.IndexFunc(open, func(f store.Finding) bool { return strings.EqualFold(f.Ref(), string(grant.Finding)) })
			switch {
			case err != nil || i < 0:
			case !a.preflight.settings.ReviewersExempt.Value || strings.TrimSpace(grant.Reason) == "":
				a.note(stage.Verify, "The reviewer's exemption of %s does not count: that takes a reason, and reviewGate.mode agent-sufficient.", open[i].Ref())
			case open[i].Denied():
				a.note(stage.Verify, "%s", phrase.Sentence("the reviewer's exemption of "+open[i].Ref()+" does not count, as "+open[i].Ruling))
			default:
				err = a.site.Exempt(a.person, a.entry("", stage.Verify, ""), open[i], a.step.Agent+", as reviewer", grant.Reason)
				a.note(stage.Verify, "%s exempts %s: %s", a.step.Agent, open[i].Ref(), grant.Reason)
				open = slices.Delete(open, i, i+1)
			}
		}
	}
	return err
}

// Exempt records an exemption, and adds it to the project's file. as gives the actor of the audit entry.
func (s Site) Exempt(signer Person, as store.Entry, f store.Finding, author, reason string) error {
	e := harness.Exemption{
		Rule: f.Rule, Title: f.Title, Severity: harness.Severity(f.Severity), File: f.File, Code: f.Code,
		Reason: phrase.Line(reason, MaxNote), Author: author, Date: time.Now().Format(time.DateOnly), Change: f.Change,
	}
	f.State, f.Plea, f.Ruling = store.Exempt, "", author+": "+e.Reason
	as.Action, as.Change, as.Detail = store.ExemptionGranted, f.Change, f.Ref()+" "+f.String()+"\n"+f.Ruling
	return s.Warden("").Vouch(as.RunID, func() error {
		return s.Root.Edit(harness.ExemptionsFile, func(text string) (string, error) {
			text, err := harness.WithExemption(text, e)
			if err != nil {
				return "", err
			}
			return text, s.Store.SaveFindings(signer.Key, as, []store.Finding{f}, "")
		})
	})
}

// passOnPleas records the exemptions that an implementer asks for, and reports whether there are any.
func (a *attempt) passOnPleas(message string) (bool, error) {
	pleas := gate.PleasIn(message)
	if len(pleas) == 0 {
		return false, nil
	}
	open, err := a.site.OpenFindings(a.change.Name, stage.Verify)
	open = slices.DeleteFunc(open, func(f store.Finding) bool { return pleas[f.Ref()] == "" })
	if err != nil || len(open) == 0 {
		return false, err
	}
	var lines []string
	for i, f := range open {
		open[i].Plea = pleas[f.Ref()]
		lines = append(lines, a.step.Agent+" asks to exempt "+f.Ref()+": "+open[i].Plea)
	}
	said := strings.Join(lines, "\n")
	a.note(a.turn.stage, "%s", said)
	return true, a.site.Store.SaveFindings(a.person.Key, a.entry(store.ExemptionAsked, a.turn.stage, said), open, "")
}
