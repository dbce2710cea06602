// Package parallel spreads work over the processors.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every index below count, and returns once all have ended.
func Each(count int, work func(index int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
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
