package openspec

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"specdeck/core/fault"
)

const (
	lockPatience = 30 * time.Second
	lockRetry    = 5 * time.Millisecond
)

// locked runs write while no other specdeck writes to the workspace.
// The lock is on the openspec folder itself, so it leaves no file, and the kernel frees it on death.
func (r Root) locked(write func(*workspace) error) error {
	lock := flock.New(filepath.Join(r.Path, baseDir), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" { // which cannot lock a folder
		lock = flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("specdeck-%x.lock", sha256.Sum256([]byte(r.Path)))))
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Refused, "another process has been writing to %s for %s; try again when it has finished", r.Path, lockPatience)
	} else if err != nil {
		return fmt.Errorf("lock the workspace: %w", err)
	}
	defer lock.Close()
	w, err := r.open()
	if err != nil {
		return err
	}
	defer w.close()
	return write(w)
}
