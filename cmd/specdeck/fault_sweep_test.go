package main_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var everyCall = flag.Bool("every-call", false, "cut each passage at every git call, and not at a drawn few")

// passage is a command that moves work between a branch and the base, and so must not be left half done.
type passage struct {
	setUp func(p *project)
	args  []string
	held  string // what it says if it must not land
}

func passages() map[string]passage {
	mend := []string{"run", "second", "--pause", "never", "--land"}
	return map[string]passage{
		"a conflict is mended": {args: mend, setUp: func(p *project) {
			p.cartChange("first", "MODIFIED", requirement("Total", "show a total with its tax"))
			p.cartChange("second", "ADDED", requirement("Coupon", "take a coupon")+"## REMOVED Requirements\n\n"+removal("Size"))
			p.landInConflict()
		}},
		"a stale delta is mended": {args: mend, setUp: func(p *project) {
			p.overtakeARemoval()
			p.expect(1, "land", "second")
			p.when("propose", `printf '%s' '## REMOVED Requirements`+"\n\n"+removal("Size")+`' > openspec/changes/second/specs/cart/spec.md; echo Done.`)
		}},
		"a stale delta is held": {args: []string{"land", "second"}, held: "removes it with that edit", setUp: (*project).overtakeARemoval},
		"a red check is held": {args: []string{"land", "second"}, held: "it fails test", setUp: func(p *project) {
			p.write(projectSet, "checks: {test: '[ ! -e notes/first ] || [ ! -e notes/second ]'}\n")
			p.addChange("first", "")
			p.addChange("second", "")
			p.finishAll("first", "second")
			p.expect(0, "land", "first")
		}},
		"the base is rewritten": {args: []string{"land", "second"}, setUp: func(p *project) {
			p.write("shim.txt", "for now\n")
			p.write("debug.txt", "on\n")
			p.commit("Try it out")
			p.cartChange("second", "ADDED", requirement("Coupon", "take a coupon"))
			p.when("apply", "honest; rm shim.txt")
			p.finishAll("second")
			p.git("commit", "--quiet", "--amend", "--message", "Try it")
			p.git("rm", "--quiet", "debug.txt")
			p.git("commit", "--quiet", "--message", "Stop debugging")
		}},
		"a chain lands": {args: mend, setUp: func(p *project) {
			p.write(projectSet, "checks: {test: 'true'}\n")
			p.commit("Check")
			p.cartChange("second", "MODIFIED", requirement("Total", "show a total with its tax"))
		}},
	}
}

// overtakeARemoval lands an edit to the requirement that the finished change second removes.
func (p *project) overtakeARemoval() {
	p.cartChange("first", "MODIFIED", requirement("Total", "show a total with its tax"))
	p.cartChange("second", "REMOVED", removal("Total"))
	p.finishAll("first", "second")
	p.expect(0, "land", "first")
}

// cutAt performs the passage with a fault in place of one git call, and then again until it is through.
// It returns what the user has at the end, and the calls of the first try.
func (c passage) cutAt(t *testing.T, call int, fault string) (outcome string, calls []string) {
	t.Helper()
	p := newSerialProject(t).withCart()
	c.setUp(p)
	p.write("README.md", ownEdit)
	p.beforeGit("*", fmt.Sprintf(`printf '%%.200s\n' "$1 $2 $3 $4 $5 $6 $7" >> "$CTL/gits"
if [ ! -e "$CTL/struck" ] && [ "$(sed -n '$=' "$CTL/gits")" -ge %d ]; then echo "$*" > "$CTL/struck"; %s; echo 'fatal: out of memory' >&2; exit 128; fi`, call, fault))
	out, err := p.command(binary, c.args...).CombinedOutput()
	calls = strings.Split(readFile(t, filepath.Join(p.ctl, "gits")), "\n")
	p.release("struck")
	t.Logf("cut at %s\n%s", calls[min(call, len(calls))-1], out)
	end := cmp.Or(c.held, "it was archived, and is in")
	for range 2 { // the first may only find again what held the landing
		if err == nil || strings.Contains(string(out), end) {
			break
		}
		out, err = p.command(binary, c.args...).CombinedOutput()
		t.Logf("and again:\n%s", out)
	}
	if err != nil || c.held != "" {
		contains(t, string(out), end)
	}
	if strings.Contains(string(out), "The copy in your checkout could not be cleared") { // that is then the user's to do
		p.git("clean", "--quiet", "--force", "-d", changesFolder)
	}
	p.expect(0, "audit", "--verify")
	outcome = p.git("ls-tree", "-r", "main") + p.git("status", "--short") + p.read("README.md")
	return regexp.MustCompile(`\d{4}-\d\d-\d\d`).ReplaceAllString(outcome, "DAY"), calls
}

func TestFaultAtAnyGitCallLeavesTheSameResult(t *testing.T) {
	t.Parallel()
	for name, c := range passages() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const never = 1 << 30
			want, calls := c.cutAt(t, never, "true")
			drawn := rand.New(rand.NewPCG(*seed, uint64(len(name)))).Perm(len(calls) - 1)
			if !*everyCall {
				drawn = drawn[:shortOrLong(1, 20)]
			}
			for _, call := range drawn {
				for kind, fault := range gitFaults {
					t.Run(fmt.Sprintf("%s at %d", kind, call+1), func(t *testing.T) {
						t.Parallel()
						got, _ := c.cutAt(t, call+1, fault)
						equal(t, "the base and the checkout", got, want)
					})
				}
			}
			t.Logf("%d calls", len(calls)-1)
		})
	}
}
