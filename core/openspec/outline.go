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
	var sections, open []*section
	closeFrom := func(level, end int) {
		for ; len(open) > 0 && open[len(open)-1].heading.level >= level; open = open[:len(open)-1] {
			last := open[len(open)-1]
			last.content = all[last.heading.number:end]
		}
	}
	for i, l := range all {
		if l.level == 0 {
			continue
		}
		closeFrom(l.level, i)
		if !l.titled() {
			continue
		}
		next := &section{heading: l}
		if len(open) > 0 {
			parent := open[len(open)-1]
			parent.children = append(parent.children, next)
		}
		sections, open = append(sections, next), append(open, next)
	}
	closeFrom(1, len(all))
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
