package main

import "golang.org/x/sys/windows"

func dropTyped(console uintptr) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(console))
}
