package openspec

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// isSegment reports whether name can only mean one entry of a folder.
func isSegment(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\\\x00")
}

// sortCollated sorts in the order of OpenSpec's listings, which is Unicode's and not the bytes'.
func sortCollated[T any](items []T, key func(T) string) {
	collator := collate.New(language.Und)
	slices.SortStableFunc(items, func(a, b T) int { return collator.CompareString(key(a), key(b)) })
}

// Nearest returns the candidate most like name, or "" if there is none.
// One that contains name, or is contained in it, comes before any other.
func Nearest(name string, candidates []string) string {
	const compared = 100 // runes; the distance is quadratic
	clip := func(s string) []rune {
		runes := []rune(s)
		return runes[:min(len(runes), compared)]
	}
	name = fold(name)
	best, bestScore := "", 0
	for i, candidate := range candidates {
		folded := fold(candidate)
		score := editDistance(clip(name), clip(folded))
		if score > 2 && !strings.Contains(folded, name) && !strings.Contains(name, folded) {
			score += compared
		}
		if i == 0 || score < bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// Meant is Nearest, unless that has too little in common with name.
func Meant(name string, candidates []string) string {
	const slips, longest = 2, 200
	nearest := Nearest(name, candidates)
	if len(name) > longest || !strings.Contains(fold(nearest), fold(name)) && editDistance([]rune(fold(name)), []rune(fold(nearest))) > max(slips, len(name)/3) {
		return ""
	}
	return nearest
}

// suggest opens a remedy with the name that may be meant.
func suggest(name string, candidates []string) string {
	if meant := Meant(name, candidates); meant != "" {
		return fmt.Sprintf("the nearest is %s, and ", quoteBeside(meant, name))
	}
	return ""
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, from := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, to := range b {
			if from != to {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
