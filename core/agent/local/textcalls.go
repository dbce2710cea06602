package local

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"specdeck/core/model"
)

// unnamed stands for the tool of a call that could not be read so far as to name one.
const unnamed = "unnamed"

var (
	callStart = regexp.MustCompile("(?i)(?:^|[^`])(<tool_call>)\\s*(?:```(?:json)?)?")
	callEnd   = regexp.MustCompile("(?i)^\\s*(?:```)?\\s*</tool_call>")
	bareCall  = regexp.MustCompile("(?i)(?:\\A\\s*|```(?:json)?\\s*)(\\{)")
	thought   = regexp.MustCompile(`(?is)\A\s*<think>.*?(?:</think>|\z)`)
	// thoughtEnd is a closing tag that is no part of a sentence, or of a call's JSON.
	thoughtEnd = regexp.MustCompile(`(?im)^</think>[ \t\r]*()$|</think>[ \t\r]*()(?:\n[ \t\r]*\n|\s*(?:<tool_call>\s*)?\{")`)
)

// textProtocol tells a model without native tool calls how to make one.
func textProtocol(tools []model.Tool) string {
	var text strings.Builder
	text.WriteString("To call a tool, end your reply with one line like this, and wait for the result:\n" +
		`<tool_call>{"name": "read_file", "input": {"path": "README.md"}}</tool_call>` + "\n\nThe tools:\n")
	for _, tool := range tools {
		input, _ := json.Marshal(tool.Parameters) // it holds nothing that could fail
		fmt.Fprintf(&text, "- %s: %s Its input: %s\n", tool.Name, tool.Description, input)
	}
	return text.String()
}

// inText rewrites a request so that it has only plain messages.
func inText(request model.Request) model.Request {
	plain := model.Request{Model: request.Model, System: request.System + "\n\n" + textProtocol(request.Tools)}
	var calls []model.Call
	for _, m := range request.Messages {
		parts := []string{m.Text}
		for i, result := range m.Results {
			parts = append(parts, fmt.Sprintf("<tool_result name=%q>\n%s\n</tool_result>", calls[i].Name, result.Text))
		}
		for _, call := range m.Calls {
			written := fmt.Sprintf(`{"name": %q, "input": %s}`, call.Name, call.Arguments)
			if call.Name == unnamed {
				written = call.Arguments
			}
			parts = append(parts, "<tool_call>"+written+"</tool_call>")
		}
		calls = m.Calls
		plain.Messages = append(plain.Messages, model.Message{Role: m.Role, Text: strings.TrimSpace(strings.Join(parts, "\n"))})
	}
	return plain
}

// withoutThought also drops one whose opening tag a chat template has put in the prompt.
func withoutThought(text string) string {
	if end := thoughtEnd.FindStringSubmatchIndex(text); end != nil && !strings.Contains(strings.ToLower(text[:end[0]]), "<think>") {
		return text[max(end[2], end[4]):]
	}
	return thought.ReplaceAllString(text, "")
}

// readCalls splits a reply into its words and the calls that follow them.
// What comes after the calls is dropped: a small model goes on to make up their results. cut says that this held a call.
func readCalls(text string, tools []string) (words string, calls []model.Call, cut bool) {
	first := callStart.FindStringSubmatchIndex(text)
	if first == nil {
		words, calls = readBareCall(text, tools)
		return words, calls, false
	}
	words = strings.TrimSpace(text[:first[2]])
	for start := first; start != nil; {
		call, rest, whole := decodeCall(text[start[1]:])
		if calls = append(calls, call); !whole {
			break
		}
		text = strings.TrimSpace(callEnd.ReplaceAllString(rest, ""))
		if start = callStart.FindStringSubmatchIndex(text); start != nil && start[2] > 0 {
			return words, calls, true
		}
	}
	return words, calls, false
}

// readBareCall takes a call without its tags, if it ends the reply and names a real tool.
func readBareCall(text string, tools []string) (words string, calls []model.Call) {
	for _, start := range bareCall.FindAllStringSubmatchIndex(text, -1) {
		call, rest, whole := decodeCall(text[start[2]:])
		if whole && slices.Contains(tools, call.Name) && call.Arguments != "" && strings.Trim(rest, "` \t\r\n") == "" {
			return strings.TrimSpace(text[:start[0]]), []model.Call{call}
		}
	}
	return text, nil
}

// decodeCall goes by the JSON and not by the closing tag, which a file's content may hold too.
func decodeCall(text string) (call model.Call, rest string, whole bool) {
	var written struct {
		Name                         string
		Input, Arguments, Parameters json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&written) != nil {
		body, _, _ := strings.Cut(text, "</tool_call>")
		return model.Call{Name: unnamed, Arguments: strings.TrimSpace(body)}, "", false
	}
	call.Name = written.Name
	for _, arguments := range []json.RawMessage{written.Parameters, written.Arguments, written.Input} {
		if arguments != nil && json.Unmarshal(arguments, &call.Arguments) != nil { // it may be an object, or one in a string
			call.Arguments = string(arguments)
		}
	}
	return call, text[decoder.InputOffset():], true
}
