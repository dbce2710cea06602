//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Detach makes cmd start in a session of its own, out of reach of this terminal's signals.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// WithholdInherited keeps from all later children the descriptors that this process was started with, such as a lock of flock's.
func WithholdInherited() {
	open, _ := os.ReadDir("/dev/fd") // without that, a child gets them
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

// DetachUntil is Detach for a command made with a context, whose end then kills the command's whole group.
func DetachUntil(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = termGrace
}
