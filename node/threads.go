package node

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Threads limits how many jobs compute at once. Calls take turns, so a long one does not starve the others. Within a
// call the oldest job goes first: batches that shared a thread equally would all pass the token on at the same moment,
// and leave every other node idle until then.
type Threads struct {
	crowded bool // whether they can take every processor

	lingering atomic.Int32 // helpers that watch offers, and that nobody has claimed
	offers    chan *task

	mu   sync.Mutex
	free int
	line []*ticket
}

// ticket is a job's place in the line.
type ticket struct {
	call, job uint64
	granted   chan struct{}
}

func newTicket(call, job uint64) *ticket { return &ticket{call, job, make(chan struct{}, 1)} }

// NewThreads returns n of them.
func NewThreads(n int) *Threads {
	return &Threads{crowded: n >= runtime.GOMAXPROCS(0), offers: make(chan *task, n), free: n}
}

// breathe lets the streams' goroutines run, if they need the job's processor for that. Otherwise it would only move the
// job away from its cache.
func (t *Threads) breathe() {
	if t.crowded {
		runtime.Gosched()
	}
}

// acquire waits for a thread, giving up the one that the job holds if it has one. It reports false, and the job has
// none, if the context ends first.
func (t *Threads) acquire(ctx context.Context, own *ticket, holding bool) bool {
	t.mu.Lock()
	if t.line = append(t.line, own); holding {
		t.free++
	}
	t.grant()
	t.mu.Unlock()
	select {
	case <-own.granted:
		if ctx.Err() == nil {
			return true
		}
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.line, own); at >= 0 {
		t.line = slices.Delete(t.line, at, at+1)
	} else {
		t.free++
		t.grant()
	}
	return false
}

// grant gives a free thread to the call at the head of the line, whose other jobs go to the back.
func (t *Threads) grant() {
	if t.free == 0 || len(t.line) == 0 {
		return
	}
	var same []*ticket
	call, oldest := t.line[0].call, 0
	t.line = slices.DeleteFunc(t.line, func(other *ticket) bool {
		if other.call == call {
			if same = append(same, other); other.job < same[oldest].job {
				oldest = len(same) - 1
			}
		}
		return other.call == call
	})
	t.free--
	same[oldest].granted <- struct{}{}
	t.line = append(t.line, slices.Delete(same, oldest, oldest+1)...)
}

func (t *Threads) tryAcquire() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.free == 0 {
		return false
	}
	t.free--
	return true
}

func (t *Threads) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.free++
	t.grant()
}
