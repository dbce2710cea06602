package run

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/identity"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// leasePatience covers the moment in which another run holds the locks but has no row yet, or no longer a live one.
const leasePatience = 2 * time.Second

var errChanged = fault.New(fault.Declined, "another run has worked on it meanwhile: look again, then start")

// Run is the run that this process performs.
type Run struct {
	site      Site
	person    Person
	preflight *Preflight
	record    store.Run
	lease     *store.Lease
	door      doorkeeper
	position  repo.Position // of the user's checkout, if it works there
	ctx       context.Context
	cancel    context.CancelCauseFunc
	answers   chan Request

	flooded atomic.Bool   // its log has lost its beginning
	stirred chan struct{} // holds a value once unsaved has been set
	unsaved atomic.Bool   // progress or log has news that watchers have not been told of

	announcing sync.WaitGroup
	sequel     atomic.Pointer[Run] // the run that an ask has started

	logMu  sync.Mutex
	events *store.Log

	mu        sync.Mutex
	progress  store.Progress
	ticked    map[string]bool // nil outside apply
	questions int             // checkpoints, permission requests and limits so far

	// The chain's own goroutine alone uses these.
	attempts      map[stage.Name]int
	worked        time.Duration
	conversations map[role]conversation
	failures      map[stage.Name]string // each gate's last, with what it judged
	asked         int                   // questions put to a person
	lastVoided    bool
	subject       *openspec.Change // what it works on, where that is no active change
	port          string
	rehearsed     bool
	declined      bool
}

// Start takes the lease and records the run. Perform must follow.
func (s Site) Start(p *Preflight, origin store.Origin) (*Run, error) {
	if err := p.Refusal(); err != nil {
		return nil, err
	}
	s = p.site
	person, err := s.Person()
	if err != nil {
		return nil, err
	}
	record := store.Run{
		ID: newID(), Change: p.Change, Workdir: s.Checkout.Dir, StartedIn: s.Checkout.Dir, Origin: origin, Host: person.Host, PID: os.Getpid(),
		Author: person.Name, Pause: string(p.Pause), StartedAt: time.Now(),
		Progress: store.Progress{Stage: p.Entry, Ceilings: p.Ceilings, Warnings: p.lasting, Picks: p.choice.chain(), Alone: p.choice.alone(), Branch: s.Checkout.BranchOnFile()},
	}
	record.Progress.Doubts = p.doubtSentences()
	if s.Tree != nil {
		record.Worktree = store.TreeOpen
	}
	var subject *openspec.Change
	if p.Ask != nil {
		record.Progress.Ask, subject = &store.Ask{Request: p.Ask.Request}, standIn(p.Change, "")
	}
	record.Seal = person.Key.Seal(identity.ForRun, record.Signed())
	setActivity(&record.Progress, specdeck, "Starting")
	r := &Run{
		site: s, person: person, preflight: p, record: record, progress: record.Progress, subject: subject,
		door:    doorkeeper{store: s.Store, run: record, seen: map[string]bool{}},
		answers: make(chan Request, 1), stirred: make(chan struct{}, 1), attempts: map[stage.Name]int{},
		conversations: map[role]conversation{}, failures: map[stage.Name]string{},
	}
	if s.Tree == nil && p.Ask == nil {
		r.position = s.Checkout.Position()
	}
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	if r.lease, err = s.takeLease(record); err != nil {
		return nil, err
	}
	if err = r.stillAsShown(); err == nil {
		err = r.occupy()
	}
	if err == nil && p.Entry.UsesAgent() {
		err = disk.Probe(r.site.Checkout.Dir) // or an agent would be paid to find that out
	}
	if err == nil {
		err = r.register()
	}
	if err != nil {
		r.lease.Release()
		return nil, err
	}
	return r, nil
}

// stillAsShown refuses a start whose preflight another run has overtaken.
func (r *Run) stillAsShown() error {
	latest, err := r.site.Store.LatestRun(r.record.Change)
	if err == nil && latest.ID != r.preflight.lastRun.ID {
		return errChanged
	}
	return err
}

func newID() string {
	id := make([]byte, 5)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}

func (s Site) takeLease(record store.Run) (*store.Lease, error) {
	if record.Progress.Ask != nil {
		return s.Store.TakeName(record.ID, record.Change)
	}
	for deadline := time.Now().Add(leasePatience); ; time.Sleep(replyInterval) {
		lease, err := s.Store.TakeLease(record.ID, record.Change, s.Checkout.Top())
		if !errors.Is(err, store.ErrTaken) {
			return lease, err
		}
		live, err := s.LiveRuns()
		if err != nil {
			return nil, err
		}
		if holder, busy := s.Holder(live, record.Change); busy {
			return nil, fault.New(fault.Declined, "%s cannot start: %w", record.Change, describeHolder(holder, record.Change))
		}
		if time.Now().After(deadline) {
			return nil, fault.New(fault.Declined, "%s cannot start: another specdeck process holds it or this checkout, perhaps a run of another workspace in this repository, or of another project with this store. Try again once that has ended", record.Change)
		}
	}
}

func (r *Run) register() (err error) {
	r.site.Store.Reserve()
	if r.events, err = r.site.Store.CreateLog(r.ID()); err != nil {
		return err
	}
	if err := r.site.Store.NoteKey(r.record.Seal, r.person.Name, r.person.Host); err != nil {
		return err
	}
	if err := r.site.notePlace(); err != nil {
		return err
	}
	entry := r.entry(store.RunStarted, r.preflight.Entry, r.describeStart())
	entry.Actor, entry.KeyID = r.person.Name, r.person.Key.ID()
	return r.site.Store.CreateRun(r.person.Key, entry, r.record)
}

func (r *Run) describeStart() string {
	p := r.preflight
	if p.Ask != nil {
		return fmt.Sprintf("from the %s, to be read by %s: %s", r.record.Origin, p.Steps[0].Performer(), p.Ask.Request)
	}
	var stages []string
	for _, step := range p.Steps {
		stages = append(stages, fmt.Sprintf("%s by %s", step.Stage, step.Performer()))
	}
	if t := r.site.Tree; t != nil {
		stages[len(stages)-1] += "; in " + t.Describe()
	}
	return fmt.Sprintf("from the %s, to %s (%s): %s", r.record.Origin, p.Pause.Describe(), p.PauseSource, strings.Join(stages, ", "))
}

// ID names the run.
func (r *Run) ID() string { return r.record.ID }

// Perform works through the chain, records the ending, and releases the lease. An ask goes on with the run that it started.
// It fails only if an ending could not be recorded.
func (r *Run) Perform() error {
	defer r.cancel(nil)
	err := r.performAlone()
	next := r.sequel.Load()
	if next == nil {
		return err
	}
	if stopped, is := errors.AsType[*halt](context.Cause(r.ctx)); is && (stopped.By != "" || stopped.Outcome == store.Interrupted) { // a stop that crossed the start
		next.cancel(stopped)
	}
	return errors.Join(err, next.Perform())
}

// Declined reports whether an ask ended because the change that it asked for could not have started.
func (r *Run) Declined() bool { return r.declined }

func (r *Run) performAlone() error {
	defer r.events.Close()

	listening, stopListening := context.WithCancel(context.Background())
	var listener sync.WaitGroup
	listener.Go(func() { r.listen(listening) })

	said := fmt.Sprintf("Run %s of %s enters at %s: %s.", r.ID(), r.record.Change, r.preflight.Entry, r.preflight.EntryReason)
	if ask := r.preflight.Ask; ask != nil {
		said = fmt.Sprintf("Run %s reads “%s”.", r.ID(), ask.Request)
	}
	r.log(Event{Kind: Started, Message: said, Warnings: r.preflight.Warnings})
	summary, err := r.chain(r.ctx)
	stopListening()
	listener.Wait()

	ending := store.Ending{Outcome: store.Completed, Reason: summary}
	if stopped, ok := errors.AsType[*halt](err); ok {
		ending = stopped.Ending
	} else if err != nil {
		ending = store.Ending{Outcome: store.Failed, Reason: phrase.Clip(phrase.Plain(fault.Advise(err).Error()), MaxNote)}
	}
	ending.At = time.Now()
	if fault.DiskFull(err) {
		r.site.Store.FreeReserve()
	}
	saveErr := r.save()
	r.record.Progress = r.progress
	_, err = r.site.end(r.person, r.record, ending)
	r.lease.Release()
	r.announcing.Wait()
	if r.sequel.Load() != nil { // the work has only begun
		return errors.Join(saveErr, err)
	}
	if err := notify(r.preflight.Notify, endingNews(r.record, ending)); err != nil {
		r.note("", "%s", phrase.Sentence(err.Error()))
	}
	return errors.Join(saveErr, err)
}

// Abort ends the run now, for when not even a stop request can be written.
func (r *Run) Abort(reason string) {
	r.cut(store.Ending{Outcome: store.Cancelled, Reason: reason, By: r.person.Name})
}

// Interrupt ends it at once in nobody's name, so that the Inbox lists it and the queue starts it again.
func (r *Run) Interrupt(cause string) {
	r.cut(store.Ending{Outcome: store.Interrupted, Reason: cause + ", as at a shutdown. The work so far is kept: start it again to go on"})
}

func (r *Run) cut(ending store.Ending) {
	r.cancel(&halt{ending})
	if next := r.sequel.Load(); next != nil {
		next.cut(ending)
	}
}
