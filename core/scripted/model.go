package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"specdeck/core/usage"
)

// UnknownModel is the one model name that gets a 404.
const UnknownModel = "no-such-model"

const overflow = "context_length_exceeded"

// perCall is what every answer claims to have used, where its format has all four figures.
var perCall = usage.Tokens{Input: 120, Output: 30, CacheWrite: 7, CacheRead: 500}

// reasoning is the part of each answer's output that counts as thought, where a format tells them apart.
const reasoning = 10

// Model serves a script in the wire format that a request's path asks for. It keeps no conversation:
// the number of tool results since a request's last prompt says which step is due.
type Model struct {
	Script Script
	Dir    string        // the agent's working directory, as its tools take full paths
	Key    string        // any other key gets a 401
	Delay  time.Duration // how long each answer takes
	// BreaksAt, if set, is the step of a script that gets a 400, counted from 1.
	BreaksAt int
	// OverflowsAt, if set, is the step that is refused once, as too long for the context.
	OverflowsAt int
	// KeepsOverflowing refuses every request that offers tools in that way.
	KeepsOverflowing bool

	mu      sync.Mutex
	calls   int
	served  usage.Tokens
	longest int
	offered []string
	limit   Limit

	overflowed atomic.Bool
}

// question is what a request comes down to in any format.
type question struct {
	model, prompt string
	tools         []string
	prompts       int // more than one in a conversation that was resumed
	results       int
	inText        bool // it has the tools in its system prompt
}

// hear takes a user's message. Agents add some of their own, which are no new prompt.
func (q *question) hear(text string) {
	switch {
	case q.toBuiltIn() && q.prompts > 0:
		q.results++ // that agent resumes nothing, so this is its answer to a step
	case strings.Contains("\n"+text, "\nStage: "):
		q.prompt, q.prompts, q.results = text, q.prompts+1, 0
	}
}

// reply is one answer, before it is put in a format.
type reply struct {
	question
	Step
	id, dir string
	used    usage.Tokens
}

// format is one vendor's API, together with the tools of the agents that speak it.
type format struct {
	pathEnd     string
	tools       []Tool
	cacheWrites bool
	read        func(*http.Request) (question, error)
	write       func(io.Writer, reply)
}

const responsesPath = "/v1/responses"

var formats = []format{
	{"/v1/messages", []Tool{Read, Write, Edit, Shell, Delegate}, true, readMessages, writeMessages},
	{responsesPath, []Tool{Write, Shell, Patch}, false, readResponses, writeResponses},
	{"/v1/chat/completions", []Tool{Write, Shell, Delegate}, false, readChat, writeChat},
	{geminiMethod, []Tool{Write, Shell, EnterPlan, ExitPlan}, false, readGemini, writeGemini},
}

// Served returns the tokens of every answer so far.
func (m *Model) Served() usage.Tokens {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.served
}

// LongestConversation returns the most prompts that one request has held.
func (m *Model) LongestConversation() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.longest
}

// Offered returns the tools of the latest request that was answered.
func (m *Model) Offered() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.offered
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	keys := []string{r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
	if !slices.Contains(keys, m.Key) {
		refuse(w, http.StatusUnauthorized, "authentication_error")
		return
	}
	i := slices.IndexFunc(formats, func(f format) bool { return strings.HasSuffix(r.URL.Path, f.pathEnd) })
	if i < 0 {
		refuse(w, http.StatusBadRequest, "unknown_endpoint")
		return
	}
	f := formats[i]
	q, err := f.read(r)
	switch step := m.due(q); {
	case err != nil || m.BreaksAt > 0 && q.results+1 >= m.BreaksAt:
		refuse(w, http.StatusBadRequest, "invalid_request_error")
	case q.results+1 == m.OverflowsAt && !m.overflowed.Swap(true), m.KeepsOverflowing && len(q.tools) > 0:
		refuse(w, http.StatusBadRequest, overflow)
	case q.model == UnknownModel:
		refuse(w, http.StatusNotFound, "not_found_error")
	case m.limited(w, f, q):
	case step.Tool != NoTool && !q.toBuiltIn() && !slices.Contains(f.tools, step.Tool):
		refuse(w, http.StatusBadRequest, "tool_not_scripted_in_this_format")
	default:
		select {
		case <-time.After(m.Delay):
			w.Header().Set("Content-Type", "text/event-stream")
			f.write(w, m.charge(f, q, step))
		case <-r.Context().Done():
		}
	}
}

func (m *Model) due(q question) Step {
	// A request without tools is a side call, such as for a title.
	if steps := m.Script(q.prompt); q.inText && q.results < len(steps) {
		return asText(steps[q.results])
	} else if len(q.tools) > 0 && q.results < len(steps) {
		return steps[q.results]
	}
	return Step{Say: "Done."}
}

func (m *Model) charge(f format, q question, step Step) reply {
	used := perCall
	used.Input += step.Filled
	if !f.cacheWrites {
		used.CacheWrite = 0
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.served, m.longest = m.calls+1, m.served.Plus(used), max(m.longest, q.prompts)
	m.offered = q.tools
	return reply{question: q, Step: step, id: fmt.Sprint(m.calls), dir: m.Dir, used: used}
}

// refuse writes an error that each vendor's client can read.
func refuse(w http.ResponseWriter, status int, kind string) {
	var cause string
	switch { // opencode goes by the words alone
	case status == http.StatusTooManyRequests:
		cause = ": this would exceed your rate limit"
	case kind == overflow:
		cause = ": the maximum context length is 128000 tokens"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"code":%d,"message":"refused by the scripted model%s"}}`, kind, status, cause)
}

// sendEvent writes a named server-sent event. Its fields follow the type, each after a comma.
func sendEvent(w io.Writer, kind, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
}

// content is a message's blocks.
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

func (c content) String() string {
	var text strings.Builder
	for _, block := range c {
		text.WriteString(block.Text + "\n")
	}
	return text.String()
}

type named struct {
	Name string `json:"name"`
}

func (q *question) offer(tools ...named) {
	for _, tool := range tools {
		q.tools = append(q.tools, tool.Name)
	}
}

// toolInput has the arguments of every agent's tools. Each call sets those that its tool takes.
type toolInput struct {
	AgentType    string `json:"agent_type,omitempty"`
	SubagentType string `json:"subagent_type,omitempty"`
	Name         string `json:"name,omitempty"`
	Mode         string `json:"mode,omitempty"`
	Path         string `json:"file_path,omitempty"`
	CopilotPath  string `json:"path,omitempty"`
	OpencodePath string `json:"filePath,omitempty"`
	Content      string `json:"content,omitempty"`
	FileText     string `json:"file_text,omitempty"`
	Old          string `json:"old_string,omitempty"`
	New          string `json:"new_string,omitempty"`
	Command      string `json:"command,omitempty"`
	Cmd          string `json:"cmd,omitempty"`
	Sandbox      string `json:"sandbox_permissions,omitempty"`
	Description  string `json:"description,omitempty"`
	Prompt       string `json:"prompt,omitempty"`
}

func encode[T string | toolInput](value T) string {
	data, _ := json.Marshal(value) // neither type can fail
	return string(data)
}
