// Package parallel spreads work over the processors, and lets it end in order.
package parallel

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const (
	// fewestWorkers may be more than the program's cores, as work that waits for git uses none of them.
	fewestWorkers = 4
	// lightShare is how much light work is worth the memory of another worker.
	lightShare = 100
)

// Each calls work for every index below count, and returns once all have ended.
func Each(count int, work func(index int)) {
	spread(count, min(count, max(runtime.GOMAXPROCS(0), fewestWorkers)), work)
}

// EachLight is Each for work as small as reading a few files.
func EachLight(count int, work func(index int)) {
	spread(count, min(count/lightShare+1, runtime.GOMAXPROCS(0)), work)
}

// All does unlike jobs at once, and returns the error of the first in the list that failed.
func All(jobs ...func() error) error {
	errs := make([]error, len(jobs))
	spread(len(jobs), len(jobs), func(i int) { errs[i] = jobs[i]() })
	return cmp.Or(errs...)
}

// spread passes a worker's panic on to the caller, so that it ends one request and not the server.
func spread(count, workers int, work func(index int)) {
	var next atomic.Int64
	var panicked atomic.Value
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	running.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(cause)
	}
}
