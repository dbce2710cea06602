package main

import (
	"os"
	"sync/atomic"

	"golang.org/x/term"

	"specdeck/core/fault"
)

// screen is standard output or standard error.
type screen struct {
	file     *os.File
	terminal bool // it is one, and takes escapes
	progress *progress
	full     atomic.Pointer[error] // set once it has lost text to a full disk
}

// openScreens returns the two streams, which share one progress line.
func openScreens() (out, errOut *screen) {
	p := &progress{}
	open := func(file *os.File) *screen {
		return &screen{file: file, progress: p, terminal: term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && takesEscapes(file)}
	}
	out, errOut = open(os.Stdout), open(os.Stderr)
	if errOut.terminal {
		p.terminal = errOut.file
	}
	return out, errOut
}

func (s *screen) Write(text []byte) (int, error) {
	defer s.progress.makeWay(text, s.terminal)()
	n, err := s.file.Write(text)
	if fault.DiskFull(err) {
		s.full.Store(&err)
	}
	return n, err
}
