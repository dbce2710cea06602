// Package structured follows a vendor's CLI that prints one JSON event a line. An adapter supplies the meaning of each.
package structured

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync"

	"specdeck/core/agent"
)

// Session is one invocation. Its methods are for the handlers of its lines, which never run at the same time.
type Session struct {
	In       agent.Invocation
	Remedies Remedies
	Ledger   Ledger // optional
	Emit     func(agent.Event)

	Message string // the agent's last message so far

	meter
	verdict
}

// Run starts argv and hands each line of its output to read, which reports whether it knew the line.
// The call has succeeded only if read has called Finish, since these CLIs can exit 0 after a failure.
func (s *Session) Run(ctx context.Context, argv []string, read func(line []byte) bool) (string, error) {
	var turn sync.Mutex
	file := &tail{}
	defer file.close()
	stop := poll(func() {
		turn.Lock()
		defer turn.Unlock()
		file.read(&s.Ledger)
	})
	exit, err := agent.Spawn(ctx, argv, s.In, agent.Reader{Line: func(line []byte) {
		turn.Lock()
		defer turn.Unlock()
		if !read(line) {
			s.Emit(agent.Event{Kind: agent.Said, Text: string(line)})
		}
	}}, func(stderr agent.Event) {
		turn.Lock()
		defer turn.Unlock()
		s.overhear(stderr.Text)
		s.Emit(stderr)
	})
	stop()
	if err = cmp.Or(err, s.judge(s.Remedies, exit, argv)); err != nil {
		return "", err
	}
	s.settle()
	return s.Message, nil
}

// Say passes on one whole message of the agent's.
func (s *Session) Say(text string) {
	if text != "" {
		s.Message = text
		s.Emit(agent.Event{Kind: agent.Said, Text: text})
	}
}

// Complain passes on a failure that the agent may get over.
func (s *Session) Complain(text string) { s.Emit(agent.Event{Kind: agent.Complaint, Text: text}) }

// ToolInput has the arguments that name a tool's object, under each vendor's spelling.
type ToolInput struct {
	Command   string `json:"command"`
	Pattern   string `json:"pattern"`
	Path      string `json:"path"`
	SnakePath string `json:"file_path"`
	CamelPath string `json:"filePath"`
	URL       string `json:"url"`
	Query     string `json:"query"`
}

// Use passes on a tool call.
func (s *Session) Use(tool string, in ToolInput) {
	path := strings.TrimPrefix(cmp.Or(in.Path, in.SnakePath, in.CamelPath), s.In.Dir+string(filepath.Separator))
	s.Emit(agent.Event{Kind: agent.UsedTool, Text: strings.TrimSpace(tool + " " + cmp.Or(in.Command, in.Pattern, path, in.URL, in.Query))})
}
