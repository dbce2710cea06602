package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/scripted"
)

// exchange is a step of the model's, and words that the answer to it must hold.
type exchange struct {
	step scripted.Step
	want string
}

// converse runs apply, in which the model first takes these steps. It returns what was printed, and each answer.
func (p *project) converse(exchanges []exchange, variables ...string) (string, []string) {
	p.t.Helper()
	var steps []scripted.Step
	for _, e := range exchanges {
		steps = append(steps, e.step)
	}
	server := p.withModel(beforeApplying(steps...), variables...)
	out := p.apply(0)
	told := server.told()
	for i, e := range exchanges {
		if !strings.Contains(told[i], e.want) {
			p.t.Errorf("%s %s %s\ngot  %.600q\nwant %q", e.step.Tool, e.step.Path, e.step.Text, told[i], e.want)
		}
	}
	return out, told
}

func reading(path string) scripted.Step { return scripted.Step{Tool: scripted.Read, Path: path} }

func writing(path, text string) scripted.Step {
	return scripted.Step{Tool: scripted.Write, Path: path, Text: text}
}

func editing(path, old, text string) scripted.Step {
	return scripted.Step{Tool: scripted.Edit, Path: path, Old: old, Text: text}
}

func running(command string) scripted.Step { return scripted.Step{Tool: scripted.Shell, Text: command} }

func TestTheBuiltInToolsWorkOnFilesAsPeopleSaveThem(t *testing.T) {
	p := newProject(t)
	p.write("win.txt", "\uFEFFone\r\ntwo\r\ntwo\r\n")
	p.write("whole.txt", "\uFEFFold\r\n")
	p.write("run.sh", "echo a\n")
	must(t, os.Chmod(filepath.Join(p.dir, "run.sh"), 0o775))
	p.write("文档/说明.md", "你好 needle\n")
	p.write("logo.png", "needle\x00")
	p.write(".gitignore", "node_modules/\n")
	p.write("node_modules/x.js", "needle\n")
	p.write("long.txt", strings.Repeat("a line of some length\n", 5000))
	_, told := p.converse([]exchange{
		{calling("search", `{"pattern":"need.e"}`), "文档/说明.md:1: 你好 needle"},
		{calling("list_files", ``), "run.sh\n"},
		{calling("search", `{"pattern":"needle","path":"node_modules"}`), "node_modules/x.js:1"},
		{calling("search", `{"pattern":"("}`), "backslash"},
		{reading("win.txt"), "one\ntwo\n"},
		{editing("win.txt", "two", "2"), "occurs 2 times"},
		{editing("win.txt", "three", "3"), "does not occur"},
		{editing("win.txt", "one\ntwo", "1\n2"), "Wrote"},
		{writing("whole.txt", "new\ntext\n"), "Wrote"},
		{editing(filepath.Join(p.dir, "run.sh"), "a", "b"), "Wrote"},
		{reading("logo.png"), "no text file"},
		{reading("missing.txt"), "there is no file"},
		{writing("openspec", ""), "is a folder"},
		{reading("long.txt"), "The file has 5000 lines. For the rest, read it with from_line"},
		{calling("read_file", `{"path":"long.txt","from_line":"5000"}`), "a line of some length"},
		{calling("openspec", `{"command":"list"}`), "greet: 0 of 3 tasks done"},
		{calling("openspec", `{"command":"validate"}`), "greet is valid"},
		{calling("openspec", `{"command":"show greet --json"}`), "Visitors get no welcome"},
		{calling("openspec", `{"command":"status","name":"gret"}`), `the nearest is "greet"`},
		{calling("openspec", `{"command":"archive","name":"greet"}`), `no command "archive" here: use list, show, status or validate`},
		{calling("openspec", `{"command":"new","name":"other"}`), `no command "new" here`},
	}, "AI_CONTEXT_TOKENS=200000")
	lacks(t, told[0]+told[1], "node_modules", ".git/", "logo.png:")
	equal(t, "an edit", p.read("win.txt"), "\uFEFF1\r\n2\r\ntwo\r\n")
	equal(t, "a rewrite", p.read("whole.txt"), "\uFEFFnew\r\ntext\r\n")
	info, err := os.Stat(filepath.Join(p.dir, "run.sh"))
	must(t, err)
	equal(t, "the mode", info.Mode().Perm(), 0o775)
}

func TestTheFileToolsStayInsideAndOutOfGit(t *testing.T) {
	p := newProject(t)
	outside := filepath.Join(p.ctl, "private.txt")
	writeFile(t, outside, "PRIVATE")
	for link, target := range map[string]string{"out": p.ctl, "file": outside, "dangling": filepath.Join(p.ctl, "new.txt"), "hooks": ".git/hooks", "inner": "openspec"} {
		must(t, os.Symlink(target, filepath.Join(p.dir, link)))
	}
	var exchanges []exchange
	allowed := exchange{reading("inner/config.yaml"), "spec-driven"}
	for _, path := range []string{"../ctl/private.txt", outside, "out/private.txt", "file", "dangling", "out/../ctl/new.txt", "openspec/../../ctl/new.txt"} {
		exchanges = append(exchanges, allowed, exchange{reading(path), "outside the working directory"},
			exchange{writing(path, "x"), "outside the working directory"}, exchange{editing(path, "PRIVATE", "x"), "outside the working directory"})
	}
	for _, path := range []string{".git/hooks/pre-commit", ".GIT/config", "hooks/pre-commit", "sub/.git", "openspec/../.git/x", ".specdeck/state.db", ".ſpecdeck/state.db"} {
		exchanges = append(exchanges, exchange{writing(path, "x"), "cannot write"}, allowed)
	}
	_, told := p.converse(append(exchanges,
		exchange{calling("list_files", `{"path":"out"}`), "outside"}, exchange{calling("search", `{"pattern":"PRIVATE"}`), "Nothing was found"}))
	lacks(t, strings.Join(told, ""), "PRIVATE")
	equal(t, "the file outside", readFile(t, outside), "PRIVATE")
	equal(t, "files made", p.exists("../ctl/new.txt") || p.exists(".git/hooks/pre-commit") || p.exists("sub"), false)
}

func TestCommandsAreLimitedAndGetNoKey(t *testing.T) {
	p := newProject(t)
	p.allow("env")
	p.allow("seq")
	_, told := p.converse([]exchange{
		{running("env"), "SPECDECK_STAGE=apply"},
		{running("seq 300000; echo oops >&2; exit 3"), "300000\noops\n[exit code 3]"},
	}, "OPENAI_API_KEY="+dummyKey, "OPENSPEC_UI_LOCAL_LLM_API_KEY=short")
	lacks(t, told[0], "API_KEY")
	contains(t, told[1], "1\n2\n3\n", "bytes left out")
	equal(t, "the output is capped", len(told[1]) < 30_000, true)
}

func TestACommandIsEndedAtItsTimeLimit(t *testing.T) {
	p := newProject(t)
	p.converse([]exchange{
		{running(`echo begun; sleep 600 & echo $! > "$CTL/pid"; wait`), "time limit of 2 s (AI_COMMAND_SECONDS).\nbegun"},
	}, "AI_COMMAND_SECONDS=2")
	var pid int
	_, err := fmt.Sscan(readFile(t, filepath.Join(p.ctl, "pid")), &pid)
	must(t, err)
	awaitGone(t, pid)
}

func TestEachStageGetsOnlyTheToolsThatItNeeds(t *testing.T) {
	p := newProject(t)
	server := p.withModel(scripted.Developer{}.Script)
	p.run(0)
	for _, request := range server.seen() {
		stage := find(t, `Stage: (\w+)`, request)
		equal(t, "write_file in "+stage, strings.Contains(request, `"name":"write_file","description"`), stage == "apply")
		equal(t, "run_command in "+stage, strings.Contains(request, `"name":"run_command","description"`), stage != "review")
	}
}

func TestTheAskingAgentWaitsForLeave(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "old\n")
	server := p.withModel(beforeApplying(reading("a.txt"), running("echo x > ran"), writing("a.txt", "new\n")))
	id := p.detach("--stage", "apply", "--agent", "local-llm-acp")
	command := p.asked(report{})
	equal(t, "the command", command.Waiting.Detail, "echo x > ran")
	p.expect(0, "answer", id, "deny", "--note", "use no shell")
	contains(t, p.asked(command).Waiting.Detail, "-old\n+new")
	p.write("a.txt", "mine\n")
	p.expect(0, "answer", id, "allow", "--for-run")
	p.ended("completed")
	contains(t, server.told()[1], "denied", "use no shell")
	contains(t, server.told()[2], "has changed meanwhile")
	equal(t, "the person's edit", p.read("a.txt"), "mine\n")
	equal(t, "the command ran", p.exists("ran"), false)
}

func TestAKeyReachesNoLogPageOrAuditEntry(t *testing.T) {
	p := newProject(t)
	p.write(".env", "AI_API_KEY="+dummyKey+"\n")
	p.write(".gitignore", ".env\n")
	p.write("openspec/specdeck.yaml", "checks: {test: cat .env}\n")
	server := p.withModel(beforeApplying(reading(".env"), running("cat .env"), calling("search", `{"pattern":"KEY","path":".env"}`), writing(".env", "x"),
		scripted.Step{Say: "It is " + dummyKey, Tool: scripted.Shell, Text: "echo " + dummyKey}), "AI_API_KEY=", "DEBUG=true")
	out := p.apply(0)
	for _, answer := range server.told()[:3] {
		contains(t, answer, "AI_API_KEY=[key withheld]")
	}
	contains(t, server.told()[3], "holds a key")
	contains(t, out, "DEBUG POST "+server.url+"/v1/chat/completions", "DEBUG reply")

	server.refuse(1, http.StatusUnauthorized, `{"error":{"message":"Incorrect API key provided: `+dummyKey+`"}}`)
	out += p.expect(1, "run", "greet", "--stage", "verify")
	contains(t, out, "answered 401 (Incorrect API key provided: [key withheld]): check AI_API_KEY")
	s := p.serve()
	for _, path := range []string{"/", "/runs/greet", "/runs/greet?tab=checks", "/audit", "/settings", "/changes/greet/start"} {
		out += s.get(http.StatusOK, path)
	}
	lacks(t, out+p.everythingKept(), dummyKey)
}

func TestAnotherAgentNeitherInheritsNorLogsTheKey(t *testing.T) {
	p := newProject(t)
	p.extraEnv = []string{"AI_API_KEY=" + dummyKey}
	p.write(".env", "AI_API_KEY=another-dummy-key\n")
	p.when("apply", `echo "key=$AI_API_KEY."; cat .env; honest`)
	contains(t, p.apply(0), "key=.", "AI_API_KEY=[key withheld]")
}

func TestTheBuiltInToolsDamageNoFileInAnotherEncodingOrWithMixedEndings(t *testing.T) {
	const wide = "\xff\xfev\x00=\x001\x00"
	p := newProject(t)
	p.write("latin.ini", "name=M\xfcller\nv=1\n")
	p.write("wide.ini", wide)
	p.write("mixed.txt", "a\nb\nc\nd\r\ne\r\nf\ng\r\n")
	p.converse([]exchange{
		{writing("latin.ini", "name=M\uFFFDller\nv=2\n"), "is not in UTF-8"},
		{editing("latin.ini", "v=1", "v=ü"), "is not in UTF-8"},
		{editing("latin.ini", "v=1", "v=2"), "Wrote"},
		{writing("wide.ini", "v=2"), "in UTF-16"},
		{editing("wide.ini", "1", "22"), "in UTF-16"},
		{editing("mixed.txt", "e\nf\n", "ef\n"), "Wrote"},
	})
	equal(t, "Latin-1", p.read("latin.ini"), "name=M\xfcller\nv=2\n")
	equal(t, "UTF-16", p.read("wide.ini"), wide)
	equal(t, "mixed endings", p.read("mixed.txt"), "a\nb\nc\nd\r\nef\ng\r\n")
}

func TestTheBuiltInToolsLoseNothingThatTheModelCouldNotSee(t *testing.T) {
	p := newProject(t)
	files := map[string]string{"data.json": strings.Repeat(`{"a":1},`, 9000), "key.py": `k = "` + dummyKey + `"`, "sjis.txt": "\x83A\x83C\n", "ends.txt": "}\n}\n}\n"}
	for name, text := range files {
		p.write(name, text)
	}
	p.converse([]exchange{
		{writing("data.json", `{"a":2}`), "could lose the rest"},
		{writing("own.txt", strings.Repeat("a line\n", 3600)), "Wrote"},
		{writing("own.txt", "shorter"), "Wrote"},
		{writing("new.py", `k = "[key withheld]"`), "stands for a key"},
		{editing("key.py", `k = "[key withheld]"`, "k = None"), "stands for a key"},
		{editing("sjis.txt", "A", "B"), "is not in UTF-8"},
		{editing("ends.txt", "}\n}\n", "}\n"), "occurs 2 times"},
	})
	for name, text := range files {
		equal(t, name, p.read(name), text)
	}
	equal(t, "a file with the mark", p.exists("new.py"), false)
}
