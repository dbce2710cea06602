package main_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestMovedFilesDoNotCrowdAnEditOutOfSight(t *testing.T) {
	p := newProject(t)
	p.allow("mkdir")
	for file := range 12 {
		var text strings.Builder
		for line := range 1000 {
			fmt.Fprintf(&text, "line %d of file %d\n", line, file)
		}
		p.write(fmt.Sprintf("old/%02d.txt", file), text.String())
	}
	p.write("tool", "a file that becomes a folder\n")
	p.commit("Add code")
	p.when("apply", `honest; mv old new; sed -i 's/^line 500 .*/a planted fault/' new/11.txt; mv tool main; mkdir tool; mv main tool; echo fresh > tool/other`)
	_, last := p.run(0)

	prompt := p.prompt("verify.1")
	followOneAnother(t, prompt, "rename from old/11.txt", "+a planted fault", "These were moved", "old/00.txt → new/00.txt", "tool → tool/main")
	lacks(t, prompt, "line 1 of file", "could not be quoted")
	equal(t, "quotes of the file beside a moved one", strings.Count(prompt, "+fresh"), 1)

	page := p.serve().wordsAt("/runs/" + last.RunID + "?tab=diff")
	followOneAnother(t, page, "new/00.txt from old/00.txt moved", "new/11.txt from old/11.txt +1 −1", "a planted fault")
	lacks(t, page, "line 1 of file", "deleted")
}
