package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const somePurpose = "## Purpose\n\nHold what a visitor means to buy, until they pay for it or leave.\n\n"

func removal(name string) string {
	return "### Requirement: " + name + "\n**Reason**: It has moved.\n**Migration**: None.\n\n"
}

// finishAll commits the plans, and takes each change to the archive on its branch.
func (p *project) finishAll(changes ...string) {
	p.commit("Plan")
	for _, change := range changes {
		p.finish(change)
	}
}

// landInConflict lands the change first, and has the landing of second held for a conflict with its code.
func (p *project) landInConflict(others ...string) {
	p.when("apply", `if [ -e shop.txt ]; then echo both > shop.txt; else honest; case $SPECDECK_CHANGE in first|second) echo $SPECDECK_CHANGE > shop.txt; esac; fi`)
	p.finishAll(append([]string{"first", "second"}, others...)...)
	p.expect(0, "land", "first")
	contains(p.t, p.expect(1, "land", "second"), "conflicts with main in shop.txt")
}

func TestTheSameRenameOnBothSidesHidesNoEdit(t *testing.T) {
	p := newProject(t).withCart()
	for name, text := range map[string]string{"first": "show a total with its tax", "second": "show a total at once"} {
		p.cartChange(name, "RENAMED", "- FROM: `### Requirement: Total`\n- TO: `### Requirement: Sum`\n\n## MODIFIED Requirements\n\n"+requirement("Sum", text))
	}
	p.finishAll("first", "second")
	p.expect(0, "land", "first")
	contains(t, p.expect(1, "land", "second"), "no longer fits", "was edited in the main spec")
	contains(t, p.read(cartSpec), "with its tax")
}

func TestARequirementDoesNotFollowASpecThatWasMoved(t *testing.T) {
	const basket = "openspec/specs/basket/spec.md"
	for _, order := range [][2]string{{"move", "add"}, {"add", "move"}} {
		t.Run(order[0]+" first", func(t *testing.T) {
			p := newProject(t).withCart()
			p.write(cartSpec, strings.TrimSuffix(p.read(cartSpec), "\n"))
			p.cartChange("add", "ADDED", requirement("Coupon", "take a coupon"))
			p.cartChange("move", "REMOVED", removal("Total")+removal("Size"))
			p.write(changesFolder+"move/.openspec.yaml", "schema: spec-driven\nretire_capabilities: true\n")
			p.write(changesFolder+"move/specs/basket/spec.md", somePurpose+"## ADDED Requirements\n\n"+requirement("Total", "show a total")+requirement("Size", "hold ten items"))
			p.finishAll("add", "move")
			p.expect(0, "land", order[0])
			if order[0] == "move" {
				contains(t, p.expect(1, "land", "add"), "cart has been retired or moved on main")
				p.expect(0, "land", "add", "--accept-findings")
			} else {
				p.expect(0, "land", "move")
			}
			contains(t, p.read(cartSpec), "Coupon")
			lacks(t, p.read(cartSpec), "Total")
			contains(t, p.read(basket), "Total", "Size")
			lacks(t, p.read(basket), "Coupon")
		})
	}
}

func TestTwinCapabilitiesAreHeldAtTheLanding(t *testing.T) {
	p := newProject(t)
	p.addChange("user-auth", "")
	p.addChange("userauth", "")
	p.finishAll("user-auth", "userauth")
	p.expect(0, "land", "user-auth")
	contains(t, p.expect(1, "land", "userauth"), "differs only in letter case, hyphens")
}

func TestARunThatMendsAConflictStillHoldsAStaleRemoval(t *testing.T) {
	p := newProject(t).withCart()
	p.addChange("first", "")
	p.cartChange("second", "REMOVED", removal("Total"))
	p.cartChange("third", "MODIFIED", requirement("Total", "show a total with its tax"))
	p.landInConflict("third")
	p.expect(0, "land", "third")
	contains(t, p.expect(1, "run", "second", "--pause", "never"), "removes it with that edit", "--accept-findings")
	p.onlyItem("stale-delta")
	contains(t, p.expect(1, "land", "second", "--accept-findings"), "conflicts with main")
	p.expect(0, "run", "second", "--pause", "never", "--land")
	lacks(t, p.read(cartSpec), "Total")
}

func TestAStaleRemovalOutlastsAProposeThatFails(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("first", "MODIFIED", requirement("Total", "show a total with its tax"))
	p.cartChange("greet", "REMOVED", removal("Total"))
	p.finishAll("first", "greet")
	p.expect(0, "land", "first")
	p.expect(1, "land", "greet")
	p.when("propose", "exit 3")
	p.run(1)
	stages, _ := p.run(1)
	equal(t, "stages", stages, "propose")
	contains(t, p.prompt("propose.2"), "removes it with that edit")
	contains(t, p.expect(1, "archive", "greet"), "removes it with that edit")
}

func TestABranchThatCannotBeReopenedSaysSoInTheInbox(t *testing.T) {
	p := newProject(t).withCart()
	p.addChange("first", "")
	p.cartChange("second", "ADDED", requirement("Coupon", "take a coupon"))
	p.landInConflict()
	there := p.tree("second")
	there.replace(cartSpec, "Hold what", "Keep what")
	there.commit("Reword it")
	p.expect(1, "land", "second")
	p.expect(1, "run", "second", "--pause", "never")
	contains(t, p.expect(0, "inbox"), "`git merge main`")
}

func TestARollbackOfAMendLeadsBackToTheConflict(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.addChange("second", "")
	p.landInConflict()
	p.finish("second")
	p.expect(0, "rollback", "second", "--to", "apply")
	contains(t, p.finish("second"), "enters at apply: it conflicts with main in shop.txt")
	p.expect(0, "land", "second")
	equal(t, "the code", p.read("shop.txt"), "both\n")
}

func TestARollbackUndoesNothingThatTheBaseHasBroughtIn(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("first", "ADDED", requirement("Coupon", "take a coupon"))
	p.cartChange("second", "ADDED", requirement("Gift", "wrap a gift"))
	p.write(projectSet, "checks: {test: '[ ! -e \"$CTL/red\" ]'}\n")
	p.when("apply", "honest; echo library > needs.txt")
	p.finishAll("first", "second")
	run := p.ended("completed").InstanceID
	p.expect(0, "land", "first")
	p.release("red")
	p.expect(1, "land", "second")
	contains(t, p.expect(1, "rollback", run, "--to", "apply", "--overwrite"), "would undo what that has landed in needs.txt and "+cartSpec)

	must(t, os.Remove(filepath.Join(p.ctl, "red")))
	p.expect(0, "land", "second")
	contains(t, p.read(cartSpec), "Coupon", "Gift")
}

func TestABranchIsNotReadyToLandOnceItsBlockerIsReverted(t *testing.T) {
	p := newProject(t)
	p.addChange("second", "blocked_by: [greet]\n")
	p.finishAll("greet")
	planned := p.head("main")
	p.expect(0, "land", "greet")
	p.finish("second")
	contains(t, p.expect(0, "ready"), "ready-to-land")
	p.git("revert", "--no-edit", planned+"..main")
	ready := p.expect(0, "ready")
	contains(t, ready, "waits for greet to land")
	lacks(t, ready, "ready-to-land")
}

func TestARollbackOfAMendAtItsCheckpointLeadsBackToTheConflict(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.addChange("second", "")
	p.landInConflict()
	p.expect(0, "run", "second", "--detach", "--pause", "every")
	p.pausedBefore("verify")
	p.expect(0, "rollback", "second", "--to", "apply")
	p.expect(0, "answer", p.pausedBefore("apply").InstanceID, "continue")
	eventually(t, "another mend", func() bool { return p.tree("second").read("shop.txt") == "both\n" })
}
