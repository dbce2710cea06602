package openspec

import (
	"fmt"
	"strings"
	"testing"

	"specdeck/core/fault"
)

func TestRejectFilesAChangeUnmerged(t *testing.T) {
	root := copyCase(t, "all-four-operations")
	const earlier = "# Storage\r\n\r\nStatus: accepted\r\n"
	root.write(t, files{"changes/update-desk/Decision.md": byteOrderMark + earlier, "changes/archive/2026-01-01-landed/decision.md": earlier})
	specs := root.snapshot(t, "specs")
	decision := Decision{Reason: "No room.\n\n## Later\nPerhaps.", Who: "desk"}
	wantText(t, must(root.Reject("update-desk", decision, testDay))(t), "2026-03-09-update-desk")
	wantSame(t, root.snapshot(t, "specs"), specs)
	if text := root.snapshot(t, "changes/archive/2026-03-09-update-desk")["Decision.md"]; !strings.HasSuffix(text, "\r\n"+earlier) {
		t.Errorf("the earlier text is not kept in %q", text)
	}
	archived := must(root.Archived())(t)
	wantText(t, archived, "[{update-desk 2026-03-09-update-desk 2026-03-09 true} {landed 2026-01-01-landed 2026-01-01 false}]")
	decision.Date = "2026-03-09"
	wantText(t, must(root.Rejections())(t), fmt.Sprint([]Rejection{{archived[0], "Update the desk rules", decision}}))
}

func TestARejectedChangeThatIsMergedAnywayCountsAsLanded(t *testing.T) {
	for _, skip := range []bool{false, true} {
		root := copyCase(t, "rejected-decision")
		succeed(t, root.archive("update-desk", ArchiveOptions{AllowOpenTasks: true, AcceptFindings: true, SkipSpecs: skip}))
		wantText(t, must(root.Archived())(t)[0].Rejected, fmt.Sprint(skip))
	}
}

func TestARefusedRejectionTouchesNothing(t *testing.T) {
	for want, extra := range map[string]files{
		"already exists":     {"changes/archive/2026-03-09-c/": ""},
		"2026-03-10-c":       {"changes/archive/2026-03-10-c/": ""},
		"the OpenSpec CLI":   {"changes/archive/.openspec-archive.lock": "theirs"},
		"not a regular file": {"changes/c/decision.md/": ""},
	} {
		root := newRoot(t, busyChange)
		root.write(t, extra)
		before := root.snapshot(t, "")
		_, err := root.Reject("c", Decision{Reason: "No."}, testDay)
		wantError(t, err, fault.Refused, want)
		_, err = root.Reject("c", Decision{Reason: " \n"}, testDay)
		wantError(t, err, fault.Invalid, "needs a reason")
		_, err = root.Reject("d", Decision{Reason: "No."}, testDay)
		wantError(t, err, fault.NotFound)
		wantSame(t, root.snapshot(t, ""), before)
	}
}

func TestAKilledRejectionIsAllOrNothing(t *testing.T) {
	decision := Decision{Reason: "No.", Date: "2026-03-09"}
	for _, content := range []files{{"changes/c/tasks.md": ""}, {"changes/c/decision.md": "Mine."}} {
		reference := newRoot(t, content)
		want := reference.snapshot(t, "")
		must(reference.Reject("c", decision, testDay))(t)
		for count, unfinished := 1, true; unfinished; count++ {
			root := newRoot(t, content)
			w := must(root.open())(t)
			steps := w.rejectSteps(must(w.planRejection("c", decision, testDay))(t))
			for _, step := range steps[:count] {
				succeed(t, step())
			}
			w.close()
			if unfinished = count < len(steps); !unfinished {
				want = reference.snapshot(t, "")
			}
			must(root.Recover())(t)
			wantSame(t, root.snapshot(t, ""), want)
		}
	}
}

func TestDecisionsWrittenByHand(t *testing.T) {
	for text, want := range map[string]string{
		"# Decision: rejected\n\nThe shelf is small.":                          "{The shelf is small.  } true",
		"---\nstatus: Declined\ndate: 2026-01-02\nby: desk\n---\nReason: cost": "{cost desk 2026-01-02} true",
		"# Holds\n\n## Status\n\n**Rejected**\n\n## Why\nCost.":                "{Cost.  } true",
		"Rejected because it costs too much.":                                  "{Rejected because it costs too much.  } true",
		"# Holds\nWe met.\nThis proposal was turned down.":                     "{We met.\nThis proposal was turned down.  } true",
		"# Decision\n\nWe use a queue.\n\n## Rejected alternatives\nA list.":   "{  } false",
		"# Storage\n\n## Option B\nStatus: rejected":                           "{  } false",
		"# Storage\n\n## Decision\nRejected Redis, and took files.":            "{  } false",
		"# Storage\nWe take files.\nRejected: Redis":                           "{  } false",
		"# Decisions\nRejected: polling, since it is slow.":                    "{  } false",
		"# Holds\n| Status | Rejected |\n| By | desk |":                        "{| Status | Rejected | desk } true",
		"We will not do this.":                                                 "{We will not do this.  } true",
		"Status: accepted\nDecision: rejected on the first try":                "{  } false",
		"<!-- Status: rejected -->\nStatus: accepted | rejected":               "{  } false",
	} {
		decision, rejected := parseDecision(text)
		wantText(t, fmt.Sprint(decision, rejected), want)
	}
}
