package local

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"specdeck/core/agent"
	"specdeck/core/model"
	"specdeck/core/phrase"
	"specdeck/core/usage"
)

const (
	longestLine  = 16 << 10
	longestTrace = 8 << 10
)

// reporter turns what the model says and uses into events, none of which holds a key.
type reporter struct {
	emit    func(agent.Event)
	secrets model.Secrets
	model   string

	unsaid  string // the line that is still arriving
	aside   string // the tag that ends the thought or tool call in which the text now is
	used    *usage.Tokens
	lacking bool // some reply came without its figures
}

func (r *reporter) send(kind agent.EventKind, text string) {
	r.emit(agent.Event{Kind: kind, Text: r.secrets.Hide(text)})
}

// Piece passes on whole lines, and of the rest its whole words: half a key could not be recognised.
func (r *reporter) Piece(text string) {
	for piece := range strings.Lines(text) {
		if r.unsaid += piece; strings.HasSuffix(piece, "\n") {
			r.endLine()
		}
	}
	if !strings.ContainsFunc(text, unicode.IsSpace) && len(r.unsaid) < 2*longestLine {
		return
	}
	whole := strings.LastIndexFunc(r.unsaid, unicode.IsSpace)
	switch {
	case len(r.unsaid) >= 2*longestLine:
		r.endLine()
	case whole > longestLine:
		rest := r.unsaid[whole:]
		r.unsaid = r.unsaid[:whole]
		r.endLine()
		r.unsaid = rest
	case whole > 0:
		spoken, _ := withoutAsides(r.unsaid[:whole], r.aside)
		r.send(agent.Saying, spoken)
	}
}

func (r *reporter) endLine() {
	var spoken string
	spoken, r.aside = withoutAsides(strings.TrimRight(r.unsaid, "\r\n"), r.aside)
	r.unsaid = ""
	r.send(agent.Said, spoken)
}

func (r *reporter) endReply() {
	r.endLine()
	r.aside = ""
}

var asideStart = regexp.MustCompile("(?i)(?:^|[^`])(<(think|tool_call)>)")

// withoutAsides drops the model's thoughts and its calls in the text protocol. until is the closing tag still awaited.
func withoutAsides(line, until string) (spoken, stillUntil string) {
	for {
		if until != "" {
			end := regexp.MustCompile("(?i)" + until).FindStringIndex(line)
			if end == nil {
				return spoken, until
			}
			line = line[end[1]:]
		}
		start := asideStart.FindStringSubmatchIndex(line)
		if start == nil {
			return spoken + line, ""
		}
		spoken, until, line = spoken+line[:start[2]], "</"+line[start[4]:start[5]]+">", line[start[3]:]
	}
}

func (r *reporter) Retry(cause error, wait time.Duration, void model.Reply) {
	r.endReply()
	r.waste(void)
	said := fmt.Sprintf("The model server failed, as %s. It is tried again in %s.", cause, phrase.Span(wait.Round(time.Second)))
	r.send(agent.Complaint, said)
	if refusal, refused := errors.AsType[*model.RefusalError](cause); refused && refusal.Limited() {
		r.send(agent.Limited, refusal.Words)
	}
}

// Trace keeps the end of a long request, which is what is new in it.
func (r *reporter) Trace(what string) {
	r.send(agent.Traced, "DEBUG "+abridge(what, longestTrace))
}

// waste counts a reply that came to nothing. A request that was turned away has used nothing.
func (r *reporter) waste(void model.Reply) {
	if !void.Begun {
		return
	}
	r.lacking = r.lacking || void.Broken
	if r.count(void.Tokens, false); void.Broken && r.used == nil {
		r.emit(agent.Event{Kind: agent.Used, Usage: usage.Usage{Partial: true}, Lacking: true})
	}
}

// count adds one reply's tokens.
func (r *reporter) count(tokens *usage.Tokens, last bool) {
	switch {
	case tokens == nil:
		r.lacking = true
	case r.used == nil:
		r.used = new(*tokens)
	default:
		r.used = new(r.used.Plus(*tokens))
	}
	r.total(last)
}

// total is a running one, on which ceilings act, until the last.
func (r *reporter) total(last bool) {
	if r.used != nil {
		r.emit(agent.Event{Kind: agent.Used, Usage: usage.Usage{Tokens: r.used, Partial: !last}, Lacking: r.lacking, ByModel: map[string]usage.Tokens{r.model: *r.used}})
	}
}

// abridge keeps about limit bytes of text, from both of its ends.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/4], text[len(text)-(limit-limit/4):]
	return strings.ToValidUTF8(head+leftOut(len(text)-limit)+tail, "")
}

func leftOut(bytes int) string { return fmt.Sprintf("\n[%d bytes left out]\n", bytes) }
