package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/forge"
	"specdeck/core/harness"
	"specdeck/core/land"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// PullNote is what a preflight says of the git stage.
type PullNote struct {
	Remote  string `json:"remote,omitempty"`
	URL     string `json:"url,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Base    string `json:"base,omitempty"`
	Merges  bool   `json:"merges"`
	Blocked string `json:"blocked,omitempty"`
	Opened  string `json:"opened,omitempty"` // the pull request that an earlier run opened

	remote repo.Remote
}

// Describe says what the stage will do.
func (n PullNote) Describe() string {
	if n.Blocked != "" {
		return "is blocked: " + n.Blocked
	}
	pull := "opens a pull request"
	if n.Opened != "" {
		pull = "updates its pull request (" + n.Opened + ")"
	}
	said := fmt.Sprintf("pushes %s to %s (%s), and %s into %s", n.Branch, n.Remote, n.URL, pull, n.Base)
	if n.Merges {
		said += ", which it merges once its checks have passed"
	}
	return said
}

// Describe says what one of specdeck's own stages will do.
func (p *Preflight) Describe(step Step) string {
	switch {
	case step.Stage == stage.Archive:
		return "merges the deltas into the specs, and files the change"
	case step.Stage == stage.Git && p.Pull != nil:
		return p.Pull.Describe()
	case step.Stage == stage.Land && p.Worktree != nil:
		return fmt.Sprintf("brings %s into the branch, runs the checks again, fast-forwards %[1]s, and removes the worktree", p.Worktree.Base)
	}
	return ""
}

// HitchMatter describes a landing that is held. chain is the start that would mend it.
func HitchMatter(t store.Worktree, h store.Hitch, chain Choice) Matter {
	m, mend, again := Matter{Kind: string(h.Kind), Summary: h.Summary}, "`"+chain.Command()+"`", "`"+DeliveryCommand(t)+"`"
	switch h.Kind {
	case store.Conflict:
		m.Remedy = "both sides are kept. To have an agent resolve it, and verify follow: " + mend
	case store.StaleDelta:
		if m.Remedy = "to have an agent mend the delta: " + mend; h.Offer != "" {
			m.Remedy += ". To accept the loss: " + land.AcceptCommand(t)
		}
	case store.RedChecks:
		m.Remedy = "to have an agent mend that: " + mend + ". To try again: " + again
	case store.EditedDelta:
		m.Remedy = "to verify and archive it afresh: " + mend
	case store.WithdrawnExemption:
		m.Remedy = "to verify it afresh: " + mend + ". Or put the exemption back, and run " + again
	default:
		m.Remedy = "after that, run " + again
	}
	return m
}

// DeliveryCommand takes a branch on by the route that it had: a landing would pass the forge's checks by.
func DeliveryCommand(t store.Worktree) string {
	pattern := map[store.Route]string{store.ByLanding: "land %s", store.ByGitStage: "run %s --stage git", store.ByPullRequest: "land %s --pull-request"}[t.Route]
	return "specdeck " + fmt.Sprintf(pattern, phrase.ShellWord(t.Name))
}

// setOut records the route of a run that has come to its archive or its delivery.
func (r *Run) setOut() error {
	t := r.site.Tree
	switch pull := r.preflight.Pull; {
	case pull == nil:
		t.Route = store.ByLanding
	case pull.Merges && !r.preflight.opensGitStage(): // which leads nowhere
	case pull.Merges:
		t.Route = store.ByGitStage
	default:
		t.Route = store.ByPullRequest
	}
	return r.site.Grove().Save(t)
}

func runCommand(change string) string { return phrase.Command("specdeck run %s", change) }

func landCommand(change string) string { return phrase.Command("specdeck land %s", change) }

func opensGitStage(s harness.Settings) bool { return s.ReviewersExempt.Value && s.Allowlist != nil }

func (p *Preflight) opensGitStage() bool { return opensGitStage(p.settings) }

// onward is DeliveryCommand, unless the settings have closed that route since.
func (p *Preflight) onward(t store.Worktree) string {
	if t.Route == store.ByGitStage && !p.opensGitStage() {
		return landCommand(t.Name)
	}
	return "`" + DeliveryCommand(t) + "`"
}

// chooseDelivery is chooseEntry for a branch whose chain is done.
func (p *Preflight) chooseDelivery(st Standing) {
	t, choice := p.site.Tree, p.choice
	p.Entry, p.EntryReason = choice.Stage, st.Why
	switch hitch := t.Stuck(); {
	case choice.Stage.Delivers() && choice.AcceptFindings:
		p.takeOffer(hitch)
	case choice.Stage.Delivers():
	case hitch != nil && hitch.Kind != store.InTheWay && choice.Stage == "":
		p.reopens, p.EntryReason = hitch, hitch.Summary+", so it is reopened on its branch"
		p.Entry = map[store.HitchKind]stage.Name{store.Conflict: stage.Apply, store.StaleDelta: stage.Propose, store.RedChecks: stage.Verify, store.EditedDelta: stage.Verify, store.WithdrawnExemption: stage.Verify}[hitch.Kind]
		if p.Pause == OneStage { // resolving is of no use without the verify that follows
			p.Pause, p.PauseSource = PauseEvery, "as it is reopened"
		}
		base := p.site.baseFor(*hitch)
		if fork, err := t.ForkWith(base); err != nil {
			p.refuse(err)
		} else if err := t.RefuseIfFiled(fork, base, true); err != nil {
			p.refuse(err)
		}
	case choice.Stage == "" && p.opensGitStage():
		p.Entry = stage.Git
	case choice.Land:
		p.Entry = stage.Land
	default:
		p.Entry = stage.Land
		p.refuse(fmt.Errorf("%s, and ready to land: %s", st.Why, p.onward(t.Worktree)))
	}
	if p.Entry.Delivers() {
		p.Doubts = p.site.unverified(st.Attempts)
		for _, doubt := range p.Doubts {
			p.warnLastingly(doubt)
		}
	}
}

func (s Site) warnOfRewrite(p *Preflight) {
	if s.Tree == nil || !s.Tree.Exists() || !p.Delivers() || p.Pull == nil && !s.Tree.Shared() { // a landing rebases any other
		return
	}
	if remark := s.Tree.RewriteRemark(); remark != "" {
		p.warn(remark)
	}
}

// layOutDelivery adds what follows the archive. No choice at the start opens the git stage: only the change's settings do.
func (s Site) layOutDelivery(p *Preflight) {
	_, archives := p.step(stage.Archive)
	whole := p.Pause != OneStage && !p.Entry.Delivers()
	switch {
	case whole && archives && p.opensGitStage():
		p.Steps = append(p.Steps, Step{Stage: stage.Git})
	case whole && p.choice.Land && s.Tree != nil:
		p.Steps = append(p.Steps, Step{Stage: stage.Land})
	case archives && p.settings.Allowlist != nil:
		p.warn("gitStageAllowlist opens the git stage only with reviewGate.mode agent-sufficient, in a run of the whole chain")
	}
	i := slices.IndexFunc(p.Steps, func(step Step) bool { return step.Stage == stage.Git })
	if i < 0 {
		return
	}
	if p.Pull = s.planPull(p); p.Pull.Blocked != "" {
		p.warn("the git stage is blocked: " + p.Pull.Blocked)
		return
	}
	if unpushed := s.Home().Checkout.Unpushed(p.Pull.Remote, p.Pull.Base); len(unpushed) > 0 {
		p.warn(fmt.Sprintf("your %s has %s that %s lacks, which may be pushed with it: %s", p.Pull.Base, phrase.Count(len(unpushed), "commit"), p.Pull.Remote, phrase.List(phrase.Few(unpushed, 5), "and")))
	}
	if p.choice.Stage != stage.Git && (p.settings.Allowlist.RequirePushApproval || p.Pause == PauseEvery) {
		if p.Steps[i].PausesBefore = !p.neverPauses; p.neverPauses {
			p.Pull.Blocked = "requirePushApproval is set, and this run never pauses: approve the push with " + phrase.Command("specdeck run %s --stage git", p.Change)
		}
	}
}

func (s Site) planPull(p *Preflight) *PullNote {
	n, list := &PullNote{Merges: !p.choice.PullOnly}, p.settings.Allowlist
	remotes := s.Home().Checkout.Remotes()
	listed := func(r repo.Remote) bool { return list.AllowsRemote(r.Name) }
	if list != nil && (n.Merges || slices.ContainsFunc(remotes, listed)) { // a person's own pull request may be the git stage's later
		remotes = slices.DeleteFunc(remotes, func(r repo.Remote) bool { return !listed(r) })
	}
	switch {
	case n.Merges && !p.opensGitStage():
		n.Blocked = "it takes reviewGate.mode agent-sufficient and a gitStageAllowlist in the change's harness.json. To open a pull request yourself: " + phrase.Command("specdeck land %s --pull-request", p.Change)
	case s.Tree == nil:
		n.Blocked = "in your own checkout a run commits nothing: start it with --worktree"
	case n.Merges && !list.AllowsBranch(s.Tree.Branch):
		n.Blocked = fmt.Sprintf("gitStageAllowlist has %s, and the branch is %s: add it there, or rename it with `git branch -m` in its worktree", phrase.List(list.Branches, "and"), s.Tree.Branch)
	case len(remotes) == 0 && n.Merges:
		n.Blocked = "this repository has none of the remotes in gitStageAllowlist (" + phrase.List(list.Remotes, "and") + "): see `git remote`"
	case len(remotes) == 0:
		n.Blocked = "this repository has no remote: add one with `git remote add`"
	case strings.Contains(remotes[0].URL, "\n"):
		n.Blocked = "the remote " + remotes[0].Name + " pushes to several addresses: give the pull request a remote with one"
	default:
		n.remote, n.Branch, n.Base, n.Opened = remotes[0], s.Tree.Branch, s.Tree.Base, s.Tree.Pull
		n.Remote, n.URL = n.remote.Name, forge.WithoutSecret(n.remote.URL)
	}
	return n
}

// afterChain returns the turn that follows the archive, or a review's pass. One without a stage ends the run.
func (r *Run) afterChain() (next turn, err error) {
	last := r.preflight.Steps[len(r.preflight.Steps)-1].Stage
	switch t := r.site.Tree; {
	case !last.Delivers():
	case t == nil:
		r.note(last, "The git stage is blocked: %s.", r.preflight.Pull.Blocked)
		err = r.site.Store.Record(r.person.Key, r.entry(store.GitBlocked, last, r.preflight.Pull.Blocked))
	case r.site.Review == nil || t.Head != r.site.Review.To:
		next.stage = last
		if r.subject, err = r.site.Subject(); r.subject == nil {
			err = cmp.Or(err, errors.New("it is no longer in the archive of its branch"))
		}
		err = cmp.Or(err, r.setOut())
	}
	return next, err
}
