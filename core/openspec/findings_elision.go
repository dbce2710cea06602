package openspec

import (
	"slices"
	"strings"
)

// checkElision holds when a MODIFIED block only points at text that it would in fact replace.
func (a mergeAudit) checkElision(old, proposed *Requirement, dropped lines) {
	const message = "%s, but MODIFIED replaces the whole of %q, so the text that it stands for would be deleted; copy that text in from the main spec"
	fresh := proposed.body().missingFrom(old.body())
	if i := slices.IndexFunc(fresh, line.standsForOldText); i >= 0 {
		a.hold(FindingElidedText, fresh[i].number, message, "`"+excerpt(fresh[i].text)+"` is a placeholder", old.Name).Lines = dropped.texts()
		return
	}
	hadText := map[string]bool{}
	for _, scenario := range old.Scenarios {
		hadText[scenario.Name] = slices.ContainsFunc(scenario.content, line.hasWords)
	}
	for _, scenario := range proposed.Scenarios {
		if hadText[scenario.Name] && !slices.ContainsFunc(scenario.content, line.hasWords) {
			a.hold(FindingElidedText, scenario.Line, message, "this scenario is empty", old.Name).Lines = dropped.texts()
			return
		}
	}
}

// standsForOldText recognises a line that is only "(unchanged)" or its like, or that has "the rest is unchanged" in it.
func (l line) standsForOldText() bool {
	if l.fenced || l.level > 0 {
		return false
	}
	if text := strings.Trim(l.text, " \t-*_()[]"); text == "..." || text == "…" || pointsAtOldText(plainWords(text)) {
		return true
	}
	// Beside other text a bare "(unchanged)" speaks of that text, and in a step so does "the rest", unless it is of the document.
	clauses := strings.FieldsFunc(l.text, func(r rune) bool { return strings.ContainsRune("()[].;…", r) })
	return slices.ContainsFunc(clauses, func(clause string) bool {
		words := plainWords(clause)
		has := func(some ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
		}
		return pointsAtOldText(words) && has("rest", "remaining", "remainder") && (!isListItem(l.text) || has("steps", "scenario", "scenarios", "requirement", "text"))
	})
}

func plainWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) || r == '_' })
}

func pointsAtOldText(words []string) bool {
	pointers := []string{"unchanged", "same", "before", "existing", "omitted", "above", "previously", "ditto"}
	filler := []string{"as", "the", "is", "are", "all", "no", "see", "keep", "kept", "rest", "remaining", "remainder", "of", "other", "remain", "remains", "stay", "stays",
		"content", "text", "steps", "scenario", "scenarios", "requirement", "behavior", "behaviour", "from", "in", "main", "spec"}
	if slices.Contains([]string{"no change", "no changes"}, strings.Join(words, " ")) {
		return true
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(filler, word) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(pointers, word) })
}
