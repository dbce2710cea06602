package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
)

func (c Choice) picks() store.Picks {
	return store.Picks{Pause: string(c.Pause), Agent: c.Agent, Model: c.Model, Land: c.Land}
}

// chain is nil unless the choice starts one. What was picked for one stage must not spread to all.
func (c Choice) chain() *store.Picks {
	if c.Stage != "" || c.Ask != nil {
		return nil
	}
	return new(c.picks())
}

func (c Choice) alone() *store.Alone {
	if c.Stage == "" || c.Stage.Delivers() {
		return nil
	}
	return &store.Alone{Stage: c.Stage, Task: c.Task, Picks: c.picks()}
}

func chainOf(change string, picks store.Picks) Choice {
	return Choice{Change: change, Pause: Pause(picks.Pause), Agent: picks.Agent, Model: picks.Model, Land: picks.Land}
}

// Command asks for a chain, a stage or a task in a shell.
func (c Choice) Command() string {
	words := []string{"specdeck run", phrase.ShellWord(c.Change)}
	if c.Task != "" {
		words = append(words, "--task", phrase.ShellWord(c.Task))
	} else if c.Stage != "" {
		words = append(words, "--stage", string(c.Stage))
	}
	if c.Worktree {
		words = append(words, "--worktree")
	}
	wish := store.Wish{Picks: c.picks(), Base: c.Base}
	return strings.Join(append(words, wish.Flags()...), " ")
}

// Resumption is the start that goes on from a change's latest run, with what that was started with.
// A stage that ran alone and came to no verdict is repeated alone, and so is a task while it is open.
func (s Site) Resumption(change *openspec.Change, st Standing, latest store.Run) (Choice, error) {
	picks, err := s.Store.UnfinishedPicks(change.Name)
	again := chainOf(change.Name, picks)
	if alone := latest.Progress.Alone; alone != nil {
		_, open := plan.TasksOf(change).Open().Find(alone.Task)
		judged := slices.ContainsFunc(st.Attempts, func(a store.Attempt) bool {
			return a.RunID == latest.ID && (a.Result == store.Passed || a.Result == store.Held && gateOf(a.Stage) == a.Stage)
		})
		if open || alone.Task == "" && !judged && alone.Stage.UsesAgent() && !st.Skips(alone.Stage) {
			again = chainOf(change.Name, alone.Picks)
			again.Stage, again.Task = alone.Stage, alone.Task
		}
	}
	return again, err
}

// leftOut returns the picks of an unfinished chain that the choice does not replace.
func (s Site) leftOut(choice Choice) (left store.Picks, err error) {
	if choice.Task != "" || choice.Stage.Delivers() { // a task has its own agent, and a landing has none
		return left, nil
	}
	left, err = s.Store.UnfinishedPicks(choice.Change)
	if e, refused := s.refusedEntry(choice); refused {
		left = e.Picks
		left.Land = e.Land && e.Base == cmp.Or(choice.Base, s.Home().Checkout.Branch()) // a form cannot name another
	}
	if choice.Model != "" || choice.Agent != "" && choice.Agent != left.Agent {
		left.Model = ""
	}
	if choice.Agent != "" {
		left.Agent = ""
	}
	if choice.Pause != "" || choice.Stage != "" {
		left.Pause = ""
	}
	if choice.Land || choice.Stage != "" {
		left.Land = false
	}
	return left, err
}

// refusedEntry is the queue's, where that gave up on a change which a person now starts.
func (s Site) refusedEntry(choice Choice) (store.QueueEntry, bool) {
	if choice.Queued { // it has a preflight for each entry, and must not read them all for each
		return store.QueueEntry{}, false
	}
	q, _ := s.Store.Queue() // the queue itself reports one that cannot be read
	e, _ := q.Find(choice.Change)
	return e, e.Refused()
}

// Suggest fills in what a person most likely wants: a worktree where one is best, and the picks of a chain that stopped short.
func (s Site) Suggest(choice Choice) (Choice, error) {
	if _, err := s.LiveRuns(); err != nil {
		return choice, err
	}
	left, err := s.leftOut(choice)
	choice.Worktree, choice.Land = s.AdvisesWorktree(choice), choice.Land || left.Land
	choice.Pause, choice.Agent, choice.Model = cmp.Or(choice.Pause, Pause(left.Pause)), cmp.Or(choice.Agent, left.Agent), cmp.Or(choice.Model, left.Model)
	return choice, err
}

// warnOfOtherBranch tells where the work of an unfinished run in the user's checkout may have stayed.
func (s Site) warnOfOtherBranch(p *Preflight) {
	last, c := p.lastRun, s.Checkout
	was := last.Progress.Branch
	if s.Tree != nil || !last.StoppedShort() || last.Workdir != c.Dir || was == "" || was == c.BranchOnFile() {
		return
	}
	if tip := c.Tip(was); tip != "" && !c.Contains("HEAD", tip) {
		p.warn(fmt.Sprintf("its last run worked on %s, so what you have committed of that there would be done again: to go on from it, first run %s", was, phrase.Command("git switch %s", was)))
	}
}

// warnOfDroppedPicks speaks only of those that the settings would change.
func (s Site) warnOfDroppedPicks(p *Preflight) error {
	choice := p.choice
	choice.Change = p.Change
	if e, refused := s.refusedEntry(choice); refused && e.BaseNamed && choice.Base == "" && (p.Worktree == nil || p.Worktree.Base != e.Base) {
		p.warn("it was queued for " + e.Base + ", which this start leaves out: to keep that, " + phrase.Command("specdeck queue again %s", p.Change))
	}
	left, err := s.leftOut(choice)
	dropped := store.Picks{Land: left.Land && !p.Delivers()}
	if Pause(left.Pause) != p.Pause {
		dropped.Pause = left.Pause
	}
	for _, step := range p.Steps {
		if step.Stage.UsesAgent() && left.Agent != "" && step.Agent != left.Agent {
			dropped.Agent, dropped.Model = left.Agent, left.Model
		}
		if step.Stage.UsesAgent() && step.Model != left.Model {
			dropped.Model = left.Model
		}
	}
	if flags := dropped.Flags(); flags != nil {
		p.warn(fmt.Sprintf("it was last started with `%s`, which this start leaves out", strings.Join(flags, " ")))
	}
	return err
}
