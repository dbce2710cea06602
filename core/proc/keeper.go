package proc

import (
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
	// The keeper's last word is allClear once it has ended everything. An exit code could be the command's own.
	farewellFD = 4
	allClear   = "all clear"
	// The shell's conventions for exit codes.
	exitCannotStart = 127
	exitSignalBase  = 128
)

// Keep is the keeper's main function. It runs argv for owner, ends every descendant when that command exits
// or the lifeline closes, and returns the command's exit code.
func Keep(owner string, argv []string) int {
	syscall.CloseOnExec(farewellFD)
	code, err := keep(owner, argv)
	farewell := allClear
	if err != nil {
		farewell = err.Error()
	}
	fmt.Fprint(os.NewFile(farewellFD, "farewell"), farewell)
	return code
}

func keep(owner string, argv []string) (int, error) {
	// With the run gone, a write to its pipes must not end the keeper before the sweep.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	syscall.CloseOnExec(lifelineFD)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		stop <- syscall.SIGHUP
	}()

	family := newFamily(os.Getpid())
	if err := adoptOrphans(family); err != nil {
		return exitCannotStart, fmt.Errorf("adopt the processes of %s: %w", argv[0], err)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), ownerVariable+"="+owner)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return exitCannotStart, fmt.Errorf("start %s: %w", argv[0], err)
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
	return code, endAll(family.living)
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
