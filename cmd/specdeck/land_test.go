package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const cartSpec = "openspec/specs/cart/spec.md"

func requirement(name, text string) string {
	return fmt.Sprintf("### Requirement: %s\nThe cart SHALL %s.\n\n#### Scenario: Use\n- **WHEN** it is used\n- **THEN** it does so\n\n", name, text)
}

// withCart gives the project a spec of two requirements.
func (p *project) withCart() *project {
	p.write(cartSpec, "# cart\n\n## Purpose\n\nHold what a visitor means to buy, until they pay for it or leave.\n\n## Requirements\n\n"+
		requirement("Total", "show a total")+requirement("Size", "hold ten items"))
	p.commit("Specify the cart")
	return p
}

// cartChange adds a change whose only delta is to the cart.
func (p *project) cartChange(name, operation, block string) {
	p.addChange(name, "")
	must(p.t, os.RemoveAll(filepath.Join(p.dir, "openspec/changes", name, "specs")))
	p.write("openspec/changes/"+name+"/specs/cart/spec.md", "## "+operation+" Requirements\n\n"+block)
}

func TestALandingFastForwardsAndTidiesUp(t *testing.T) {
	p := newProject(t)
	p.write("shop.txt", "open\n")
	p.write(projectSet, "checks: {test: 'cat later.txt >> \"$CTL/seen\"; true'}\n")
	p.commit("Open")
	p.finish("greet")
	p.write("later.txt", "later\n")
	p.commit("Go on")
	p.write("shop.txt", "open\r\nstaged\r\n")
	p.git("add", "shop.txt")
	p.write("shop.txt", "open\r\nunstaged\r\n")
	status := p.git("status", "--porcelain")

	contains(t, p.expect(0, "land", "greet"), "Brought in main", "The check test", "anded on main")
	equal(t, "what the checks saw of the base", readFile(t, filepath.Join(p.ctl, "seen")), "later\n")
	equal(t, "status", p.git("status", "--porcelain"), status)
	equal(t, "the edit", p.read("shop.txt")+p.git("show", ":shop.txt"), "open\r\nunstaged\r\nopen\r\nstaged\r\n")
	equal(t, "stashes", p.git("stash", "list"), "")
	equal(t, "branches", p.git("branch", "--format=%(refname:short)"), "main\n")
	equal(t, "the worktree", p.tree("greet").exists("."), false)
	equal(t, "the work", p.exists("notes/greet/1.3.md") && !p.exists("openspec/changes/greet"), true)
	p.expect(0, "audit", "--verify")
}

func TestAChangeWithNoWorktreeHasNothingToLand(t *testing.T) {
	p := newProject(t)
	contains(t, p.expect(2, "land", "greet"), "no branch to land")
	contains(t, p.expect(2, "land", "greet", "--pull-request"), "no branch to land")
}

func TestALandingRefusesToTouchTheUsersFiles(t *testing.T) {
	for name, file := range map[string]string{"edited": "shop.txt", "untracked": "notes/greet/1.1.md", "ignored": "notes/greet/1.2.md"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("shop.txt", "open\n")
			p.commit("Open")
			p.git("config", "merge.autoStash", "true")
			p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 Uncommitted\n")
			p.when("apply", "honest; echo greeting >> shop.txt")
			p.finish("greet")
			p.write(".git/info/exclude", "1.2.md\n")
			p.write(file, "mine\n")
			before, tasks := p.head("main")+p.git("status", "--porcelain"), p.read(tasksFile)

			contains(t, p.expect(1, "land", "greet"), file)
			equal(t, "the checkout", p.head("main")+p.git("status", "--porcelain"), before)
			equal(t, "the user's files", p.read(file)+p.read(tasksFile), "mine\n"+tasks)
			p.onlyItem("in-the-way")
			must(t, os.Remove(filepath.Join(p.dir, file)))
			p.git("checkout", "--", "shop.txt")
			p.expect(0, "land", "greet")
			equal(t, "status", p.git("status", "--porcelain"), "")
		})
	}
}

func TestTheCopyLeftBehindGivesWayOnlyUnedited(t *testing.T) {
	const proposal = "openspec/changes/wave/proposal.md"
	for name, meanwhile := range map[string]func(*project){
		"untracked": func(*project) {},
		"staged":    func(p *project) { p.git("add", "--all") },
		"committed": func(p *project) { p.commit("Propose a wave") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.addChange("wave", "")
			p.write(".git/info/exclude", "*.private\n")
			p.write("openspec/changes/wave/notes.private", "ignored\n")
			p.finish("wave")
			meanwhile(p)
			text := p.read(proposal)
			p.write(proposal, text+"\nA second thought.\n")
			contains(t, p.expect(0, "land", "wave", "--dry-run"), "was edited after the change moved")
			contains(t, p.expect(1, "land", "wave"), proposal)
			contains(t, p.read(proposal), "A second thought.")

			p.write(proposal, text)
			p.expect(0, "land", "wave")
			equal(t, "status", p.git("status", "--porcelain"), "")
			equal(t, "the copy", p.exists("openspec/changes/wave"), false)
			kept, _ := filepath.Glob(filepath.Join(p.dir, "openspec/changes/archive/*-wave/notes.private"))
			equal(t, "the ignored file, in the archive", len(kept), 1)
		})
	}
}

func TestAnEditCommittedToTheCopyHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write("openspec/changes/greet/design.md", "## Context\n\nA later thought.\n")
	p.commit("Think again")
	p.git("switch", "--quiet", "--create", "elsewhere", "main~1")
	contains(t, p.expect(1, "land", "greet"), "a later edit to openspec/changes/greet/design.md has been committed on main")
}

func TestALandingMovesABaseThatIsNotCheckedOut(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.addChange("wave", "")
	p.expect(0, "run", "wave", "--base", "release", "--land", "--pause", "never")
	contains(t, p.git("ls-tree", "-r", "--name-only", "release"), "notes/wave/1.1.md")
	equal(t, "the checkout", p.git("status", "--porcelain", "--branch"), "## main\n")
}

func TestTwoChangesThatCreateOneCapabilityBothLand(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"add-total", "add-size"} {
		p.cartChange(name, "ADDED", requirement(name, "do its part"))
		delta := "openspec/changes/" + name + "/specs/cart/spec.md"
		p.write(delta, "## Purpose\n\nThe cart as "+name+" sees it, which is a place for what a visitor means to buy.\n\n"+p.read(delta))
		p.finish(name)
	}
	p.expect(0, "land", "add-total")
	contains(t, p.expect(0, "land", "add-size"), "the delta is applied to it again", "keeps the Purpose")
	contains(t, p.read(cartSpec), "as add-total sees it", "Requirement: add-total", "Requirement: add-size")
	p.expect(0, "validate", "--all", "--strict")
}

func TestOfTwoChangesToOneRequirementTheSecondIsHeld(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total with tax"))
	p.cartChange("in-euros", "MODIFIED", requirement("Total", "show a total in euros"))
	p.cartChange("bigger", "MODIFIED", requirement("Size", "hold fifty items"))
	for _, name := range []string{"with-tax", "in-euros", "bigger"} {
		p.finish(name)
	}
	p.expect(0, "land", "with-tax")
	p.expect(0, "land", "bigger")
	branch := p.head("in-euros")
	contains(t, p.expect(1, "land", "in-euros"), "no longer fits the specs on main", "stale-modified")
	contains(t, p.read(cartSpec), "a total with tax", "fifty items")
	equal(t, "the branch", p.head("in-euros"), branch)
	p.onlyItem("stale-delta")

	p.when("propose", `sed 's/in euros/with tax, in euros/' openspec/changes/in-euros/specs/cart/spec.md > "$CTL/d"; mv "$CTL/d" openspec/changes/in-euros/specs/cart/spec.md`)
	events := decodeAll[event](t, p.expect(0, "run", "in-euros", "--json", "--pause", "never", "--land"))
	equal(t, "stages", stagesOf(events), "propose review verify archive land")
	contains(t, p.prompt("propose.1"), "stale-modified")
	contains(t, p.read(cartSpec), "a total with tax, in euros", "fifty items")
}

// git would merge these two edits line by line, into a requirement that nobody wrote.
func TestAStaleBlockIsHeldWhereGitSeesNoConflictUntilItIsAccepted(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total with tax"))
	p.finish("with-tax")
	p.write(cartSpec, strings.Replace(p.read(cartSpec), "it does so", "it does so at once", 1))
	p.commit("Hurry")
	contains(t, p.expect(1, "land", "with-tax"), "stale-modified")
	p.expect(0, "land", "with-tax", "--accept-findings")
	contains(t, p.read(cartSpec), "with tax")
	equal(t, "acceptances", len(p.audit("findings-accepted")), 1)
}

func TestAConflictInCodeKeepsBothSidesAndAnAgentResolvesIt(t *testing.T) {
	p := newProject(t).withCart()
	p.write("shop.txt", "open\n")
	p.commit("Open")
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total with tax"))
	p.when("apply.1", "honest; echo theirs > shop.txt")
	p.finish("with-tax")
	p.write("shop.txt", "mine\n")
	p.git("commit", "--quiet", "--all", "--message", "Mine")
	tree, before := p.tree("with-tax"), p.head("main")+p.head("with-tax")

	contains(t, p.expect(1, "land", "with-tax"), "conflicts with main in shop.txt", "specdeck run with-tax")
	equal(t, "both sides", p.head("main")+p.head("with-tax")+tree.git("status", "--porcelain"), before)

	p.when("apply.2", "echo half > other.txt; git add --all")
	p.when("apply.3", "printf 'mine\ntheirs\n' > shop.txt")
	events := decodeAll[event](t, p.expect(0, "run", "with-tax", "--json", "--pause", "never"))
	equal(t, "stages", stagesOf(events), "apply apply verify archive")
	contains(t, p.prompt("apply.2"), "- shop.txt", "conflict")
	contains(t, p.prompt("verify.2"), "+theirs")
	lacks(t, p.prompt("verify.2"), "+mine")
	p.expect(0, "land", "with-tax")
	equal(t, "the file", p.read("shop.txt"), "mine\ntheirs\n")
	contains(t, p.read(cartSpec), "with tax")
	lacks(t, p.git("log", "--patch"), "<<<<<<<")
}

func TestChecksThatFailWithTheBaseHoldTheLanding(t *testing.T) {
	p := newProject(t).withCart()
	p.write(projectSet, "checks: {test: '[ ! -e new-api ] || [ ! -e old-call ]'}\n")
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total with tax"))
	p.when("apply.1", "honest; : > old-call")
	p.finish("with-tax")
	p.write("new-api", "")
	p.commit("Change the API")
	before := p.head("main")
	contains(t, p.expect(1, "land", "with-tax"), "it fails test with main brought in")
	equal(t, "main", p.head("main"), before)

	p.when("apply.2", "rm old-call")
	events := decodeAll[event](t, p.expect(0, "run", "with-tax", "--json", "--pause", "never", "--land"))
	equal(t, "stages", stagesOf(events), "verify apply verify archive land")
	contains(t, p.read(cartSpec), "with tax")
}

func TestExemptionsOfTwoBranchesAreJoined(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	for _, name := range []string{"greet", "wave"} {
		p.finish(name)
		p.tree(name).write("openspec/exemptions.yaml", "- rule: of-"+name+"\n  reason: agreed\n  author: first user\n")
		p.tree(name).commit("Exempt")
	}
	p.expect(0, "land", "greet")
	p.expect(0, "land", "wave")
	contains(t, p.read("openspec/exemptions.yaml"), "rule: of-greet\n  reason: agreed", "rule: of-wave\n  reason: agreed")
}

func TestAnAgentMayNotLand(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write(changeSet, opensGit)
	p.addChange("wave", "")
	p.when("review", `for act in "run greet" "land greet" "land greet --pull-request" "run greet --land" "queue greet --land" "worktree remove greet --discard"; do "$SPECDECK" $act; done >> "$CTL/said" 2>&1; honest`)
	p.expect(0, "run", "wave", "--worktree", "--stage", "review")
	equal(t, "refusals", strings.Count(readFile(t, filepath.Join(p.ctl, "said")), "only a person may"), 6)
}

func TestALandingIsHeldWhileTheBaseIsInARebaseOrABisect(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	for _, name := range []string{"one", "two"} {
		p.write(name, name)
		p.commit("Add " + name)
	}
	before := p.head("main")
	p.git("-c", "sequence.editor=echo break >", "rebase", "--quiet", "--interactive", "HEAD~1")
	contains(t, p.expect(1, "land", "greet"), "main is in the middle of a rebase in "+p.dir)
	p.git("rebase", "--abort")
	p.git("bisect", "start", "HEAD", "HEAD~2")
	contains(t, p.expect(1, "land", "greet"), "main is in the middle of a bisect")
	equal(t, "the base", p.head("main"), before)
	p.git("bisect", "reset")
	p.expect(0, "land", "greet")
}

func TestALandingWaitsFromTheMomentThatACheckpointIsAnswered(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.finish("wave")
	id := p.detach()
	p.pausedBefore("archive")
	p.beforeGit("*write-tree*", `[ -e "$CTL/pid.git" ] || { echo $$ > "$CTL/pid.git"; until [ -e "$CTL/go" ]; do sleep 0.02; done; }`)
	p.expect(0, "answer", id, "continue")
	p.pid("git")
	landing := p.landingWaitsFor("wave", "to end or pause")
	p.release("go")
	contains(t, p.expect(0, "logs", landing, "--follow"), "Completed")
}

func TestALandingWaitsForAnAgentInTheCheckout(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.finish("wave")
	p.when("apply", "await go; honest")
	p.detach()
	p.awaiting("go")
	landing := p.landingWaitsFor("wave", "to end or pause")
	equal(t, "the work, under the agent", p.exists("notes/wave"), false)
	p.release("go")
	contains(t, p.expect(0, "logs", landing, "--follow"), "Completed")
	equal(t, "the work", p.exists("notes/wave"), true)
}
