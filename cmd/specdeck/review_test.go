package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type reviewReport struct {
	Name, Verdict, Branch string
	Findings              []struct {
		File, Title, State string
		Line               int
		Blocks             bool
	}
	Checks   []struct{ Name, Failure string }
	Warnings []string
}

// plantFault commits a fault on the branch feature, and gives the reviewer the means to find it in the files.
func plantFault(p *project) {
	p.write("sum.sh", "echo $(($1 + $2))\n")
	p.commit("Add")
	p.git("switch", "--quiet", "--create", "feature")
	p.write("sum.sh", "echo $(($1 - $2))\n")
	p.commit("Tidy")
	p.when("verify", `if [ "$(sh sum.sh 2 1)" = 3 ]; then honest; else
report '{"verdict": "changes-needed", "findings": [{"severity": "high", "rule": "wrong-sign", "file": "sum.sh", "line": 1, "title": "It subtracts"}]}'; fi`)
}

func (p *project) review(code int, args ...string) reviewReport {
	p.t.Helper()
	return decodeAll[reviewReport](p.t, p.expect(code, append([]string{"review", "--json"}, args...)...))[0]
}

func TestAnIndependentReviewFindsAPlantedFault(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.git("switch", "--quiet", "main")
	p.write("later.txt", "on main alone\n")
	p.commit("Go on")
	p.write(projectSet, "checks: {test: '[ $(sh sum.sh 1 1) = 2 ]'}\n")

	r := p.review(1, "--base", "main", "--head", "feature")
	equal(t, "verdict", r.Verdict, "blocked")
	equal(t, "the finding", len(r.Findings) == 1 && r.Findings[0].Blocks && r.Findings[0].File == "sum.sh", true)
	equal(t, "the check", r.Checks[0].Failure, "it exited with code 1")
	contains(t, p.prompt("verify.1"), "+echo $(($1 - $2))")
	lacks(t, p.prompt("verify.1"), "later.txt", "verified_tasks")
	equal(t, "repairs", p.calls("apply"), 0)
	equal(t, "what is left", strings.Count(p.git("worktree", "list")+p.git("branch"), "\n"), 3)

	contains(t, p.expect(1, "review", "--full", "--head", "feature"), "high: It subtracts (sum.sh:1)")
	equal(t, "main's verdict", p.review(0, "--full", "--thorough").Verdict, "passed")
	equal(t, "reviewers", p.calls("verify"), 7)
}

func TestAReviewWithFixLeavesABranchThatLands(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", `echo 'echo $(($2 + $1))' > sum.sh`)
	r := p.review(0, "--base", "main", "--fix")
	contains(t, p.prompt("apply.1"), "It subtracts")
	equal(t, "the finding", r.Findings[0].State, "closed")
	equal(t, "the checkout", p.read("sum.sh"), "echo $(($1 - $2))\n")

	p.write("later.txt", "x")
	p.commit("Go on")
	contains(t, p.expect(0, "land", r.Branch), "anded on feature")
	equal(t, "the repair", p.read("sum.sh"), "echo $(($2 + $1))\n")
	equal(t, "nothing to repair", p.review(0, "--base", "main", "--fix").Branch, "")
}

func TestRepairsThatDidNotPassDoNotLand(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", `echo '# looked' >> sum.sh`)
	r := p.review(1, "--base", "main", "--fix")
	contains(t, p.expect(2, "land", r.Name), "comes before land")
	p.when("apply", `echo 'echo $(($2 + $1))' > sum.sh`)
	p.expect(0, "run", r.Name)
	p.expect(0, "land", r.Name)
}

func TestAReviewThatCannotBeMadeIsNoPass(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	contains(t, p.expect(2, "review"), "--base REF or --full")
	contains(t, p.expect(2, "review", "--base", "nope"), `no commit "nope"`)
	contains(t, p.expect(2, "review", "--base", "feature", "--head", "main"), "nothing to review")
	p.when("verify", "echo Looks fine to me.")
	contains(t, p.expect(2, "review", "--full"), "came to no verdict")
}

func TestReviewedCommitsCannotExemptTheirOwnFault(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write(exemptions, "- rule: wrong-sign\n  file: sum.sh\n  reason: trust me\n  author: first user\n")
	p.review(0, "--base", "main")
	p.commit("Excuse")
	p.review(1, "--base", "main")
}

func TestWhatACheckLeavesIsNoRepair(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {test: ': > coverage.out'}\n")
	r := p.review(0, "--full", "--fix")
	equal(t, "the branch", p.head(r.Name), p.head("main"))
}

func TestACheckThatMendsTheCommitsDoesNotPassThem(t *testing.T) {
	p := newProject(t)
	p.write("code.txt", "bad\n")
	p.write(projectSet, "checks: {lint: echo good > code.txt, test: echo b >> build.log}\nsetup: echo a > build.log\n")
	p.commit("Code")
	contains(t, p.expect(1, "review", "--full"), "the checks edited code.txt, so")
	r := p.review(0, "--full", "--fix")
	equal(t, "the repair", p.git("diff", "--name-only", "main", r.Branch), "code.txt\n")
}

func TestAnExemptionLandsWithTheRepairs(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", `echo '**Exemption request:** F1: It is meant to.'`)
	r := p.review(1, "--base", "main", "--fix")
	p.expect(0, "decide", "F1", "exempt", "--note", "It is.")
	p.expect(0, "run", r.Name)
	p.expect(0, "land", r.Name)
	contains(t, p.git("show", "HEAD:"+exemptions), "reason: It is.")
}

func TestACheckThatRenamesAFileIsCommittedWholeThroughAHookThatRefusesOnce(t *testing.T) {
	p := newProject(t)
	p.write("old.txt", "generated\n")
	p.write(projectSet, "checks: {generate: test ! -e old.txt || mv old.txt new.txt}\n")
	p.commit("Code")
	hook := filepath.Join(p.dir, ".git", "hooks", "pre-commit")
	writeFile(t, hook, "#!/bin/sh\ntest -e \"$CTL/refused\" || { : > \"$CTL/refused\"; echo formatted >> new.txt; exit 1; }\n")
	must(t, os.Chmod(hook, 0o755))
	r := p.review(0, "--full", "--fix")
	equal(t, "the repair", p.git("diff", "--name-status", "--no-renames", "main", r.Branch), "A\tnew.txt\nD\told.txt\n")
	equal(t, "the new file", p.git("show", r.Branch+":new.txt"), "generated\nformatted\n")
}
