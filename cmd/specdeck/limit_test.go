package main_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func (p *project) limited(after report) report {
	p.t.Helper()
	return p.until("a wait for a limit", func(r report) bool {
		return r.Waiting.Kind == "limit" && r.Waiting.Question > after.Waiting.Question
	})
}

func TestALimitIsWaitedOutAndSpendsNoAttempt(t *testing.T) {
	p := acpProject(t, tickAndEnd)
	p.when("apply.1", `refuse 429 "Too many requests"`)
	p.write(globalSet, `{"maxStageAttempts": 1, "timeout": {"maxStageSeconds": 4}}`)
	stages, _ := p.run(0, "--stage", "apply")
	equal(t, "stages", stages, "apply")
	contains(t, p.audit("limit-reached")[0].Detail, "Too many requests", "tries again in 5")
}

func TestALimitWithAResetTimeShowsOnTheCardAndCanBeStopped(t *testing.T) {
	p := acpProject(t, `refuse -32603 "Usage limit reached. Try again in 2 hours."`)
	id := p.detach("--stage", "apply")
	equal(t, "the wait", time.Until(p.limited(report{}).Waiting.Until).Round(time.Hour), 2*time.Hour)
	contains(t, p.serve().get(http.StatusOK, "/"), "At a limit", "Tries again at", "Try now")
	p.expect(0, "stop", id, "--reason", "tomorrow")
	p.ended("cancelled")
}

func TestALimitThatNeverPassesBacksOffAndThenFails(t *testing.T) {
	p := acpProject(t, `refuse 429 "Too many requests"`)
	id := p.detach("--stage", "apply")
	var wait report
	var waits []time.Duration
	for range 10 {
		wait = p.limited(wait)
		waits = append(waits, wait.Waiting.Until.Sub(wait.Waiting.Since))
		p.expect(0, "answer", id, "continue", "--question", fmt.Sprint(wait.Waiting.Question))
	}
	equal(t, "waits", fmt.Sprint(waits), "[5s 10s 20s 40s 1m20s 2m40s 5m20s 10m40s 15m0s 15m0s]")
	contains(t, p.ended("failed").Reason, "still at a rate or usage limit after 10 waits")
	equal(t, "stages", p.stages(id), "apply")
}

func TestAnothersLimitOnStandardErrorEndsNothing(t *testing.T) {
	p := acpProject(t, `echo "[mcp github] API rate limit exceeded, try again in 50 minutes" >&2; sleep 0.5; `+tickAndEnd)
	p.detach("--stage", "apply")
	equal(t, "outcome", p.until("its end or a wait", func(r report) bool { return r.Outcome != "" || r.Waiting.Kind != "" }).Outcome, "completed")
}

const opencodeLimit = `echo 'level=ERROR message="stream error" modelID=m small=false agent=build mode=primary error.error="rate limit exceeded"' >&2
while [ ! -e "$CTL/seen" ]; do sleep 0.02; done
`

func TestALimitEndsWithWhatFollowsIt(t *testing.T) {
	for name, c := range map[string]struct{ then, reason string }{
		"an answer": {then: `echo '{"type":"step_start"}'; sleep 600`},
		"a failure": {`echo '{"type":"error","error":{"data":{"statusCode":400,"message":"too long"}}}'`, "ended with an error: error: too long"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.imitate("opencode", opencodeLimit+c.then)
			p.detach("--stage", "apply")
			p.until("the limit", func(r report) bool { return r.Waiting.Kind == "limit" })
			p.release("seen")
			after := p.until("the limit's end", func(r report) bool { return r.Waiting.Kind == "" && (r.Outcome == "") == (c.reason == "") })
			contains(t, after.Reason, c.reason)
			equal(t, "waits", len(p.audit("limit-reached")), 0)
		})
	}
}
