package structured

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"specdeck/core/agent"
	"specdeck/core/phrase"
)

// Remedies is what a person needs to get past one agent's failures.
type Remedies struct {
	ID         string
	Login      string // how to log in
	LoginExits []int  // exit codes that mean a failed login
}

var (
	loginWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)status:? 401|not logged in|no authentication information|API key not valid|ProviderAuthError|missing environment variable|(log|sign) ?in again`)
	})
	modelWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)status:? 404|model.?not.?found|\bmodel\b.{0,80} (is not available|is not supported|does not exist)`)
	})
)

// statusIn returns the HTTP status that a failure's words amount to, or zero.
func statusIn(text string) int {
	switch {
	case loginWords().MatchString(text):
		return http.StatusUnauthorized
	case modelWords().MatchString(text):
		return http.StatusNotFound
	}
	return 0
}

type failure struct {
	status int
	words  string
}

type verdict struct {
	finished bool
	failed   *failure
	clue     failure // the last line of standard error that named a cause
}

// Finish records that the agent says it is done.
func (v *verdict) Finish() { v.finished = true }

// Fail records that the agent has given up, with the HTTP status if it names one. Its first reason stands.
func (v *verdict) Fail(status int, words string) {
	v.failed = cmp.Or(v.failed, &failure{cmp.Or(status, statusIn(words)), words})
}

func (v *verdict) overhear(line string) {
	if status := statusIn(line); status != 0 {
		v.clue = failure{status, line}
	}
}

func (v *verdict) judge(r Remedies, exit agent.Exit, argv []string) error {
	if v.finished && v.failed == nil && exit.Code == 0 {
		return nil
	}
	cause := v.clue
	if v.failed != nil && (v.failed.status != 0 || cause.status == 0) {
		cause = *v.failed
	}
	said := phrase.Line(cmp.Or(cause.words, exit.LastWords), 600)
	switch {
	case cause.status == http.StatusUnauthorized || slices.Contains(r.LoginExits, exit.Code):
		return fmt.Errorf("%s is not logged in, or its key was turned down: %s, and start again. It said: %s", r.ID, r.Login, said)
	case cause.status == http.StatusNotFound:
		return fmt.Errorf("%s does not know the model: choose another. It said: %s", r.ID, said)
	case v.failed != nil:
		return fmt.Errorf("%s ended with an error: %s", r.ID, said)
	}
	return exit.Failure(r.ID, argv)
}
