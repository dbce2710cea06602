package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"specdeck/core/disk"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

const (
	maxSource = 8 << 20
	maxField  = 1000
	// lineSlack allows for a reviewer that counts lines loosely, and so names one with nothing on it. Any other may have a fault of its own.
	lineSlack = 3
)

// Dimensions are the sides of quality that verify must cover.
func Dimensions() []string {
	return []string{"style", "architecture", "performance", "security", "maintainability"}
}

// Docket is what a review's findings are held against.
type Docket struct {
	Dir        string // the reviewer's working directory
	Open       []store.Finding
	Exemptions []harness.Exemption

	reported []store.Fault
}

// Settle returns every finding that a review adds or alters. A new one is made from template.
// Only a review that covered everything closes the open findings that it left out.
func (d Docket) Settle(reported []Finding, template store.Finding, whole bool) []store.Finding {
	var settled []store.Finding
	left := slices.Clone(d.Open)
	for _, r := range reported {
		d.reported = append(d.reported, d.locate(r))
	}
	for n, r := range reported {
		f := template
		f.Fault = d.reported[n]
		if slices.ContainsFunc(settled, func(other store.Finding) bool { return twins(other.Fault, f.Fault) }) {
			continue
		}
		if i := d.carriesOn(left, r, f.Fault); i >= 0 {
			left[i].Fault = f.Fault
			f = left[i]
			left = slices.Delete(left, i, i+1)
		}
		switch e, exempt := d.exemptionOf(f.Fault); {
		case !r.Blocks():
			f.State = store.Advice
		case exempt:
			f.State, f.Ruling = store.Exempt, e.Author+": "+e.Reason
		default:
			f.State = store.Unresolved
		}
		f.Plea = ""
		settled = append(settled, f)
	}
	for _, f := range left {
		if whole {
			f.State, f.Plea = store.Resolved, ""
			settled = append(settled, f)
		}
	}
	return settled
}

// carriesOn finds the open finding that a reported one is, unless another in the report is on that one's very line.
func (d Docket) carriesOn(left []store.Finding, r Finding, f store.Fault) int {
	return slices.IndexFunc(left, func(open store.Finding) bool {
		taken := open.Code != f.Code && slices.ContainsFunc(d.reported, func(other store.Fault) bool { return other.Code == open.Code && same(other, open.Fault) })
		return strings.EqualFold(open.Ref(), string(r.ID)) || same(open.Fault, f) && !taken
	})
}

// twins are one fault, be it seen by two reviewers, each from a side of their own.
func twins(a, b store.Fault) bool {
	a.Dimension, a.Suggestion = b.Dimension, b.Suggestion
	return a == b
}

func same(a, b store.Fault) bool {
	return a.File == b.File && (strings.EqualFold(a.Title, b.Title) || a.Rule != "" && a.Rule == b.Rule && a.Code == b.Code)
}

func (d Docket) locate(r Finding) store.Fault {
	line := func(text string) string { return phrase.Line(text, maxField) }
	f := store.Fault{
		Severity: strings.ToLower(line(r.Severity)), Dimension: strings.ToLower(line(r.Dimension)), Rule: line(r.Rule),
		Title: line(r.Title), Suggestion: line(r.Suggestion),
	}
	if f.File = line(r.File); f.File != "" {
		if inside, err := filepath.Rel(d.Dir, f.File); err == nil && filepath.IsLocal(inside) {
			f.File = inside
		}
		f.File = filepath.ToSlash(filepath.Clean(f.File))
	}
	first, _, _ := strings.Cut(string(r.Line), "-")
	f.Line, _ = strconv.Atoi(strings.TrimSpace(first))
	if lines := d.linesOf(f.File); f.Line > 0 && f.Line <= len(lines) {
		f.Code = lines[f.Line-1]
	}
	return f
}

// linesOf gives a file's lines without their spacing, or none if it cannot be read.
func (d Docket) linesOf(name string) []string {
	root, err := os.OpenRoot(d.Dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	text, _ := disk.ReadText(root.FS(), name, maxSource)
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, phrase.Line(line, maxField))
	}
	return lines
}

// Excuses reports whether an exemption covers a finding.
func (d Docket) Excuses(f store.Finding) bool {
	_, exempt := d.exemptionOf(f.Fault)
	return exempt
}

func (d Docket) exemptionOf(f store.Fault) (harness.Exemption, bool) {
	if i := slices.IndexFunc(d.Exemptions, func(e harness.Exemption) bool { return d.covers(e, f) }); i >= 0 {
		return d.Exemptions[i], true
	}
	return harness.Exemption{}, false
}

func named(exempt, found string) bool {
	return exempt != "" && strings.EqualFold(strings.TrimSpace(exempt), found)
}

func names(e harness.Exemption, f store.Fault) bool {
	return named(e.Rule, f.Rule) || named(e.Title, f.Title)
}

// covers follows the exempt line within its file, and into another file once it has left its own.
func (d Docket) covers(e harness.Exemption, f store.Fault) bool {
	code, sameFile := phrase.Line(e.Code, maxField), filepath.Clean(e.File) == filepath.Clean(f.File)
	switch {
	case !names(e, f), harness.Graver(f.Severity, e.Severity):
		return false
	case code == "":
		return sameFile && (e.Title == "" || named(e.Title, f.Title))
	case !sameFile && slices.Contains(d.linesOf(e.File), code):
		return false
	}
	lines := d.linesOf(f.File)
	if f.Line > 0 && named(e.Title, f.Title) && !strings.ContainsFunc(f.Code, unicode.IsLetter) {
		return slices.Contains(lines[min(max(f.Line-1-lineSlack, 0), len(lines)):min(f.Line+lineSlack, len(lines))], code)
	}
	return f.Code == code || f.Line == 0 && named(e.Title, f.Title) && slices.Contains(lines, code)
}

// Withdrawn keeps those of some exempt findings that no exemption covers any more, unless their code has gone too.
func (d Docket) Withdrawn(exempt []store.Finding) []store.Finding {
	return slices.DeleteFunc(exempt, func(f store.Finding) bool {
		return slices.ContainsFunc(d.Exemptions, func(e harness.Exemption) bool {
			// Its line may have moved since, which covers would hold against one that has no letter.
			return d.covers(e, f.Fault) || names(e, f.Fault) && e.File == f.File && e.Code != "" && (e.Code == f.Code || !strings.ContainsFunc(f.Code, unicode.IsLetter))
		}) || f.Code != "" && !slices.Contains(d.linesOf(f.File), f.Code)
	})
}

// Blocking keeps the findings that are open.
func Blocking(findings []store.Finding) []store.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f store.Finding) bool { return f.State != store.Unresolved })
}
