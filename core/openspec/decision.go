package openspec

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

const (
	decisionFile    = "decision.md"
	earlierDecision = "## Earlier text of this file"
)

// Decision is why a change was turned down, by whom and when. A file written by hand may lack any of them.
type Decision struct {
	Reason string `json:"reason"`
	Who    string `json:"who,omitempty"`
	Date   string `json:"date,omitempty"` // YYYY-MM-DD
}

func (d Decision) text() string {
	text := "# Decision: rejected\n\n- Date: " + d.Date + "\n"
	if d.Who != "" {
		text += "- By: " + d.Who + "\n"
	}
	return text + "\n## Reason\n\n" + d.Reason + "\n"
}

// aboveEarlier puts a decision above whatever its file held before.
func aboveEarlier(text, earlier string) string {
	if blank(earlier) {
		return text
	}
	return strings.ReplaceAll(text+"\n"+earlierDecision+"\n\n", "\n", lineEnding(earlier)) + earlier
}

// pickDecisionFile takes decision.md in any letter case.
func pickDecisionFile(names []string) string {
	found := ""
	for _, name := range names {
		if strings.EqualFold(name, decisionFile) {
			found = max(found, name) // lower case sorts last
		}
	}
	return found
}

func findDecisionFile(c *Change) string {
	var names []string
	for _, file := range slices.Concat(c.tree.files, c.tree.unusable) {
		if path.Dir(file) == c.Dir {
			names = append(names, path.Base(file))
		}
	}
	if name := pickDecisionFile(names); name != "" {
		return c.Dir + "/" + name
	}
	return ""
}

// field reads "Key: value" under any markup, a row of a table, or a heading that is only a key. The key is in lower case.
func (l line) field() (key, value string) {
	text := strings.Replace(l.text, "：", ":", 1)
	if cells, isRow := strings.CutPrefix(text, "|"); isRow {
		text = strings.Replace(strings.TrimRight(cells, "| "), "|", ":", 1)
	}
	key, value, _ = strings.Cut(text, ":")
	return fold(bare(key)), trim(strings.TrimLeft(value, "*_ "))
}

// rejectionLine returns the line that says the change itself was turned down, or 0.
// A design's rejected alternatives, which stand under headings of their own, do not count.
func rejectionLine(all lines) int {
	commented := all.commented()
	aboutChange, expectVerdict := true, true
	for i, l := range all {
		if l.fenced || commented[i] || !l.hasWords() {
			continue
		}
		key, value := l.field()
		isVerdict := slices.Contains([]string{"decision", "status", "outcome", "verdict", "resolution", "result"}, key)
		if l.level > 1 {
			aboutChange = isVerdict && l.level == 2
		}
		switch {
		case !aboutChange:
		case isVerdict && turnsDown(value), expectVerdict && turnsDown(l.text) && !namesAlternative(key, value), saysChangeIsTurnedDown(l.text):
			return l.number
		case isVerdict && accepts(value), expectVerdict && accepts(l.text):
			return 0
		}
		expectVerdict = l.level == 1 || isVerdict && value == ""
	}
	return 0
}

// namesAlternative tells a design note's "Rejected: polling" from a verdict on the change.
func namesAlternative(key, value string) bool { return value != "" && !strings.Contains(key, " ") }

func accepts(text string) bool {
	first, _, _ := strings.Cut(fold(bare(text)), " ")
	return slices.Contains([]string{"accepted", "approved", "adopted"}, bare(first))
}

// turnsDown tells "Rejected." and "Declined, as…" from "Rejected alternatives".
func turnsDown(text string) bool {
	text = strings.ReplaceAll(fold(bare(text)), "’", "'")
	for _, verdict := range []string{"rejected", "reject", "declined", "turned down", "not accepted", "not approved", "withdrawn", "abandoned", "won't do", "won't fix", "wontfix", "will not do", "we will not do this", "we won't do this", "do not implement"} {
		rest, found := strings.CutPrefix(text, verdict)
		if !found {
			continue
		}
		next, _, _ := strings.Cut(trimLeft(rest), " ")
		if next == "" || !isLetter(next[0]) || slices.Contains([]string{"because", "as", "on", "by", "after", "since", "due", "for", "in"}, next) {
			return true
		}
	}
	return false
}

func saysChangeIsTurnedDown(text string) bool {
	words := strings.Fields(fold(bare(text)))
	if len(words) < 4 || words[0] != "this" && words[0] != "the" || words[1] != "change" && words[1] != "proposal" {
		return false
	}
	verdict := slices.IndexFunc(words[2:], func(word string) bool { return !slices.Contains([]string{"is", "was", "has", "been"}, word) })
	return verdict > 0 && turnsDown(strings.Join(words[2+verdict:], " "))
}

// parseDecision reads what Decision.text writes, and what people write by hand.
func parseDecision(text string) (d Decision, rejected bool) {
	all := splitLines(text)
	verdict := rejectionLine(all)
	if verdict == 0 {
		return Decision{}, false
	}
	if end := slices.IndexFunc(all, func(l line) bool { return l.text == earlierDecision }); end >= verdict {
		all = all[:end]
	}
	var prose []string
	for i, l := range all {
		switch key, value := l.field(); {
		case l.level > 0 && value == "" && (key == "reason" || key == "why"):
			d.Reason = trim(all[i+1:].String())
			return d, true
		case key == "date" && value != "":
			d.Date = cmp.Or(d.Date, value)
		case value != "" && slices.Contains([]string{"by", "who", "decided by", "rejected by", "author"}, key):
			d.Who = cmp.Or(d.Who, value)
		case key == "reason" && value != "":
			prose = append(prose, value)
		case l.level == 0 && l.hasWords() && (l.number != verdict || len(strings.Fields(l.text)) > 3):
			prose = append(prose, trim(l.text))
		}
	}
	d.Reason = strings.Join(prose, "\n")
	return d, true
}
