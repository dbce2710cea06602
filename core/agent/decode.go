package agent

import (
	"encoding/json"
	"errors"
)

// Decode reads one line of JSON, and gives the zero value for any other line.
// A field of another shape is left empty, and the rest still counts.
func Decode[T any](line []byte) T {
	var value, zero T
	err := json.Unmarshal(line, &value)
	if _, shape := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !shape {
		return zero
	}
	return value
}
