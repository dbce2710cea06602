package scripted

import (
	"regexp"
	"strings"

	"specdeck/core/stage"
)

// brief is a specdeck prompt, read back. A script knows nothing that the prompt does not say.
type brief struct {
	change, dir string
	stage       stage.Name
	note        string
	quotes      []quote
}

type quote struct{ name, text string }

func readBrief(prompt string) brief {
	field := func(pattern string) string {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(prompt); match != nil {
			return match[1]
		}
		return ""
	}
	b := brief{
		change: field(`(?m)^Change: (.*)$`), dir: field(`(?m)^Folder: (.*)$`), stage: stage.Name(field(`(?m)^Stage: (.*)$`)),
		note: field(`(?m)^# A note from the person.*\n(.*)$`),
	}
	tag := field(`<(data-\w+)>`)
	for _, match := range regexp.MustCompile(`(?s)<`+tag+` name="([^"]*)">\n(.*?)\n</`+tag+`>`).FindAllStringSubmatch(prompt, -1) {
		b.quotes = append(b.quotes, quote{name: match[1], text: match[2]})
	}
	return b
}

func (b brief) quoted(name string) (string, bool) {
	for _, q := range b.quotes {
		if q.name == name {
			return q.text, true
		}
	}
	return "", false
}

type task struct{ id, text string }

func (b brief) tasks(list string) []task {
	var tasks []task
	text, _ := b.quoted(list)
	for line := range strings.Lines(text) {
		id, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "- "), " ")
		tasks = append(tasks, task{id: id, text: rest})
	}
	return tasks
}

// boxOf finds the document and the line in which a task has its empty box.
func (b brief) boxOf(t task) (path, line string) {
	for _, q := range b.quotes {
		if !strings.HasPrefix(q.name, b.dir+"/") {
			continue
		}
		for line := range strings.Lines(q.text) {
			numbered := strings.HasPrefix(t.id, "#") || strings.Contains(line, t.id)
			if line = strings.TrimSpace(line); numbered && strings.Contains(line, "[ ]") && strings.HasSuffix(line, t.text) {
				return q.name, line
			}
		}
	}
	return "", ""
}
