package main_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// atTerminal starts specdeck on a terminal of its own. finish waits for it, and returns its exit code and its screen.
func (p *project) atTerminal(args ...string) (keyboard io.Writer, finish func() (int, string)) {
	return p.startAtTerminal(p.command(binary, args...))
}

func (p *project) startAtTerminal(cmd *exec.Cmd) (keyboard io.Writer, finish func() (int, string)) {
	t := p.t
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { _ = keys.Close() })
	must(t, unix.IoctlSetPointerInt(int(keys.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keys.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)

	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	must(t, terminal.Close())
	shown := filepath.Join(p.ctl, "screen")
	screen, err := os.Create(shown)
	must(t, err)
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(screen, keys) // it ends with an error when the terminal closes
		_ = screen.Close()
	})
	return keys, func() (int, string) {
		_ = cmd.Wait()
		copying.Wait()
		return cmd.ProcessState.ExitCode(), readFile(t, shown)
	}
}

func (p *project) onScreen(text string) {
	p.t.Helper()
	eventually(p.t, text+" on the screen", func() bool { return strings.Contains(readFile(p.t, filepath.Join(p.ctl, "screen")), text) })
}

func TestACheckpointIsAnsweredAtTheRunsOwnTerminal(t *testing.T) {
	p := newProject(t)
	keyboard, finish := p.atTerminal("run", "greet", "--pause", "every")
	p.onScreen("Next: apply")
	fmt.Fprint(keyboard, "\nwhat?\nc\n")
	p.pausedBefore("verify")
	p.expect(0, "answer", "greet", "continue")
	p.onScreen("Next: archive")
	fmt.Fprint(keyboard, "s not today\n")
	code, screen := finish()
	equal(t, "exit code", code, 1)
	contains(t, screen, "type c to continue", "Cancelled by first user: not today.")
}

func TestAPermissionIsAnsweredAtTheRunsOwnTerminal(t *testing.T) {
	p := acpProject(t, `ask_run 'make it' && echo > ran; ask_edit "$PWD/a.txt" && echo > edited; `+tickAndEnd)
	keyboard, finish := p.atTerminal("run", "greet", "--stage", "apply")
	p.onScreen("r to allow all commands")
	fmt.Fprintln(keyboard, "a")
	p.onScreen("r to allow all edits in the project")
	fmt.Fprintln(keyboard, "d")
	code, screen := finish()
	equal(t, "exit code", code, 0)
	contains(t, screen, "make it", "-old", "+new")
	equal(t, "ran, edited", fmt.Sprint(p.exists("ran"), p.exists("edited")), "true false")
}

func TestOnlyAWordThatIsTypedAloneAfterTheRequestAllowsIt(t *testing.T) {
	p := acpProject(t, `until [ -e "$CTL/typed" ]; do sleep 0.05; done; ask_run 'remove it' && echo > ran; `+tickAndEnd)
	keyboard, finish := p.atTerminal("run", "greet", "--stage", "apply")
	fmt.Fprintln(keyboard, "ALLOW")
	p.onScreen("ALLOW")
	p.release("typed")
	p.onScreen("r to allow all commands")
	const controlD = "\x04"
	fmt.Fprint(keyboard, "run the tests first\na different file, please\nrun\n"+controlD+"d\n")
	code, screen := finish()
	equal(t, "exit code", code, 1)
	equal(t, "offers of help", strings.Count(screen, "r to allow all commands"), 5)
	equal(t, "it ran", p.exists("ran"), false)
}
