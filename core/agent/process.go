package agent

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"

	"specdeck/core/phrase"
	"specdeck/core/proc"
)

const (
	// maxLine bounds the memory that one line of output can take. A longer one arrives in pieces.
	maxLine    = 4 << 20
	stderrKept = 1000
)

// Exit is how an agent's process ended.
type Exit struct {
	Code   int
	Stderr string // the end of it
}

// Failure describes a bad exit with what a person needs to look into it.
func (e Exit) Failure(id string, argv []string) error {
	said := "printed no error"
	if e.Stderr != "" {
		said = "said: " + phrase.Line(e.Stderr, stderrKept)
	}
	return fmt.Errorf("%s exited with code %d and %s. Check that `%s` works, and is logged in, when you run it yourself",
		id, e.Code, strings.TrimSuffix(said, "."), strings.Join(argv, " "))
}

// Spawn runs argv under a keeper with the prompt on its standard input. It hands each line of standard output
// to read and emits each line of standard error, never both at once.
func Spawn(ctx context.Context, argv []string, in Invocation, read func(line []byte), emit func(Event)) (Exit, error) {
	var turn sync.Mutex
	complaints := Tail{Limit: stderrKept}
	stdout := &lineWriter{turn: &turn, each: read}
	stderr := &lineWriter{turn: &turn, each: func(line []byte) {
		complaints.Add(line)
		emit(Event{Kind: Complaint, Text: string(line)})
	}}
	code, err := proc.Command{
		Argv: argv, Dir: in.Dir, Env: in.Env, Owner: in.RunID,
		Stdin: strings.NewReader(in.Prompt), Stdout: stdout, Stderr: stderr,
	}.Run(ctx)
	stdout.flush()
	stderr.flush()
	return Exit{Code: code, Stderr: strings.TrimSpace(complaints.String())}, err
}

type lineWriter struct {
	turn    *sync.Mutex
	each    func([]byte)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.pending = append(w.pending, piece...)
		if piece[len(piece)-1] == '\n' || len(w.pending) >= maxLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	w.turn.Lock()
	defer w.turn.Unlock()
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
