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
	contains(t, p.expect(0, "logs", last.RunID), "17 files changed, +5\u00a0−1")

	prompt := p.prompt("verify.1")
	followOneAnother(t, prompt, "rename from old/11.txt", "+a planted fault", "These were moved", "tool → tool/main", "old/00.txt → new/00.txt")
	lacks(t, prompt, "line 1 of file", "could not be quoted")
	equal(t, "quotes of the file beside a moved one", strings.Count(prompt, "+fresh"), 1)

	page := p.serve().wordsAt("/runs/" + last.RunID + "?tab=diff")
	followOneAnother(t, page, "new/00.txt from old/00.txt moved", "new/11.txt from old/11.txt +1 −1", "a planted fault")
	lacks(t, page, "line 1 of file", "deleted")
}

func TestATestThatIsMovedAwayIsNamedAmongManyMoves(t *testing.T) {
	p := newProject(t)
	for file := range 310 {
		p.write(fmt.Sprintf("old/%03d.txt", file), fmt.Sprintln("file", file))
	}
	p.write("small_test.py", "assert small\n")
	p.write("large_test.py", strings.Repeat("assert large\n", 40_000))
	p.commit("Add code")
	p.when("apply", `honest; mv old new; mv small_test.py small_test.py.off; mv large_test.py notes.txt; sed -i '1,10000s/assert/expect/' notes.txt`)
	p.run(0)
	followOneAnother(t, p.prompt("verify.1"), "could not be quoted", "large_test.py → notes.txt", "These were moved", "small_test.py → small_test.py.off", "old/000.txt →", "git diff --stat")
}
