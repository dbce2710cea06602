package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"specdeck/core/fault"
	"specdeck/core/openspec"
)

const unanswered = "(open)"

var (
	questionLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*##\s+(Q-[^\s:]+)\s*:\s*(.*?)\s*$`) })
	comment      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<!--.*?(-->|$)`) })
	fieldLine    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^- \**(Answered|Asked)\b[^:]*:`) })
	answerLine   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*[-*+]\s+\**Answer\**:\**\s*(.*?)\s*$`) })
)

// Question is something that an agent has put to a person, in OpenSpec Workbench's form.
type Question struct {
	ID, Text string
	Answer   string // empty while it is open

	answerAt int // the index of its answer's line, or of its own if it has none
}

// DecisionsFile is where a change keeps its questions and their answers.
func DecisionsFile(changeDir string) string { return changeDir + "/decisions.md" }

// QuestionsOf reads a change's questions, oldest first.
func QuestionsOf(root openspec.Root, change *openspec.Change) ([]Question, error) {
	if !slices.Contains(change.Files, DecisionsFile(change.Dir)) {
		return nil, nil
	}
	text, err := root.ReadText(DecisionsFile(change.Dir))
	return parseQuestions(splitLines(text)), err
}

func splitLines(text string) []string {
	return strings.Split(openspec.WithLF(text), "\n")
}

// parseQuestions takes an answer to run on to the next heading, field, rule or comment, as a person may type several lines.
func parseQuestions(lines []string) []Question {
	var questions []Question
	inside, answering, listing := false, false, false
	for i, line := range lines {
		last := len(questions) - 1
		switch question, answer := questionLine().FindStringSubmatch(line), answerLine().FindStringSubmatch(line); {
		case question != nil:
			questions, inside, answering = append(questions, Question{ID: question[1], Text: question[2], answerAt: i}), true, false
		case strings.HasPrefix(line, "#"):
			inside, answering = false, false
		case inside && answer != nil:
			questions[last].answerAt = i
			questions[last].Answer, answering = readAnswer(answer[1])
			listing = false
		case fieldLine().MatchString(line), strings.HasPrefix(line, "---"), strings.TrimSpace(line) == "***", strings.HasPrefix(strings.TrimSpace(line), "<!--"):
			answering = false
		case answering && strings.HasPrefix(line, "- ") && !listing && !continues(questions[last].Answer, line):
			answering = false
		case answering:
			listing = listing || strings.HasPrefix(line, "- ")
			questions[last].Answer = strings.TrimSpace(questions[last].Answer + " " + strings.TrimSpace(line))
		}
	}
	return questions
}

// continues reports whether a first item is part of the answer above it, and not a field or a list of choices of the person's own.
func continues(answer, item string) bool {
	said := strings.TrimRight(comment().ReplaceAllString(answer, ""), "*_ ")
	return strings.HasSuffix(said, ":") || said != "" && !strings.Contains(item, ":")
}

// readAnswer takes no comment for an answer. goesOn says that the next lines may hold more of it.
func readAnswer(text string) (answer string, goesOn bool) {
	switch said := strings.TrimSpace(comment().ReplaceAllString(text, "")); {
	case strings.EqualFold(said, unanswered):
		return "", false
	case said == "":
		return "", text == "" || strings.HasSuffix(text, "-->")
	}
	return text, true
}

// Unanswered keeps the open questions.
func Unanswered(questions []Question) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return q.Answer != "" })
}

// Ask appends a question of one line.
func Ask(root openspec.Root, changeDir string, q Question) error {
	return root.Edit(DecisionsFile(changeDir), func(text string) (string, error) {
		if text = strings.TrimRight(text, "\n"); text == "" {
			text = "# Decisions"
		}
		return fmt.Sprintf("%s\n\n## %s: %s\n- Answer: %s\n", text, q.ID, q.Text, unanswered), nil
	})
}

// Answer writes an answer of one line under an open question, and who gave it.
func Answer(root openspec.Root, changeDir, id, answer, by string) error {
	return root.Edit(DecisionsFile(changeDir), func(text string) (string, error) {
		lines := splitLines(text)
		open := Unanswered(parseQuestions(lines))
		i := slices.IndexFunc(open, func(q Question) bool { return q.ID == id })
		if i < 0 {
			return "", fault.New(fault.Refused, "%s has no open question %s", DecisionsFile(changeDir), id)
		}
		at, written := open[i].answerAt, "- Answer: "+answer+"\n- Answered by: "+by
		if questionLine().MatchString(lines[at]) {
			written = lines[at] + "\n" + written
		}
		lines[at] = written
		return strings.Join(lines, "\n"), nil
	})
}
