package proc

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"
)

// Collect runs cmd, and returns all that it printed. It does not wait for a job that cmd leaves in the
// background with its pipes, as a git hook may.
func Collect(cmd *exec.Cmd) (stdout, stderr string, err error) {
	out, err := newCatch()
	if err != nil {
		return "", "", err
	}
	complaints, err := newCatch()
	if err != nil {
		_, closeErr := out.finish()
		return "", "", errors.Join(err, closeErr)
	}
	cmd.Stdout, cmd.Stderr = out.end, complaints.end
	err = cmd.Run()
	failed := err != nil && cmd.ProcessState.ExitCode() > 0
	out.lingers.Store(failed)
	complaints.lingers.Store(failed)
	stdout, outErr := out.finish()
	stderr, complaintsErr := complaints.finish()
	return stdout, stderr, errors.Join(err, outErr, complaintsErr)
}

// catch reads a pipe up to a mark, which is written once the command has exited. A deadline could cut a slow reader short.
type catch struct {
	end  *os.File
	mark []byte
	text chan string
	// lingers has it read on for a moment, as a failed hook's reason may still be in a filter such as tee.
	lingers atomic.Bool
}

func newCatch() (*catch, error) {
	start, end, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &catch{end: end, mark: []byte(rand.Text()), text: make(chan string, 1)}
	go func() {
		defer start.Close()
		text, late := c.readToMark(start)
		if c.lingers.Load() && start.SetReadDeadline(time.Now().Add(termGrace)) == nil {
			later, _ := io.ReadAll(io.LimitReader(start, maxAfterExit))
			text = slices.Concat(text, late, later)
			_ = start.SetReadDeadline(time.Time{})
		}
		c.text <- string(text)
		_, _ = io.Copy(io.Discard, start) // or the job would die at its next line
	}()
	return c, nil
}

func (c *catch) readToMark(start io.Reader) (before, after []byte) {
	var all []byte
	for piece := make([]byte, 32<<10); ; {
		n, err := start.Read(piece)
		searched := max(len(all)-len(c.mark), 0)
		all = append(all, piece[:n]...)
		if at := bytes.Index(all[searched:], c.mark); at >= 0 {
			return all[:searched+at], all[searched+at+len(c.mark):]
		} else if err != nil {
			return all, nil
		}
	}
}

func (c *catch) finish() (string, error) {
	_, err := c.end.Write(c.mark)
	if err = errors.Join(err, c.end.Close()); err != nil {
		return "", err
	}
	return <-c.text, nil
}
