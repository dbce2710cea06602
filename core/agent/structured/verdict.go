package structured

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"specdeck/core/agent"
	"specdeck/core/phrase"
)

// ownRetries is how long an agent may wait out a limit by itself. Some would sleep for hours without a word.
const ownRetries = 2 * time.Minute

// mostShortAnswers ends an agent that would ask again for ever, at a cost that no ceiling may see.
const mostShortAnswers = 5

// StoppedEarly goes before the reason that an agent gives for an unfinished answer.
const StoppedEarly = "it stopped early, with the reason "

// Remedies is what a person needs to get past one agent's failures.
type Remedies struct {
	ID         string
	Login      string // how to log in
	LoginExits []int  // exit codes that mean a failed login
	Model      string // optional: how its models are named
	// Overheard, if set, matches the lines of standard error in which the CLI itself reports a failed model call.
	// Its groups are the words. Any other line may be anybody's, such as an MCP server's.
	Overheard func() *regexp.Regexp
}

// Pattern ignores case, and is compiled when first used.
func Pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + text) })
}

var (
	loginWords  = Pattern(`(status|HTTP):? 401|not logged in|no authentication information|authentication (required|failed)|API key not valid|ProviderAuthError|missing environment variable|(log|sign) ?in again`)
	modelWords  = Pattern(`(status|HTTP):? 404|model.?not.?found|\bmodel\b.{0,80} (is not available|is not supported|does not exist|not found)`)
	limitWords  = Pattern(`(status|HTTP):? 429|429 error|too many requests|rate.?limit(ed|.error| reached| exceeded)|exceed.{0,60}(rate limit|quota)|usage.limit|hit your .{0,20}limit|quota.?(error|exceeded)|RESOURCE_EXHAUSTED|retry in \d`)
	outageWords = Pattern(`another .{0,30} is refreshing|overloaded|is at capacity|unable to connect to API($|[^:])|can.t reach the API|no internet route|connection lost while|` +
		`fetch failed sending request|internal error encountered|stream disconnected before completion: (error|stream closed|transport)|(status|HTTP|API Error):? 5(0[0234]|2\d)\b`)
	unapprovedWords = Pattern(`haven.t granted it yet|requires approval, but approval policy`)
	deniedWords     = Pattern(`denied by (policy|.{0,20}hook)|rule which prevents you|blocked by .{0,20}sandbox|rejected permission|` +
		`permission to (use|run) (.{0,80}|\w+ with command (?s:.*) has been) denied`)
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

// isOutage also holds where two of an agent's processes renew one login at once.
func (f failure) isOutage() bool {
	lasting := f.status == http.StatusNotImplemented || f.status == http.StatusHTTPVersionNotSupported
	return f.status/100 == 5 && !lasting || slices.Contains([]int{0, http.StatusUnauthorized}, f.status) && outageWords().MatchString(f.words)
}

// limit is a 429 that the model has not yet followed with an answer.
type limit struct {
	words         string
	since, resets time.Time
}

type verdict struct {
	finished bool
	failed   *failure
	short    string  // why the model's last answer was cut short
	clue     failure // a cause named since that answer, apart from the agent's own ending
	limit    *limit

	shortInARow, stumbles int // with no tool call between them
	stumbled              bool
}

// Finish records that the agent says it is done.
func (s *Session) Finish() { s.finished = true }

// GoOn records that the agent asks the model again, whatever it has said before.
func (s *Session) GoOn() { s.finished, s.Stale = false, true }

// Fail records that the agent has given up, with the HTTP status if it names one. Its first reason stands.
func (s *Session) Fail(status int, words string) {
	s.failed = cmp.Or(s.failed, &failure{cmp.Or(status, statusIn(words)), words})
}

// StoppedShort records why the model's latest answer was cut short, or with "" that it was whole.
func (s *Session) StoppedShort(reason string) {
	s.short = reason
	if s.shortInARow++; reason == "" {
		s.shortInARow = 0
	}
	s.abortAtMost(s.shortInARow)
}

func (s *Session) abortAtMost(inARow int) {
	if inARow >= mostShortAnswers && !s.replaying {
		s.Abort(0, fmt.Sprintf("%s%s, %d times in a row", StoppedEarly, s.short, inARow))
	}
}

// Stumbled is StoppedShort for a failure that the agent may get over, and after which it exits 1 even so.
func (s *Session) Stumbled(words string) {
	s.Complain(words)
	s.short, s.stumbled = words, true
	s.stumbles++ // counted apart, as the summary that follows each is a whole answer
	s.abortAtMost(s.stumbles)
}

// Answered records a sign that the model has answered, where there is nothing to show for it yet.
func (s *Session) Answered() {
	if s.limit != nil {
		s.Emit(agent.Event{Kind: agent.Saying, Text: "The limit has passed."})
	}
	s.forgetTrouble()
}

func (s *Session) forgetTrouble() { s.limit, s.clue = nil, failure{} }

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
	switch {
	case unapprovedWords().MatchString(words):
		s.Deny(words)
		s.Emit(agent.Event{Kind: agent.Warned, Text: s.Remedies.ID + " did without a tool that needs approval, as an MCP server's may: the log names it, and the agent's own settings can allow it"})
	case deniedWords().MatchString(words):
		s.Deny(words)
	default:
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
	if s.Remedies.Overheard == nil {
		return
	}
	match := s.Remedies.Overheard().FindStringSubmatch(line)
	if match == nil {
		return
	}
	words := strings.Join(match[1:], "")
	status := statusIn(words)
	if status == http.StatusTooManyRequests {
		s.Limited(words, time.Time{})
	} else if s.limit != nil { // another failure has taken its place
		s.forgetTrouble()
	}
	if status != 0 {
		s.Explain(status, words)
	}
}

// cause prefers the agent's own ending to a clue, unless only the clue has a status. It is zero if there is neither.
func (s *Session) cause() failure {
	switch {
	case s.failed != nil && (s.failed.status != 0 || s.clue.status == 0):
		return *s.failed
	case s.clue.status != 0:
		return s.clue
	case s.limit != nil:
		return failure{http.StatusTooManyRequests, s.limit.words}
	case s.short != "":
		return failure{words: StoppedEarly + s.short}
	}
	return failure{}
}

func (s *Session) judge(exit agent.Exit, argv []string) error {
	if s.finished && s.failed == nil && s.short == "" && (exit.Code == 0 || s.Talk != nil || s.stumbled && exit.Code == 1) {
		return nil
	}
	r, cause := s.Remedies, s.cause()
	said := phrase.Line(cmp.Or(cause.words, exit.LastWords), 600)
	switch {
	case cause.isOutage():
		return &agent.LimitError{Words: said, Outage: true}
	case cause.status == http.StatusUnauthorized || slices.Contains(r.LoginExits, exit.Code):
		return fmt.Errorf("%s is not logged in, or its key was turned down: %s, and start again. It said: %s", r.ID, r.Login, said)
	case cause.status == http.StatusNotFound:
		return fmt.Errorf("%s does not know the model: %s. It said: %s", r.ID, strings.TrimSpace("choose another "+r.Model), said)
	case cause.status == http.StatusTooManyRequests:
		return &agent.LimitError{Words: said, Resets: cmp.Or(cmp.Or(s.limit, &limit{}).resets, resetIn(cause.words, time.Now()))}
	case s.failed != nil || cause.words != "":
		return fmt.Errorf("%s ended with an error: %s", r.ID, said)
	}
	return exit.Failure(r.ID, argv)
}
