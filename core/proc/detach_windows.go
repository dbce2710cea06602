package proc

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detach makes cmd start on a hidden console of its own, out of reach of this one's Ctrl-C and of its closing.
// Call it once cmd has its arguments and environment.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if mayLeaveJob() {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	quoteForBatch(cmd)
}

// WithholdInherited has nothing to do, as a child is given only the handles that are named for it.
func WithholdInherited() {}

// DetachUntil is Detach for a command made with a context, whose end then kills the command and its descendants.
func DetachUntil(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error {
		kill := exec.Command(systemProgram("taskkill.exe"), "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
		Detach(kill)
		if kill.Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	cmd.WaitDelay = termGrace
}

// quoteForBatch has cmd.exe run a .cmd or .bat file with its arguments as text. Start reports one that cannot be.
func quoteForBatch(cmd *exec.Cmd) {
	if cmd.Err != nil {
		return
	}
	// Start would add the extension to a full path only after this look.
	if found, err := exec.LookPath(cmd.Path); err == nil {
		cmd.Path = found
	}
	if !isBatch(cmd.Path) {
		return
	}
	cmd.SysProcAttr.CmdLine, cmd.Err = batchLine(cmd.Path, cmd.Args[1:])
	cmd.Path = systemProgram("cmd.exe")
	// npm's shims call plain `node`, which cmd.exe would otherwise look for in the repository first.
	cmd.Env = append(cmd.Environ(), "NoDefaultCurrentDirectoryInExePath=1")
}

func systemProgram(name string) string {
	dir, _ := windows.GetSystemDirectory()
	return filepath.Join(dir, name)
}
