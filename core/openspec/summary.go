package openspec

import (
	"strings"
	"unicode/utf8"
)

const maxSummaryRunes = 240

// summarize returns the opening of a proposal's Why as plain text, or else of the proposal itself.
func summarize(proposal string) string {
	all := splitLines(proposal)
	for i, l := range all {
		if _, why := cutPrefixFold(l.title(), "Why"); why && l.level > 0 {
			return shorten(plainText(firstParagraph(all[i+1:], l.level)))
		}
	}
	return shorten(plainText(firstParagraph(all, 0)))
}

// firstParagraph looks no further than the next heading of the given level or a higher rank.
func firstParagraph(all lines, level int) string {
	commented := all.commented()
	var parts []string
	for i, l := range all {
		prose := !l.fenced && !commented[i] && l.level == 0 && !blank(l.text)
		if len(parts) > 0 && (!prose || isListItem(l.text)) || l.level > 0 && l.level <= level {
			break
		}
		if !prose {
			continue
		}
		text := strings.TrimLeft(trim(l.text), "> ")
		if isListItem(text) {
			text, _ = cutListMarker(text)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// plainText drops bold marks, backticks and link targets.
func plainText(markdown string) string {
	var plain strings.Builder
	for i, part := range strings.Split(markdown, "`") {
		if i%2 == 0 {
			part = withoutLinks(strings.ReplaceAll(part, "**", ""))
		}
		plain.WriteString(part)
	}
	return plain.String()
}

func withoutLinks(text string) string {
	var plain strings.Builder
	for {
		before, rest, linked := strings.Cut(text, "](")
		_, after, closed := strings.Cut(rest, ")")
		if !linked || !closed {
			return plain.String() + text
		}
		if open := strings.LastIndexByte(before, '['); open >= 0 {
			before = before[:open] + before[open+1:]
		}
		plain.WriteString(before)
		text = after
	}
}

// shorten keeps up to two sentences that fit on a card, or else as many words as fit.
func shorten(text string) string {
	text = strings.ToValidUTF8(strings.Join(strings.FieldsFunc(text, isSpace), " "), "\uFFFD")
	runes, sentences, sentenceEnd := 0, 0, 0
	for i, r := range text {
		if runes++; runes > maxSummaryRunes {
			if sentenceEnd > 0 {
				return text[:sentenceEnd]
			}
			if space := strings.LastIndexByte(text[:i], ' '); space > i/2 {
				i = space
			}
			return text[:i] + "…"
		}
		end := i + utf8.RuneLen(r)
		if strings.ContainsRune("。！？", r) || strings.ContainsRune(".!?", r) && opensSentence(text[end:]) {
			if sentences, sentenceEnd = sentences+1, end; sentences == 2 {
				return text[:end]
			}
		}
	}
	return text
}

func opensSentence(rest string) bool {
	return len(rest) > 1 && rest[0] == ' ' && (rest[1] < 'a' || rest[1] > 'z')
}
