package land

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/store"
)

const (
	staleRemoval openspec.FindingCode = "stale-removal"
	specGone     openspec.FindingCode = "spec-gone"
)

// CheckDelta holds as a landing would, if the delta does not fit a commit's specs. A reopened branch takes that commit
// for its start, and could no longer tell.
func (l Lander) CheckDelta(commit string) error {
	t := l.Tree
	fork, err := t.ForkWith(commit)
	if err != nil {
		return err
	}
	incoming, err := t.Checkout.Changed(fork, commit)
	if l.Say = func(string) {}; err == nil {
		_, err = l.reapply(fork, commit, incoming)
	}
	return err
}

// judge holds the landing for whatever would hold an archive of these specs.
func (l Lander) judge(commit string, specs []openspec.SpecUpdate, again *openspec.ArchivePlan, failure error) error {
	hitch := store.Hitch{Kind: store.StaleDelta, Against: commit, Summary: "its delta no longer fits the specs on " + l.Tree.Base}
	if refusal, refused := errors.AsType[*openspec.RefusalError](failure); refused {
		for _, cause := range refusal.Causes {
			hitch.Items = append(hitch.Items, cause.String())
		}
		return l.hold(hitch)
	} else if failure != nil {
		return failure
	}
	// A Purpose that goes unused is lost only as the second of two for one new capability, and stays in the archive.
	holding := slices.DeleteFunc(again.Findings.Holding(), func(f openspec.Finding) bool {
		return f.Code == openspec.FindingUnusedPurpose || !slices.ContainsFunc(specs, func(spec openspec.SpecUpdate) bool {
			return f.File == spec.Delta.File || f.File == openspec.SpecPath(spec.ID)
		})
	})
	return l.holdUnlessAccepted(slices.Concat(holding, l.staleRemovals(specs, again.Specs), l.specsGone(specs, again.Specs)), func(open openspec.Findings) store.Hitch {
		hitch.Items = worded(open)
		return hitch
	})
}

// staleRemovals finds the requirements that the delta removes, and that the base has edited since.
func (l Lander) staleRemovals(before, now []openspec.SpecUpdate) (findings openspec.Findings) {
	words := func(e openspec.Effect) string { return strings.Join(rendered(e.Old.Text()), " ") }
	removed := map[[2]string]bool{}
	for i, spec := range slices.Concat(before, now) {
		for _, e := range spec.Effects {
			switch {
			case e.Operation != openspec.Removed || e.Old == nil:
			case i < len(before):
				removed[[2]string{spec.ID, words(e)}] = true
			case !removed[[2]string{spec.ID, words(e)}] && slices.ContainsFunc(before, func(own openspec.SpecUpdate) bool { return own.ID == spec.ID }):
				findings = append(findings, openspec.Finding{
					Code: staleRemoval, Holds: true, File: spec.Delta.File, Line: e.Line, Lines: strings.Split(e.Old.Text(), "\n"),
					Message: fmt.Sprintf("%q has been edited on %s, and this removes it with that edit; check that it should still go", e.Name, l.Tree.Base),
				})
			}
		}
	}
	return findings
}

// specsGone finds the capabilities that the delta adds to, and that the base has retired or moved since.
func (l Lander) specsGone(before, now []openspec.SpecUpdate) (findings openspec.Findings) {
	for _, spec := range now {
		if spec.Created && slices.ContainsFunc(before, func(own openspec.SpecUpdate) bool { return own.ID == spec.ID && !own.Created }) {
			findings = append(findings, openspec.Finding{
				Code: specGone, Holds: true, File: spec.Delta.File,
				Message: fmt.Sprintf("%s has been retired or moved on %s, and this would start it again; move the delta to where its requirements now belong", spec.ID, l.Tree.Base),
			})
		}
	}
	return findings
}
