// Package intent says what can be asked of a workspace, and reads that from a plain English sentence.
package intent

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"specdeck/core/openspec"
)

// Verb is one thing that can be asked.
type Verb string

// The verbs, under the names of OpenSpec's commands.
const (
	List     Verb = "list"
	Show     Verb = "show"
	Status   Verb = "status"
	Validate Verb = "validate"
	New      Verb = "new"
	Archive  Verb = "archive"
)

// Specs is the name with which a List gives the specs in place of the changes.
const Specs = "specs"

// Looking lists the verbs that change nothing.
func Looking() []Verb { return []Verb{List, Show, Status, Validate} }

// All lists every verb.
func All() []Verb { return append(Looking(), New, Archive) }

// Order is a verb, and the change or spec that it is about.
type Order struct {
	Verb Verb   `json:"command"`
	Name string `json:"name,omitempty"`
}

func (o Order) String() string { return strings.TrimSpace(string(o.Verb) + " " + o.Name) }

// Each pattern is matched against a sentence's slug.
const (
	courtesy = `^(?:please-|now-|go-ahead-and-|(?:can|could|would|will)-you-)*`
	listing  = `^(?:list|(?:(?:show|tell|what-is|what-s)-(?:me-)?(?:the-)?)?status|(?:list|show|what-are|what|which)(?:-me)?(?:-all)?(?:-of)?(?:-the|-my|-our)?(?:-active|-open|-current|-existing)?(?:-openspec)?` +
		`-(proposals|changes|specs)(?:-are-(?:there|open|active)|-do-(?:we|i)-have|-exist)?(?:-here|-in-(?:this|the|my|our)-(?:project|repo|repository|workspace))?)$`
	status   = `^(?:(?:what-is-|what-s-|whats-|(?:show|tell|give)-(?:me-)?|check-)?(?:the-)?status-(?:of-|for-)?(.+)|how-is-(.+)-(?:going|doing))$`
	filing   = `^archive-(.+)$`
	steering = `^(stop|cancel|abort|halt|kill|land|run|start|restart|resume|continue|reject|queue|verify|apply)-(?:the-)?(?:change-|run-of-|work(?:ing)?-on-|running-)?(.+)$`
	doing    = `^(review|implement|finish|do|build|work-on|retry|pause|merge|ship|discard|roll-back)-(?:the-)?(?:change-)?(.+)$`
	sweeping = `^(?:help|(?:stop|cancel|abort|halt|kill|pause|land|run|start|resume|continue|queue|verify|validate|review|implement)(?:-(?:everything|all|it|(?:all-|every-)?(?:of-)?(?:the-|my-|our-)?(?:changes?|proposals?|runs?|specs?|agents?|queue|workspace)))?)(?:-now)?$`
	checking = `^check-(?:whether|if)-`
	looking  = `^(show|validate)-(?:me-)?(.+)$`
	question = `^(?:(?:what|why|how|which|who|where|is|are|does|do|don|did|tell|explain|describe|summari[sz]e|show-me|give-me|(?:see|find-out)-(?:whether|if))-|` +
		`(?:list|show|check|display|get)-(?:.+-)?(?:proposals?|changes|specs|status|archived?|tasks)(?:-|$)|(?:list|show|check|get)-(?:.+-)?spec$)`
	work = `^(?:add|allow|build|change|convert|create|delete|disable|drop|enable|fix|implement|improve|introduce|make|migrate|move|propose|` +
		`refactor|remove|rename|replace|rewrite|split|support|update|upgrade|write)-`
	wish     = `^i-(?:want|need|would-like|d-like)-(?:you-)?to-`
	preamble = `^(?:(?:create|make|write|draft)-(?:an?-)?(?:new-)?(?:openspec-)?(?:proposal|change)-(?:for|to|that|called|named)-|propose-|i-(?:want|need|would-like)-(?:to-)?)`
)

const nameIt = "To make a new change of these words, give it a name"

// ErrQuestion marks a sentence that asks for no work, and that only a model can answer.
var ErrQuestion = errors.New("without a model, specdeck answers only “list the proposals” and “what is the status of NAME”. " + nameIt)

// ErrPartOfAName marks a sentence that only hints at the change that it is about.
var ErrPartOfAName = errors.New("give the whole name")

// noWorkError is an ErrQuestion in other words.
type noWorkError struct{ reason string }

func (n *noWorkError) Error() string { return n.reason }

func (n *noWorkError) Is(target error) bool { return target == ErrQuestion }

// Demands reports whether a sentence plainly asks for something to be done, so that an answer in words will not do.
func Demands(sentence string) bool {
	slug := withoutCourtesy(openspec.Slug(sentence))
	return regexp.MustCompile(work+"|"+filing).MatchString(slug) || !endsAsQuestion(sentence) && regexp.MustCompile(work).MatchString(withoutWish(slug))
}

func withoutWish(slug string) string { return regexp.MustCompile(wish).ReplaceAllString(slug, "") }

func withoutCourtesy(slug string) string {
	return strings.TrimSuffix(regexp.MustCompile(courtesy).ReplaceAllString(slug, ""), "-please")
}

// Read makes an order of a sentence, given the names of the active changes. It refuses to guess.
// Where only the name is in doubt, the order that comes with the error has its verb.
func Read(sentence string, changes []string) (Order, error) {
	first, _, _ := strings.Cut(strings.TrimSpace(sentence), " ")
	if openspec.Slug(first) == "" {
		return Order{}, notEnglish(sentence)
	}
	whole := strings.TrimPrefix(openspec.Slug(sentence), "now-")
	slug := withoutCourtesy(whole)
	match := func(pattern string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(slug) }
	if m := match(listing); m != nil && m[1] == Specs {
		return Order{List, Specs}, nil
	} else if m != nil {
		return Order{Verb: List}, nil
	}
	if m := match(status); m != nil {
		return about(Status, m[1]+m[2], changes)
	}
	if m := match(filing); m != nil {
		return about(Archive, m[1], changes)
	}
	if err := ownCommand(withoutWish(slug), changes); err != nil {
		return Order{}, err
	}
	named := func(change string) bool { return Names(sentence, change) }
	if match(checking) != nil && (strings.Contains(sentence, "?") || slices.ContainsFunc(changes, named)) { // "check if the email is valid" is work to do
		return Order{}, ErrQuestion
	}
	if m := match(looking); m != nil { // "validate email addresses" is work to do
		order, err := about(Verb(m[1]), m[2], changes)
		if spelledAsName := strings.Contains(m[2], "-") && strings.Contains(sentence, m[2]); err == nil && Names(sentence, order.Name) || err != nil && spelledAsName {
			return order, err
		}
	}
	if name := barelyNamed(sentence, changes); name != "" {
		return Order{}, &noWorkError{name + " is a change already: use its card, or one of the commands that `specdeck --help` lists. " + nameIt}
	}
	if match(question) != nil || endsAsQuestion(sentence) && strings.HasPrefix(whole, slug) {
		return Order{}, ErrQuestion
	}
	return Order{New, nameFor(regexp.MustCompile(preamble).ReplaceAllString(slug, ""))}, nil
}

func endsAsQuestion(sentence string) bool {
	return regexp.MustCompile(`[?？؟]\s*$`).MatchString(sentence)
}

func notEnglish(sentence string) error {
	const reason = "without a model, specdeck reads only English. " + nameIt
	if endsAsQuestion(sentence) {
		return &noWorkError{reason}
	}
	return errors.New(reason)
}

// ownCommand refuses a sentence that steers what exists.
func ownCommand(slug string, changes []string) error {
	steered, done := regexp.MustCompile(steering).FindStringSubmatch(slug), regexp.MustCompile(doing).FindStringSubmatch(slug)
	for _, name := range changes {
		var verb string
		if steered != nil && strings.HasPrefix(steered[2]+"-", openspec.Slug(name)+"-") {
			verb = steered[1]
		} else if done != nil && (done[2] == openspec.Slug(name) || done[2] == openspec.Slug(name)+"-change") {
			verb = strings.ReplaceAll(done[1], "-", " ")
		}
		if strings.HasPrefix(slug, "archive-") && holds(slug, openspec.Slug(name)) { // it was only wished for
			return &noWorkError{"to have that done, ask “archive " + name + "”. " + nameIt}
		}
		if verb != "" {
			return &noWorkError{"ask does not " + verb + " a change: use the card of " + name + ", or one of `specdeck run`, `stop`, `land`, `queue` and `reject`. " + nameIt}
		}
	}
	if regexp.MustCompile(sweeping).MatchString(slug) {
		return &noWorkError{"that has a command of its own, which `specdeck --help` lists. " + nameIt}
	}
	return nil
}
