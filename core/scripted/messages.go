package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
)

// readMessages takes a request to Anthropic's Messages API.
func readMessages(r *http.Request) (question, error) {
	var req struct {
		Model    string
		Tools    []named
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.NewDecoder(r.Body).Decode(&req)
	q := question{model: req.Model}
	q.offer(req.Tools...)
	for _, message := range req.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				q.results++
			} else if message.Role == "user" {
				q.hear(block.Text)
			}
		}
	}
	return q, err
}

func writeMessages(w io.Writer, r reply) {
	index := 0
	block := func(start, delta string) {
		sendEvent(w, "content_block_start", `,"index":%d,"content_block":%s`, index, start)
		sendEvent(w, "content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		sendEvent(w, "content_block_stop", `,"index":%d`, index)
		index++
	}
	sendEvent(w, "message_start", `,"message":{"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[],"usage":`+
		`{"input_tokens":%d,"output_tokens":1,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d}}`,
		r.id, encode(r.model), r.used.Input, r.used.CacheWrite, r.used.CacheRead)
	if r.Say != "" {
		block(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(r.Say)+`}`)
	}
	reason := "end_turn"
	if r.Tool != NoTool {
		reason = "tool_use"
		name, arguments := string(r.Tool), encode(claudeInput(r))
		if r.toBuiltIn() {
			name, arguments = builtInCall(r.Step)
		}
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, r.id, name), `{"type":"input_json_delta","partial_json":`+encode(arguments)+`}`)
	}
	if r.Truncated {
		reason = "max_tokens"
	}
	sendEvent(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, reason, r.used.Output)
	sendEvent(w, "message_stop", "")
}

func claudeInput(r reply) toolInput {
	path := filepath.Join(r.dir, r.Path)
	switch r.Tool {
	case Shell:
		return toolInput{Command: r.Text}
	case Delegate:
		return toolInput{Description: "A scripted subagent", Prompt: r.Text}
	case Edit:
		return toolInput{Path: path, Old: r.Old, New: r.Text}
	default:
		return toolInput{Path: path, Content: r.Text}
	}
}
