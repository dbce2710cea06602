package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"syscall"
)

// SQLite's result codes.
const (
	sqliteReadOnly = 8
	sqliteCorrupt  = 11
	sqliteFull     = 13
	sqliteCantOpen = 14
	sqliteNotADB   = 26
	sqliteNoIndex  = 4874 // the index of its write-ahead log could not grow
)

const (
	freeSpace  = "Free some space on that disk, and try again: what was saved before is whole"
	allowWrite = "specdeck must be able to write there: check the folder's permissions, and that its disk is not mounted read-only"
	setAside   = "The database is damaged. Put a backup in its place, or move state.db* and audit.head out of their folder (in a repository, .git/specdeck) to start with no history. " +
		"Your changes, specs, branches and worktrees are not in it"
)

type coded interface {
	error
	Code() int
}

// Advise adds the remedy to a failure of the disk or the database, which can come from any write. It adds it only once.
func Advise(err error) error {
	if remedy := remedyFor(err); remedy != "" && !strings.Contains(err.Error(), remedy) {
		return fmt.Errorf("%w. %s", err, remedy)
	}
	return err
}

// Damaged is for a fault in the database that SQLite itself raises no error about.
func Damaged(path, sign string) error { return fmt.Errorf("%s: %s. %s", path, sign, setAside) }

// DiskFull reports whether err is for want of space.
func DiskFull(err error) bool { return remedyFor(err) == freeSpace }

func remedyFor(err error) string {
	if err == nil || KindOf(err) != Internal {
		return ""
	}
	var code int
	if database, is := errors.AsType[coded](err); is {
		if code = database.Code(); code != sqliteNoIndex {
			code &= 0xff // its primary code
		}
	}
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	fullOnWindows := runtime.GOOS == "windows" && (errors.Is(err, diskFull) || errors.Is(err, handleDiskFull))
	switch {
	case code == sqliteFull || code == sqliteNoIndex || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || fullOnWindows:
		return freeSpace
	case code == sqliteReadOnly || code == sqliteCantOpen || errors.Is(err, syscall.EROFS):
		return allowWrite
	case code == sqliteCorrupt || code == sqliteNotADB:
		return setAside
	case errors.Is(err, fs.ErrPermission):
		return "Check the owner and the permissions of that path"
	}
	return ""
}
