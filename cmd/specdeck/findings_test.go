package main_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

const (
	decisions = "openspec/changes/greet/decisions.md"
	confirmed = `"verified_tasks":["1.1","1.2","1.3"]`
)

// finds reports the slow loop at a place, with further keys of the report.
func finds(file string, line int, more string) string {
	return fmt.Sprintf(`report '{"verdict":"changes-needed",%s%s,"findings":[{"severity":"low","rule":"slow-loop","file":%q,"line":%d,"title":"It scans the table"}]}'`, confirmed, more, file, line)
}

// pleadingProject has a verifier that finds a fault, and an implementer who then asks for an exemption.
func pleadingProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	p.write("code.txt", "open\n  scan the table\nclose\n")
	p.when("verify", finds("code.txt", 2, ""))
	p.when("apply.2", `echo '**Exemption request:** F1: The table has ten rows.'`)
	return p
}

func TestAPersonsExemptionSurvivesTheCodeMoving(t *testing.T) {
	p := pleadingProject(t)
	stages, last := p.run(1)
	equal(t, "stages", stages, "review apply verify apply")
	equal(t, "waits on", last.WaitsOn, "exemption")
	contains(t, p.onlyItem("exemption").Summary, "It scans the table", "The table has ten rows.")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "asks to exempt F1")
	contains(t, p.expect(2, "decide", "F1", "exempt"), "needs a reason")
	p.expect(0, "decide", "f1", "exempt", "--note", "It stays small: by design.")
	contains(t, p.read(exemptions), "code: scan the table", "author: first user", "It stays small: by design.")

	verifyAt := func(code int, file string, line int) {
		t.Helper()
		p.when("verify", finds(file, line, ""))
		p.run(code, "--stage", "verify")
	}
	p.write("code.txt", "scan it again\n"+strings.Repeat("new\n", 20)+"\tscan   the table\r\n")
	verifyAt(0, "./code.txt", 22)
	verifyAt(1, "code.txt", 1)
	p.write("moved.txt", "scan the table\n")
	verifyAt(1, "moved.txt", 1) // a copy is not a move
	p.write("code.txt", "")
	verifyAt(0, "moved.txt", 1)
}

func TestAnExemptionCoversNoOtherOrWorseFinding(t *testing.T) {
	p := pleadingProject(t)
	p.run(0, "--stage", "apply")
	p.write(exemptions, "- {rule: input, title: Not trimmed, severity: low, file: code.txt, reason: r, author: a}\n")
	for finding, code := range map[string]int{`"low","title":"Not trimmed"`: 0, `"low","title":"Not escaped"`: 1, `"critical","title":"Not trimmed"`: 1} {
		p.when("verify", `report '{"verdict":"ready",`+confirmed+`,"findings":[{"rule":"input","file":"code.txt","severity":`+finding+`}]}'`)
		p.run(code, "--stage", "verify")
	}
}

func TestAnExemptionNamesASeverityThatIsKnown(t *testing.T) {
	p := pleadingProject(t)
	p.run(0, "--stage", "apply")
	for severity, code := range map[string]int{"info": 1, "Low": 0, "minor": 2} {
		p.write(exemptions, "- {rule: slow-loop, severity: "+severity+", file: code.txt, reason: r, author: a}\n")
		p.expect(code, "run", "greet", "--stage", "verify")
	}
}

func TestAnExemptionCoversNoNeighbourOfTheSameTitle(t *testing.T) {
	secrets := func(severity string, lines ...int) string {
		var all []string
		for _, line := range lines {
			all = append(all, fmt.Sprintf(`{"severity":%q,"rule":"no-secrets","file":"keys.py","line":%d,"title":"A secret"}`, severity, line))
		}
		return `report '{"verdict":"changes-needed",` + confirmed + `,"findings":[` + strings.Join(all, ",") + `]}'`
	}
	for name, c := range map[string]struct {
		severity    string
		first, then []int
		code        int
	}{
		"reported with it":     {"major", []int{1, 3}, []int{1, 3}, 1},
		"open before":          {"high", []int{1, 3}, []int{3}, 1},
		"new, and beside it":   {"high", []int{1}, []int{3, 1}, 1},
		"new, and alone":       {"high", []int{1}, []int{3}, 1},
		"the same, miscounted": {"high", []int{1}, []int{2}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write("keys.py", "TEST_KEY = 'dummy'\n\nPROD_KEY = 'real'\n")
			p.run(0, "--stage", "apply")
			p.when("verify", secrets(c.severity, c.first...))
			p.run(1, "--stage", "verify")
			p.expect(0, "decide", "F1", "exempt", "--note", "Only a dummy.")
			p.when("verify", secrets(c.severity, c.then...))
			p.run(c.code, "--stage", "verify")
		})
	}
}

func TestAFindingOutlastsAQuestionAndHoldsAPersonsOwnArchive(t *testing.T) {
	p := pleadingProject(t)
	p.when("verify", `echo 'Question for the operator: Is it slow?'; `+finds("code.txt", 2, ""))
	p.run(1)
	contains(t, p.expect(1, "archive", "greet"), "F1 low: It scans the table", "--accept-findings")
	p.expect(0, "archive", "greet", "--accept-findings")
	contains(t, p.audit("findings-accepted")[0].Detail, "F1")
}

func TestARefusedExemptionGoesBackToApply(t *testing.T) {
	p := pleadingProject(t)
	p.when("apply.3", `echo 'use the index' > code.txt`)
	p.when("verify.2", allVerified)
	id := p.detach()
	p.until("a decision", func(r report) bool { return r.Waiting.Kind == "decision" })
	p.expect(0, "decide", "F1", "refuse", "--note", "It will grow.")
	p.pausedBefore("archive")
	equal(t, "stages", p.stages(id), "review apply verify apply apply verify")
	contains(t, p.prompt("apply.3"), "It will grow.")
	contains(t, p.prompt("verify.2"), "F1 low: It scans the table")
	recorded := p.audit("findings-recorded")
	contains(t, recorded[len(recorded)-1].Detail, "closed: low: It scans the table")
}

func TestAReviewerExemptsOnlyWhereTheSettingsAllow(t *testing.T) {
	for mode, code := range map[string]int{"human-required": 1, "agent-sufficient": 0} {
		t.Run(mode, func(t *testing.T) {
			p := pleadingProject(t)
			p.write(changeSet, `{"reviewGate": {"mode": "`+mode+`"}, "maxStageAttempts": 2}`)
			p.when("apply.2", `echo more >> work.txt`)
			p.when("verify.2", finds("code.txt", 2, `,"exemptions":[{"finding":"F1","reason":"Ten rows."}]`))
			stages, _ := p.run(code)
			equal(t, "stages", stages, "review apply verify apply verify"+strings.Repeat(" archive", 1-code))
			equal(t, "there are exemptions", p.exists(exemptions), code == 0)
			if code == 1 {
				equal(t, "the finding in the Inbox", p.onlyItem("finding").ID, "F1")
				contains(t, p.serve().get(http.StatusOK, "/inbox"), "Gave up after verify", "Exempt…")
			} else {
				contains(t, p.read(exemptions), "author: script, as reviewer", "reason: Ten rows.")
			}
		})
	}
}

func TestAThoroughReviewHasOneReviewerADimensionSideBySide(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "review: Thorough\n")
	// Each waits for the other four, which only those that run together can do.
	p.when("verify", `side=$(sed -n 's/^# Your job: review the \(.*\) of the work/\1/p' "$PROMPT")
		[ -n "$side" ] || { if [ -e "$CTL/once" ]; then honest; else : > "$CTL/once"; report '{"verdict":"ready"}'; fi; exit; }
		: > "$CTL/$side"; for other in style architecture performance security maintainability; do await $other; done
		if [ $side = security ] && [ ! -e mended ]; then report '{"verdict":"ready","findings":[{"title":"It leaks"}]}'; else report '{"verdict":"ready"}'; fi`)
	p.when("apply", `honest; case "$(cat "$PROMPT")" in *"It leaks"*) echo > mended;; esac`)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "review apply verify apply verify apply verify archive")
	equal(t, "calls of a verifier", p.calls("verify"), 1+6+6)
}

func TestAQuestionWaitsForItsAnswerWhichGoesIntoTheNextPrompt(t *testing.T) {
	const asks = `tick 1.1; echo 'Question for the operator: In which language?'; echo '- **Blocker for the operator:** I have no API key.'`
	t.Run("in a run that pauses", func(t *testing.T) {
		p := newProject(t)
		p.write(globalSet, `{"maxStageAttempts": 1}`)
		p.when("apply.1", asks)
		id := p.detach()
		contains(t, p.until("a question", func(r report) bool { return r.Waiting.Kind == "decision" }).Waiting.Summary, "In which language?")
		contains(t, p.read(decisions), "## Q-"+id+"-1: In which language?\n- Answer: (open)\n", "-2: Blocked: I have no API key.")
		contains(t, p.expect(1, "answer", id, "continue"), "it waits for a decision")
		p.expect(0, "answer", id, "reply", "--note", "Welsh.")
		p.write(decisions, "\uFEFF"+strings.NewReplacer("(open)", "\r\n  It is in\r\n  the vault.", "\n", "\r\n").Replace(p.read(decisions)))
		p.pausedBefore("archive")
		contains(t, p.prompt("apply.2"), "Answer: Welsh.", "Answer: It is in the vault.")
	})
	t.Run("in one that does not", func(t *testing.T) {
		p := newProject(t)
		p.when("apply.1", `honest; echo 'Question for the operator: Is that all?'`)
		_, last := p.run(1)
		equal(t, "waits on", last.WaitsOn, "question")
		p.write(decisions, strings.ReplaceAll(p.read(decisions), "\n", "\r"))
		contains(t, p.expect(2, "run", "greet", "--pause", "never"), "an agent asks: Is that all?")
		p.expect(0, "answer", "greet", "reply", "--note", "Yes.")
		p.expect(1, "answer", "greet", "reply", "--note", "Again.")
		stages, _ := p.run(0)
		equal(t, "stages", stages, "apply verify archive")
	})
}

func TestTheNotifyCommandHearsOfWaitsAndEndings(t *testing.T) {
	p := newProject(t)
	p.configure(readFile(t, p.userDir()+"/config.yaml") + `notify: 'echo "$SPECDECK_EVENT $SPECDECK_RUN_ID $1" >> "$CTL/told"'` + "\n")
	writeFile(t, p.ctl+"/told", "")
	told := func(text string) {
		t.Helper()
		eventually(t, text, func() bool { return strings.Contains(readFile(t, p.ctl+"/told"), text) })
	}
	id := p.detach()
	told("waiting " + id + " greet: Waiting for you. Verify passed")
	p.expect(0, "stop", id, "--reason", "$(rm -r .) later")
	told("cancelled " + id + " greet: Cancelled by first user: $(rm -r .) later.")

	p.addChange("bow", "")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "bow")
	p.write(changesFolder+"bow/harness.json", `{"nonsense": 1}`)
	p.expect(0, "queue", "resume")
	told("refused  bow: Refused by the queue")

	p.addChange("wave", "")
	p.when("review", "echo more >> openspec/config.yaml; await never")
	p.expect(0, "run", "wave", "--detach")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	p.ended("interrupted")
	told("wave: Interrupted, and held by the guard")
}
