package proc

import (
	"os"
	"runtime"
	"strings"
)

// Sets reports whether a NAME=value entry is for this name. Windows ignores the case of names.
func Sets(entry, name string) bool {
	own, _, _ := strings.Cut(entry, "=")
	return own == name || runtime.GOOS == "windows" && strings.EqualFold(own, name)
}

// LeaveOuterMake drops the flags that make hands to what it starts. Under its -i or -n, a check that calls make cannot fail.
func LeaveOuterMake() {
	if os.Getenv("MAKELEVEL") == "" { // any flags are the user's own
		return
	}
	for _, name := range []string{"MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES", "MAKELEVEL"} {
		_ = os.Unsetenv(name) // it fails only for an invalid name
	}
}
