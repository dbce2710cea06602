//go:build unix

package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const (
	lifelineFD = 3
	farewellFD = 4
	// exitSignalBase is the shell's convention.
	exitSignalBase = 128
)

// runKeeper runs a keeper to its end. It ends what it has started by itself.
func runKeeper(keeper *exec.Cmd, pipes keeperPipes) error {
	keeper.ExtraFiles = []*os.File{pipes.watched, pipes.farewell}
	return keeper.Run()
}

func inheritedPipes() (lifeline, farewell *os.File) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(farewellFD)
	return os.NewFile(lifelineFD, "lifeline"), os.NewFile(farewellFD, "farewell")
}

func keep(owner string, argv []string, lifeline io.Reader) (Exit, error) {
	// With the run gone, a write to its pipes must not end the keeper before the sweep.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		stop <- syscall.SIGHUP
	}()

	family := newFamily(os.Getpid())
	if err := adoptOrphans(family); err != nil {
		return Exit{Code: exitCannotStart}, fmt.Errorf("adopt the processes of %s: %w", argv[0], err)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), ownerVariable+"="+owner)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := cmd.Start()
	if _, missing := os.Stat(cmd.Path); missing == nil && (errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOEXEC)) {
		return Exit{Code: exitCannotStart}, fmt.Errorf("the system cannot run that file: a script needs a first line such as #!/bin/sh, which names a program that is installed and ends in LF, not CRLF (%w)", err)
	} else if err != nil {
		return Exit{Code: exitCannotStart}, fmt.Errorf("start %s: %w", argv[0], err)
	}
	exited := make(chan int, 1)
	go reap(cmd.Process.Pid, exited)

	code := exitSignalBase + int(syscall.SIGKILL)
	select {
	case code = <-exited:
	case <-stop:
		// SIGINT first, as a terminal would send it: agents report what they spent on this signal alone.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
		select {
		case code = <-exited:
		case <-time.After(interruptGrace):
		}
	}
	return Exit{Code: code, Swept: family.programs()}, endAll(family.living)
}

// reap collects every child, adopted ones too, and reports the exit code of the one that was started.
func reap(started int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err == syscall.EINTR:
		case err != nil:
			return
		case pid == started && status.Signaled():
			exited <- exitSignalBase + int(status.Signal())
		case pid == started:
			exited <- status.ExitStatus()
		}
	}
}
