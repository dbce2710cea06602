// Package phrase words counts, lists and spans of time, and makes outside text safe to print.
package phrase

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Count gives "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List gives "a, b and c", with conjunction before the last item. A long list is cut short.
func List[S ~string](items []S, conjunction string) string {
	words := make([]string, 0, len(items))
	for _, item := range items {
		words = append(words, string(item))
	}
	words = Few(words, 12)
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}

// Few keeps a list to most items, the last of which then counts the rest.
func Few(items []string, most int) []string {
	if len(items) <= most {
		return items
	}
	return append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
}

// Span gives a duration in its one natural unit. static/app.js words ages in the same way.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(d, 0)/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}

var terminalEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[@-_])`)
})

// Plain leaves valid UTF-8 with no terminal escapes, and no control characters but newline and tab.
func Plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = terminalEscape().ReplaceAllString(text, "")
	}
	// A progress bar redraws its line after a carriage return.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// Exact spells out what Plain would drop, and what would hide or reorder text, so that a person sees all of it.
func Exact(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Clip shortens text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Line makes text one plain line of about limit bytes.
func Line(text string, limit int) string {
	return Clip(strings.Join(strings.Fields(Plain(text)), " "), limit)
}

// Capital starts text with a capital, unless its first word is a name such as claude-cli or tasks.md.
func Capital(text string) string {
	if first, _, _ := strings.Cut(text, " "); first != "" && first != "specdeck" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// Sentence gives text a capital and a full stop, as a page shows an error.
func Sentence(text string) string {
	text = Capital(text)
	if text != "" && !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return text
}

// Bytes words a size in decimal units.
func Bytes(n int64) string {
	size, units := float64(n)/1000, []string{"kB", "MB", "GB", "TB"}
	for ; size >= 999.5 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	if size < 9.95 {
		return fmt.Sprintf("%.1f %s", size, units[0])
	}
	return fmt.Sprintf("%.0f %s", size, units[0])
}

// ShellWord quotes a word of a command that is shown, where a shell would need that.
func ShellWord(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./=:,+@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// ShellLine shows a command as one could type it.
func ShellLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = ShellWord(word)
	}
	return strings.Join(words, " ")
}

// Command sets a command off in a sentence. Each name fills a %s as one word, so that it can be pasted into a shell.
func Command(pattern string, names ...string) string {
	words := make([]any, len(names))
	for i, name := range names {
		words[i] = ShellWord(name)
	}
	return "`" + fmt.Sprintf(pattern, words...) + "`"
}
