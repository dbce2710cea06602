package forge

import (
	"context"
	"strings"
	"time"

	"specdeck/core/phrase"
)

// The least that any of the forges allows, with room for the mark of a cut.
const (
	maxTitleBytes = 250
	maxBodyBytes  = 65000
)

// These enclose specdeck's part of a body. No forge shows them.
const (
	startMark = "<!-- specdeck -->"
	endMark   = "<!-- /specdeck -->"
	ownStart  = startMark + "\n"
	ownEnd    = "\n" + endMark
)

// withOwnPart puts text in the place of specdeck's part of a body, or else at its end.
func withOwnPart(body, text string) string {
	before, after := body, ""
	if end := strings.LastIndex(body, endMark); end >= 0 {
		if start := strings.LastIndex(body[:end], startMark); start >= 0 {
			before, after = body[:start], body[end+len(endMark):]
		}
	}
	if before = strings.TrimRight(before, "\r\n"); before != "" {
		before += "\n\n"
	}
	return before + ownStart + phrase.Clip(text, max(maxBodyBytes-len(before)-len(after), 0)) + ownEnd + after
}

// service is what differs between forges. The rules that they share are in repository.
type service interface {
	Name() string
	// candidates returns at least the pull requests that Find could choose.
	candidates(ctx context.Context, head, base, commit string) ([]record, error)
	read(ctx context.Context, number int, commit string) (record, error)
	create(ctx context.Context, draft Draft) (record, error)
	describe(ctx context.Context, number int, body string) error
	checks(ctx context.Context, number int, commit string) (Checks, error)
	// merge has the forge itself refuse if the head is not commit. With again, the refusal may not last.
	merge(ctx context.Context, number int, commit string) (again bool, err error)
	tip(ctx context.Context, branch string) (string, error)
	// openAt returns at least the open pull requests that lead into or from the branch.
	openAt(ctx context.Context, branch string) ([]record, error)
	deleteBranch(ctx context.Context, branch string) error
}

// record is a pull request as a forge has it now.
type record struct {
	Pull
	body     string
	commit   string // the head; once merged, the head at that time
	open     bool
	fork     bool
	checking bool   // the forge has yet to decide whether it can be merged
	behind   bool   // it lacks commits of its base, and may not
	obstacle string // why it cannot be, if the forge says
}

func (r record) joins(head, base string) bool {
	return !r.fork && r.Head == head && r.Base == base
}

func (r record) pull() Pull {
	r.URL = phrase.Line(r.URL, 2000)
	return r.Pull
}

type repository struct {
	service
	patience time.Duration // how long Merge waits for the forge to decide
}

func (r *repository) Find(ctx context.Context, head, base, commit string) (pull Pull, found bool, err error) {
	records, err := r.candidates(ctx, head, base, commit)
	if err != nil {
		return Pull{}, false, err
	}
	for _, candidate := range records {
		switch {
		case !candidate.joins(head, base):
		case candidate.open:
			return candidate.pull(), true, nil
		case candidate.Merged && candidate.commit == commit && !found:
			pull, found = candidate.pull(), true
		}
	}
	return pull, found, nil
}

func (r *repository) Create(ctx context.Context, draft Draft) (Pull, error) {
	draft.Title, draft.Body = phrase.Line(draft.Title, maxTitleBytes), withOwnPart("", draft.Body)
	created, err := r.create(ctx, draft)
	if err != nil {
		return Pull{}, err
	}
	return created.pull(), nil
}

func (r *repository) Describe(ctx context.Context, pull Pull, draft Draft) error {
	now, err := r.read(ctx, pull.Number, "")
	if err != nil {
		return err
	}
	return r.describe(ctx, pull.Number, withOwnPart(now.body, draft.Body))
}

func (r *repository) Checks(ctx context.Context, pull Pull, commit string) (Checks, error) {
	checks, err := r.checks(ctx, pull.Number, commit)
	for i := range checks {
		checks[i].Name = phrase.Line(checks[i].Name, 200)
	}
	return checks, err
}

// newest keeps the item with the highest id for each key, in the order in which the keys first come.
func newest[T any, K comparable](items []T, identify func(T) (key K, id int64)) []T {
	var kept []T
	places := map[K]int{}
	for _, item := range items {
		key, id := identify(item)
		if place, seen := places[key]; !seen {
			places[key] = len(kept)
			kept = append(kept, item)
		} else if _, keptID := identify(kept[place]); id > keptID {
			kept[place] = item
		}
	}
	return kept
}

// saysMoreThan reports whether a pipeline or workflow has a state that its jobs do not tell:
// it may have jobs yet to make, or have failed before it made any.
func (c Check) saysMoreThan(jobs Checks) bool {
	unfinished := c.State == Failed || c.State == Pending
	return len(jobs) == 0 || unfinished && len(jobs.Named(c.State)) == 0
}
