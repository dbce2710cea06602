package proc

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

// maxAfterExit is more than a pipe can hold. Only a process outside the tree could write on past it.
const maxAfterExit = 2 << 20

// output copies from a pipe to a writer. Unlike exec's own copying, it loses nothing to a slow writer,
// and still cannot be hung by an outside process that holds the pipe open.
type output struct {
	start, end *os.File
	exited     atomic.Bool
	done       chan struct{}
}

func openOutputs(writers ...io.Writer) ([]*output, error) {
	var outputs []*output
	for _, writer := range writers {
		start, end, err := os.Pipe()
		if err != nil {
			for _, opened := range outputs {
				opened.drain()
			}
			return nil, err
		}
		o := &output{start: start, end: end, done: make(chan struct{})}
		go o.copyTo(writer)
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func (o *output) copyTo(writer io.Writer) {
	defer close(o.done)
	defer o.start.Close()
	buffer := make([]byte, 32<<10)
	for afterExit := 0; afterExit < maxAfterExit; {
		exited := o.exited.Load()
		if exited {
			_ = o.start.SetReadDeadline(time.Now().Add(termGrace))
		}
		n, err := o.start.Read(buffer)
		_, _ = writer.Write(buffer[:n])
		if err != nil {
			return
		}
		if exited {
			afterExit += n
		}
	}
}

// drain waits until everything that was written has been delivered.
func (o *output) drain() {
	_ = o.end.Close()
	o.exited.Store(true)
	_ = o.start.SetReadDeadline(time.Now().Add(termGrace))
	<-o.done
}
