package intent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"specdeck/core/openspec"
)

// barelyNamed finds the change in a sentence that is only a word and a name, spelled with its hyphens.
func barelyNamed(sentence string, changes []string) string {
	words := strings.Fields(sentence)
	for _, name := range changes {
		if len(words) <= 2 && strings.Contains(name, "-") && slices.ContainsFunc(words, func(word string) bool { return openspec.Slug(word) == openspec.Slug(name) }) {
			return name
		}
	}
	return ""
}

// about finds the change that words name: in whole, or as a part of just one.
func about(verb Verb, words string, changes []string) (Order, error) {
	bare := regexp.MustCompile(`^(?:the-)?(?:(?:change|proposal)-)?|-(?:change|proposal)$`).ReplaceAllString(words, "")
	var partly []string
	for _, name := range changes {
		if slug := openspec.Slug(name); slug == words || slug == bare {
			return Order{verb, name}, nil
		} else if holds(slug, bare) {
			partly = append(partly, name)
		}
	}
	if len(partly) == 1 && verb != Archive {
		return Order{verb, partly[0]}, nil
	}
	if len(partly) > 0 {
		return Order{Verb: verb}, fmt.Errorf("%q could be %s: %w", bare, strings.Join(partly, " or "), ErrPartOfAName)
	}
	return Order{Verb: verb}, fmt.Errorf("no active change is called %q: `specdeck list` shows them. %s", bare, nameIt)
}

// Names reports whether a sentence spells out a change's name.
func Names(sentence, change string) bool {
	return openspec.Slug(change) != "" && holds(strings.Join(slugsOf(sentence), "-"), openspec.Slug(change))
}

// slugsOf goes word by word, as Slug cuts a long text short.
func slugsOf(sentence string) (words []string) {
	for word := range strings.FieldsSeq(sentence) {
		words = append(words, openspec.Slug(word))
	}
	return words
}

// ToArchive lists the changes whose whole names follow the word "archive" in the same sentence, with only joining words
// between them. A name that begins a clause of its own, as in "archive a, b is not ready", is not among them.
func ToArchive(request string, changes []string) (named []string) {
	joining := strings.Fields("the change changes proposal proposals both and also then archive")
	closing := append(strings.Fields("please thanks now too for which but so as because since if once when after"), joining...)
	from := regexp.MustCompile(`(?i)\barchive\b:?\s*`).Split(request, 2)
	sentence := regexp.MustCompile(`[.;:!]\s|\s[-–—(]|\n`).Split(strings.Join(from[1:], ""), 2)[0]
	words := slugsOf(strings.NewReplacer(",", " and ", "&", " and ").Replace(sentence))
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	for at := 0; at < len(words); {
		name, length := nameAt(words[at:], changes)
		if next := at + length; name != "" && (next == len(words) || slices.Contains(closing, words[next])) {
			named, at = append(named, name), next
		} else if at++; !slices.Contains(joining, words[at-1]) {
			break
		}
	}
	return named
}

// nameAt finds the change whose name takes the most of the first words, and their number.
func nameAt(words, changes []string) (name string, length int) {
	for _, change := range changes {
		slug := openspec.Slug(change)
		for n := length + 1; n <= min(len(words), strings.Count(slug, "-")+1); n++ {
			if strings.Join(words[:n], "-") == slug {
				name, length = change, n
			}
		}
	}
	return name, length
}

func holds(slug, part string) bool { return strings.Contains("-"+slug+"-", "-"+part+"-") }

// nameFor keeps a sentence's first words that carry meaning.
func nameFor(slug string) string {
	const mostWords = 5
	words := slices.DeleteFunc(strings.Split(slug, "-"), func(word string) bool { return word == "a" || word == "an" || word == "the" })
	words = words[:min(len(words), mostWords)]
	for len(words) > 1 && slices.Contains(strings.Fields("to of for in on at by with and or so that when from"), words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, "-")
}
