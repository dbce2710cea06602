package repo

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	pointerDigest = "oid sha256:"
	// lfsOff is among the options of a checkout that is harmless, where Git LFS is installed.
	lfsOff = "filter.lfs.clean="
)

// trueToPointers lists, from the top, the Git LFS files that git would have to read again, and that are what their pointers say.
// With its filters off git takes those for edited, until something refreshes its index.
func (c Checkout) trueToPointers(env []string) (unedited []string, err error) {
	if !present(filepath.Join(c.CommonDir, "lfs")) {
		return nil, nil
	}
	c = c.atTop()
	out, err := c.git(env, "diff-files", "-z", "--ignore-submodules=all", "--diff-filter=M")
	if out == "" {
		return nil, err
	}
	digests, err := c.pointers(env)
	for pair := range slices.Chunk(splitZero(out), 2) {
		modes, name := strings.Fields(pair[0][1:]), pair[1]
		if digest := digests[name]; digest != "" && modes[0] == modes[1] && digest == digestOf(filepath.Join(c.Dir, name)) {
			unedited = append(unedited, name)
		}
	}
	return unedited, err
}

// pointers returns the digest that the index has for each Git LFS file.
func (c Checkout) pointers(env []string) (map[string]string, error) {
	out, err := c.git(env, "grep", "--cached", "--text", "-z", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules",
		"--basic-regexp", "-e", "^"+pointerDigest, "--", ":(attr:filter=lfs)")
	if saidNo(err) {
		return nil, nil
	}
	digests := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		name, digest, _ := strings.Cut(line, "\x00"+pointerDigest)
		digests[name] = digest
	}
	return digests, err
}

// digestOf is empty for what is no file that can be read.
func digestOf(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// keepPointers has a scratch index pass over the Git LFS files that have not been edited.
func (c Checkout) keepPointers(env []string) error {
	unedited, err := c.trueToPointers(env)
	if len(unedited) > 0 && err == nil {
		_, err = c.atTop().reading(strings.Join(unedited, "\x00")).git(env, "update-index", "--assume-unchanged", "-z", "--stdin")
	}
	return err
}
