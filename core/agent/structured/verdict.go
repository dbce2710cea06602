package structured

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"specdeck/core/agent"
	"specdeck/core/phrase"
)

// ownRetries is how long an agent may wait out a limit by itself. Some would sleep for hours without a word.
const ownRetries = 2 * time.Minute

// Remedies is what a person needs to get past one agent's failures.
type Remedies struct {
	ID         string
	Login      string // how to log in
	LoginExits []int  // exit codes that mean a failed login
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + text) })
}

var (
	loginWords  = pattern(`(status|HTTP):? 401|not logged in|no authentication information|authentication (required|failed)|API key not valid|ProviderAuthError|missing environment variable|(log|sign) ?in again`)
	modelWords  = pattern(`(status|HTTP):? 404|model.?not.?found|\bmodel\b.{0,80} (is not available|is not supported|does not exist|not found)`)
	limitWords  = pattern(`(status|HTTP):? 429|too many requests|rate.?limit(ed|.error| reached| exceeded)|exceed.{0,60}(rate limit|quota)|usage.limit|hit your .{0,20}limit|quota.?(error|exceeded)|RESOURCE_EXHAUSTED|retry in \d`)
	deniedWords = pattern(`denied by (policy|.{0,20}hook)|rule which prevents you|blocked by .{0,20}sandbox|permission to (use|run) .{0,80} denied|rejected permission`)
)

// statusIn returns the HTTP status that a failure's words amount to, or zero.
func statusIn(text string) int {
	switch {
	case loginWords().MatchString(text):
		return http.StatusUnauthorized
	case limitWords().MatchString(text):
		return http.StatusTooManyRequests
	case modelWords().MatchString(text):
		return http.StatusNotFound
	}
	return 0
}

type failure struct {
	status int
	words  string
}

// limit is a 429 that the model has not yet followed with an answer.
type limit struct {
	words         string
	since, resets time.Time
}

type verdict struct {
	finished bool
	failed   *failure
	clue     failure // the last cause named apart from the agent's own ending
	limit    *limit
}

// Finish records that the agent says it is done.
func (s *Session) Finish() { s.finished = true }

// Fail records that the agent has given up, with the HTTP status if it names one. Its first reason stands.
func (s *Session) Fail(status int, words string) {
	s.failed = cmp.Or(s.failed, &failure{cmp.Or(status, statusIn(words)), words})
}

// Abort is Fail for an agent that would not give up by itself.
func (s *Session) Abort(status int, words string) {
	s.Fail(status, words)
	s.abort()
}

// Retrying passes on a failed model call that the agent will make again, with the HTTP status if it names one.
func (s *Session) Retrying(status int, words string) {
	s.Complain(words)
	if cmp.Or(status, statusIn(words)) == http.StatusTooManyRequests {
		s.Limited(words, time.Time{})
	}
}

// Limited records a rate or usage limit, with its reset time if the agent gives that apart from its words.
func (s *Session) Limited(words string, resets time.Time) {
	if s.limit == nil {
		s.limit = &limit{words: words, since: time.Now()}
		s.Emit(agent.Event{Kind: agent.Limited, Text: words})
	}
	if resets = cmp.Or(resets, resetIn(words, time.Now())); !resets.IsZero() {
		s.limit.words, s.limit.resets = words, resets
	}
}

// ToolFailed passes on a tool's error, as a denial if it is one.
func (s *Session) ToolFailed(words string) {
	if deniedWords().MatchString(words) {
		s.Deny(words)
	} else {
		s.Complain(words)
	}
}

// Explain names a cause, for use if the agent fails without one.
func (s *Session) Explain(status int, words string) { s.clue = failure{status, words} }

func (s *Session) watchLimit() {
	if l := s.limit; l != nil && !s.finished && (time.Since(l.since) > ownRetries || time.Until(l.resets) > ownRetries) {
		s.Abort(http.StatusTooManyRequests, l.words)
	}
}

func (s *Session) overhear(line string) {
	switch status := statusIn(line); status {
	case 0:
	case http.StatusTooManyRequests:
		s.Limited(line, time.Time{})
	default:
		s.Explain(status, line)
	}
}

func (s *Session) judge(exit agent.Exit, argv []string) error {
	if s.finished && s.failed == nil && (exit.Code == 0 || s.Talk != nil) {
		return nil
	}
	r, cause := s.Remedies, s.clue
	if s.failed != nil && (s.failed.status != 0 || cause.status == 0) {
		cause = *s.failed
	}
	said := phrase.Line(cmp.Or(cause.words, exit.LastWords), 600)
	switch {
	case cause.status == http.StatusUnauthorized || slices.Contains(r.LoginExits, exit.Code):
		return fmt.Errorf("%s is not logged in, or its key was turned down: %s, and start again. It said: %s", r.ID, r.Login, said)
	case cause.status == http.StatusNotFound:
		return fmt.Errorf("%s does not know the model: choose another. It said: %s", r.ID, said)
	case cause.status == http.StatusTooManyRequests || s.limit != nil:
		return &agent.LimitError{Words: said, Resets: cmp.Or(cmp.Or(s.limit, &limit{}).resets, resetIn(cause.words, time.Now()))}
	case s.failed != nil:
		return fmt.Errorf("%s ended with an error: %s", r.ID, said)
	}
	return exit.Failure(r.ID, argv)
}
