package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"specdeck/core/proc"
)

// Until returns the checkout with a context whose end kills any git that it is waiting for.
func (c Checkout) Until(ctx context.Context) Checkout {
	c.ctx = ctx
	return c
}

// Marked returns the checkout with variables that git, and so its hooks, are given.
func (c Checkout) Marked(env ...string) Checkout {
	c.env = env
	return c
}

// ToLook returns the checkout for a mere look, which runs nothing from the repository.
func (c Checkout) ToLook() Checkout { return c.harmless() }

func (c Checkout) reading(input string) Checkout {
	c.input = input
	return c
}

// saidNo reports whether git exited 1, which is how it says that it found nothing, or passed something over.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func withoutHooks() []string {
	return []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}
}

// harmless returns a checkout whose git starts no hook, monitor or filter, any of which may be the repository's own code.
func (c Checkout) harmless() Checkout { return c.without(filters + "|" + configuredHooks) }

// Patterns for the keys of git's settings.
const (
	filters         = `filter\..*\.(clean|smudge|process|required)`
	configuredHooks = `hook\..*\.event`
)

// without returns a checkout whose git starts no hook's file and no monitor, and nothing that these settings name.
func (c Checkout) without(settings string) Checkout {
	keys, _ := c.git(nil, "config", "-z", "--name-only", "--get-regexp", "^("+settings+")$")
	c.options = withoutHooks()
	for _, key := range splitZero(keys) {
		if hook, is := strings.CutSuffix(key, ".event"); is {
			c.options = append(c.options, "-c", hook+".enabled=false")
		} else {
			c.options = append(c.options, "-c", key+"=")
		}
	}
	return c
}

// withoutSafeCRLF is for an index that leads to no commit, which is what that setting guards.
func (c Checkout) withoutSafeCRLF() Checkout {
	c.options = append(slices.Clip(c.options), "-c", "core.safecrlf=false")
	return c
}

// overrides are the settings that a call needs, whatever the user's are.
func (c Checkout) overrides(env []string) (options []string) {
	if runtime.GOOS == "windows" { // a worktree's paths are longer than the checkout's
		options = append(options, "-c", "core.longpaths=true")
	}
	if c.inReftable() { // which has one lock for all refs
		options = append(options, "-c", fmt.Sprint("reftable.lockTimeout=", lockPatience.Milliseconds()))
	}
	// A scratch index that is split would write its shared part beside the user's, and may expire that.
	if slices.ContainsFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_INDEX_FILE=") }) {
		options = append(options, "-c", "core.splitIndex=false")
	}
	return options
}

const lockPatience = 5 * time.Second

// git waits a while for the index, which an editor may hold, or the git of a run that was killed.
func (c Checkout) git(env []string, args ...string) (string, error) {
	const pause = 100 * time.Millisecond
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(pause) {
		out, err := c.gitOnce(env, args...)
		if err == nil {
			return out, nil
		} else if !strings.Contains(err.Error(), "index.lock") || time.Now().After(deadline) {
			return "", err
		}
	}
}

// gitOnce also returns what a git that failed has printed.
func (c Checkout) gitOnce(env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(cmp.Or(c.ctx, context.Background()), "git", slices.Concat(c.options, c.overrides(env), args)...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(cmd.Environ(), c.env, env)
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	proc.DetachUntil(cmd) // a first Ctrl-C asks the run to stop at a sound point, and must not kill git
	out, stderr, err := proc.Collect(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not on PATH: install it, as specdeck keeps its state in your repository")
	}
	if err != nil {
		err = fmt.Errorf("git %s in %s: %w: %w", args[0], c.Dir, err, gitError(hideLogins().ReplaceAllString(strings.TrimSpace(stderr), "://")))
	}
	return strings.TrimSuffix(out, "\n"), err
}

// hideLogins finds the password that a remote's address may hold.
var hideLogins = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/@\s]+@`) })

// gitError is git's words, in which alone it passes on an error of the system.
type gitError string

// OwnWords is what git or its hook has said of a failure, without the command and its folder.
func OwnWords(err error) error {
	if words, _ := errors.AsType[gitError](err); words != "" {
		return words
	}
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		return fmt.Errorf("%w, with no message", exit)
	}
	return err
}

func (e gitError) Error() string { return string(e) }

func (e gitError) Is(target error) bool {
	errno, is := target.(syscall.Errno)
	return is && strings.Contains(strings.ToLower(string(e)), errno.Error())
}
