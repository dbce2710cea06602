package main_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const ownMountsVariable = "SPECDECK_TEST_OWN_MOUNTS"

// onSmallDisk returns a project on a file system of its own. To mount that, the test runs again in a namespace,
// and it is nil in the process that only waits for that one.
func onSmallDisk(t *testing.T) *project {
	t.Helper()
	if os.Getenv(ownMountsVariable) == "" {
		t.Parallel()
		again := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), ownMountsVariable+"=1", builtVariable+"="+binary)
		again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		if os.Geteuid() != 0 {
			again.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
			again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		switch out, err := again.CombinedOutput(); {
		case again.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
			t.Skipf("no file system can be mounted here: %v %s", err, out)
		case err != nil:
			t.Errorf("%s", out)
		}
		return nil
	}
	p := newSerialProject(t)
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=8m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() {
		_ = syscall.Mount("", disk, "", syscall.MS_REMOUNT, "")
		_ = syscall.Unmount(disk, syscall.MNT_DETACH)
	})
	moved := *p
	moved.dir = filepath.Join(disk, "shop")
	must(t, os.CopyFS(moved.dir, os.DirFS(p.dir)))
	t.Cleanup(moved.endRuns)
	return &moved
}

// fillDisk leaves so many bytes free.
func (p *project) fillDisk(leave int64) (free func()) {
	filler := filepath.Join(p.dir, "..", "filler")
	if os.WriteFile(filler, make([]byte, 9<<20), 0o600) == nil {
		p.t.Fatal("the disk is not full")
	}
	info, err := os.Stat(filler)
	must(p.t, err)
	must(p.t, os.Truncate(filler, max(info.Size()-leave, 0)))
	return func() { must(p.t, os.Remove(filler)) }
}

func TestFaultAFullDiskEndsARunThatSaysSo(t *testing.T) {
	p := onSmallDisk(t)
	if p == nil {
		return
	}
	s := p.serve()
	p.when("apply.1", `tick 1.1; echo $$ > "$CTL/pid.agent"; await full; while :; do echo "more and more"; done`)
	p.detach("--pause", "never")
	p.awaiting("full")
	free := p.fillDisk(0)
	p.release("full")
	awaitGone(t, p.pid("agent"))
	contains(t, p.ended("failed").Reason, "Free some space")
	contains(t, s.get(http.StatusOK, "/"), "Free some space")

	free()
	free = p.fillDisk(0)
	contains(t, s.post(http.StatusInternalServerError, "/changes", "name", "wave", "goal", "typed with care"), "Free some space", "typed with care")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "Free some space")
	free()
	stages, _ := p.run(0)
	equal(t, "resumed", stages, "apply verify archive")
	p.expect(0, "audit", "--verify")
}

func TestFaultAnArchiveThatRunsOutOfDiskIsWholeOrNothing(t *testing.T) {
	p := onSmallDisk(t)
	if p == nil {
		return
	}
	p.finishTasks("greet")
	p.expect(0, "new", "wave")
	before, failures := p.files(), 0
	for leave := int64(0); !p.hasFiled("greet"); leave += int64(shortOrLong(12<<10, 4<<10)) {
		free := p.fillDisk(leave)
		out, err := p.command(binary, "archive", "greet").CombinedOutput()
		free()
		if p.expect(0, "list"); err != nil && !p.hasFiled("greet") {
			failures++
			contains(t, string(out), "Free some space")
			equal(t, "the workspace", p.files(), before)
		}
		p.expect(0, "audit", "--verify")
		if t.Failed() {
			return
		}
	}
	equal(t, "the disk was too full at first", failures > 0, true)
	contains(t, p.read("openspec/specs/greet/spec.md"), "they are greeted")
}

func TestFaultALandingThatRunsOutOfDiskLeavesTheCheckoutAsItWas(t *testing.T) {
	p := onSmallDisk(t)
	if p == nil {
		return
	}
	p.allowFloods()
	p.when("apply", `yes | head -c 2000000 > yes.txt; honest`)
	p.run(0, "--worktree")
	free := p.fillDisk(1 << 20)
	contains(t, p.expect(1, "land", "greet"), "git would not move main")
	equal(t, "uncommitted", p.git("status", "--short"), "")
	equal(t, "the archive's folder is left", p.hasFiled("greet"), false)
	free()
	p.expect(0, "land", "greet")
	equal(t, "the file's size", len(p.read("yes.txt")), 2000000)

	p.fillDisk(0)
	elsewhere := newSerialProject(t)
	elsewhere.extraEnv = []string{"TMPDIR=" + p.dir}
	contains(t, elsewhere.expect(1, "doctor"), "othing can be written in "+p.dir)
}

func TestFaultAReadOnlyFolderIsNamedAndCanStillBeRead(t *testing.T) {
	p := onSmallDisk(t)
	if p == nil {
		return
	}
	p.expect(0, "run", "greet", "--stage", "review")
	p.finishTasks("greet")
	before := p.files()
	must(t, syscall.Mount("", filepath.Dir(p.dir), "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	for _, args := range []string{"new wave", "archive greet", "run greet --pause never", "serve --no-open --port 0"} {
		contains(t, p.expect(2, strings.Fields(args)...), "must be able to write there")
	}
	contains(t, p.expect(0, "list"), "greet")
	p.expect(0, "validate", "--all")
	equal(t, "the workspace", p.files(), before)
}

func TestOutputThatAFullDiskLosesIsNoPass(t *testing.T) {
	p := newProject(t)
	out, _ := p.command("/bin/sh", "-c", `"$0" list > /dev/full; echo "exit $?"`, binary).CombinedOutput()
	contains(t, string(out), "no space left", "exit 2")
}
