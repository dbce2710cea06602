package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"specdeck/core/fault"
)

const (
	requestTimeout = time.Minute
	maxReplyBytes  = 16 << 20
	maxPages       = 100
)

var errTooLarge = fmt.Errorf("the answer is over %d MiB", maxReplyBytes>>20)

// cappedBuffer fails the write that would take it past maxReplyBytes.
type cappedBuffer struct {
	data []byte
	full bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReplyBytes {
		b.full = true
		return 0, errTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// sender makes one request. An HTTP error is a reply, not an error.
type sender func(ctx context.Context, method, path string, body []byte) (reply, error)

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) ok() bool { return r.status/100 == 2 }

// api is the JSON API of one forge.
type api struct {
	name, host string
	login      string // how to get a login that works
	secret     string // kept out of errors
	linksPages bool   // every list has a Link header while there is a next page
	send       sender
}

// call sends in and decodes the answer into out; either may be nil. The action words an error: "cannot <action>".
func (a *api) call(ctx context.Context, action, method, path string, in, out any) error {
	_, err := a.exchange(ctx, action, method, path, in, out)
	return err
}

func (a *api) get(ctx context.Context, action, path string, out any) error {
	return a.call(ctx, action, http.MethodGet, path, nil, out)
}

func (a *api) exchange(ctx context.Context, action, method, path string, in, out any) (http.Header, error) {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return nil, fmt.Errorf("cannot %s: %w", action, err)
		}
	}
	answer, err := a.send(ctx, method, path, body)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("cannot %s: %w", action, ctx.Err())
	case err != nil:
		return nil, fault.New(fault.Internal, "cannot %s, as the request to %s failed (%s): check the connection, then try again", action, a.host, a.quote(err.Error()))
	case !answer.ok():
		return nil, a.refusal(action, answer)
	case out != nil && json.Unmarshal(answer.body, out) != nil:
		return nil, fault.New(fault.Internal, "cannot %s, as the answer from %s is not one that %s gives: check for a proxy or sign-in page in front of it", action, a.host, a.name)
	}
	return answer.header, nil
}

// list is a request for a list that comes in pages of type P.
type list[P, T any] struct {
	action, path string
	query        url.Values
	items        func(P) []T
	firstPages   int // if set, later pages are left unread
}

func bare[T any](page []T) []T { return page }

// read counts pages itself, and never follows an address that the forge gives.
func (l list[P, T]) read(ctx context.Context, a *api) ([]T, error) {
	var all []T
	for number := 1; number <= maxPages; number++ {
		l.query.Set("page", strconv.Itoa(number))
		var page P
		header, err := a.exchange(ctx, l.action, http.MethodGet, l.path+"?"+l.query.Encode(), nil, &page)
		if err != nil {
			return nil, err
		}
		items := l.items(page)
		all = append(all, items...)
		last := len(items) == 0
		if a.linksPages {
			last = !strings.Contains(strings.Join(header.Values("Link"), ","), `rel="next"`)
		}
		if last || number == l.firstPages {
			return all, nil
		}
	}
	return nil, fault.New(fault.Refused, "cannot %s, as the list runs to over %d pages: look on %s itself", l.action, maxPages, a.name)
}

// escapePath escapes each segment of a path, and keeps the slashes.
func escapePath(path string) string {
	return strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
}

// statusOf returns the HTTP status and message behind err, or 0 if the forge did not answer.
func statusOf(err error) (status int, message string) {
	if answered, ok := errors.AsType[*statusError](err); ok {
		return answered.status, answered.message
	}
	return 0, ""
}

// said reports whether err is a refusal that has these words in it.
func said(err error, words string) bool {
	_, message := statusOf(err)
	return strings.Contains(message, words)
}
