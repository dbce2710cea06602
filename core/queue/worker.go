package queue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"specdeck/core/run"
	"specdeck/core/store"
)

const (
	pulse = 200 * time.Millisecond
	// lookInterval is how often blockers are looked at while no run or entry has news: a person may merge by hand.
	lookInterval = 5 * time.Second
	// mostStarts keeps a run that is always killed from being started for ever.
	mostStarts = 3
)

// Worker is the one process that works the queue.
type Worker struct {
	Site run.Site
	// Launch starts a detached run, if its preflight still has that fingerprint.
	Launch func(choice run.Choice, fingerprint string) (string, error)
	// HandOver starts a process for the entries that another checkout added while this one still had the queue.
	HandOver func() error
	// Relieves is the id of a process with other provider keys, whose end it waits for.
	Relieves int

	keys    string
	seen    string
	looked  time.Time
	telling sync.WaitGroup // a notify command may be slow
}

// Work returns once the queue has nothing left to do in this checkout, or at once if another process has it.
// It calls settledIn once, when others can tell whether a process works the queue.
func (w *Worker) Work(ctx context.Context, settledIn func()) error {
	settledIn = sync.OnceFunc(settledIn)
	defer w.telling.Wait()
	defer settledIn()
	w.keys = keysDigest(w.Site)
	for hadQueue := false; ; hadQueue = true {
		// Read without the lock: whoever added an entry just before its release has left that to this process.
		q, err := w.Site.Store.Queue()
		switch {
		case err != nil:
			return err
		case w.hasWork(q):
		case hadQueue: // only then, or processes could start one another for ever
			return w.HandOver()
		default:
			return nil
		}
		claim, err := w.claim(ctx, settledIn)
		if errors.Is(err, store.ErrTaken) {
			return nil
		}
		if err != nil {
			return err
		}
		err = w.takeUp()
		if settledIn(); err == nil {
			err = w.loop(ctx)
		}
		if claim.Release(); errors.Is(err, errRelieved) {
			return nil
		}
		if err != nil || ctx.Err() != nil {
			return err
		}
	}
}

// takeUp records whose key the runs will have, whoever has queued them.
func (w *Worker) takeUp() error {
	person, err := w.Site.Person()
	if err != nil {
		return err
	}
	return errors.Join(w.Site.Store.NoteQueueKeys(w.keys), w.Site.Store.TakeUpQueue(person.Key.ID()))
}

func (w *Worker) loop(ctx context.Context) error {
	for tick := time.Tick(pulse); ; {
		if _, err := os.Stat(w.Site.Store.Marker()); err != nil {
			return fmt.Errorf("the queue's repository is gone: %w", err)
		}
		q, err := w.Site.Store.Queue()
		if err != nil || !w.hasWork(q) {
			return err
		}
		if noted, _ := w.Site.Store.QueueKeys(); noted != "" && noted != w.keys { // only now, as they are noted before an entry is added
			return errRelieved
		}
		if err := w.pass(q); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// pass looks at every entry, if a run or an entry has news or it is time to.
func (w *Worker) pass(q store.Queue) error {
	live, err := w.Site.LiveRuns()
	if err != nil {
		return err
	}
	r := round{Worker: w, Queue: q, live: live, blockers: map[string][]string{}, lookout: w.Site.Grove().Lookout()}
	news := fmt.Append(nil, q)
	for _, one := range live {
		if news = fmt.Append(news, one.ID, one.Progress.Question()); !one.Progress.NeedsPerson() && one.Progress.Await == nil {
			r.working = append(r.working, one.Change)
		}
	}
	if string(news) == w.seen && time.Since(w.looked) < lookInterval {
		return nil
	}
	w.seen, w.looked = string(news), time.Now()
	return r.play()
}

func (w *Worker) hasWork(q store.Queue) bool {
	return HasWork(q) && Workdir(w.Site, q) == w.Site.Checkout.Dir
}
