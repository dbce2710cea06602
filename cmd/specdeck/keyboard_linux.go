package main

import "golang.org/x/sys/unix"

func dropTyped(terminal uintptr) error {
	return unix.IoctlSetInt(int(terminal), unix.TCFLSH, unix.TCIFLUSH)
}
