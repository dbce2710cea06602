package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// readResponses takes a request to OpenAI's Responses API.
func readResponses(r *http.Request) (question, error) {
	var req struct {
		Model string
		Tools []named
		Input []struct {
			Type, Role string
			Content    content
		}
	}
	err := json.NewDecoder(r.Body).Decode(&req)
	q := question{model: req.Model}
	q.offer(req.Tools...)
	for _, item := range req.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			q.results++
		} else if item.Role == "user" {
			q.hear(item.Content.String())
		}
	}
	return q, err
}

// writeResponses calls the tools that codex offers to gpt-5.5.
func writeResponses(w io.Writer, r reply) {
	item := func(fields string, args ...any) {
		sendEvent(w, "response.output_item.done", `,"item":{%s}`, fmt.Sprintf(fields, args...))
	}
	patch := func(body string) {
		item(`"type":"custom_tool_call","call_id":"call_%s","name":"apply_patch","input":%s`, r.id, encode("*** Begin Patch\n"+body+"\n*** End Patch\n"))
	}
	sendEvent(w, "response.created", `,"response":{"id":"resp_%s"}`, r.id)
	if r.Say != "" {
		item(`"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]`, r.id, encode(r.Say))
	}
	switch r.Tool {
	case Shell:
		input := toolInput{Cmd: r.Text}
		if r.Escalate {
			input.Sandbox = "require_escalated"
		}
		item(`"type":"function_call","call_id":"call_%s","name":"exec_command","arguments":%s`, r.id, encode(encode(input)))
	case Write:
		patch("*** Add File: " + r.Path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(r.Text, "\n"), "\n", "\n+"))
	case Patch:
		patch(r.Text)
	default:
	}
	input := r.used.Input + r.used.CacheRead
	sendEvent(w, "response.completed", `,"response":{"id":"resp_%s","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d}}`,
		r.id, input, r.used.CacheRead, r.used.Output, reasoning, input+r.used.Output)
}
