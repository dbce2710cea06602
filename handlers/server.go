// Package handlers serves the cockpit: each route parses, makes one call into core, and renders.
package handlers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"github.com/labstack/echo/v4"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/static"
)

const (
	// DefaultPort is tried first, and then the ports after it.
	DefaultPort = 4317

	loopback   = "127.0.0.1"
	portsTried = 50
)

// Server is the cockpit on one loopback port.
type Server struct {
	cockpit  *deck.Cockpit
	listener net.Listener
	lines    lines
}

// Listen binds a loopback port. With orNext, a taken port gives way to the next free one.
func Listen(cockpit *deck.Cockpit, port int, orNext bool) (*Server, error) {
	for try := port; ; try++ {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(try)))
		if err == nil {
			return &Server{cockpit: cockpit, listener: listener, lines: lines{open: map[string]int{}}}, nil
		}
		if !orNext || !portTaken(err) || try == port+portsTried {
			return nil, fault.New(fault.Invalid, "%w: choose another with --port, or any free one with --port 0", err)
		}
	}
}

// portTaken also knows the codes of Windows, which refuses access to a port that it has reserved.
func portTaken(err error) bool {
	const wsaAccess, wsaInUse = 10013, 10048
	code, _ := errors.AsType[syscall.Errno](err)
	return code == syscall.EADDRINUSE || code == wsaInUse || code == wsaAccess
}

// Port is where the server listens.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Link is the address that trades a token for a session.
func Link(port int, token string) string {
	return fmt.Sprintf("http://%s:%d/?%s=%s", loopback, port, tokenParam, token)
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve: %w", err)
	}
	return nil
}

func (s *Server) routes() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.showError
	e.Pre(s.guard) // before routing, so that no route, present or future, can be outside it

	e.GET("/", s.page(pipelineView))
	e.GET("/inbox", s.page(inboxView))
	e.GET("/runs", s.page(runsView))
	e.GET("/runs/:id", s.page(runView))
	e.GET("/audit", s.page(auditView))
	e.GET("/spending", s.page(spendingView))
	e.GET("/spending.csv", s.exportSpending)
	e.GET("/events", s.stream)

	e.GET("/changes", s.page(changesView))
	e.GET("/changes/:id", s.showChange)
	e.GET("/specs", s.page(specsView))
	e.GET("/specs/*", s.page(specView))
	e.GET("/archive", s.page(archiveView))
	e.GET("/archive/:id", s.page(filedView))
	e.GET("/graph", s.page(graphView))
	e.GET("/search", s.page(searchView))
	e.GET("/search/quick", s.quickSearch)
	e.GET("/source", s.page(sourceView))
	e.GET(editPath, s.showEditor)
	e.POST(editPath, s.saveDocument)
	e.POST(editPath+"/preview", s.preview)
	e.POST("/ticks", s.tick)
	e.POST("/changes/:id/relations", s.relate)
	e.GET("/changes/:id/archive", s.showArchiveForm)
	e.GET("/changes/:id/reject", s.showRejectForm)
	e.POST("/changes/:id/reject", s.reject)
	e.GET("/templates", s.page(templatesView))
	e.GET("/templates/:id", s.showTemplate)
	e.POST("/templates/:id", s.useTemplate)
	e.GET("/save-template", s.showSaveTemplate)
	e.POST("/save-template", s.saveTemplate)
	e.POST("/init", s.initialise)

	e.GET("/ask", s.showAskForm)
	e.POST("/ask", s.startAsk)
	e.GET("/new", s.showNewChange)
	e.POST("/changes", s.createChange)
	e.GET("/changes/:id/start", s.showStart)
	e.POST("/changes/:id/start", s.startRun)
	e.POST("/changes/:id/budget", s.raiseBudget)
	e.POST("/runs/:id/stop", s.stopRun)
	e.POST("/runs/:id/answer", s.answerRun)
	e.POST("/runs/:id/dismiss", s.dismiss)
	e.POST("/runs/:id/comments", s.comment)
	e.GET("/runs/:id/rollback", s.showRollback)
	e.POST("/runs/:id/rollback", s.rollBack)

	e.GET("/changes/:id/compare", s.page(compareView))
	e.GET("/queue", s.showQueueForm)
	e.POST("/queue", s.enqueue)
	e.POST("/queue/pause", s.pauseQueue)
	e.POST("/queue/resume", s.resumeQueue)
	e.POST("/queue/clear", s.clearQueue)
	e.POST("/queue/:id/remove", s.dequeue)
	e.POST("/queue/:id/again", s.requeue)
	e.GET("/worktrees", s.showWorktrees)
	e.POST("/worktrees/:id/remove", s.removeWorktree)
	e.GET("/worktrees/:id/remove", backToWorktrees)
	e.GET("/review", s.showReviewForm)
	e.POST("/review", s.startReview)

	e.GET("/timeline", s.page(timelineView))
	e.GET("/timeline/:id", s.page(timelineView))
	e.GET("/timeline/:id/versions", s.page(versionsView))

	e.GET("/news", s.news)
	e.GET("/decisions/:id", s.showHold)
	e.POST("/decisions/:id", s.decide)
	e.POST("/changes/:id/answers", s.reply)
	e.POST("/changes/:id/tasks", s.closeTask)
	e.POST("/changes/:id/archive", s.archive)
	e.POST("/keys/:id", s.enrol)

	form := []string{http.MethodGet, http.MethodPost}
	e.Match(form, "/settings", s.editHarness)
	e.Match(form, "/settings/checks", s.editProject)
	e.Match(form, "/settings/user", s.editUserConfig)

	e.StaticFS("/static/", static.Files)
	return e
}
