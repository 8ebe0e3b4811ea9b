// Package coordinator serves the public API. It keeps the catalog, places partitions on nodes, issues each batch's
// token, grants steps, and replays a batch whose node was lost. It holds no weights and relays no deltas.
package coordinator

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// lookAgain is how often a waiting call checks the conditions that depend on time.
const lookAgain = 100 * time.Millisecond

// Config is what a coordinator needs.
type Config struct {
	Store   *store.Store
	Boot    uint64 // the durable boot count
	Memory  uint64 // the bytes that the coordinator itself may use
	Dial    wire.Dialer
	Log     *slog.Logger
	Metrics prometheus.Registerer // may be nil
	// Silence is how long a node may miss its heartbeats. Zero means for ever, which suits nodes in this process.
	Silence time.Duration
	// Settle is how long after the start more nodes are expected, so that a net that does not fit waits for them.
	Settle time.Duration
}

// Coordinator implements the public API.
type Coordinator struct {
	pb.UnimplementedHopnetServiceServer
	config  Config
	metrics *metrics
	began   time.Time
	ctx     context.Context
	stop    context.CancelFunc
	streams sync.WaitGroup
	names   nameCache
	changes turns
	own     *semaphore.Weighted // its own memory
	blocked atomic.Int64        // calls outside the queue that wait for memory

	mu         sync.Mutex
	changed    chan struct{} // closed and replaced when nodes or their free memory change
	members    map[string]*member
	refused    map[string]string // why, by node id
	attempts   map[uint64]*attempt
	running    map[*lease]bool
	waiting    []*lease  // the oldest first
	departed   []*member // nodes that left a moment ago, and may be restarting
	lastJoin   time.Time
	lastID     uint64 // of calls, jobs and shards
	losses     uint64
	recoveries uint64
}

// New returns a coordinator with no nodes. The caller closes it.
func New(config Config) *Coordinator {
	c := &Coordinator{
		config: config, began: time.Now(), changed: make(chan struct{}), own: semaphore.NewWeighted(config.ownCapacity()),
		members: map[string]*member{}, refused: map[string]string{}, attempts: map[uint64]*attempt{}, running: map[*lease]bool{},
	}
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.metrics = newMetrics(config.Metrics, c)
	return c
}

// Close ends the streams to the nodes.
func (c *Coordinator) Close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.streams.Wait()
}

// announce wakes whoever waits for nodes or memory. The caller holds the lock.
func (c *Coordinator) announce() {
	close(c.changed)
	c.changed = make(chan struct{})
	c.admit(nil)
}

// await calls try under the lock, again after each change, until it reports true or fails.
func (c *Coordinator) await(ctx context.Context, try func(waited time.Duration) (bool, error)) error {
	var changed chan struct{}
	began := time.Now()
	locked := func() (bool, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		changed = c.changed
		return try(time.Since(began))
	}
	for {
		done, err := locked()
		if done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(lookAgain):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
