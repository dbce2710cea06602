package disk

import (
	"errors"
	"io/fs"
)

// ErrChanged marks a file that no longer holds what its editor was shown.
var ErrChanged = errors.New("the file has changed on disk")

// ReadOnly takes the result of a Stat. A save has to ask, as its rename would replace such a file all the same.
func ReadOnly(info fs.FileInfo, err error) bool { return err == nil && info.Mode().Perm()&0o222 == 0 }

// Swap calls before and then write, each only if the file still holds was. A missing file is an empty one.
// It looks twice because before may be slow, and a text editor takes no lock.
func Swap(read func() (string, error), was string, before, write func() error) error {
	for _, step := range []func() error{before, write} {
		text, err := read()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if text != was {
			return ErrChanged
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
