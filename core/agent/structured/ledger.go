package structured

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const pollEvery = 100 * time.Millisecond

// Ledger is a file of the vendor's, to which it appends each call's usage. It is followed once Pattern is set.
type Ledger struct {
	Dir     string
	Pattern string // a glob below Dir
	Line    func([]byte)
}

// Home returns the value of variable in the agent's environment, or else the folder of that name in its HOME.
func (s *Session) Home(variable, folder string) string {
	if dir := s.getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(s.getenv("HOME"), folder)
}

func (s *Session) getenv(name string) string {
	for _, variable := range slices.Backward(s.In.Env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// tail reads a ledger as it grows. One that cannot be read yields no lines, and the run then says that it is blind.
type tail struct {
	file    *os.File
	reader  *bufio.Reader
	pending []byte
}

func (t *tail) read(l *Ledger) {
	if t.file == nil && !t.open(l) {
		return
	}
	for {
		piece, err := t.reader.ReadBytes('\n')
		t.pending = append(t.pending, piece...)
		if err != nil {
			return
		}
		l.Line(t.pending)
		t.pending = t.pending[:0]
	}
}

func (t *tail) open(l *Ledger) bool {
	if l.Pattern == "" {
		return false
	}
	names, _ := fs.Glob(os.DirFS(l.Dir), l.Pattern)
	if len(names) == 0 {
		return false
	}
	file, err := os.Open(filepath.Join(l.Dir, names[len(names)-1]))
	if err == nil {
		t.file, t.reader = file, bufio.NewReader(file)
	}
	return err == nil
}

func (t *tail) close() {
	if t.file != nil {
		_ = t.file.Close()
	}
}

// poll calls look now and then, and a last time before stop returns.
func poll(look func()) (stop func()) {
	done := make(chan struct{})
	var poller sync.WaitGroup
	poller.Go(func() {
		for {
			select {
			case <-time.After(pollEvery):
				look()
			case <-done:
				look()
				return
			}
		}
	})
	return func() {
		close(done)
		poller.Wait()
	}
}
