package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// ownImage names the running binary even after an upgrade has replaced its file.
func ownImage() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes the kernel hand every orphaned descendant to this process, whatever its session.
func adoptOrphans(*family) error {
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func processes() ([]process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var table []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := readStat(pid); alive {
				table = append(table, p)
			}
		}
	}
	return table, nil
}

func readStat(pid int) (process, bool) {
	// Positions in /proc/PID/stat, counted from the field after the name, which may itself hold spaces.
	const state, parent, threads, started = 0, 1, 17, 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[nameEnd+1:]))
	// A zombie with further threads has only lost its first one, and still runs.
	if len(fields) <= started || fields[state] == "Z" && fields[threads] == "1" {
		return process{}, false
	}
	p := process{pid: pid, program: string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd])}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.started, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, true
}

func environment(pid int) []byte {
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return environ
}
