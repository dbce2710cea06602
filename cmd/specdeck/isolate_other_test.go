//go:build !(linux && tools)

package main_test

// runIsolated has nothing to do where no vendor's binary runs, or where there are no network namespaces.
func runIsolated() (int, bool) { return 0, false }
