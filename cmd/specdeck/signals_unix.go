//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals sends a run every signal that would otherwise end or suspend it.
func catchSignals(signals chan<- os.Signal) {
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGTSTP)
	if !signal.Ignored(syscall.SIGHUP) { // nohup asks for just that
		signal.Notify(signals, syscall.SIGHUP)
	}
}

// outliveReader has a closed pipe end the printing, and not the work.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func suspends(received os.Signal) bool { return received == syscall.SIGTSTP }

// causeOf words a signal that ends a run at once.
func causeOf(received os.Signal) string {
	if received == syscall.SIGHUP {
		return "its terminal was closed"
	}
	return "its process was sent SIGTERM"
}

// readWithoutSuspending makes a read of the terminal from the background fail.
func readWithoutSuspending() { signal.Ignore(syscall.SIGTTIN) }
