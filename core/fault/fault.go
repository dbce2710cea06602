// Package fault sorts errors by what a host should do with them: an exit code or an HTTP status.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the class of an error.
type Kind int

// The kinds of error.
const (
	Internal Kind = iota // something broke
	Invalid              // the input is wrong
	NotFound             // the thing named does not exist
	Refused              // the request was understood and turned down
	Declined             // a run will not start as things stand
)

type kindError struct {
	kind Kind
	error
}

func (e kindError) Unwrap() error { return e.error }

// New formats an error of the given kind. The message tells a person the cause and the remedy.
func New(kind Kind, format string, args ...any) error {
	return kindError{kind: kind, error: fmt.Errorf(format, args...)}
}

// KindOf returns the outermost kind in err's chain.
func KindOf(err error) Kind {
	if known, ok := errors.AsType[kindError](err); ok {
		return known.kind
	}
	return Internal
}
