package run

import (
	"fmt"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// checkRoom looks for whatever outside the change stands in its way.
func (s Site) checkRoom(p *Preflight, change *openspec.Change) error {
	live, err := s.LiveRuns()
	if err != nil {
		return err
	}
	if holder, busy := s.Holder(live, change.Name); busy {
		p.refuse(describeHolder(holder, change.Name))
	}
	if obstacle := s.Obstacle(change); obstacle != "" && !p.choice.draft {
		p.Refusals = append(p.Refusals, obstacle)
	}
	waits, err := s.waitsOn(change.Meta.BlockedBy...)
	if err != nil {
		return err
	}
	if blocked := blockage(waits, change, p.choice.Stage); blocked != nil {
		p.Blockers = waits.Blockers
		p.refuse(blocked)
	}
	if len(waits.Unknown) > 0 {
		p.Warnings = append(p.Warnings, "blocked_by names "+phrase.List(waits.Unknown, "and")+", which is no change here, so it blocks nothing")
	}
	for _, step := range p.settings.Steps {
		waits, err := s.waitsOn(step.Param)
		switch {
		case err != nil:
			return err
		case len(waits.Unknown) > 0:
			p.warn("a step awaits " + step.Param + ", which is no change here, so nothing waits for it")
		case waits.Blocked():
			p.Awaits = append(p.Awaits, describeStep(step))
		}
	}
	return nil
}

func (s Site) checkPending(p *Preflight, change *openspec.Change) error {
	if err := p.uninspected[change.Name]; err != nil {
		p.refuse(err)
	}
	holds, err := s.Store.OpenHolds()
	if err != nil {
		return err
	}
	for _, h := range holds {
		if (h.Kind == store.SettingsEdited || h.Kind == store.OtherTouched) && h.Change != change.Name && h.Workdir == s.Home().Checkout.Dir {
			p.Refusals = append(p.Refusals, fmt.Sprintf("the workspace is in doubt, as %s of %s: %s", h.Summary, h.Change, HoldMatter(h).Remedy))
		}
	}
	pending, err := s.Pending(change, p.settings)
	for _, matter := range pending.AtStart().Matters(change.Name) {
		p.Refusals = append(p.Refusals, matter.String())
	}
	return err
}

// checkDocuments says now what would otherwise come out after the money is spent.
func (s Site) checkDocuments(p *Preflight, change *openspec.Change, st Standing) {
	if s.Tree != nil && !s.Tree.Exists() {
		return // a review, which has none
	}
	for _, problem := range s.Root.Config().Problems {
		p.Warnings = append(p.Warnings, problem.String()+". Prompts go without what cannot be read there")
	}
	for _, problem := range change.Problems {
		p.Warnings = append(p.Warnings, problem.String())
	}
	if _, archives := p.step(stage.Archive); !archives || p.reopens != nil || p.choice.draft {
		return
	}
	preview := s.Root.Preview(change, s.History())
	if p.Entry == stage.Propose {
		preview.Findings = nil
		preview.Refusals = slices.DeleteFunc(preview.Refusals, func(c openspec.Cause) bool { return within(change, c.File) })
	}
	into, lead := &p.Warnings, "the run will end before the archive, as "
	if p.Entry == stage.Archive {
		into, lead = &p.Refusals, ""
	}
	if len(st.WaitsOn) > 0 {
		*into = append(*into, lead+describeWait(st.WaitsOn))
	}
	if holdups := ArchiveHoldups(preview); len(holdups) > 0 {
		*into = append(*into, lead+"its archive is held. "+archiveRemedy(preview))
		*into = append(*into, phrase.Few(holdups, 3)...)
	}
}
