package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	// A node that is named in this many broken streams between live nodes, within strikeLife, is left out for a while.
	maxStrikes = 3
	strikeLife = time.Minute
	exile      = 30 * time.Second
)

var (
	errSilent  = errors.New("it missed its heartbeats")
	errCutOff  = errors.New("it cannot exchange deltas with other nodes")
	errDrained = errors.New("it has drained")
)

// Node is a node that discovery has found.
type Node struct {
	ID       string // new in each process
	Name     string
	Address  string
	Protocol uint32
}

// member is a node that the coordinator has a stream to. The coordinator's lock guards it.
type member struct {
	Node
	out    *queue.Queue[*pb.Envelope]
	end    context.CancelCauseFunc
	beat   *pb.Heartbeat // nil until it answers
	gone   bool
	left   time.Time // when it went
	exiled bool

	shards   map[shardKey]*shard
	used     uint64 // bytes given to shards and leases
	attempts int
	strikes  []strike
}

// strike is a broken stream to or from another node.
type strike struct {
	other *member
	at    time.Time
}

// strike notes a broken stream, and counts the recent ones that the death of the other node does not explain.
func (m *member) strike(other *member) int {
	m.strikes = slices.DeleteFunc(append(m.strikes, strike{other, time.Now()}), func(s strike) bool {
		return time.Since(s.at) > strikeLife || s.other.gone && !s.other.exiled
	})
	return len(m.strikes)
}

func (m *member) usable() bool { return m.beat != nil && !m.gone && !m.beat.Draining }

// capacity leaves some of the node's memory to the process itself.
func (m *member) capacity() uint64 { return m.beat.Memory / 20 * 17 }

// Discover is told of all nodes that are known, as often as that changes. It opens a stream to each that has none.
// A node is lost when its stream ends, not when gossip says so.
func (c *Coordinator) Discover(nodes []Node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.refused
	c.refused = map[string]string{}
	for _, node := range nodes {
		switch {
		case node.Protocol != version.Protocol:
			c.refused[node.ID] = fmt.Sprintf("node %s speaks protocol version %d, and the coordinator version %d",
				node.Name, node.Protocol, version.Protocol)
			if known[node.ID] == "" {
				c.config.Log.Warn("node refused", "cause", c.refused[node.ID])
			}
		case c.members[node.ID] == nil && c.ctx.Err() == nil:
			ctx, end := context.WithCancelCause(c.ctx)
			m := &member{Node: node, out: queue.New[*pb.Envelope](), end: end, shards: map[shardKey]*shard{}}
			c.members[node.ID] = m
			c.streams.Go(func() {
				end(c.listen(ctx, m))
				c.lose(m, context.Cause(ctx))
			})
		}
	}
}

// listen takes a node's reports until its stream ends.
func (c *Coordinator) listen(ctx context.Context, m *member) error {
	var heard atomic.Bool
	if c.config.Silence > 0 {
		c.streams.Go(func() { m.end(watch(ctx, &heard, c.config.Silence)) })
	}
	stream, err := c.config.Dial(ctx, m.Address)
	if err != nil {
		return err
	}
	hello := &pb.Hello{Protocol: version.Protocol, Name: "the coordinator", Coordinator: true, Target: m.ID}
	m.out.Push(&pb.Envelope{Epoch: &pb.Epoch{Boot: c.config.Boot}, Body: &pb.Envelope_Hello{Hello: hello}})
	c.streams.Go(func() { _ = wire.Pump(ctx, m.out, stream) }) // Recv has the cause
	for {
		envelope, err := stream.Recv()
		if err != nil {
			return err
		}
		heard.Store(true)
		c.take(m, envelope)
	}
}

// watch counts ticks and not time, so that a coordinator that was itself frozen blames nobody.
func watch(ctx context.Context, heard *atomic.Bool, silence time.Duration) error {
	const ticks = 8
	ticker := time.NewTicker(silence / ticks)
	defer ticker.Stop()
	for missed := 0; missed < ticks; missed++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		if heard.Swap(false) {
			missed = -1
		}
	}
	return errSilent
}

func (c *Coordinator) take(m *member, envelope *pb.Envelope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if beat := envelope.GetHeartbeat(); beat != nil {
		first := m.beat == nil
		if m.beat = beat; beat.Draining && m.attempts == 0 {
			m.end(errDrained)
		}
		if first {
			c.config.Log.Info("node joined", "node", m.Name, "address", m.Address, "threads", beat.Threads, "kernel", beat.Kernel)
			c.lastJoin, c.departed = time.Now(), c.departed[min(len(c.departed), 1):]
			c.announce()
		}
	} else if other := c.members[envelope.GetReport().GetUnreachable()]; other != nil {
		c.split(m, other)
	} else if a := c.attempts[envelope.GetJob()]; a != nil {
		a.reports.Push(envelope)
	}
}

// split ends the attempts that two nodes share, since the stream from one to the other broke.
func (c *Coordinator) split(from, to *member) {
	affected := false
	for _, a := range c.attempts {
		if slices.Contains(a.members, from) && slices.Contains(a.members, to) {
			affected = true
			a.fail(lossOf(to, fmt.Errorf("node %s cannot reach node %s", from.Name, to.Name)))
		}
	}
	if !affected {
		return
	}
	c.losses++
	suspect, strikes := to, to.strike(from)
	if own := from.strike(to); own > strikes {
		suspect, strikes = from, own
	}
	if strikes >= maxStrikes && !from.gone && !to.gone {
		suspect.gone, suspect.exiled = true, true
		suspect.end(errCutOff)
	}
}

// lose ends the epoch of a node whose stream has ended.
func (c *Coordinator) lose(m *member, cause error) {
	c.mu.Lock()
	m.gone, m.left, m.strikes = true, time.Now(), nil
	if m.beat != nil && c.ctx.Err() == nil {
		c.losses, c.departed = c.losses+1, append(c.departed, m)
		c.config.Log.Warn("node left", "node", m.Name, "cause", cause)
	} else {
		c.config.Log.Debug("node not reached", "node", m.Name, "cause", cause)
	}
	for _, a := range c.attempts {
		if slices.Contains(a.members, m) {
			a.fail(lossOf(m, fmt.Errorf("node %s was lost: %w", m.Name, cause)))
		}
	}
	c.announce()
	exiled := m.exiled
	c.mu.Unlock()
	if exiled {
		select {
		case <-time.After(exile):
		case <-c.ctx.Done():
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.members, m.ID)
}

// usable lists the nodes that take work, by name. The caller holds the lock.
func (c *Coordinator) usable() []*member {
	var members []*member
	for _, m := range c.members {
		if m.usable() {
			members = append(members, m)
		}
	}
	slices.SortFunc(members, func(a, b *member) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return members
}

// AwaitNodes returns when at least n nodes take work.
func (c *Coordinator) AwaitNodes(ctx context.Context, n int) error {
	return c.await(ctx, func(time.Duration) (bool, error) { return len(c.usable()) >= n, nil })
}

// threads is the number on the nodes that are alive.
func (c *Coordinator) threads() (threads int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.usable() {
		threads += int(m.beat.Threads)
	}
	return threads
}
