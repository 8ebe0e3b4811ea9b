package node

import (
	"context"
	"sync"
	"sync/atomic"
)

// Threads limits how many jobs compute at once. They take their turns in the order in which they asked.
type Threads struct{ busy chan struct{} }

// NewThreads returns n of them.
func NewThreads(n int) *Threads { return &Threads{make(chan struct{}, n)} }

// acquire waits for a thread, and reports false if the context ends first.
func (t *Threads) acquire(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case t.busy <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (t *Threads) tryAcquire() bool {
	select {
	case t.busy <- struct{}{}:
		return true
	default:
		return false
	}
}

func (t *Threads) release() { <-t.busy }

// parallel is the round.Parallel of a job that holds one thread. It borrows the threads that are idle.
func (t *Threads) parallel(n int, work func(i int)) {
	var (
		next     atomic.Int64
		borrowed sync.WaitGroup
		fault    atomic.Pointer[any]
	)
	loop := func() {
		defer func() {
			if value := recover(); value != nil {
				fault.Store(&value)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for workers := 1; workers < n && t.tryAcquire(); workers++ {
		borrowed.Go(func() {
			defer t.release()
			loop()
		})
	}
	loop()
	if borrowed.Wait(); fault.Load() != nil {
		panic(*fault.Load()) // in the job's own goroutine, where it ends only that job
	}
}
