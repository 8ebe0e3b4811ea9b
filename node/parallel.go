package node

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/hopnet-project/hopnet/internal/round"
)

// task is one call of parallel.
type task struct {
	items   int
	work    func(i int)
	lingers bool
	next    atomic.Int64
	workers atomic.Int32  // that have not finished
	done    chan struct{} // closed by the last of them
	fault   atomic.Pointer[any]
}

// parallel is the round.Parallel of a job that holds one thread. Only a job of one partition lingers: any other waits
// for its peers after each step, and they may need these very processors.
func (t *Threads) parallel(partitions int) round.Parallel {
	return func(n int, work func(i int)) {
		t.share(&task{items: n, work: work, lingers: partitions == 1, done: make(chan struct{})})
	}
}

// share borrows the threads that are idle.
func (t *Threads) share(k *task) {
	k.workers.Store(1)
	for workers := 1; workers < k.items && t.tryAcquire(); workers++ {
		if k.workers.Add(1); t.claimHelper() {
			t.offers <- k
		} else {
			go t.help(k)
		}
	}
	patience := k.take()
	k.leave()
	linger(patience, func() bool { return k.workers.Load() == 0 })
	if <-k.done; k.fault.Load() != nil {
		panic(*k.fault.Load()) // in the job's own goroutine, where it ends only that job
	}
}

// help works on a borrowed thread, and goes on to another task if one follows closely.
func (t *Threads) help(k *task) {
	for k != nil {
		patience := k.take()
		t.lingering.Add(1)
		t.release()
		k.leave()
		k = nil
		linger(patience, func() bool {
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

// take works until no item is left, and returns how long to linger: little more than a quarter of the time worked.
func (k *task) take() time.Duration {
	const shortest, longest = 20 * time.Microsecond, 2 * time.Millisecond
	defer func() {
		if value := recover(); value != nil {
			k.fault.Store(&value)
		}
	}()
	began := time.Now()
	for i := int(k.next.Add(1)) - 1; i < k.items; i = int(k.next.Add(1)) - 1 {
		k.work(i)
	}
	if !k.lingers {
		return 0
	}
	return min(shortest+time.Since(began)/4, longest)
}

func (k *task) leave() {
	if k.workers.Add(-1) == 0 {
		close(k.done)
	}
}

// linger stays awake for something that is about to happen, since a sleeping processor can take as long to wake as a
// step takes to make.
func linger(patience time.Duration, happened func() bool) {
	for began := time.Now(); !happened() && time.Since(began) < patience; {
		runtime.Gosched()
	}
}
