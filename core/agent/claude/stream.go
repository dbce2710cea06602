package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/usage"
)

// event is one line of stream-json, with the fields that specdeck reads.
type event struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Error   string `json:"error"`
	Parent  string `json:"parent_tool_use_id"` // set inside a subagent
	Message struct {
		Content []block `json:"content"`
	} `json:"message"`
	Stream struct {
		Type    string `json:"type"`
		Message call   `json:"message"`
		Usage   tokens `json:"usage"`
	} `json:"event"`

	ErrorStatus int `json:"error_status"`
	Attempt     int `json:"attempt"`

	Result         string   `json:"result"`
	Errors         []string `json:"errors"`
	IsError        bool     `json:"is_error"`
	APIErrorStatus int      `json:"api_error_status"`
	CostUSD        *float64 `json:"total_cost_usd"`
	Usage          tokens   `json:"usage"`
}

// call is one request to the model.
type call struct {
	Model string `json:"model"`
	Usage tokens `json:"usage"`
}

type block struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Name    string `json:"name"`
	IsError bool   `json:"is_error"`
	Content string `json:"content"`
	Input   struct {
		Command     string `json:"command"`
		FilePath    string `json:"file_path"`
		Pattern     string `json:"pattern"`
		URL         string `json:"url"`
		Description string `json:"description"`
	} `json:"input"`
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
	dir   string
	emit  func(agent.Event)
	abort func()

	opened      map[string]call // the opening count of each conversation's call in flight
	total       usage.Tokens
	byModel     map[string]usage.Tokens
	result      *event
	loginFailed bool
}

func (s *session) read(line []byte) {
	e := agent.Decode[event](line)
	if e.Type == "" {
		s.emit(agent.Event{Kind: agent.Said, Text: string(line)})
		return
	}
	// Left alone, claude retries a turned-down key for three minutes.
	if e.Error == "authentication_failed" || e.ErrorStatus == http.StatusUnauthorized || e.APIErrorStatus == http.StatusUnauthorized {
		s.loginFailed = true
		s.abort()
	}
	switch e.Type {
	case "assistant", "user":
		for _, b := range e.Message.Content {
			s.readBlock(e.Type, b)
		}
	case "stream_event":
		s.countCall(e)
	case "system":
		if e.Subtype == "api_retry" && !s.loginFailed {
			s.emit(agent.Event{Kind: agent.Complaint, Text: fmt.Sprintf("The model call failed (%s); claude is making retry %d.", cmp.Or(e.Error, "no answer"), e.Attempt)})
		}
	case "result":
		s.result = &e
		total := usage.Tokens(tokens(s.total).atLeast(e.Usage))
		s.emit(agent.Event{Kind: agent.Used, Usage: usage.Usage{Tokens: &total, CostUSD: e.CostUSD}})
	case "rate_limit_event", "tool_progress", "keep_alive":
	default:
		s.emit(agent.Event{Kind: agent.Said, Text: string(line)})
	}
}

func (s *session) readBlock(role string, b block) {
	switch {
	case b.Type == "text" && role == "assistant":
		s.emit(agent.Event{Kind: agent.Said, Text: b.Text})
	case b.Type == "tool_use":
		path := strings.TrimPrefix(b.Input.FilePath, s.dir+string(filepath.Separator))
		s.emit(agent.Event{Kind: agent.UsedTool, Text: b.Name + " " + cmp.Or(b.Input.Command, path, b.Input.Pattern, b.Input.URL, b.Input.Description)})
	case b.Type == "tool_result" && b.IsError:
		s.emit(agent.Event{Kind: agent.Complaint, Text: b.Content})
	}
}

// countCall takes usage from the raw stream: the assistant events repeat it, and with a stale output count.
func (s *session) countCall(e event) {
	switch e.Stream.Type {
	case "message_start":
		s.opened[e.Parent] = e.Stream.Message
	case "message_delta":
		opened := s.opened[e.Parent]
		used := usage.Tokens(opened.Usage.atLeast(e.Stream.Usage))
		s.total, s.byModel[opened.Model] = s.total.Plus(used), s.byModel[opened.Model].Plus(used)
		delete(s.opened, e.Parent)
		s.emit(agent.Event{Kind: agent.Used, Usage: usage.Usage{Tokens: new(s.total), Partial: true}, ByModel: s.byModel})
	}
}
