package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// gitOnce runs a script in place of the first git whose arguments match a pattern.
func (p *project) gitOnce(pattern, script string) {
	p.beforeGit(pattern, `if [ ! -e "$CTL/struck" ]; then : > "$CTL/struck"; `+script+`; exit 1; fi`)
}

var gitFaults = map[string]string{"a failure": "true", "a kill": "kill -9 $PPID"}

// strike runs a command that gitOnce is to cut short.
func (p *project) strike(args ...string) {
	p.t.Helper()
	out, err := p.command(binary, args...).CombinedOutput()
	if _, missed := os.Stat(filepath.Join(p.ctl, "struck")); err == nil || missed != nil {
		p.t.Fatalf("%v was not cut short:\n%s", args, out)
	}
}

func TestAReopeningThatIsCutShortLosesNoSpec(t *testing.T) {
	for name, fault := range gitFaults {
		for step, pattern := range map[string]string{"removing": "*rm?-r?--force*specs/cart*", "restoring": "*restore?--source*", "committing": "*commit?--quiet*"} {
			t.Run(name+" while "+step, func(t *testing.T) {
				p := newProject(t).withCart()
				p.cartChange("greet", "ADDED", requirement("Gift", "wrap a gift")+"## REMOVED Requirements\n\n"+removal("Size"))
				p.finishAll("greet")
				there := p.tree("greet")
				there.write(there.filed("specs/cart/spec.md"), "## ADDED Requirements\n\n"+requirement("Coupon", "take a coupon"))
				there.commit("Think again")
				p.expect(1, "land", "greet")

				p.gitOnce(pattern, fault)
				p.strike("run", "greet", "--pause", "never")
				if name == "a kill" { // a failure is undone at once
					contains(t, p.expect(1, "archive", "greet"), "was cut short")
				}
				p.run(0, "--land")
				contains(t, p.read(cartSpec), "Hold what a visitor", "Total", "Size", "Coupon")
				lacks(t, p.read(cartSpec), "Gift")
			})
		}
	}
}

func TestAKillWhileTheBaseIsBroughtInSkipsNoConflict(t *testing.T) {
	for step, pattern := range map[string]string{"listing the conflicts": "*--diff-filter=U*", "keeping its folder": "*restore?--source*changes/second"} {
		t.Run(step, func(t *testing.T) {
			p := newProject(t)
			p.addChange("first", "")
			p.addChange("second", "")
			p.landInConflict()
			p.gitOnce(pattern, gitFaults["a kill"])
			p.strike("run", "second", "--pause", "never")
			p.expect(0, "run", "second", "--pause", "never", "--land")
			equal(t, "the code", p.read("shop.txt"), "both\n")
		})
	}
}

func TestARepairWhoseCommitWasRefusedIsCommittedBeforeItPasses(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", `echo 'echo $(($2 + $1))' > sum.sh; echo tested > sum.txt`)
	p.preCommit(`[ -e "$CTL/allowed" ]`)
	_ = p.command(binary, "review", "--base", "main", "--fix").Run() // its ending is read next
	name := p.ended("failed").ChangeName
	p.release("allowed")
	contains(t, p.expect(0, "run", name), "ready to land")
	p.expect(0, "land", name)
	equal(t, "the repair", p.read("sum.sh")+p.read("sum.txt"), "echo $(($2 + $1))\ntested\n")
}

func TestARollbackThatIsCutShortCanBeUndoneWhole(t *testing.T) {
	for name, fault := range gitFaults {
		for then, retries := range map[string]bool{"at once": false, "after a second try": true} {
			t.Run(name+", "+then, func(t *testing.T) {
				p := appliedProject(t, rewrites)
				_, last := p.run(0)
				done := p.gitState()
				p.gitOnce("*checkout-index*", fault)
				p.strike("rollback", "greet", "--to", "apply")
				contains(t, p.expect(0, "status"), "`specdeck rollback "+last.RunID+" --undo`")
				if retries {
					p.expect(0, "rollback", "greet", "--to", "apply", "--overwrite")
				}
				p.expect(0, "rollback", "greet", "--undo")
				equal(t, "the state", p.gitState(), done)
			})
		}
	}
}

func TestAStartWarnsOfARollbackThatWasCutShort(t *testing.T) {
	p := appliedProject(t, rewrites)
	p.run(0, "--stage", "apply")
	p.gitOnce("*checkout-index*", gitFaults["a failure"])
	p.strike("rollback", "greet", "--to", "apply")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "half restored")
	p.expect(0, "rollback", "greet", "--undo")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "half restored")
}

func TestAnEditThatASecondTryOverwritesComesBackWithItsUndoing(t *testing.T) {
	p := appliedProject(t, rewrites)
	p.run(0, "--pause", "never")
	p.gitOnce("*checkout-index*", gitFaults["a failure"])
	p.strike("rollback", "greet", "--to", "apply")
	p.write("kept.txt", "mine\n")
	p.expect(0, "rollback", "greet", "--to", "apply", "--overwrite")
	p.expect(0, "rollback", "greet", "--undo")
	equal(t, "the edit", p.read("kept.txt"), "mine\n")
}

func TestARemovalThatLeftItsBranchIsFinishedByTheNext(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.gitOnce("*update-ref?-d*", gitFaults["a failure"])
	contains(t, p.expect(2, "worktree", "remove", "greet", "--discard"), "its branch is left", "refs/specdeck/discarded/")
	p.expect(0, "worktree", "remove", "greet")
	equal(t, "branches", p.git("branch", "--format=%(refname:short)"), "main\n")
}

func TestACardThatWasDrawnDuringARollbackHearsOfItsEnd(t *testing.T) {
	p := newProject(t)
	p.run(0, "--stage", "apply")
	p.when("apply", "echo more > notes/greet/1.1.md") // no file of the change, whose news would draw the card again
	p.run(0, "--stage", "apply")
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 Ship it\n") // so that the card does not rest on git either
	s := p.serve()
	p.beforeGit("*", `if [ -e "$CTL/restoring.$PPID" ] && [ ! -e "$CTL/restored" ]; then : > "$CTL/restored"; until [ -e "$CTL/go" ]; do sleep 0.02; done; fi
case "$*" in *checkout-index*) : > "$CTL/restoring.$PPID"; esac`)
	rollback := p.command(binary, "rollback", "greet", "--to", "apply")
	must(t, rollback.Start())
	eventually(t, "the files to be back", func() bool { return p.exists("../ctl/restored") })
	eventually(t, "the card to say so", func() bool { return strings.Contains(s.wordsAt("/"), "Half rolled back") })
	p.release("go")
	must(t, rollback.Wait())
	eventually(t, "the card to hear of it", func() bool { return !strings.Contains(s.wordsAt("/"), "Half rolled back") })
}
