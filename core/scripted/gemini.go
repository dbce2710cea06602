package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"strings"
)

const geminiMethod = ":streamGenerateContent"

// readGemini takes a request to the Gemini API, which names the model in its path.
func readGemini(r *http.Request) (question, error) {
	var req struct {
		Tools    []struct{ FunctionDeclarations []named }
		Contents []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *named
			}
		}
	}
	err := json.NewDecoder(r.Body).Decode(&req)
	q := question{model: strings.TrimSuffix(path.Base(r.URL.Path), geminiMethod)}
	for _, tool := range req.Tools {
		q.offer(tool.FunctionDeclarations...)
	}
	for _, message := range req.Contents {
		for _, part := range message.Parts {
			if part.FunctionResponse != nil {
				q.results++
			} else if message.Role == "user" {
				q.hear(part.Text)
			}
		}
	}
	return q, err
}

// writeGemini sends words a line at a time, as gemini passes each piece on for its reader to join.
func writeGemini(w io.Writer, r reply) {
	var parts []string
	for line := range strings.Lines(r.Say) {
		parts = append(parts, `{"text":`+encode(line)+`}`)
	}
	const call = `{"functionCall":{"name":%q,"args":%s}}`
	switch r.Tool {
	case Shell:
		parts = append(parts, fmt.Sprintf(call, "run_shell_command", encode(toolInput{Command: r.Text})))
	case Write:
		parts = append(parts, fmt.Sprintf(call, "write_file", encode(toolInput{Path: filepath.Join(r.dir, r.Path), Content: r.Text})))
	case EnterPlan, ExitPlan:
		parts = append(parts, fmt.Sprintf(call, r.Tool, r.Text))
	default:
	}
	input := r.used.Input + r.used.CacheRead
	for i, part := range parts {
		var finish, counts string
		if i == len(parts)-1 && !r.Broken {
			if finish = `,"finishReason":"STOP"`; r.Truncated {
				finish = `,"finishReason":"MAX_TOKENS"`
			}
			counts = fmt.Sprintf(`,"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,"candidatesTokenCount":%d,"thoughtsTokenCount":%d,"totalTokenCount":%d}`,
				input, r.used.CacheRead, r.used.Output-reasoning, reasoning, input+r.used.Output)
		}
		fmt.Fprintf(w, `data: {"candidates":[{"index":0,"content":{"role":"model","parts":[%s]}%s}],"modelVersion":%s%s}`+"\n\n", part, finish, encode(r.model), counts)
	}
}
