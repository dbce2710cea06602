package gate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"specdeck/core/phrase"
)

const mostSignals = 10

// A model may dress the line as a list item, a quotation or in bold.
var (
	questionSignal = signal(`(question|blocker) for the operator[*_]*:`)
	pleaSignal     = signal(`exemption request[*_]*:?[*_\s]*(F\d+)[*_]*\s*[:–—-]?`)
	noQuestion     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(none|n/a|nothing|no (question|blocker)s?)( (at this time|at present|at the moment|for now|right now|so far|currently))?$`)
	})
)

func signal(opening string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[-*_>#\d. \t]*` + opening + `[*_ \t]*(\S.*)$`)
	})
}

// QuestionsIn returns the questions and blockers in an agent's message.
func QuestionsIn(message string) []string {
	var questions []string
	for _, match := range questionSignal().FindAllStringSubmatch(phrase.Plain(message), mostSignals) {
		text := phrase.Line(match[2], 2*maxField)
		if noQuestion().MatchString(strings.Trim(text, ".*_() ")) {
			continue
		}
		if strings.EqualFold(match[1], "blocker") {
			text = "Blocked: " + text
		}
		if !slices.Contains(questions, text) {
			questions = append(questions, text)
		}
	}
	return questions
}

// PleasIn returns the reason for each exemption that a message asks for, by the finding's name.
func PleasIn(message string) map[string]string {
	pleas := map[string]string{}
	for _, match := range pleaSignal().FindAllStringSubmatch(phrase.Plain(message), -1) {
		pleas[strings.ToUpper(match[1])] = phrase.Line(match[2], maxField)
	}
	return pleas
}
