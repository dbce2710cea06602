package land

import (
	"crypto/sha256"
	"fmt"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// Consent is what a person has accepted for one change.
type Consent interface {
	// Unaccepted leaves out the findings that were accepted earlier.
	Unaccepted(openspec.Findings) (openspec.Findings, error)
	// Accept records findings, and says so, if offer is that of the hold which this run was started to accept.
	Accept(offer string, findings openspec.Findings) (bool, error)
}

// holdUnlessAccepted offers findings to a person, in the hitch that describe makes of them.
// An acceptance covers only the hold that was shown, so that accepting one loss lets no other through.
func (l Lander) holdUnlessAccepted(findings openspec.Findings, describe func(openspec.Findings) store.Hitch) error {
	open, err := l.Consent.Unaccepted(findings)
	if err != nil || len(open) == 0 {
		return err
	}
	hitch := describe(open)
	hitch.Offer = fmt.Sprintf("%x", sha256.Sum256([]byte(store.FactsOf(open))))
	if accepted, err := l.Consent.Accept(hitch.Offer, open); accepted || err != nil {
		return err
	}
	hitch.Offered = phrase.Few(worded(open), mostItems)
	return l.hold(hitch)
}

func worded(findings openspec.Findings) (texts []string) {
	for _, f := range findings {
		texts = append(texts, f.String())
	}
	return texts
}

// holdForHistory is holdUnlessAccepted for a fault of the branch, whose Lines are the commits or files at fault.
func (l Lander) holdForHistory(kind store.HitchKind, fault openspec.Finding, remedy string) error {
	fault.File = l.Tree.Branch
	return l.holdUnlessAccepted(openspec.Findings{fault}, func(openspec.Findings) store.Hitch {
		return store.Hitch{Kind: kind, Summary: fault.Message + ": " + remedy, Items: fault.Lines}
	})
}

// AcceptCommand lets a branch past what holds it, and keeps it on its way to a forge if it was.
func AcceptCommand(t store.Worktree) string {
	if t.Route == store.ByLanding {
		return phrase.Command("specdeck land %s --accept-findings", t.Name)
	}
	return phrase.Command("specdeck land %s --pull-request --accept-findings", t.Name)
}
