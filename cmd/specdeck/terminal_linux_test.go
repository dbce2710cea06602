package main_test

import (
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestACheckpointIsAnsweredAtTheRunsOwnTerminal(t *testing.T) {
	p := newProject(t)
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	must(t, err)
	defer keyboard.Close()
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)

	cmd := p.command(binary, "run", "greet", "--pause", "every")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	must(t, terminal.Close())
	screen := make(chan []byte)
	go func() {
		shown, _ := io.ReadAll(keyboard)
		screen <- shown
	}()

	p.pausedBefore("apply")
	fmt.Fprint(keyboard, "\nwhat?\nc\n")
	p.pausedBefore("verify")
	p.expect(0, "answer", "greet", "continue")
	p.pausedBefore("archive")
	fmt.Fprint(keyboard, "s not today\n")
	_ = cmd.Wait()
	equal(t, "exit code", cmd.ProcessState.ExitCode(), 1)
	contains(t, string(<-screen), "type c to continue", "Cancelled by first user: not today.")
}
