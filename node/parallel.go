package node

import (
	"runtime"
	"sync/atomic"
	"time"
)

// task is one call of parallel.
type task struct {
	items   int
	work    func(i int)
	next    atomic.Int64
	workers atomic.Int32  // that have not finished
	done    chan struct{} // closed by the last of them
	fault   atomic.Pointer[any]
}

// parallel is the round.Parallel of a job that holds one thread. It borrows the threads that are idle.
func (t *Threads) parallel(n int, work func(i int)) {
	k := &task{items: n, work: work, done: make(chan struct{})}
	k.workers.Store(1)
	for workers := 1; workers < n && t.tryAcquire(); workers++ {
		if k.workers.Add(1); t.claimHelper() {
			t.offers <- k
		} else {
			go t.help(k)
		}
	}
	worked := k.take()
	k.leave()
	linger(worked, func() bool { return k.workers.Load() == 0 })
	if <-k.done; k.fault.Load() != nil {
		panic(*k.fault.Load()) // in the job's own goroutine, where it ends only that job
	}
}

// help works on a borrowed thread, and goes on to another task if one follows closely.
func (t *Threads) help(k *task) {
	for k != nil {
		worked := k.take()
		t.lingering.Add(1)
		t.release()
		k.leave()
		k = nil
		linger(worked, func() bool {
			select {
			case k = <-t.offers:
			default:
			}
			return k != nil
		})
		if k == nil && !t.claimHelper() { // then an offer is on its way
			k = <-t.offers
		}
	}
}

// claimHelper takes one off the lingering helpers, if there is one. The caller then offers a task, or is a helper that
// leaves.
func (t *Threads) claimHelper() bool {
	for {
		if n := t.lingering.Load(); n == 0 || t.lingering.CompareAndSwap(n, n-1) {
			return n > 0
		}
	}
}

// take works until no item is left, and returns how long that took.
func (k *task) take() time.Duration {
	defer func() {
		if value := recover(); value != nil {
			k.fault.Store(&value)
		}
	}()
	began := time.Now()
	for i := int(k.next.Add(1)) - 1; i < k.items; i = int(k.next.Add(1)) - 1 {
		k.work(i)
	}
	return time.Since(began)
}

func (k *task) leave() {
	if k.workers.Add(-1) == 0 {
		close(k.done)
	}
}

// linger stays awake for something that is about to happen, since a sleeping processor can take as long to wake as a
// step takes to make. It spends little more than a quarter of the time worked.
func linger(worked time.Duration, happened func() bool) {
	const shortest, longest = 20 * time.Microsecond, 2 * time.Millisecond
	for began := time.Now(); !happened() && time.Since(began) < min(shortest+worked/4, longest); {
		runtime.Gosched()
	}
}
