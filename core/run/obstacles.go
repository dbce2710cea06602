package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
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
		p.refuse(errors.New(obstacle))
	}
	if s.Tree != nil {
		if filed := s.look().lookout.FiledOnBase(*s.Tree, change); filed != "" {
			p.refuse(errors.New(filed))
		}
	}
	if s.Tree == nil || s.Tree.Exists() { // a new worktree has all of openspec/
		if err := s.specsLeftOut(change); err != nil {
			p.refuse(err)
		}
	}
	waits, err := s.waitsOn(change.Meta.BlockedBy...)
	if err != nil {
		return err
	}
	p.awaited, p.unknown = slices.Clone(waits.Blockers), waits.Unknown
	if blocked := s.blockage(waits, change, p.choice.Stage); blocked != nil {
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
		case step.Param == change.Name:
			p.refuse(errors.New("a step awaits the change itself, which would never end: take that out of its steps"))
		case waits.Blocked() && step.Precedes(cmp.Or(p.choice.Stage, stage.Land)) && s.prerequisites(step.Param)[change.Name] != nil:
			p.refuse(fmt.Errorf("a step awaits %s, which cannot land before this change has: take one of those waits out of its steps or its blocked_by", step.Param))
		case len(waits.Unknown) > 0:
			p.warn("a step awaits " + step.Param + ", which is no change here, so nothing waits for it")
			p.unknown = append(p.unknown, step.Param)
		case waits.Blocked():
			p.Awaits, p.awaited = append(p.Awaits, describeStep(step)), append(p.awaited, step.Param)
		}
	}
	return nil
}

func (s Site) checkPending(p *Preflight, change *openspec.Change) error {
	uninspected, err := s.look().orphans() // again, for a run that ended while this preflight was at work
	if err != nil {
		return err
	}
	if err := uninspected[change.Name]; err != nil {
		p.refuse(err)
	}
	holds, err := s.Store.OpenHolds()
	if err != nil {
		return err
	}
	for _, h := range holds {
		if (h.Kind == store.SettingsEdited || h.Kind == store.OtherTouched) && h.Change != change.Name && h.Workdir == s.Home().Checkout.Dir {
			p.refuseAs(fmt.Sprintf("the workspace is in doubt, as %s of %s: %s", h.Summary, h.Change, HoldMatter(h).Remedy))
		}
	}
	pending, err := s.Pending(change, p.settings)
	for _, matter := range pending.AtStart().Matters(change.Name) {
		p.refuseAs(matter.String())
		p.InInbox = true
	}
	p.Unsettled = pending.Count() > 0
	return err
}

// warnOfQueue tells one who starts a change by hand that it will not end where their run does.
func (s Site) warnOfQueue(p *Preflight) error {
	if p.choice.Queued || p.Delivers() {
		return nil
	}
	q, err := s.Store.Queue()
	if e, _ := q.Find(p.Change); q.Holds(p.Change) && e.Land {
		p.warn("the queue has it too, and after this run goes on to land it: to prevent that, " + phrase.Command("specdeck queue remove %s", p.Change))
	}
	return err
}

func (p *Preflight) warnOfNoBrief(change *openspec.Change) {
	if p.Entry == stage.Propose && !p.choice.draft && !change.HasDocument() && change.Summary == "" {
		p.warn("it has no goal and no document, so the agent has only its name to go on: put `goal: TEXT` in " + change.Dir + "/" + openspec.MetadataFile)
	}
}

// warnOfState tells of what is kept, and would otherwise be lost or passed over without a word.
func (s Site) warnOfState(p *Preflight) error {
	if warning := cmp.Or(s.astrayHeadWarning(), s.earlyStateWarning(), s.Home().strandedStateWarning()); warning != "" {
		p.warn(warning)
	}
	if !s.Checkout.InGit() {
		p.warn(outsideGit)
	} else if s.look().overlooks() {
		p.refuseAs(blindGit)
	}
	if err := keyFault(); err != nil {
		p.refuse(err)
	}
	rollbacks, err := s.Store.Rollbacks(p.lastRun.ID)
	if err != nil {
		return err
	}
	if n := len(rollbacks); n > 0 && rollbacks[n-1].Cut() {
		p.warn("a rollback has not finished, so its files may be half restored: roll back again, or take it back with " + phrase.Command("specdeck rollback %s --undo", p.lastRun.ID))
	}
	comments, err := s.Store.UnsentComments(p.Change)
	if n := len(comments); n > 0 {
		p.warn("it has " + phrase.Count(n, "unsent comment") + ": an agent gets those only when you send the work back at a checkpoint")
	}
	return err
}

// checkDocuments says now what would otherwise come out after the money is spent.
func (s Site) checkDocuments(p *Preflight, change *openspec.Change, st Standing) {
	if s.Tree != nil && !s.Tree.Exists() {
		return // a review, which has none
	}
	if err := s.specsIgnored(change); err != nil && p.Worktree != nil {
		p.refuse(err)
	} else if err != nil {
		p.warn(err.Error())
	}
	if problem := change.SchemaProblem; problem != nil && !p.Entry.Delivers() {
		p.Refusals = append(p.Refusals, problem.String())
	}
	for _, problem := range s.Root.Config().Problems {
		p.Warnings = append(p.Warnings, problem.String()+". Prompts go without what cannot be read there")
	}
	for _, problem := range change.Problems {
		if !slices.Contains(p.Refusals, problem.String()) {
			p.Warnings = append(p.Warnings, problem.String())
		}
	}
	for _, task := range plan.TasksOf(change).Unrecorded() {
		p.warn("task " + task.ID + " is ticked with nothing written under it, which fails the merge gate: " + phrase.Command("specdeck close %s %s --note TEXT", change.Name, task.ID))
	}
	if _, archives := p.step(stage.Archive); !archives || p.reopens != nil || p.choice.draft {
		return
	}
	preview := s.preview(change, s.History())
	preview.Refusals = slices.DeleteFunc(preview.Refusals, func(c openspec.Cause) bool { return c.Code == openspec.CodeSetAside }) // said as an obstacle
	if p.Entry != stage.Propose && len(change.DeltaIDs()) == 0 && !change.Meta.SkipSpecs && preview.Archivable() {
		p.warn("it has no spec delta, so it is not valid, and its archive will update no spec. If that is meant, put `skip_specs: true` in its " + openspec.MetadataFile)
	}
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
	p.InInbox = p.InInbox || p.Entry == stage.Archive && !st.Skips(p.Entry) && (len(st.WaitsOn) > 0 || !preview.Archivable())
}

// Obstacle says why a change cannot be run at all. It is empty if it can.
func (s Site) Obstacle(change *openspec.Change) string {
	if t := s.Tree; t != nil && t.Missing {
		return t.Fault().Error()
	} else if t != nil && t.Start != "" && s.Review == nil && t.Exists() && !t.Unsteady() && (len(change.Files) == 0 || t.Lacks(change.Dir)) {
		return "its worktree no longer holds it: restore its folder with git in " + t.Path + ", or run " + phrase.Command("specdeck worktree remove %s", t.Name)
	}
	if t := s.Tree; t != nil && t.SealedAs != "" && t.Exists() && !t.Unsteady() && !t.Lacks(openspec.Filed(t.SealedAs).Dir()) && !t.Lacks(openspec.ChangeDir(t.Name)) {
		return "it is archived on its branch, which has its unfinished copy again, as after a merge: run " + phrase.Command("git rm -r %s", openspec.ChangeDir(t.Name)) + " in " + t.Root.Path + ", and commit"
	}
	if len(change.Nested) > 0 {
		return "this folder only holds other changes (" + phrase.List(change.Nested, "and") + "): move them up into openspec/changes"
	}
	if s.Tree == nil && plan.Blank(change) {
		archived, _ := s.Root.Archived() // the archive's page says why it cannot be listed
		if left, _ := plan.LeftoverOf(change, archived); left.Filed != nil && (left.Filed.Date != "" || change.Meta.Created == "") {
			return "it has no plan and no goal, and looks like what the archive of its name has left behind: if so, delete " + change.Dir + ", and if not, give it a proposal.md"
		}
	}
	return cmp.Or(s.Home().Root.SetAside(openspec.ChangeDir(change.Name)), s.Root.SetAside(change.Dir))
}

// blockage says which other changes keep a stage from running. Planning ahead is harmless;
// building on work that is not there is not.
func (s Site) blockage(waits plan.Waits, change *openspec.Change, next stage.Name) error {
	where := "blocked_by in " + change.Dir + "/.openspec.yaml"
	if s.Tree != nil && s.Tree.Exists() {
		where += " in its worktree, " + s.Checkout.Dir
	}
	switch {
	case next != "" && next.Before(stage.Apply):
		return nil
	case len(waits.Rejected) > 0:
		return fmt.Errorf("it is blocked by %s, which was rejected and will never land: take that out of %s, or reject this change too", phrase.List(waits.Rejected, "and"), where)
	case len(waits.Blockers) > 0:
		return fmt.Errorf("it is blocked by %s: archive that on the base branch first, or take it out of %s. Until then only propose or review can run, alone", phrase.List(waits.Blockers, "and"), where)
	}
	return nil
}

func describeHolder(holder store.Run, change string) error {
	if holder.Change == change {
		return fmt.Errorf("run %s is already working on it: follow or stop that run", holder.ID)
	}
	return fmt.Errorf("run %s of %s is using this checkout, and two agents must not edit the same files: give this change a worktree, wait for that run, or stop it", holder.ID, holder.Change)
}
