package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// scene is what one sh block of the manual takes for granted, and what each of its lines must do.
type scene struct {
	start func(*project) // in an empty folder
	lines []outcome
	then  func(*project) // checks what the text promises of it
}

type outcome struct {
	after  func(*project) // what the reader waits for, or does, first
	says   string
	serves bool // it goes on, and opens a browser on a page that has says
}

func saying(words ...string) (all []outcome) {
	for _, w := range words {
		all = append(all, outcome{says: w})
	}
	return all
}

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)\n *```")

// It runs alone, since some lines must be typed before a run of the demo has moved on.
func TestEveryShellBlockOfTheManualRunsAsItIsShown(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	for _, page := range append(pages, "../../README.md") {
		name, blocks := filepath.Base(page), shellBlock.FindAllStringSubmatch(readFile(t, page), -1)
		if len(blocks) != len(scenes[name]) {
			t.Errorf("%s has %d sh blocks, and %d scenes", name, len(blocks), len(scenes[name]))
			continue
		}
		for i, block := range blocks {
			if scenes[name][i].start != nil {
				t.Run(fmt.Sprint(name, "/", i+1), func(t *testing.T) { scenes[name][i].play(emptyProject(t), strings.Split(block[1], "\n")) })
			}
		}
	}
}

func (s scene) play(p *project, lines []string) {
	if len(lines) != len(s.lines) {
		p.t.Fatalf("the block has %d lines, and its scene %d", len(lines), len(s.lines))
	}
	must(p.t, os.Symlink(binary, filepath.Join(p.path, "specdeck")))
	s.start(p)
	for i, want := range s.lines {
		if want.after != nil {
			want.after(p)
		}
		if want.serves {
			contains(p.t, p.pageOpenedBy(lines[i]), want.says)
			continue
		}
		code, screen := p.typed(lines[i])
		p.t.Logf("$ %s\n%s", lines[i], screen)
		if code != 0 {
			p.t.Fatalf("%s: exit %d", lines[i], code)
		}
		if contains(p.t, screen, want.says); want.says == "" {
			equal(p.t, "what "+lines[i]+" printed", screen, "")
		}
	}
	if s.then != nil {
		s.then(p)
	}
}

// typed runs a line at a terminal, for a reader who agrees to whatever it asks.
func (p *project) typed(line string) (code int, screen string) {
	cmd := p.command("sh", "-c", line)
	keyboard, finish := p.startAtTerminal(cmd)
	var ended atomic.Bool
	var waiting sync.WaitGroup
	waiting.Go(func() {
		code, screen = finish()
		ended.Store(true)
	})
	defer func() {
		if !ended.Load() {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		waiting.Wait()
	}()
	answered := map[string]int{}
	eventually(p.t, line+" to end", func() bool {
		shown := readFile(p.t, filepath.Join(p.ctl, "screen"))
		for question, answer := range map[string]string{"c to continue": "c", "r to allow all": "r", "[y/N]": "y"} {
			if answered[question] < strings.Count(shown, question) {
				answered[question]++
				fmt.Fprintln(keyboard, answer)
			}
		}
		return ended.Load()
	})
	return code, screen
}

// pageOpenedBy stands in for the system's browser.
func (p *project) pageOpenedBy(line string) string {
	for _, opener := range []string{"xdg-open", "open"} {
		p.standIn(opener, `echo "$1" > "$CTL/opening" && mv "$CTL/opening" "$CTL/opened"`)
	}
	cmd := p.command("sh", "-c", "exec "+line)
	cmd.Stderr = os.Stderr
	must(p.t, cmd.Start())
	defer func() {
		must(p.t, cmd.Process.Signal(syscall.SIGTERM))
		must(p.t, cmd.Wait())
	}()
	var link []byte
	eventually(p.t, "a browser to be opened", func() bool {
		link, _ = os.ReadFile(filepath.Join(p.ctl, "opened"))
		return link != nil
	})
	return serverAt(p.t, strings.TrimSpace(string(link))).signIn()
}
