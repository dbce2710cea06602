package run

import (
	"cmp"
	"slices"

	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// wasWithdrawn is the ruling on a finding whose exemption has been taken back.
const wasWithdrawn = "the owner has withdrawn its exemption"

// withdrawn lists the exempt findings whose exemption has been taken back, while their code is still there.
func (s Site) withdrawn(change string) ([]store.Finding, error) {
	all, err := s.Store.ChangeFindings(change)
	if all = slices.DeleteFunc(all, func(f store.Finding) bool { return f.State != store.Exempt }); len(all) == 0 {
		return nil, err
	}
	exemptions, readErr := s.exemptions()
	if err := cmp.Or(err, readErr); err != nil {
		return nil, err
	}
	return gate.Docket{Dir: s.Checkout.Dir, Exemptions: exemptions}.Withdrawn(all), nil
}

// isRepeated reports whether a later review has recorded the same fault as findings[i]: each records an exempt one afresh.
func isRepeated(findings []store.Finding, i int) bool {
	return slices.ContainsFunc(findings[i+1:], func(later store.Finding) bool {
		return later.AttemptID != findings[i].AttemptID && later.File == findings[i].File && later.Title == findings[i].Title && later.Code == findings[i].Code
	})
}

func refsOf(findings []store.Finding) string {
	var refs []string
	for i, f := range findings {
		if !isRepeated(findings, i) {
			refs = append(refs, f.Ref()+" ("+f.Title+")")
		}
	}
	return phrase.List(phrase.Few(refs, 5), "and")
}

// reviveWithdrawn opens those again, so that the reviewer is shown them.
func (a *attempt) reviveWithdrawn() error {
	findings, err := a.site.withdrawn(a.change.Name)
	if len(findings) == 0 {
		return err
	}
	for i := range findings {
		if findings[i].State, findings[i].Ruling = store.Unresolved, wasWithdrawn; isRepeated(findings, i) {
			findings[i].State, findings[i].Ruling = store.Resolved, "a later finding carries it on"
		}
	}
	said := "open again, with its exemption withdrawn: " + refsOf(findings)
	a.note(stage.Verify, "%s", phrase.Sentence(said))
	return a.site.Store.SaveFindings(a.person.Key, a.entry(store.FindingsRecorded, stage.Verify, said), findings, "")
}

// holdForWithdrawn keeps work from the base that has passed only by such an exemption.
func (a *attempt) holdForWithdrawn() error {
	findings, err := a.site.withdrawn(a.change.Name)
	if len(findings) == 0 {
		return err
	}
	return a.lander().Hold(store.WithdrawnExemption, "", passedByWithdrawn(findings))
}

func passedByWithdrawn(findings []store.Finding) string {
	return "it passed verify with an exemption that has been withdrawn, for " + refsOf(findings)
}
