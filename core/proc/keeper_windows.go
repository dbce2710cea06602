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

	"golang.org/x/sys/windows"
)

// pipesVariable tells a keeper the handles of its pipes, as Windows numbers no files.
const pipesVariable = "SPECDECK_KEEPER_PIPES"

func ownImage() (string, error) { return os.Executable() }

// runKeeper runs a keeper to its end in a job, and then ends the rest of that job.
// The keeper starts nothing until it is told that it is in the job, so no process can be born outside.
func runKeeper(keeper *exec.Cmd, pipes keeperPipes) error {
	j, err := newJob()
	if err != nil {
		return err
	}
	defer j.close()
	handles := []syscall.Handle{syscall.Handle(pipes.watched.Fd()), syscall.Handle(pipes.farewell.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	keeper.SysProcAttr.AdditionalInheritedHandles = handles
	keeper.Env = append(keeper.Env, fmt.Sprintf("%s=%d %d", pipesVariable, handles[0], handles[1]))
	if err := keeper.Start(); err != nil {
		return err
	}
	if err := j.add(keeper.Process); err != nil {
		_ = keeper.Process.Kill()
		_, _ = keeper.Process.Wait()
		return err
	}
	_, _ = pipes.lifeline.Write([]byte{'\n'}) // it fails only if a stop has closed the pipe, which the keeper sees too
	return errors.Join(keeper.Wait(), j.end())
}

func inheritedPipes() (lifeline, farewell *os.File) {
	var watched, lastWord uintptr
	_, _ = fmt.Sscan(os.Getenv(pipesVariable), &watched, &lastWord)
	_ = os.Unsetenv(pipesVariable)
	return os.NewFile(watched, "lifeline"), os.NewFile(lastWord, "farewell")
}

// keep gives the command a console apart from the run's, which is what lets it alone be sent a Ctrl-C.
func keep(_ string, argv []string, lifeline io.Reader) (Exit, error) {
	const exitStopped = 130 // as a shell reports Ctrl-C
	if _, err := lifeline.Read(make([]byte, 1)); err != nil {
		return Exit{Code: exitStopped}, nil //nolint:nilerr // it was stopped before it began
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	stop := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		close(stop)
	}()

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	quoteForBatch(cmd)
	if err := cmd.Start(); err != nil {
		return Exit{Code: exitCannotStart}, fmt.Errorf("start %s: %w", argv[0], err)
	}
	exited := make(chan int, 1)
	go func() {
		_ = cmd.Wait()
		exited <- cmd.ProcessState.ExitCode()
	}()
	select {
	case code := <-exited:
		return Exit{Code: code}, nil
	case <-stop:
	}
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_C_EVENT, 0)
	select {
	case code := <-exited:
		return Exit{Code: code}, nil
	case <-time.After(interruptGrace):
		return Exit{Code: exitStopped}, nil
	}
}
