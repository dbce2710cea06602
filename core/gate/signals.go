package gate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"specdeck/core/phrase"
)

const (
	mostSignals = 10
	// lineOpening allows for a list item, a quotation, a heading or bold type.
	lineOpening = `^[-*_>#\d. \t]*`
	forNow      = `( (at this time|at present|at the moment|for now|right now|so far|currently))?[)*_]*`
	noneToAsk   = `no (\w+ )?(question|blocker)s?|nothing (to (report|ask|raise|flag)|(is )?block\w*)`
	metWith     = `(( (was|were|are))? (identified|found|known|noted|encountered|open|outstanding|remain\w*|further|else))?`
)

var (
	questionSignal = pattern(`(?im)` + lineOpening + `(question|blocker)s? for the operator[*_]*(?::[*_ \t]*|[ \t]*$)()`)
	pleaSignal     = pattern(`(?im)` + lineOpening + `exemption request[*_]*:?[*_\s]*(F\d+)[*_]*\s*[:–—-]?[*_ \t]*(\S.*)$`)
	noQuestion     = pattern(`(?i)^[(*_]*((none|n/a|no (question|blocker)s?)` + forNow + `($|[.!,;]+[)*_]*( [^?]*)?$)|nothing` + forNow + `($|[.!]+[)*_]*( [^?]*)?$)|[)*_.!]*$)`)
	// emptySection is what a summary has under a heading that it only keeps for form's sake.
	emptySection = pattern(`(?i)^[^.!?]{0,30}\b(none|n/a|` + noneToAsk + `)` + metWith + forNow + `\s*([.!,;]|$)|` +
		`^[-*_( ]*(there (is|are) |(I|we) have )?(none|nothing|n/a|` + noneToAsk + `)` + metWith + forNow + `\s*([-–—.!,;:(]|$)|` +
		`^([^.!?]{0,30}\b(` + noneToAsk + `)|[-*_( ]*none` + metWith + ` (in|so|during|at|for))\b[^.!?:;]*[.!*_)]*$`)
	asking = pattern(`(?i)\?|\b(please|whether)\b|(^|[.!:] |\b(me|us|say|choose|decide|know|confirm|specify|(un)?(clear|sure)) )which\b`)
	// afterthought finds what makes a "None" a question after all.
	afterthought = pattern(`(?i)^.*\b(but|however|though|although|except|unless|apart from|confirm (that|whether))\b` +
		`|(\n|\. )[ \t]*(but|however|unable to|cannot|could not)\b|\b((I|we) (cannot|\w+ unable)|(I|we|it) could not|could not be (run|done|tested|verified|checked|built|installed|applied|completed)|please (confirm|provide))\b`)
	// prose ends at a list or a blank line.
	prose     = pattern(`^.*(\n[ \t]*\pL.*)*`)
	paragraph = pattern(`^.*(\n[ \t]*[^\s\x60~].*|\n\s*([-*+]|\w+[.)]) .*)*`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// QuestionsIn returns the questions and blockers in an agent's message, each as one line.
// One runs on to the end of its paragraph, and through a list of choices after that.
func QuestionsIn(message string) []string {
	var questions []string
	message = phrase.Plain(message)
	found := questionSignal().FindAllStringSubmatchIndex(message, mostSignals)
	for i, at := range found {
		rest := message[at[4]:]
		if i+1 < len(found) {
			rest = message[at[4]:found[i+1][0]]
		}
		rest = strings.TrimSpace(rest)
		text := phrase.Line(paragraph().FindString(rest), 2*maxField)
		blocker, heading := strings.EqualFold(message[at[2]:at[3]], "blocker"), !strings.Contains(message[at[3]:at[4]], ":")
		none := noQuestion().MatchString(text) || heading && emptySection().MatchString(text) && !strings.Contains(text, "?")
		if none && !afterthought().MatchString(prose().FindString(rest)) {
			continue
		}
		if heading && (strings.HasPrefix(text, "#") || !blocker && !asking().MatchString(text)) {
			continue
		}
		if blocker {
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
