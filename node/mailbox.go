package node

import (
	"context"
	"slices"
	"time"

	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// mailbox holds a job's messages until its goroutine takes them. It delays deltas if the job imitates a wide cluster.
type mailbox struct {
	arrived       *queue.Queue[letter]
	delay, jitter time.Duration
	key           random.Key
	pushed        uint64
	lastDue       map[uint32]time.Time // by sender, so that each one's deltas stay in order
	held          []letter
}

type letter struct {
	envelope *pb.Envelope
	due      time.Time // zero if at once
}

func newMailbox(envelope *pb.Envelope) *mailbox {
	start := envelope.GetStart()
	return &mailbox{
		arrived: queue.New[letter](), delay: start.LinkDelay.AsDuration(), jitter: start.LinkJitter.AsDuration(),
		key: random.New(envelope.Job, random.Jitter).With(int(envelope.Partition)), lastDue: map[uint32]time.Time{},
	}
}

// push is called under the session's lock.
func (m *mailbox) push(envelope *pb.Envelope) {
	l := letter{envelope: envelope}
	if delta := envelope.GetDelta(); delta != nil && m.delay+m.jitter > 0 {
		m.pushed++
		l.due = time.Now().Add(m.delay + time.Duration(m.key.Uniform(m.pushed)*float64(m.jitter)))
		if last := m.lastDue[delta.From]; l.due.Before(last) {
			l.due = last
		}
		m.lastDue[delta.From] = l.due
	}
	m.arrived.Push(l)
}

// deliver gives the machine what is due.
func (m *mailbox) deliver(machine *round.Machine) {
	if m.held = append(m.held, m.arrived.Take()...); len(m.held) == 0 {
		return
	}
	now := time.Now()
	m.held = slices.DeleteFunc(m.held, func(l letter) bool {
		if l.due.After(now) {
			return false
		}
		machine.Deliver(l.envelope)
		return true
	})
}

// wait returns when something may be due, or the context ends.
func (m *mailbox) wait(ctx context.Context) {
	var due <-chan time.Time
	if len(m.held) > 0 {
		due = time.After(time.Until(slices.MinFunc(m.held, func(a, b letter) int { return a.due.Compare(b.due) }).due))
	}
	select {
	case <-m.arrived.Ready():
	case <-due:
	case <-ctx.Done():
	}
}
