package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"specdeck/core/usage"
)

// perCall is what every answer claims to have used.
var perCall = usage.Tokens{Input: 120, Output: 30, CacheWrite: 7, CacheRead: 500}

// Messages serves a script over Anthropic's Messages API. It keeps no conversation:
// the number of tool results in a request says which step is due.
type Messages struct {
	Script Script
	Dir    string        // the agent's working directory, as its tools take full paths
	Key    string        // any other key gets a 401
	Delay  time.Duration // how long each answer takes

	calls atomic.Int64
}

// Served returns the tokens of every answer so far.
func (m *Messages) Served() usage.Tokens {
	n := m.calls.Load()
	return usage.Tokens{Input: n * perCall.Input, Output: n * perCall.Output, CacheWrite: n * perCall.CacheWrite, CacheRead: n * perCall.CacheRead}
}

type request struct {
	Model    string            `json:"model"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Content content `json:"content"`
	} `json:"messages"`
}

type content []struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// UnmarshalJSON also takes the short form, a bare string.
func (c *content) UnmarshalJSON(data []byte) error {
	type blocks content
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	return json.Unmarshal(data, (*blocks)(c))
}

func (m *Messages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req request
	switch {
	case r.Header.Get("X-Api-Key") != m.Key:
		refuse(w, http.StatusUnauthorized, "authentication_error")
	case r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&req) != nil:
		refuse(w, http.StatusBadRequest, "invalid_request_error")
	default:
		select {
		case <-time.After(m.Delay):
			m.answer(w, req.Model, m.due(req))
		case <-r.Context().Done():
		}
	}
}

func refuse(w http.ResponseWriter, status int, kind string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":"refused by the scripted model"}}`, kind)
}

func (m *Messages) due(req request) Step {
	var prompt strings.Builder
	results := 0
	for i, message := range req.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				results++
			} else if i == 0 {
				prompt.WriteString(block.Text + "\n")
			}
		}
	}
	// A request without tools is a side call, such as for a title.
	if steps := m.Script(prompt.String()); len(req.Tools) > 0 && results < len(steps) {
		return steps[results]
	}
	return Step{Say: "Done."}
}

func (m *Messages) answer(w http.ResponseWriter, model string, step Step) {
	call := m.calls.Add(1)
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(format, args...))
	}
	index := 0
	block := func(start, delta string) {
		send("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		send("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		send("content_block_stop", `,"index":%d`, index)
		index++
	}
	opening := perCall
	opening.Output = 1
	send("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":`+
		`{"input_tokens":%d,"output_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d}}`,
		call, encode(model), opening.Input, opening.Output, opening.CacheWrite, opening.CacheRead)
	if step.Say != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(step.Say)+`}`)
	}
	reason := "end_turn"
	if step.Tool != NoTool {
		reason = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, call, step.Tool),
			`{"type":"input_json_delta","partial_json":`+encode(encode(m.input(step)))+`}`)
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, reason, perCall.Output)
	send("message_stop", "")
}

type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
	Command string `json:"command,omitempty"`
}

func (m *Messages) input(step Step) toolInput {
	path := filepath.Join(m.Dir, step.Path)
	switch step.Tool {
	case Shell:
		return toolInput{Command: step.Text}
	case Edit:
		return toolInput{Path: path, Old: step.Old, New: step.Text}
	default:
		return toolInput{Path: path, Content: step.Text}
	}
}

func encode[T string | toolInput](value T) string {
	data, _ := json.Marshal(value) // neither type can fail
	return string(data)
}
