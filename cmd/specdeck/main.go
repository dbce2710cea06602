// Command specdeck shows an OpenSpec workspace in the browser and runs coding agents on its changes.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/proc"
	"specdeck/core/repo"
)

// Exit codes are part of the contract.
const (
	exitPassed     = 0
	exitDidNotPass = 1 // did not pass, did not complete, or was refused
	exitCouldNot   = 2 // could not check, or declined to start
)

// These end a command that has printed its own result, with exit 1 and with exit 2.
var (
	errDidNotPass = errors.New("did not pass")
	errDeclined   = errors.New("declined")
)

func main() {
	if len(os.Args) > 3 && os.Args[1] == proc.KeeperArg {
		os.Exit(proc.Keep(os.Args[2], os.Args[3:]))
	}
	repo.LeaveOuterGit()
	proc.LeaveOuterMake()
	out, errOut := openScreens()
	c := &cli{in: os.Stdin, out: out, errOut: errOut, progress: out.progress}
	root := c.root()
	root.SetArgs(withoutAliases(os.Args[1:]))
	err := root.Execute()
	if full := out.full.Load(); full != nil && (err == nil || errors.Is(err, *full)) {
		err = errors.New("its output was lost, as there is no space left for it. Whatever the command did stands: free some, and see `specdeck status`")
	}
	if _, _, unknown := root.Find(withoutAliases(os.Args[1:])); unknown != nil && err != nil {
		err = fmt.Errorf("%s\nSee `specdeck --help`", strings.TrimSpace(err.Error()))
	}
	c.progress.hide()
	os.Exit(c.exitCode(err))
}

func (c *cli) exitCode(err error) int {
	switch {
	case err == nil:
		return exitPassed
	case errors.Is(err, errDidNotPass):
		return exitDidNotPass
	case errors.Is(err, errDeclined):
		return exitCouldNot
	}
	c.warn(fault.Advise(err).Error())
	if fault.KindOf(err) == fault.Refused {
		return exitDidNotPass
	}
	return exitCouldNot
}
