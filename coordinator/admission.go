package coordinator

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxRunning = 256  // calls that hold a lease
	maxWaiting = 1024 // calls that wait for one
	// shortCall is both how long a waiting call lets later ones pass, and how long it then expects them to take.
	shortCall = time.Second
)

// occupy places a net, waiting in the queue for memory if need be. The caller releases the lease.
func (c *Coordinator) occupy(ctx context.Context, d demand) (*lease, error) {
	if err := checkExecution(d.execution); err != nil {
		return nil, err
	}
	l := &lease{demand: d, c: c, began: time.Now(), admitted: make(chan error, 1), traffic: &pb.Traffic{}}
	err := c.enqueue(l)
	if err == nil {
		err = l.wait(ctx)
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

func (c *Coordinator) enqueue(l *lease) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) >= maxWaiting {
		return status.Errorf(codes.ResourceExhausted, "%d calls are waiting already; try again later", len(c.waiting))
	}
	c.waiting = append(c.waiting, l)
	c.admit(l)
	return nil
}

func (l *lease) wait(ctx context.Context) error {
	for c := l.c; ; {
		select {
		case err := <-l.admitted:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lookAgain):
		}
		c.mu.Lock()
		if len(c.waiting) > 0 && c.waiting[0] == l { // on behalf of all, since time alone changes some answers
			c.admit(nil)
		}
		c.mu.Unlock()
	}
}

// admit places the waiting calls that fit, the oldest first. If nothing has changed but for a newcomer, it tries that one
// alone. The caller holds the lock.
//
// A call that does not fit lets later ones pass, or they would all wait for a long run. But a stream of short calls
// could keep its memory in use for ever, so once it has waited a while, they pass only when no recent one is running.
func (c *Coordinator) admit(newcomer *lease) {
	if len(c.waiting) == 0 {
		return
	}
	now, recent, closed := time.Now(), false, false
	for l := range c.running {
		if recent = now.Sub(l.placed) < shortCall; recent {
			break
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(l *lease) bool {
		if closed || len(c.running) >= maxRunning {
			return false
		}
		var err error
		if newcomer == nil || l == newcomer {
			err = guarded(func() error { return l.place(now.Sub(l.began)) })()
		}
		if l.teams == nil && err == nil {
			closed = recent && now.Sub(l.began) > shortCall
			return false
		}
		if l.admitted <- err; err == nil {
			c.running[l], l.placed = true, now
		}
		return true
	})
}

func (l *lease) release() {
	c := l.c
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range l.teams {
		for _, s := range t.seats {
			s.leave()
		}
	}
	if c.running[l] {
		delete(c.running, l)
		c.announce()
	} else {
		c.waiting = slices.DeleteFunc(c.waiting, func(other *lease) bool { return other == l })
	}
	c.metrics.calls.WithLabelValues(l.kind).Observe(time.Since(l.began).Seconds())
}
