package main_test

import (
	"os"
	"strings"
	"testing"
)

// pullByRebase puts somebody else's commit under all of main's since a commit, as `git pull --rebase` does.
func (p *project) pullByRebase(pushed string) {
	p.git("switch", "--quiet", "--detach", pushed)
	p.write("theirs.txt", "theirs\n")
	p.commit("Theirs")
	p.git("rebase", "--quiet", "HEAD", "main")
}

func TestRemovalsLandOnABaseThatWasRebased(t *testing.T) {
	p := withTwoAdditions(t)
	pushed := p.head("main")
	p.landWave()
	p.write(changesFolder+"greet/specs/cart/spec.md", "## REMOVED Requirements\n\n"+removal("Coupon"))
	p.commit("Think again")
	p.when("apply", "honest; rm -r notes/wave")
	p.finish("greet")
	p.pullByRebase(pushed)
	contains(t, p.expect(0, "land", "greet"), "has been rewritten")
	lacks(t, p.read(cartSpec), "Coupon")
	equal(t, "the files", !p.exists("notes/wave") && !p.exists(changesFolder+"greet") && p.exists("theirs.txt"), true)
}

func TestAHandMergeThatUndoesTheWorkAcrossARewriteIsHeld(t *testing.T) {
	p := newProject(t)
	p.write("shim.txt", "for now\n")
	p.commit("Shim it")
	p.when("apply", "honest; rm shim.txt")
	p.finish("greet")
	p.pullByRebase("main~")
	p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
	p.git("commit", "--quiet", "--amend", "--message", "Shim it for now")
	contains(t, p.expect(1, "land", "greet"), `shim.txt has "for now" again`)
}

func TestAHandMergeThatBringsALineBackAcrossARewriteIsHeldUntilMended(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "one\ntwo\nthree\nfour\nfive\n")
	p.commit("Begin")
	p.replace("app.txt", "one\n", "one\ndebug\n")
	p.commit("Debug")
	p.when("apply", `honest; printf 'one\ntwo\nthree\nfour\nsix\n' > app.txt`)
	p.finish("greet")
	p.pullByRebase("main~")
	tree := p.tree("greet")
	tree.git("commit", "--quiet", "--amend", "--message", "Greet them")
	tree.git("merge", "--quiet", "--no-edit", "main")
	contains(t, p.expect(1, "land", "greet"), `app.txt has "debug" again`)
	tree.replace("app.txt", "debug\n", "  debug\n")
	tree.commit("Format it")
	contains(t, p.expect(1, "land", "greet"), `app.txt has "debug" again`)

	tree.replace("app.txt", "  debug\n", "")
	tree.commit("Take it out again")
	p.expect(0, "land", "greet")
	equal(t, "the file", p.read("app.txt"), "one\ntwo\nthree\nfour\nsix\n")
}

func TestAHandMergeAcrossARewriteIsJudgedByWhatItUndid(t *testing.T) {
	for name, c := range map[string]struct{ before, onMain, work, held string }{
		"a line that is there twice": {"unlock\na\nb\nc\nd\n", "unlock\na\nb\nunlock\nc\nd\n", "git show HEAD~:app.txt > app.txt", `has "unlock" again`},
		"a sign":                     {"limit = 1\n", "limit = -1\n", "git show HEAD~:app.txt > app.txt", `has "limit = -1" again`},
		"an indent":                  {"if x:\n  a()\n", "if x:\na()\n", "git show HEAD~:app.txt > app.txt", "app.txt differs from a sound merge"},
		"an order":                   {"lock\nwrite\n", "write\nlock\n", "git show HEAD~:app.txt > app.txt", "app.txt differs from a sound merge"},
		"an empty file":              {"", "", "rm empty.txt", "empty.txt is back"},
		"work that undoes nothing":   {"News\n=======\n", "News\n=======\none\n", "echo more > more.txt", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("app.txt", c.before)
			p.commit("Begin")
			p.write("app.txt", c.onMain)
			p.write("empty.txt", "")
			p.commit("Go on")
			p.git("switch", "--quiet", "--create", "side")
			p.write("side.txt", "side\n")
			p.commit("Aside")
			p.git("switch", "--quiet", "main")
			p.when("apply", "honest; "+c.work)
			p.finish("greet")
			p.git("commit", "--quiet", "--amend", "--message", "Go further")
			p.tree("greet").git("merge", "--quiet", "--no-edit", "side")
			p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
			if c.held == "" {
				p.expect(0, "land", "greet")
			} else {
				contains(t, p.expect(1, "land", "greet"), c.held)
			}
		})
	}
}

func TestTheWayOffADroppedCommitWarnsOfWhatWasMergedIn(t *testing.T) {
	p := newProject(t)
	p.write("first.txt", "first\n")
	p.commit("Add it")
	p.finish("greet")
	p.git("reset", "--quiet", "--hard", "HEAD~")
	contains(t, p.expect(1, "land", "greet"), "`git rebase --onto main")

	p.write("second.txt", "second\n")
	p.commit("Try another")
	tree := p.tree("greet")
	tree.git("merge", "--quiet", "--no-commit", "main")
	tree.write("adapted.txt", "to the second\n")
	tree.commit("Bring main in")
	contains(t, p.expect(1, "land", "greet"), "`git rebase -i --onto main", "has brought in ("+p.head("main")[:7]+")", "which that discards (adapted.txt")
}

func TestTheWayOffADroppedCommitLeavesThoseAfterItBehindToo(t *testing.T) {
	for name, takeIn := range map[string]string{"rebased": "rebase", "merged": "merge", "rebased and tried": "rebase", "merged and tried": "merge"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("first.txt", "first\n")
			p.commit("Add it")
			p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
			p.write("second.txt", "second\n")
			p.commit("Add another")
			tree := p.tree("greet")
			tree.git(takeIn, "--quiet", "main")
			before := p.head("main~2")
			if strings.HasSuffix(name, "tried") {
				p.git("merge", "--quiet", "--ff-only", "greet")
			}
			p.git("reset", "--quiet", "--hard", before)
			p.finish("greet")
			tree.git(strings.Fields(find(t, "`git (rebase --onto [^`]+)`", p.expect(1, "land", "greet")))...)
			p.expect(0, "land", "greet")
			equal(t, "what main dropped", p.exists("first.txt") || p.exists("second.txt"), false)
			equal(t, "the work", p.exists("notes/greet/1.1.md"), true)
		})
	}
}

func TestARemovalLandsFromAChangeStackedOnOneThatWasRebased(t *testing.T) {
	p := withTwoAdditions(t)
	p.finish("wave")
	p.when("apply", "honest; rm notes/wave/1.1.md")
	p.expect(0, "run", "greet", "--worktree", "--base", "wave", "--pause", "never")
	p.pullByRebase("main~")
	p.expect(0, "land", "wave")
	p.expect(0, "worktree", "add", "greet", "--base", "main")
	p.expect(0, "land", "greet")
	equal(t, "what it removed", p.exists("notes/wave/1.1.md"), false)
}

func TestTheRebaseKeepsEachCommitApart(t *testing.T) {
	p := withTwoAdditions(t)
	p.git("config", "i18n.logOutputEncoding", "cp1251")
	p.write("first.txt", "first\n")
	p.commit("Add it")
	p.finish("wave")
	p.finish("greet")
	p.tree("greet").git("commit", "--quiet", "--allow-empty", "--message", "Правка")
	p.pullByRebase("main~")
	p.write("first.txt", "not committed\n")
	p.expect(0, "land", "wave")
	p.expect(0, "land", "greet")
	equal(t, "the history", p.git("log", "--encoding=UTF-8", "--format=%s", "-3"), "Правка\nchore(greet): archive\nchore(greet): apply\n")
	contains(t, p.git("show", "--name-only", "main~"), cartSpec)
}

func TestABranchThatHasMergedAnotherIsNotRebased(t *testing.T) {
	p := newProject(t)
	p.git("branch", "library")
	p.write("first.txt", "first\n")
	p.commit("Add it")
	p.finish("greet")
	p.git("switch", "--quiet", "library")
	p.write("library.txt", "published\n")
	p.commit("Publish")
	p.tree("greet").git("merge", "--quiet", "--no-edit", "library")
	p.git("switch", "--quiet", "main")
	p.pullByRebase("main~")
	contains(t, p.expect(0, "land", "greet"), "not rebased")
	contains(t, p.git("branch", "--merged", "main"), "library")
}

func TestWhatARewrittenBaseHasUndoneStaysUndone(t *testing.T) {
	for name, rewrite := range map[string]func(p *project){
		"a pull":        func(p *project) { p.pullByRebase("main~") },
		"a new message": func(p *project) { p.git("commit", "--quiet", "--amend", "--message", "Debug it") },
	} {
		for way, byHand := range map[string]bool{"": false, ", and a merge by hand": true} {
			t.Run(name+way, func(t *testing.T) {
				p := newProject(t)
				p.write("debug.txt", "on\n")
				p.commit("Debug")
				p.finish("greet")
				rewrite(p)
				p.git("revert", "--no-edit", "HEAD")
				if byHand {
					p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
					contains(t, p.expect(1, "land", "greet"), "debug.txt is as it was before main changed it")
				} else {
					p.expect(0, "land", "greet")
				}
				equal(t, "what was reverted", p.exists("debug.txt"), false)
			})
		}
	}
}

func TestALandedChangeStaysArchivedAcrossARewrite(t *testing.T) {
	p := withTwoAdditions(t)
	p.finish("greet")
	p.landWave()
	p.pullByRebase(p.head(":/Plan") + "~")
	p.expect(0, "land", "greet")
	contains(t, p.read(cartSpec), "Gift", "Coupon")
	equal(t, "the history", p.git("log", "--format=%s", ":/Theirs..main"), "chore(greet): archive\nchore(greet): apply\nchore(wave): archive\nchore(wave): apply\nPlan\n")

	p.git("switch", "--quiet", "--detach", ":/Theirs")
	p.git("commit", "--quiet", "--allow-empty", "--message", "More of theirs")
	p.git("rebase", "--quiet", "HEAD", "main")
	contains(t, p.read(cartSpec), "Gift", "Coupon")
	equal(t, "an active change", p.exists(changesFolder+"wave") || p.exists(changesFolder+"greet"), false)
}

func TestABranchThatWasMergedBeforeARewriteDoesNotLandTwice(t *testing.T) {
	p := newProject(t)
	pushed := p.head("main")
	p.finish("greet")
	p.git("merge", "--quiet", "greet")
	p.pullByRebase(pushed)
	before := p.head("main")
	contains(t, p.expect(1, "land", "greet"), "in its archive already")
	equal(t, "main", p.head("main"), before)
}

func TestAnAmendThatDropsNothingHoldsNoLanding(t *testing.T) {
	p := newProject(t)
	p.write("first.txt", "first\n")
	p.commit("Add them")
	p.finish("greet")
	p.write("forgotten.txt", "forgotten\n")
	p.git("add", "--all")
	p.git("commit", "--quiet", "--amend", "--no-edit")
	p.expect(0, "land", "greet")
	equal(t, "both", p.exists("first.txt") && p.exists("forgotten.txt"), true)
}

func TestThePreflightsRebaseKeepsEarlierCommitsOffTheBase(t *testing.T) {
	p := newProject(t)
	p.write("first.txt", "first\n")
	p.commit("Add it")
	p.git("branch", "mine")
	p.expect(0, "worktree", "add", "greet", "--branch", "mine")
	p.run(0, "--stage", "apply")
	p.pullByRebase("main~")
	p.tree("greet").paste(find(t, "(`git rebase .*?`)", p.expect(0, "run", "greet", "--land", "--dry-run")))
	lacks(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "rewritten")
	equal(t, "its commits", strings.Count(p.git("log", "--format=%s"), "Add it"), 1)
}

func TestASquashThatPurgesAFileHoldsTheLanding(t *testing.T) {
	p := newProject(t)
	p.write("secret.txt", "secret\n")
	p.commit("Oops")
	p.git("mv", "secret.txt", "plain.txt")
	p.write("plain.txt", "plain\n")
	p.commit("Mend it")
	p.finish("greet")
	p.git("reset", "--quiet", "--soft", "HEAD~2")
	p.commit("Add it")
	contains(t, p.expect(1, "land", "greet"), "would bring that along")
}

func TestAMergeAcrossARewriteLeavesNoRef(t *testing.T) {
	p := newProject(t)
	p.write("first.txt", "first\n")
	p.commit("Add it")
	p.finish("greet")
	p.pullByRebase("main~")
	contains(t, p.holdForARedCheck(), "is merged")
	equal(t, "the worktree's refs", p.tree("greet").git("for-each-ref"), p.git("for-each-ref"))
}

func TestARemovalLandsWithADroppedCommitThatIsAccepted(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"shim.txt", "extra.txt"} {
		p.write(name, name)
		p.commit("Add " + name)
	}
	p.when("apply", "honest; rm shim.txt")
	p.finish("greet")
	p.git("reset", "--quiet", "--hard", "HEAD~")
	p.pullByRebase("main~")
	p.expect(1, "land", "greet")
	p.expect(0, "land", "greet", "--accept-findings")
	equal(t, "the files", p.exists("extra.txt") && !p.exists("shim.txt"), true)
}

func TestAPurgeHoldsABranchThatIsCheckedOutAgain(t *testing.T) {
	p := newProject(t)
	p.write("secret.txt", "secret\n")
	p.commit("Oops")
	p.finish("greet")
	p.git("reset", "--quiet", "--hard", "HEAD~")
	p.git("reflog", "expire", "--expire=now", "--all")
	must(t, os.RemoveAll(p.tree("greet").dir))
	p.expect(0, "worktree", "add", "greet")
	contains(t, p.expect(1, "land", "greet"), "would bring that along")
}

func TestItsOwnCommitIsNotTakenForARewrittenBases(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--stage", "apply")
	p.git("merge", "--quiet", "greet")
	p.git("reset", "--quiet", "--hard", "ORIG_HEAD")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
	p.git("cherry-pick", "greet")
	p.git("revert", "--no-edit", "HEAD")
	p.run(0, "--land")
	equal(t, "its code", p.exists("notes/greet/1.1.md"), true)
}

func TestAnotherBaseIsNotTakenForARewrittenOne(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.write("feature.txt", "new\n")
	p.commit("Add a feature")
	p.finish("greet")
	p.git("switch", "--quiet", "release")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
	p.git("cherry-pick", "main")
	p.git("revert", "--no-edit", "HEAD")
	p.expect(0, "worktree", "add", "greet", "--base", "release")
	lacks(t, p.expect(0, "land", "greet"), "rewritten")
}

func TestTheRebaseOntoARewrittenBaseKeepsAuthorsAndSparesABorrowedBranch(t *testing.T) {
	for name, borrowed := range map[string]bool{"specdeck's": false, "borrowed": true} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("first.txt", "first\n")
			p.commit("Add it")
			if borrowed {
				p.git("branch", "greet")
				p.expect(0, "worktree", "add", "greet", "--branch", "greet")
			}
			p.finish("greet")
			tree := p.tree("greet")
			tree.git("rm", "--quiet", "notes/greet/1.1.md")
			tree.git("commit", "--quiet", "--author=第二 user <second@example.invalid>", "--date=2024-01-05T10:00:00+09:00", "--message=Drop it\n\n# At length.")
			const format = "--format=%an %ae %aI %B"
			head, said := p.head("greet"), tree.git("log", "-1", format)
			p.pullByRebase("main~")
			p.holdForARedCheck()
			contains(t, p.expect(0, "land", "greet"), "has not seen what was committed after the archive")
			contains(t, p.git("log", format), said)
			equal(t, "main has that very commit", strings.Contains(p.git("rev-list", "main"), head), borrowed)
		})
	}
}

func TestABaseThatIsRewrittenBeforeAndAfterACatchUpGetsNoCommitTwice(t *testing.T) {
	p := newProject(t)
	pushed := p.head("main")
	p.addChange("first", "")
	p.blockByFirst()
	p.commit("Plan")
	p.expect(0, "worktree", "add", "greet")
	p.expect(0, "run", "first", "--land", "--pause", "never")
	p.write("debug.txt", "on\n")
	p.commit("Debug")
	p.pullByRebase(pushed)
	p.finish("greet")
	p.git("commit", "--quiet", "--amend", "--message", "Debug it")
	p.git("revert", "--no-edit", "HEAD")
	p.expect(0, "land", "greet")
	equal(t, "what was reverted", p.exists("debug.txt"), false)
	equal(t, "the history", p.git("log", "--format=%s", pushed+"..main"),
		"chore(greet): archive\nchore(greet): apply\nRevert \"Debug it\"\nDebug it\nchore(first): archive\nchore(first): apply\nPlan\nTheirs\n")
}

func TestWhatWasAmendedOutOfTheBaseIsHeldHoweverItComesBack(t *testing.T) {
	for name, rewrittenBefore := range map[string]bool{"by a rebase": false, "by a merge across an earlier rewrite": true} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			commitSecret := func() {
				p.write("good.txt", "good\n")
				p.write("secret.txt", "secret\n")
				p.commit("Oops")
			}
			if rewrittenBefore {
				p.write("first.txt", "first\n")
				p.commit("Add it")
				p.finish("greet")
				commitSecret()
				p.pullByRebase("main~2")
				p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
			} else {
				commitSecret()
				p.finish("greet")
			}
			p.git("rm", "--quiet", "secret.txt")
			p.git("commit", "--quiet", "--amend", "--no-edit")
			if !rewrittenBefore {
				p.tree("greet").git("rebase", "--quiet", "main")
			}
			p.expect(1, "land", "greet")
			equal(t, "the secret", p.exists("secret.txt"), false)
		})
	}
}
