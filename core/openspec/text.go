package openspec

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const byteOrderMark = "\uFEFF"

// isSpace is JavaScript's whitespace, which is what OpenSpec trims and splits on.
func isSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || '\t' <= r && r <= '\r'
	}
	return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r)
}

func trim(s string) string      { return strings.TrimFunc(s, isSpace) }
func trimLeft(s string) string  { return strings.TrimLeftFunc(s, isSpace) }
func trimRight(s string) string { return strings.TrimRightFunc(s, isSpace) }
func blank(s string) bool       { return trimLeft(s) == "" }

func startsWithSpace(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return isSpace(r)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// length counts UTF-16 units, as OpenSpec's limits do.
func length(s string) int {
	units := 0
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// leading counts the bytes at the start of s that equal c.
func leading(s string, c byte) int {
	n := 0
	for n < len(s) && s[n] == c {
		n++
	}
	return n
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// cutPrefixFold is strings.CutPrefix for an ASCII prefix in any letter case.
func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// fold makes names equal that differ only in letter case, spacing or how their accents are encoded.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(norm.NFC.String(name), isSpace), " "))
}

// quoteBeside quotes a name, and says how it differs from one that looks the same.
func quoteBeside(name, other string) string {
	if name != other && norm.NFC.String(name) == norm.NFC.String(other) {
		return fmt.Sprintf("%q with its accents encoded otherwise", name)
	}
	return fmt.Sprintf("%q", name)
}

// indentOf returns the column at which a line's text starts.
func indentOf(text string) int {
	const tabStop = 4
	column := 0
	for _, r := range text {
		switch {
		case r == '\t':
			column += tabStop - column%tabStop
		case r == '\uFEFF':
		case isSpace(r):
			column++
		default:
			return column
		}
	}
	return column
}

func isUTF16(content string) bool {
	return strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff")
}
