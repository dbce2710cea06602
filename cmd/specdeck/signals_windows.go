package main

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals sends a run Ctrl-C and Ctrl-Break as an interrupt. Go reports the end of its console as SIGTERM.
func catchSignals(signals chan<- os.Signal) { signal.Notify(signals, os.Interrupt, syscall.SIGTERM) }

func causeOf(os.Signal) string { return "its terminal was closed, or its user signed out" }

// Windows has no job control, and no signal for a closed pipe.

func outliveReader() {}

func suspends(os.Signal) bool { return false }

func readWithoutSuspending() {}
