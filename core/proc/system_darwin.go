package proc

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func ownImage() (string, error) { return os.Executable() }

// adoptOrphans stands in for a subreaper, which macOS lacks: it notes descendants while their parents live.
func adoptOrphans(f *family) error {
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			_, _ = f.living()
		}
	}()
	return nil
}

func processes() ([]process, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	var table []process
	for _, info := range infos {
		if info.Proc.P_stat != zombie {
			table = append(table, process{
				pid:     int(info.Proc.P_pid),
				parent:  int(info.Eproc.Ppid),
				started: uint64(info.Proc.P_starttime.Nano()),
			})
		}
	}
	return table, nil
}

// environment returns the process's arguments too, which are separated in the same way.
func environment(pid int) []byte {
	environ, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environ
}
