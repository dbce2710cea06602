package intent_test

import (
	"errors"
	"strings"
	"testing"

	"specdeck/core/intent"
)

func TestRead(t *testing.T) {
	changes := []string{"add-dark-mode", "add-search", "Legacy_Name", "price-change"}
	for sentence, want := range map[string]string{
		"List the proposals":                          "list",
		"LIST ALL ACTIVE CHANGES, please.":            "list",
		"What changes are there?":                     "list",
		"show me the specs":                           "list specs",
		"What's the status of `add-search`?":          "status add-search",
		"How is dark mode going?":                     "status add-dark-mode",
		"Archive the add-search change":               "archive add-search",
		"Could you archive Legacy_Name?":              "archive Legacy_Name",
		"validate add-search":                         "validate add-search",
		"Add a dark mode toggle":                      "new add-dark-mode-toggle",
		"Can you add a café menu?":                    "new add-cafe-menu",
		"Create a proposal for user accounts":         "new user-accounts",
		"List the orders on the account page":         "new list-orders-on-account-page",
		"Validate search":                             "new validate-search",
		"Send a receipt by email to the customers":    "new send-receipt-by-email",
		"List the proposals in this project":          "list",
		"Show the status":                             "list",
		"Tell me the status of add-search":            "status add-search",
		"List the archived changes":                   "error: answers only",
		"Don't archive add-search":                    "error: answers only",
		"archive add":                                 "error: could be add-dark-mode or add-search",
		"Archive old orders after a year":             "error: no active change is called",
		"Archive search":                              "error: could be add-search: give the whole name",
		"Now archive add-search":                      "archive add-search",
		"Abort add-search":                            "error: does not abort a change",
		"Kill the run of add-search":                  "error: does not kill a change",
		"Merge add-search":                            "error: does not merge a change",
		"Delete add-search":                           "error: add-search is a change already",
		"add-search status":                           "error: add-search is a change already",
		"Pause the queue":                             "error: command of its own",
		"Retry price-change three times":              "new retry-price-change-three-times",
		"Stop add-search":                             "error: does not stop a change",
		"Run search on every keystroke":               "new run-search-on-every-keystroke",
		"Could you see whether add-search passed?":    "error: answers only",
		"Land add-search on main":                     "error: does not land a change",
		"Validate all changes":                        "error: command of its own",
		"Stop everything":                             "error: command of its own",
		"help":                                        "error: command of its own",
		"Stop all tracking":                           "new stop-all-tracking",
		"Implement add-search":                        "error: does not implement a change",
		"Implement add-search filters":                "new implement-add-search-filters",
		"Show the auth spec":                          "error: answers only",
		"Show add-cart":                               "error: no active change is called",
		"Show order totals":                           "new show-order-totals",
		"Work on the add-search change":               "error: does not work on a change",
		"Stop all the agents now":                     "error: command of its own",
		"Display the OpenAPI spec":                    "new display-openapi-spec",
		"implement price-change":                      "error: does not implement a change",
		"list the auth spec":                          "error: answers only",
		"Now what?":                                   "error: answers only",
		"Check if the email is valid":                 "new check-if-email-is-valid",
		"Please now archive add-search":               "archive add-search",
		"Stop the run of add-search":                  "error: does not stop a change",
		"Could you check if the tests pass?":          "error: answers only",
		"Find out whether the build is green":         "error: answers only",
		"Apply a discount before add-search":          "new apply-discount-before-add-search",
		"Stop work on add-search":                     "error: does not stop a change",
		"Go ahead and land add-search":                "error: does not land a change",
		"I want to land add-search":                   "error: does not land a change",
		"I'd like you to archive add-search":          "error: ask “archive add-search”",
		"I want to archive old orders":                "new archive-old-orders",
		"I need to archive the add-search change now": "error: ask “archive add-search”",
		"I want to pay by card":                       "new pay-by-card",
		"Why is the build slow":                       "error: answers only",
		"the build is slow?":                          "error: answers only",
		"归档 add-search":                               "error: only English",
	} {
		order, err := intent.Read(sentence, changes)
		cause, refused := strings.CutPrefix(want, "error: ")
		if refused && (err == nil || !strings.Contains(err.Error(), cause)) || !refused && (err != nil || order.String() != want) {
			t.Errorf("%q: got %q, %v; want %s", sentence, order, err, want)
		}
	}
}

func TestOnlyWholeNamesAfterTheVerbAreToBeArchived(t *testing.T) {
	changes := []string{"add-x", "add-x-v2", "Legacy_Name", "change-log"}
	for sentence, want := range map[string]string{
		"Archive add-x-v2":                                          "add-x-v2",
		"Archive: add-x (it is done)":                               "add-x",
		"Please archive add-x for me":                               "add-x",
		"Archive add-x - it is done":                                "add-x",
		"Archive add-x v3":                                          "",
		"Archive add-x. change-log must stay.":                      "add-x",
		"Archive add-x, change-log is not ready":                    "add-x",
		"Archive add-x because it is done":                          "add-x",
		"Archive add-x-v3":                                          "",
		"Archive everything except add-x":                           "",
		"Archive add-x, but not add-x-v2":                           "add-x",
		"Archive add-x and then fix change-log":                     "add-x",
		"Archive the changes `add-x`,legacy name & the change log.": "add-x Legacy_Name change-log",
	} {
		if got := strings.Join(intent.ToArchive(sentence, changes), " "); got != want {
			t.Errorf("%q: got %q, want %q", sentence, got, want)
		}
	}
}

func TestAQuestionIsOneInAnyScript(t *testing.T) {
	for sentence, want := range map[string]bool{"登录是怎么工作的？": true, "كيف يعمل الدخول؟": true, "Как работает вход?": true, "OAuth 是什么？": true, "添加深色模式": false} {
		if _, err := intent.Read(sentence, nil); errors.Is(err, intent.ErrQuestion) != want {
			t.Errorf("%q: got %v", sentence, err)
		}
	}
}
