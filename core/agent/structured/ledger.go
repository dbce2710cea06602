package structured

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"specdeck/core/agent"
)

// Ledger is where a vendor records each call's usage. One that cannot be read counts nothing,
// and the run then says that it is blind.
type Ledger interface {
	// Read counts the calls that have been recorded since it was last called.
	Read()
	Close()
}

// Open names the agent's conversation, and starts to follow its ledger.
func (s *Session) Open(conversation string) {
	if conversation == "" {
		return
	}
	s.Emit(agent.Event{Kind: agent.Opened, Text: conversation})
	if s.Ledger != nil && (s.ledger == nil || conversation != s.In.Resume) {
		s.closeLedger()
		s.ledger = s.Ledger(s, conversation)
	}
}

// skipEarlierCalls reads past what a conversation that is being resumed has already been charged for.
func (s *Session) skipEarlierCalls() {
	if s.In.Resume == "" || s.Ledger == nil {
		return
	}
	emit := s.Emit
	s.ledger, s.replaying, s.Emit = s.Ledger(s, s.In.Resume), true, func(agent.Event) {}
	s.ledger.Read()
	s.replaying, s.verdict, s.Transcript, s.Emit = false, verdict{}, Transcript{}, emit
}

func (s *Session) closeLedger() {
	if s.ledger != nil {
		s.ledger.Close()
	}
}

// Home returns the value of variable in the agent's environment, or else the folder of that name in its HOME.
func (s *Session) Home(variable, folder string) string {
	if dir := s.In.Getenv(variable); dir != "" {
		return dir
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(s.In.Getenv("USERPROFILE"), folder)
	}
	return filepath.Join(s.In.Getenv("HOME"), folder)
}

// Files is a ledger of files to which the vendor appends one record a line.
type Files struct {
	Dir     string
	Pattern string // a glob below Dir
	Line    func([]byte)

	tails map[string]*tail
	reads int
}

// readsPerSearch spares a large folder once one file is found. A resumed conversation may still begin another.
const readsPerSearch = 20

// Read hands on each new whole line.
func (f *Files) Read() {
	if f.reads++; len(f.tails) == 0 || f.reads%readsPerSearch == 0 {
		f.search()
	}
	for _, t := range f.tails {
		t.read(f.Line)
	}
}

func (f *Files) search() {
	if f.tails == nil {
		f.tails = map[string]*tail{}
	}
	names, _ := fs.Glob(os.DirFS(f.Dir), f.Pattern)
	for _, name := range names {
		if f.tails[name] != nil {
			continue
		}
		if file, err := os.Open(filepath.Join(f.Dir, name)); err == nil {
			f.tails[name] = &tail{file: file, reader: bufio.NewReader(file)}
		}
	}
}

// Close releases the files.
func (f *Files) Close() {
	for _, t := range f.tails {
		_ = t.file.Close()
	}
}

type tail struct {
	file    *os.File
	reader  *bufio.Reader
	pending []byte
}

func (t *tail) read(each func([]byte)) {
	for {
		piece, err := t.reader.ReadBytes('\n')
		t.pending = append(t.pending, piece...)
		if err != nil {
			return
		}
		each(t.pending)
		t.pending = t.pending[:0]
	}
}
