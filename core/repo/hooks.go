package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// HooksFolder is core.hooksPath, from the top, where that lies among the project's files. Each worktree then needs its own.
func (c Checkout) HooksFolder() string {
	folder, _ := c.git(nil, "config", "--type=path", "core.hooksPath") // git fails where it is not set
	if !filepath.IsLocal(folder) {
		return ""
	}
	return filepath.ToSlash(filepath.Clean(folder))
}

// HooksTurnedOff reports whether the environment, and no file of settings, takes git's hooks away.
func (c Checkout) HooksTurnedOff() bool {
	setting, _ := c.git(nil, "config", "--show-scope", "core.hooksPath") // git fails where it is not set
	folder, isCommand := strings.CutPrefix(setting, "command\t")
	return isCommand && (folder == "" || folder == os.DevNull)
}

// TrySigning signs a commit that nothing leads to, if commits are to be signed.
func (c Checkout) TrySigning() error {
	if !c.turnedOn("commit.gpgSign") {
		return nil
	}
	_, err := c.git(nil, "commit-tree", "--gpg-sign", "-m", "A trial of signing", "HEAD^{tree}")
	return err
}

// TryMessage passes a message through the hooks that judge one, and commits nothing.
func (c Checkout) TryMessage(message string) error {
	c = c.atTop()
	hook, err := c.git(nil, "rev-parse", "--git-path", "hooks/commit-msg")
	if !filepath.IsAbs(hook) {
		hook = filepath.Join(c.Dir, hook)
	}
	configured, _ := c.git(nil, "config", "--get-regexp", `^hook\..*\.event$`, "^commit-msg$") // git fails where there is none
	if err != nil || !present(hook) && configured == "" {
		return err
	}
	if _, err = c.passMessage(message, "message"); errors.Is(err, errNoHookCommand) {
		return nil
	}
	return err
}

// passMessage returns the file that holds a message as the hooks have left it. source is what git calls its origin.
func (c Checkout) passMessage(message, source string) (file string, err error) {
	file = filepath.Join(c.GitDir, "COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(message+"\n"), 0o644); err != nil {
		return "", fmt.Errorf("write a commit's message: %w", err)
	}
	if err := c.runHook("prepare-commit-msg", file, source); err != nil {
		return "", err
	}
	return file, c.runHook("commit-msg", file)
}

var errNoHookCommand = errors.New("git is older than 2.36")

func (c Checkout) runHook(name string, args ...string) error {
	_, err := c.git([]string{"LANGUAGE=en", "GIT_EDITOR=:"}, append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...)
	if err != nil && strings.Contains(err.Error(), "'hook' is not a git command") {
		return errNoHookCommand
	}
	return err
}
