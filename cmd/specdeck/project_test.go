package main_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	patience  = 60 * time.Second
	tasksFile = "openspec/changes/greet/tasks.md"
	globalSet = "openspec/agent-harness.json"
	changeSet = "openspec/changes/greet/harness.json"
)

// agentScript keeps each prompt, and then does what the test said for this call, for this stage, or the honest thing.
const agentScript = `
n=1; until (set -C; : > "$CTL/prompt.$SPECDECK_STAGE.$n") 2>/dev/null; do n=$((n+1)); done
PROMPT="$CTL/prompt.$SPECDECK_STAGE.$n"; cat > "$PROMPT"
TASKS="openspec/changes/$SPECDECK_CHANGE/tasks.md"
honest() { "$HELPER" honest < "$PROMPT"; }
escape() { "$HELPER" escape "$CTL/pid.$1"; }
await() { echo "awaiting $1"; while [ ! -e "$CTL/$1" ]; do sleep 0.02; done; }
tick() { sed "s/\[ \] $1 /[x] $1 /" "$TASKS" > "$CTL/tasks.$$" && mv "$CTL/tasks.$$" "$TASKS"; }
report() { printf '~~~json\n%s\n~~~\n' "$1"; }
for script in "$CTL/$SPECDECK_STAGE.$n.sh" "$CTL/$SPECDECK_STAGE.sh"; do
  if [ -e "$script" ]; then . "$script"; exit; fi
done
honest
`

// project is a git repository with one planned change, greet, and a user whose only agent is a shell script.
// Commands get an emptied environment, and a PATH with only the few programs that they need.
type project struct {
	t                    *testing.T
	dir, home, ctl, path string
	extraEnv             []string
	otherGit             string
	server               *server
}

func emptyProject(t *testing.T) *project {
	t.Helper()
	t.Parallel()
	return emptySerialProject(t)
}

func emptySerialProject(t *testing.T) *project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := &project{t: t, dir: filepath.Join(base, "my shop"), ctl: filepath.Join(base, "ctl"), path: filepath.Join(base, "bin")}
	for _, dir := range []string{p.dir, p.ctl, p.path} {
		must(t, os.Mkdir(dir, 0o755))
	}
	for _, program := range []string{"git", "sh", "sed", "sleep", "cat", "mv", "rm"} {
		p.allow(program)
	}
	p.home = p.newHome("first user")
	t.Cleanup(p.endRuns)
	return p
}

func newProject(t *testing.T) *project {
	t.Helper()
	t.Parallel()
	return newSerialProject(t)
}

// newSerialProject is for a test that needs several, one after another.
func newSerialProject(t *testing.T) *project {
	t.Helper()
	p := emptySerialProject(t)
	p.git("init", "--quiet", "--initial-branch=main")
	p.write("openspec/config.yaml", "schema: spec-driven\n")
	p.addChange("greet", "")
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "Propose a greeting")
	script := filepath.Join(p.ctl, "agent.sh")
	writeFile(t, script, agentScript)
	p.configure(fmt.Sprintf("agents:\n  script: {command: [sh, %q], protocol: text}\n", script))
	return p
}

func (p *project) addChange(name, metadata string) {
	dir := "openspec/changes/" + name
	p.write(dir+"/.openspec.yaml", "schema: spec-driven\n"+metadata)
	p.write(dir+"/proposal.md", "## Why\n\nVisitors get no welcome.\n\n## What Changes\n\n- Greet them.\n")
	p.write(dir+"/tasks.md", "## 1. Work\n\n- [ ] 1.1 Write it\n- [ ] 1.2 Wire it\n- [ ] 1.3 Test it\n")
	p.write(dir+"/specs/"+name+"/spec.md", "## Purpose\n\nMake every visitor feel welcome from the first page that they see.\n\n"+
		"## ADDED Requirements\n\n### Requirement: Greeting\nThe shop SHALL greet a visitor.\n\n#### Scenario: A visit\n- **WHEN** someone arrives\n- **THEN** they are greeted\n")
}

func (p *project) allow(program string) {
	found, err := exec.LookPath(program)
	must(p.t, err)
	must(p.t, os.Symlink(found, filepath.Join(p.path, filepath.Base(program))))
}

func (p *project) newHome(name string) string {
	home := p.t.TempDir()
	writeFile(p.t, filepath.Join(home, ".gitconfig"), "[user]\nname = "+name+"\nemail = user@example.invalid\n")
	return home
}

// as returns the project as another person, with another key, sees it.
func (p *project) as(name string) *project {
	other := *p
	other.home = p.newHome(name)
	return &other
}

func (p *project) userDir() string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(p.home, "Library", "Application Support", "specdeck")
	}
	return filepath.Join(p.home, ".config", "specdeck")
}

func (p *project) stateDir() string { return filepath.Join(p.dir, ".git", "specdeck") }

func (p *project) configure(yaml string) {
	writeFile(p.t, filepath.Join(p.userDir(), "config.yaml"), yaml)
}

// when gives the agent a script for a stage, such as "apply", or for one call of it, such as "apply.2".
func (p *project) when(call, script string) { writeFile(p.t, filepath.Join(p.ctl, call+".sh"), script) }

// release lets an agent go on past `await NAME`.
func (p *project) release(name string) { writeFile(p.t, filepath.Join(p.ctl, name), "") }

func (p *project) prompt(call string) string {
	return readFile(p.t, filepath.Join(p.ctl, "prompt."+call))
}

func (p *project) write(name, text string) { writeFile(p.t, filepath.Join(p.dir, name), text) }

func (p *project) read(name string) string { return readFile(p.t, filepath.Join(p.dir, name)) }

func (p *project) exists(name string) bool {
	_, err := os.Stat(filepath.Join(p.dir, name))
	return err == nil
}

func (p *project) command(program string, args ...string) *exec.Cmd {
	helper, err := os.Executable()
	must(p.t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir = p.dir
	cmd.Env = append([]string{
		"HOME=" + p.home, "PATH=" + p.path, "CTL=" + p.ctl, "HELPER=" + helper, "SPECDECK=" + binary,
		"GORACE=atexit_sleep_ms=0 halt_on_error=1", "GIT_CONFIG_NOSYSTEM=1",
	}, p.extraEnv...)
	return cmd
}

func (p *project) git(args ...string) string {
	p.t.Helper()
	out, err := p.command(cmp.Or(p.otherGit, "git"), args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// expect runs specdeck, checks its exit code, and returns all that it printed.
func (p *project) expect(code int, args ...string) string {
	p.t.Helper()
	cmd := p.command(binary, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != code || bytes.Contains(out, []byte("\ngoroutine ")) { // a panic exits 2 too
		p.t.Fatalf("specdeck %v: %v, want exit %d\n%s", args, err, code, out)
	}
	return string(out)
}

func decodeAll[T any](t *testing.T, text string) []T {
	t.Helper()
	var all []T
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var one T
		if err := decoder.Decode(&one); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		all = append(all, one)
	}
	return all
}

// These spell out the JSON keys of the contract, so that renaming one in the product fails a test.
type (
	event struct {
		Kind, RunID, Stage, AgentID, Chunk, Message, Reason, By, Ceiling, WaitsOn string
	}
	report struct {
		InstanceID, ChangeName, Stage, Activity string
		Signature, Signer, Person               string
		Outcome, Reason, By, Ceiling            string
		PID                                     int
		Warnings                                []string
		Task                                    struct{ Number string }
		Waiting                                 struct {
			Kind, Next, Summary, Detail string
			Question                    int
			Since, Until                time.Time
		}
		StopRequested struct{ Reason, WaitsFor string }
		Usage         *struct {
			InputTokens, OutputTokens, CacheCreationInputTokens, CacheReadInputTokens int64
			Priced, Partial                                                           bool
			CostUSD                                                                   float64
		}
	}
	status     struct{ Reports, Ended []report }
	auditEntry struct{ Action, Actor, RunID, ChangeName, Detail string }
)

// run performs a run of greet that never pauses, and returns its stages in order and its last event.
func (p *project) run(code int, args ...string) (string, event) {
	p.t.Helper()
	events := decodeAll[event](p.t, p.expect(code, append([]string{"run", "greet", "--json", "--pause", "never"}, args...)...))
	return stagesOf(events), events[len(events)-1]
}

func stagesOf(events []event) string {
	var stages []string
	for _, e := range events {
		if e.Kind == "stageStarted" {
			stages = append(stages, e.Stage)
		}
	}
	return strings.Join(stages, " ")
}

func (p *project) stages(id string) string {
	return stagesOf(decodeAll[event](p.t, p.expect(0, "logs", id, "--json")))
}

func (p *project) detach(args ...string) string {
	p.t.Helper()
	return decodeAll[event](p.t, p.expect(0, append([]string{"run", "greet", "--json", "--detach"}, args...)...))[0].RunID
}

func (p *project) status() status {
	p.t.Helper()
	out, err := p.command(binary, "status", "--json").Output() // it may warn of what it has put right
	must(p.t, err)
	return decodeAll[status](p.t, string(out))[0]
}

// until waits for the newest run to meet a condition. A run that ends without meeting it fails the test at once.
func (p *project) until(what string, met func(report) bool) report {
	p.t.Helper()
	var r report
	eventually(p.t, what, func() bool {
		s := p.status()
		if all := slices.Concat(s.Reports, s.Ended); len(all) > 0 {
			r = all[0]
		}
		if r.Outcome != "" && !met(r) {
			p.t.Fatalf("waiting for %s, the run ended: %+v", what, r)
		}
		return met(r)
	})
	return r
}

func (p *project) awaiting(name string) report {
	p.t.Helper()
	return p.until("the agent to await "+name, func(r report) bool { return r.Activity == "awaiting "+name })
}

func (p *project) pausedBefore(next string) report {
	p.t.Helper()
	return p.until("a checkpoint before "+next, func(r report) bool { return r.Waiting.Kind == "checkpoint" && r.Waiting.Next == next })
}

// asked waits for a permission request that comes after the one given.
func (p *project) asked(after report) report {
	p.t.Helper()
	return p.until("a permission request", func(r report) bool {
		return r.Waiting.Kind == "permission" && r.Waiting.Question > after.Waiting.Question
	})
}

func (p *project) ended(outcome string) report {
	p.t.Helper()
	return p.until("the outcome "+outcome, func(r report) bool { return r.Outcome == outcome })
}

func (p *project) audit(action string) []auditEntry {
	p.t.Helper()
	return slices.DeleteFunc(decodeAll[auditEntry](p.t, p.expect(0, "audit", "--json")), func(e auditEntry) bool { return e.Action != action })
}

// endRuns ends what a test left running, and shows what a failed test or a crashed run left to read.
func (p *project) endRuns() {
	p.endQueue()
	out, _ := p.command(binary, "status", "--json").Output()
	for _, s := range decodeAll[status](p.t, string(out)) {
		for _, r := range s.Reports {
			_ = syscall.Kill(r.PID, syscall.SIGKILL)
			awaitGone(p.t, r.PID)
		}
		if runs := slices.Concat(s.Reports, s.Ended); p.t.Failed() && len(runs) > 0 {
			log, _ := p.command(binary, "logs", runs[0].InstanceID).Output()
			p.t.Logf("the end of the last run's log:\n%s", log[max(len(log)-4000, 0):])
		}
	}
	eventually(p.t, "the project's processes to end", func() bool { return p.killStragglers() == 0 })
	if crashes, _ := os.ReadFile(filepath.Join(p.stateDir(), "crashes.log")); len(bytes.TrimSpace(crashes)) > 0 {
		p.t.Errorf("a detached run wrote to standard error:\n%s", crashes)
	}
}

// killStragglers ends what no status shows, such as a run that the queue had only just started. It finds none without /proc.
func (p *project) killStragglers() (killed int) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if env, _ := os.ReadFile(path); slices.Contains(strings.Split(string(env), "\x00"), "CTL="+p.ctl) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			must(p.t, err)
			_ = syscall.Kill(pid, syscall.SIGKILL)
			killed++
		}
	}
	return killed
}
