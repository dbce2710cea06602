package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
	"specdeck/core/usage"
)

const (
	usedUp = "its plan is used up"
	// loginRetries is how often a login may be turned down. One that another claude has just renewed is good again at the next try.
	loginRetries = 4
)

// event is one line of stream-json, with the fields that specdeck reads.
type event struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	Error     string `json:"error"`
	SessionID string `json:"session_id"`
	KeySource string `json:"apiKeySource"`
	Parent    string `json:"parent_tool_use_id"` // set inside a subagent
	Message   struct {
		call
		Content []block `json:"content"`
	} `json:"message"`
	Stream struct {
		Type    string `json:"type"`
		Message call   `json:"message"`
		Usage   tokens `json:"usage"`
	} `json:"event"`

	ErrorStatus  int     `json:"error_status"`
	Attempt      int     `json:"attempt"`
	RetryDelayMs int64   `json:"retry_delay_ms"`
	Limit        planUse `json:"rate_limit_info"`

	Tasks   []struct{}                      `json:"tasks"` // in the background
	Servers []struct{ Name, Status string } `json:"mcp_servers"`

	Result         string   `json:"result"`
	Errors         []string `json:"errors"`
	IsError        bool     `json:"is_error"`
	APIErrorStatus int      `json:"api_error_status"`
	CostUSD        float64  `json:"total_cost_usd"` // of the whole conversation
	Usage          tokens   `json:"usage"`
	ThisTurn       map[string]struct {
		InputTokens, OutputTokens, CacheCreationInputTokens, CacheReadInputTokens int64
		CostUSD                                                                   float64
	} `json:"model_usage_since_last_result"`
}

// planUse is how a subscription stands.
type planUse struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	Overage  bool   `json:"isUsingOverage"`
	WrapsUp  bool   `json:"rateLimitGraceActive"` // the model is told to end its turn, done or not
}

// call is one request to the model.
type call struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	Usage tokens `json:"usage"`
}

type block struct {
	Type    string               `json:"type"`
	Text    string               `json:"text"`
	Name    string               `json:"name"`
	IsError bool                 `json:"is_error"`
	Content string               `json:"content"`
	Input   structured.ToolInput `json:"input"`
}

type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
}

// atLeast merges two reports of the same thing, each of which may lack a figure.
func (t tokens) atLeast(u tokens) tokens {
	return tokens{max(t.Input, u.Input), max(t.Output, u.Output), max(t.CacheWrite, u.CacheWrite), max(t.CacheRead, u.CacheRead)}
}

// session follows one invocation's output.
type session struct {
	*structured.Session
	channel    *channel        // nil unless it asks
	opened     map[string]call // the opening count of each conversation's call in flight
	capped     bool
	hasKey     bool // and not a login
	plan       planUse
	turnedDown int // 401s since the last answer

	// These are for a user's settings that turn work in the background on again. Each piece of that ends in a result.
	closed map[string]usage.Tokens
	cost   float64
	tasks  int
}

func (s *session) read(line []byte) bool {
	switch e := agent.Decode[event](line); e.Type {
	case "assistant", "user":
		s.readMessage(e)
	case "stream_event":
		s.countCall(e)
	case "system":
		s.readNotice(e)
	case "rate_limit_event":
		s.readPlan(e.Limit)
	case "control_request", withdrawal:
		if s.channel == nil {
			return false
		}
		s.channel.take(line)
	case "result":
		s.readResult(e)
	case "tool_progress", "keep_alive":
	default:
		return false
	}
	return true
}

func (s *session) readMessage(e event) {
	// A subagent's calls are not in the raw stream. Their output count is stale here, and the closing total mends it.
	if _, streaming := s.opened[e.Parent]; e.Parent != "" && !streaming {
		s.count(e.Message.call)
	}
	for _, b := range e.Message.Content {
		switch {
		case e.Error == "authentication_failed":
			s.Fail(http.StatusUnauthorized, b.Text)
		case e.Error != "": // claude's words about a failure, and not the model's
			s.Complain(b.Text)
		case b.Type == "text" && e.Type == "assistant" && e.Parent != "":
			s.SayAside(b.Text)
		case b.Type == "text" && e.Type == "assistant":
			s.Say(b.Text)
		case b.Type == "text" && e.Parent == "" && strings.HasPrefix(b.Text, "Stop hook feedback") && !s.Stale:
			s.Prolong(s.Message)
		case b.Type == "tool_use":
			s.Use(b.Name, b.Input)
		case b.Type == "tool_result" && b.IsError:
			s.ToolFailed(b.Content)
		}
	}
}

func (s *session) readPlan(plan planUse) {
	switch s.plan = plan; {
	case plan.Overage:
		s.Emit(agent.Event{Kind: agent.Warned, Text: "claude's plan is used up, and it goes on with extra usage, which is billed"})
	case plan.Status == "rejected" && plan.ResetsAt > 0:
		s.Limited(usedUp, time.Unix(plan.ResetsAt, 0))
	}
}

func (s *session) readNotice(e event) {
	words := fmt.Sprintf("The model call failed (%s); claude is making retry %d.", cmp.Or(e.Error, "no answer"), e.Attempt)
	switch {
	case e.Subtype == "init":
		s.Open(e.SessionID)
		s.hasKey = e.KeySource != "none"
		for _, server := range e.Servers {
			if server.Status == "failed" {
				s.Emit(agent.Event{Kind: agent.Warned, Text: "claude works without its MCP server " + server.Name + ", which did not start: see `claude mcp list`"})
			}
		}
	case e.Subtype == "background_tasks_changed":
		s.tasks = len(e.Tasks)
	case e.Subtype != "api_retry":
	case e.ErrorStatus == http.StatusUnauthorized: // left alone, claude retries a turned-down key for three minutes
		if s.turnedDown++; s.hasKey || s.turnedDown >= loginRetries {
			s.Abort(e.ErrorStatus, e.Error)
		}
	case e.ErrorStatus == http.StatusTooManyRequests:
		s.Complain(words)
		s.Limited(words, time.Now().Add(time.Duration(e.RetryDelayMs)*time.Millisecond))
	default:
		s.Complain(words)
	}
}

// countCall takes usage from the raw stream: the assistant events repeat it, and with a stale output count.
func (s *session) countCall(e event) {
	switch e.Stream.Type {
	case "message_start":
		s.Answered()
		s.turnedDown = 0
		s.opened[e.Parent] = e.Stream.Message
	case "message_delta":
		opened := s.opened[e.Parent]
		delete(s.opened, e.Parent)
		opened.Usage = opened.Usage.atLeast(e.Stream.Usage)
		s.count(opened)
	}
}

func (s *session) count(c call) {
	s.Count(structured.Call{ID: c.ID, Model: c.Model, Tokens: usage.Tokens(c.Usage)})
}

func (s *session) readResult(e event) {
	if s.channel != nil {
		s.channel.end()
	}
	s.closeBooks(e)
	s.capped = e.Subtype == "error_max_budget_usd"
	if e.IsError || e.Subtype != "success" {
		s.Fail(e.APIErrorStatus, cmp.Or(strings.TrimSpace(e.Result+" "+strings.Join(e.Errors, " ")), e.Subtype))
		return
	}
	if resets := time.Unix(s.plan.ResetsAt, 0); s.plan.WrapsUp && !s.plan.Overage && resets.After(time.Now()) { // with no end to wait for, it would only be paid for again
		s.Limited(usedUp, resets)
		s.Fail(http.StatusTooManyRequests, usedUp+", so it has stopped where it was")
	}
	if s.Stale = strings.TrimSpace(e.Result) == ""; !s.Stale {
		s.Message = e.Result
	}
	if s.StoppedShort(""); s.tasks > 0 {
		s.StoppedShort("that work was left in the background")
	}
	s.Finish()
}

func (s *session) closeBooks(e event) {
	for model, u := range e.ThisTurn {
		s.closed[model] = s.closed[model].Plus(usage.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheWrite: u.CacheCreationInputTokens, CacheRead: u.CacheReadInputTokens})
		s.cost += u.CostUSD
	}
	if len(s.closed) == 0 {
		s.closed[s.In.Model] = usage.Tokens(e.Usage)
	}
	if s.In.Resume == "" {
		s.cost = e.CostUSD
	}
	s.Total(s.closed)
	s.TotalCost(s.cost)
}
