package openspec

import "strings"

// section is a heading and all up to the next heading of its rank or a higher one.
type section struct {
	heading  line
	content  lines
	children []*section
}

// outline returns every section of a file, in the order of their headings.
func outline(all lines) []*section {
	var sections, ancestors []*section
	for i, l := range all {
		// A heading without a title ends content, but is no section and leaves the nesting alone.
		if !l.titled() {
			continue
		}
		next := &section{heading: l, content: all[i+1 : all.nextHeading(i+1, l.level)]}
		for len(ancestors) > 0 && ancestors[len(ancestors)-1].heading.level >= l.level {
			ancestors = ancestors[:len(ancestors)-1]
		}
		if len(ancestors) > 0 {
			parent := ancestors[len(ancestors)-1]
			parent.children = append(parent.children, next)
		}
		sections, ancestors = append(sections, next), append(ancestors, next)
	}
	return sections
}

func findSection(sections []*section, title string) *section {
	for _, s := range sections {
		if strings.EqualFold(s.heading.title(), title) {
			return s
		}
	}
	return nil
}

func (ls lines) blank() bool {
	for _, l := range ls {
		if !blank(l.text) {
			return false
		}
	}
	return true
}
