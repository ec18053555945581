// Package fanout spreads one call's work over a few goroutines.
package fanout

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Do calls work for each index below count, with the number of the worker that took it, and returns when
// all are done. A worker's panic is raised again in the caller, where it costs one call and not the process.
func Do(count, workers int, work func(worker, index int)) {
	var taken atomic.Int64
	var panicked atomic.Pointer[string]
	var all sync.WaitGroup
	for worker := range min(workers, count) {
		all.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.CompareAndSwap(nil, new(fmt.Sprintf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			for index := int(taken.Add(1)) - 1; index < count; index = int(taken.Add(1)) - 1 {
				work(worker, index)
			}
		})
	}
	all.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
