package main_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"specdeck/core/proc"
	"specdeck/core/scripted"
)

// binary is the real specdeck, built once for all tests.
var binary string

// testsPerCore run at once, as they wait about half of their time.
var testsPerCore = 2

// builtVariable hands it to a test that runs again in a process of its own.
const builtVariable = "SPECDECK_TEST_BINARY"

// TestMain also lets this binary serve as two small programs that test agents call.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "honest":
		prompt, _ := io.ReadAll(os.Stdin)
		exitOn(scripted.Perform(scripted.Developer{}.Script(string(prompt)), ".", os.Stdout, 0))
	case len(os.Args) == 3 && os.Args[1] == "escape":
		exitOn(escape(os.Args[2]))
	case os.Getenv(builtVariable) != "":
		binary = os.Getenv(builtVariable)
		os.Exit(m.Run())
	default:
		if code, ran := runIsolated(); ran {
			os.Exit(code)
		}
		os.Exit(buildAndRun(m))
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// escape leaves behind the hardest process to end: orphaned, in a new session, deaf to SIGTERM, with no environment.
func escape(pidFile string) error {
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		return err
	}
	cmd := exec.Command("sh", "-c", "trap '' TERM INT HUP; exec "+sleep+" 600")
	cmd.Env = []string{}
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	return os.WriteFile(pidFile, []byte(strconv.Itoa(cmd.Process.Pid)+"\n"), 0o600)
}

func raced() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "specdeck-test-")
	exitOn(err)
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "specdeck")
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
	if raced() {
		build = exec.Command("go", "build", "-race", "-o", binary, ".")
	}
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build specdeck: %v\n%s", err, out)
		return 1
	}
	if signal.Ignored(syscall.SIGHUP) { // under nohup, which the runs that are sent a hang-up must not inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	exitOn(flag.Set("test.parallel", strconv.Itoa(testsPerCore*runtime.GOMAXPROCS(0)))) // -parallel still decides
	return m.Run()
}
