package agent

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"specdeck/core/phrase"
	"specdeck/core/proc"
)

const (
	// MaxLine bounds the memory that one line of output can take. A longer one arrives in pieces.
	MaxLine   = 4 << 20
	wordsKept = 1000
)

// Exit is how an agent's process ended.
type Exit struct {
	proc.Exit
	LastWords string // the end of standard error, or else the last line of standard output
}

// Failure describes a bad exit with what a person needs to look into it.
func (e Exit) Failure(id string, argv []string) error {
	said := "printed nothing"
	if e.LastWords != "" {
		said = "said: " + strings.TrimSuffix(phrase.Line(e.LastWords, wordsKept), ".")
	}
	return fmt.Errorf("the agent %s exited with code %d and %s. If it needs a login or other setup, run `%s` yourself, then start again",
		id, e.Code, said, strings.Join(argv, " "))
}

// Reader takes an agent's standard output.
type Reader struct {
	Line    func(line []byte)
	Partial func(start []byte) // optional: the line so far, whenever output pauses in the middle of one
	TooLong func(start []byte) // optional: called before the first piece of a line that arrives in pieces
}

// Spawn runs argv under a keeper. It hands standard output to read, and emits each line of standard error,
// never both at once.
func Spawn(ctx context.Context, argv []string, in Invocation, stdin io.Reader, read Reader, emit func(Event)) (Exit, error) {
	var turn sync.Mutex
	var lastLine []byte
	complaints := Tail{Limit: wordsKept}
	stdout := &lineWriter{turn: &turn, partial: read.Partial, tooLong: read.TooLong, each: func(line []byte) {
		if len(bytes.TrimSpace(line)) > 0 {
			lastLine = append(lastLine[:0], line[:min(len(line), wordsKept)]...)
		}
		read.Line(line)
	}}
	stderr := &lineWriter{turn: &turn, each: func(line []byte) {
		complaints.Add(line)
		emit(Event{Kind: Complaint, Text: string(line)})
	}}
	exit, err := proc.Command{
		Argv: argv, Dir: in.Dir, Env: in.Env, Owner: in.RunID,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}.Run(ctx)
	stdout.flush(true)
	stderr.flush(true)
	return Exit{Exit: exit, LastWords: cmp.Or(strings.TrimSpace(complaints.String()), string(lastLine))}, err
}

type lineWriter struct {
	turn    *sync.Mutex
	each    func([]byte)
	partial func([]byte)
	tooLong func([]byte)
	pending []byte
	split   bool // a piece of the pending line has been handed on
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.pending = append(w.pending, piece...)
		if ended := piece[len(piece)-1] == '\n'; ended || len(w.pending) >= MaxLine {
			w.flush(ended)
		}
	}
	if w.partial != nil && len(w.pending) > 0 {
		w.turn.Lock()
		defer w.turn.Unlock()
		w.partial(w.pending)
	}
	return len(data), nil
}

func (w *lineWriter) flush(ended bool) {
	w.turn.Lock()
	defer w.turn.Unlock()
	if !ended && !w.split && w.tooLong != nil {
		w.tooLong(w.pending)
	}
	w.split = !ended
	if len(w.pending) > 0 {
		w.each(bytes.TrimRight(w.pending, "\r\n"))
		w.pending = w.pending[:0]
	}
}

// Tail keeps the last Limit bytes of the lines added to it.
type Tail struct {
	Limit int
	text  []byte
}

// Add appends one line.
func (t *Tail) Add(line []byte) {
	t.text = append(append(t.text, line...), '\n')
	if len(t.text) > 2*t.Limit {
		t.text = append(t.text[:0], t.text[len(t.text)-t.Limit:]...)
	}
}

func (t *Tail) String() string { return string(t.text[max(len(t.text)-t.Limit, 0):]) }
