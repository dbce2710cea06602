package openspec

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"specdeck/core/fault"
)

func TestWhatCountsAsATask(t *testing.T) {
	for want, texts := range map[string][]string{
		"done": {"- [x] a", "* [X]", "+[ x ] a", "\u3000 12) [x] a", byteOrderMark + "- [x] a\r"},
		"open": {"- [ ] a", "- [] a", "1. [~] a", "- [✓] a", "- [ ](link)"},
		"none": {"- [WIP] a", "- [😀] a", "> - [ ] a", "- [x](link)", "- [][ref]", "[ ] a", "1234567890. [ ] a", "- ［ ］ a"},
	} {
		for _, text := range texts {
			tasks := ParseTasks("f", text)
			if got := []string{"none", "open", "done"}[len(tasks)+tasks.Done()]; got != want {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}

func TestTaskFields(t *testing.T) {
	text := strings.Join([]string{
		"- [x] 1.1 Build",
		"  how",
		"",
		"  - [ ] 1.1.1a **Delegated to `codex-cli`.** Test",
		"",
		"- [ ] 2. **Delegated to x** Sign",
		"  it **HUMAN-ONLY.**",
		"- [ ] 2FA shows `**Human-only**` and `<!--`",
		"<!--",
		"- [ ] Later",
		"-->",
		"```",
		"- [ ] Example",
		"```",
	}, "\n")
	want := Tasks{
		{Line: 1, Number: "1.1", Text: "Build", Done: true, Body: "  how\n\n  - [ ] 1.1.1a **Delegated to `codex-cli`.** Test"},
		{Line: 4, Number: "1.1.1a", Text: "**Delegated to `codex-cli`.** Test", DelegatedTo: "codex-cli"},
		{Line: 6, Number: "2", Text: "**Delegated to x** Sign", Body: "  it **HUMAN-ONLY.**", HumanOnly: true},
		{Line: 8, Text: "2FA shows `**Human-only**` and `<!--`"},
		{Line: 10, Text: "Later", Inert: true},
		{Line: 13, Text: "Example", Inert: true},
	}
	for _, saved := range []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")} {
		if got := ParseTasks("", saved); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
}

func TestSetTaskChangesOnlyTheBox(t *testing.T) {
	const content = byteOrderMark + "* [] 1.1 caf\xe9\r\n- [X] 1.2 b\n"
	root := newRoot(t, files{"changes/c/plan.md": content})
	succeed(t, os.Symlink("plan.md", root.abs("changes/c/tasks.md")))
	succeed(t, os.Chmod(root.abs("changes/c/plan.md"), 0o660))
	tasks := must(root.Change("c"))(t).Tasks
	succeed(t, root.SetTask(tasks[0], true))
	succeed(t, root.SetTask(tasks[1], false))

	const want = byteOrderMark + "* [x] 1.1 caf\xe9\r\n- [ ] 1.2 b\n"
	wantSame(t, root.snapshot(t, "changes/c"), files{"plan.md": want, "tasks.md": want})
	if mode := must(os.Stat(root.abs("changes/c/plan.md")))(t).Mode(); mode != 0o660 {
		t.Errorf("the mode became %v", mode)
	}
}

func TestSetTaskRefusesAMovedTask(t *testing.T) {
	root := newRoot(t, files{"changes/c/tasks.md": "- [ ] a\n"})
	task := must(root.Change("c"))(t).Tasks[0]
	root.write(t, files{"changes/c/tasks.md": "- [ ] new\n- [ ] a\n"})
	if err := root.SetTask(task, true); fault.KindOf(err) != fault.Refused {
		t.Errorf("got %v, want a refusal", err)
	}
	wantSame(t, root.snapshot(t, "changes/c"), files{"tasks.md": "- [ ] new\n- [ ] a\n"})
}

func TestSetTaskLosesNoConcurrentTick(t *testing.T) {
	var text strings.Builder
	for i := range 12 {
		fmt.Fprintf(&text, "- [ ] 1.%d a\n", i)
	}
	root := newRoot(t, files{"changes/c/tasks.md": text.String()})
	var group sync.WaitGroup
	for _, task := range must(root.Change("c"))(t).Tasks {
		group.Go(func() {
			if err := root.SetTask(task, true); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if done := must(root.Change("c"))(t).Tasks.Done(); done != 12 {
		t.Errorf("%d of 12 ticks survived", done)
	}
}

func TestALabelRightUnderATaskIsNoPartOfIt(t *testing.T) {
	for _, below := range []string{"Put off:\n  - **Deferred:** themes", "Put off\n  - **Deferred:** themes", "**Human-only checks**\n- [ ] 2.1 Look", "**Human-only:**\n- [ ] 2.1 Look"} {
		if task := ParseTasks("", "- [ ] 1.1 Build\n"+below)[0]; task.HumanOnly || task.Excuse() != "" {
			t.Errorf("above %q: human-only is %t, and the excuse %q", below, task.HumanOnly, task.Excuse())
		}
	}
}

func TestAMarkerWithoutIndentIsNoLabel(t *testing.T) {
	for _, below := range []string{"**Human-only: needs the card**", "**Human-only (the owner)**", "with these cards:\n  **Human-only**", "**Human-only** with these cards:"} {
		if !ParseTasks("", "- [ ] 1.1 Pay\n"+below+"\n- [ ] 1.2 Next")[0].HumanOnly {
			t.Errorf("%q does not make the task above it human-only", below)
		}
	}
}

func TestATaskThatWrapsWithoutIndentIsOneTask(t *testing.T) {
	const file = "changes/open/tasks.md"
	for _, below := range []string{"", "\nA paragraph.\n", "## Next\n", "---\n", "> quote\n", "- [ ] 1.2 Next\n", "```\ncode\n```\n", "<!-- comment -->\n"} {
		const task = "- [x] 1.1 Open the export in\n3.5 spreadsheets\n**Human-only**\n"
		root := newRoot(t, files{file: task + below})
		read := ParseTasks(baseDir+"/"+file, task+below)[0]
		if !read.HumanOnly || !read.Unrecorded() {
			t.Errorf("above %q: human-only is %t and unrecorded %t, want both", below, read.HumanOnly, read.Unrecorded())
		}
		succeed(t, root.CloseTask(read, "It opens."))
		if got, want := must(root.ReadText(read.File))(t), task+"  It opens.\n"+below; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReopen(t *testing.T) {
	t.Parallel()
	const example = "\n```\n- [x] An example\n```\n  **Deferred:** under no task\n"
	got := Reopened(`- [X] 1.1 Keep [x] here,
  and this wrapped line.
  Closed by tester on 2026-03-04: done
  - [~] 1.1.1 Nested
* [x] 1.2 **Human-only.** Look
  - **Waived by tester:** not needed,
    as it was seen before.
  - A detail that stays.
1. [x] Later
   **Deferred:** next month
` + example)
	want := `- [ ] 1.1 Keep [x] here,
  and this wrapped line.
  - [ ] 1.1.1 Nested
* [ ] 1.2 **Human-only.** Look
  - A detail that stays.
1. [ ] Later
` + example
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}
