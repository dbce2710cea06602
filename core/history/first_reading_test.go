package history_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"specdeck/core/history"
	"specdeck/core/repo"
)

func TestTheEndOfASlowFirstReadingIsAnnounced(t *testing.T) {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	git, err := exec.LookPath("git")
	must(err)
	dir, tools := t.TempDir(), t.TempDir()
	release := filepath.Join(tools, "release")
	must(os.WriteFile(filepath.Join(tools, "git"), []byte(
		"#!/bin/sh\ncase \"$*\" in *--reverse*) while [ ! -e \"$HOME/release\" ] && [ -d \"$HOME\" ]; do sleep 0.02; done;; esac\nexec '"+git+"' \"$@\"\n"), 0o755))
	t.Setenv("HOME", tools)
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	must(exec.Command("git", "init", "--quiet", dir).Run())
	must(exec.Command("git", "-C", dir, "-c", "user.name=user", "-c", "user.email=user@example.invalid", "commit", "--quiet", "--allow-empty", "--message", "Begin").Run())
	checkout, err := repo.Open(dir)
	must(err)

	chronicle, announced := history.NewChronicle(), make(chan struct{})
	announce := func() { close(announced) }
	interim := chronicle.ReadSoon(checkout, announce)
	if interim.Gap != history.Reading || interim.Outdated() {
		t.Fatalf("while git is held: gap %q, outdated %t", interim.Gap, interim.Outdated())
	}
	must(os.WriteFile(release, nil, 0o600))
	select {
	case <-announced:
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting for the announcement")
	}
	if whole := chronicle.ReadSoon(checkout, announce); whole.Gap != "" || !interim.Outdated() {
		t.Errorf("afterwards: gap %q, the interim one outdated %t", whole.Gap, interim.Outdated())
	}
}
