// Package parallel spreads work over the processors.
package parallel

import (
	"cmp"
	"runtime"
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

func spread(count, workers int, work func(index int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	running.Wait()
}

// All does unlike jobs at once, and returns the error of the first in the list that failed.
func All(jobs ...func() error) error {
	errs := make([]error, len(jobs))
	var running sync.WaitGroup
	for i, job := range jobs {
		running.Go(func() { errs[i] = job() })
	}
	running.Wait()
	return cmp.Or(errs...)
}
