package proc

import (
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

func ownImage() (string, error) { return os.Executable() }

const (
	launchd = 1
	// keeperVariable marks the descendants of one keeper.
	keeperVariable = "SPECDECK_KEEPER"
)

// keepingSince is set in a keeper alone.
var keepingSince time.Time

// adoptOrphans stands in for a subreaper, which macOS lacks: it notes descendants while their parents live.
func adoptOrphans(f *family) error {
	keepingSince = time.Now()
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			_, _ = f.living()
		}
	}()
	return os.Setenv(keeperVariable, strconv.Itoa(os.Getpid()))
}

// strayed reports whether p is this keeper's although it was orphaned between two looks.
func strayed(p process) bool {
	if keepingSince.IsZero() || p.parent != launchd || p.started < uint64(keepingSince.UnixNano()) {
		return false
	}
	session, _ := unix.Getsid(p.pid)
	return session == os.Getpid() || hasEntry(environment(p.pid), keeperVariable+"="+strconv.Itoa(os.Getpid()))
}

func processes() ([]process, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	var table []process
	for _, info := range infos {
		if info.Proc.P_stat == zombie {
			continue
		}
		p := process{pid: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid), started: uint64(info.Proc.P_starttime.Nano())}
		p.program = unix.ByteSliceToString(info.Proc.P_comm[:])
		if strayed(p) {
			p.parent = os.Getpid()
		}
		table = append(table, p)
	}
	return table, nil
}

// environment returns the process's arguments too, which are separated in the same way.
func environment(pid int) []byte {
	environ, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environ
}
