package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/layout"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxPartitions = 1024
	maxRunning    = 256              // calls that hold a lease
	maxWaiting    = 1024             // calls that wait for one
	nodePatience  = 20 * time.Second // how long a call waits for a cluster that has no nodes
	maxLinkDelay  = 10 * time.Second
)

// demand is what a call needs of the nodes.
type demand struct {
	kind      string // for status and metrics
	net       *net
	execution *pb.Execution
	// whole puts a copy of the net on each node, to share the batches, unless the caller names a number of partitions.
	whole bool
	// unit, if not zero, is a number of neurons that partitions are multiples of.
	unit int
	// batches is the most that could run at once, and batchBytes the memory of one on a shard.
	batches    int
	batchBytes func(*pb.LoadJob) uint64
}

type shardKey struct {
	fingerprint  uint64
	first, count uint32
}

// shard is one partition's rows on one node. The coordinator's lock guards it, but for loading.
type shard struct {
	id      uint64 // zero if the net has no rows
	key     shardKey
	net     string
	member  *member
	bytes   uint64
	users   int
	idle    time.Time
	retired bool          // to be dropped when its last user leaves
	loading chan struct{} // holds a value while one user loads it or looks at loaded
	loaded  bool
}

// seat is a lease's hold on a shard, and on memory beside it for batches.
type seat struct {
	shard *shard
	work  uint64
}

func checkExecution(e *pb.Execution) error {
	delay, jitter := e.GetLinkDelay().AsDuration(), e.GetLinkJitter().AsDuration()
	switch {
	case e.GetPartitions() > maxPartitions:
		return invalid("%d partitions are too many; the limit is %d", e.GetPartitions(), maxPartitions)
	case min(delay, jitter) < 0 || max(delay, jitter) > maxLinkDelay:
		return invalid("a link's delay and jitter lie between 0 and %v", maxLinkDelay)
	}
	return nil
}

// split returns the partitions' bounds, and each team's node for each of them. A team holds one copy of the net.
func (d demand) split(nodes []*member) (bounds []uint32, teams [][]*member) {
	parts, copies, unit := int(d.execution.GetPartitions()), 1, max(d.unit, 1)
	if parts == 0 && d.whole {
		parts, copies = 1, min(len(nodes), max(d.batches, 1))
	} else if parts == 0 {
		parts = len(nodes)
	}
	bounds = layout.Split(d.net.neurons()/unit, parts)
	for p := range bounds {
		bounds[p] *= uint32(unit)
	}
	next, parts := 0, len(bounds)-1
	if parts*copies < len(nodes) { // so that small nets do not all land on the first nodes
		next = int(d.net.Fingerprint % uint64(len(nodes)))
	}
	teams = make([][]*member, copies)
	for t := range teams {
		for range parts {
			teams[t], next = append(teams[t], nodes[next%len(nodes)]), next+1
		}
	}
	return bounds, teams
}

// piece is what one partition asks of whichever node holds it.
type piece struct {
	load  *pb.LoadJob
	key   shardKey
	rows  uint64
	batch uint64
}

func (d demand) pieces(bounds []uint32) ([]piece, error) {
	pieces := make([]piece, len(bounds)-1)
	for p := range pieces {
		load, err := d.net.loadJob(bounds[p], bounds[p+1]-bounds[p])
		if err != nil {
			return nil, err
		}
		pieces[p] = piece{load: load, key: shardKey{d.net.Fingerprint, load.First, load.Count}, rows: layout.ShardBytes(load)}
		if d.batchBytes != nil {
			pieces[p].batch = d.batchBytes(load)
		}
	}
	return pieces, nil
}

// claim is the pieces that one call would put on each node.
type claim map[*member][]piece

func claimOf(teams [][]*member, pieces []piece) claim {
	c := claim{}
	for _, team := range teams {
		for p, m := range team {
			c[m] = append(c[m], pieces[p])
		}
	}
	return c
}

// tooLarge explains why a claim would not fit even on empty nodes.
func (c claim) tooLarge() error {
	for m, pieces := range c {
		var need uint64
		for _, p := range pieces {
			need += p.rows + p.batch
		}
		if need > m.capacity() {
			return status.Errorf(codes.FailedPrecondition,
				"this needs %s on node %s, which has %s for nets; use more nodes or memory, or a smaller net or layout",
				humanize.IBytes(need), m.Name, humanize.IBytes(m.capacity()))
		}
	}
	return nil
}

// width is how many batches, up to wanted, fit now beside the claim's rows, if idle shards make way.
func (c claim) width(wanted int) int {
	for m, pieces := range c {
		free, batch := int64(m.capacity())-int64(m.used), uint64(1)
		for _, s := range m.shards {
			if s.users == 0 {
				free += int64(s.bytes)
			}
		}
		for _, p := range pieces {
			if s := m.shards[p.key]; s == nil || s.users == 0 {
				free -= int64(p.rows)
			}
			batch += p.batch
		}
		wanted = int(min(int64(wanted), max(free, 0)/int64(batch)))
	}
	return wanted
}

// sit takes a seat for a piece. The caller holds the lock, and calls makeRoom when it has taken all of its seats.
func (c *Coordinator) sit(m *member, n *net, p piece, width int) seat {
	s := m.shards[p.key]
	if s == nil {
		s = &shard{key: p.key, net: n.Name, member: m, bytes: p.rows, retired: n.Name == "", loading: make(chan struct{}, 1)}
		if s.loaded = n.rowless; !n.rowless {
			c.lastID++
			s.id = c.lastID
		}
		m.shards[p.key] = s
		m.used += s.bytes
	}
	s.users++
	m.used += p.batch * uint64(width)
	return seat{s, p.batch * uint64(width)}
}

// makeRoom evicts the shards that have been idle longest, until the node is within its budget.
func (m *member) makeRoom() {
	var idle []*shard
	for _, s := range m.shards {
		if s.users == 0 && m.used > m.capacity() {
			idle = append(idle, s)
		}
	}
	slices.SortFunc(idle, func(a, b *shard) int { return a.idle.Compare(b.idle) })
	for _, s := range idle {
		if m.used > m.capacity() {
			s.drop()
		}
	}
}

func (s *shard) drop() {
	delete(s.member.shards, s.key)
	if s.member.used -= s.bytes; s.id != 0 {
		s.member.out.Push(&pb.Envelope{Body: &pb.Envelope_Drop{Drop: &pb.Drop{Shard: s.id}}})
	}
}

// leave gives a seat up. The caller holds the lock.
func (s seat) leave() {
	s.shard.member.used -= s.work
	// With no other user, nobody is loading it.
	if s.shard.users, s.shard.idle = s.shard.users-1, time.Now(); s.shard.users == 0 && (s.shard.retired || !s.shard.loaded) {
		s.shard.drop()
	}
}

// retire frees the shards of a net's revisions, but for the current one.
func (c *Coordinator) retire(name string) {
	current, _ := c.config.Store.Manifest(name) // without one, all of them go
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.members {
		for _, s := range m.shards {
			if s.net == name && s.key.fingerprint != current.GetFingerprint() {
				if s.retired = true; s.users == 0 {
					s.drop()
				}
			}
		}
	}
}

// plan splits a demand over the nodes that are alive. It returns no pieces and no error if the caller should wait for
// more nodes. The caller holds the lock.
func (c *Coordinator) plan(d demand, waited time.Duration) ([]uint32, [][]*member, []piece, error) {
	nodes := c.usable()
	if len(nodes) == 0 {
		return nil, nil, nil, noNodes(waited)
	}
	bounds, teams := d.split(nodes)
	pieces, err := d.pieces(bounds)
	if err != nil {
		return nil, nil, nil, err
	}
	if err := claimOf(teams, pieces).tooLarge(); err != nil {
		if d.whole {
			d.whole = false
			return c.plan(d, waited)
		}
		if time.Since(c.began) < c.config.Settle {
			err = nil
		}
		return nil, nil, nil, err
	}
	return bounds, teams, pieces, nil
}

func noNodes(waited time.Duration) error {
	if waited < nodePatience {
		return nil
	}
	return status.Errorf(codes.Aborted, "no node has joined the cluster in %v; start one with `hopnode --join`", nodePatience)
}

// fits refuses a net that the nodes could not hold.
func (c *Coordinator) fits(ctx context.Context, n *net, partitions uint32) error {
	return c.await(ctx, func(waited time.Duration) (bool, error) {
		_, _, pieces, err := c.plan(demand{net: n, execution: &pb.Execution{Partitions: partitions}}, waited)
		return pieces != nil, err
	})
}

// partitions is where a net would be placed now.
func (c *Coordinator) partitions(n *net, count uint32) ([]*pb.Partition, error) {
	c.mu.Lock()
	nodes := c.usable()
	c.mu.Unlock()
	if len(nodes) == 0 {
		return nil, nil
	}
	d := demand{net: n, execution: &pb.Execution{Partitions: min(count, maxPartitions)}}
	bounds, teams := d.split(nodes)
	pieces, err := d.pieces(bounds)
	var list []*pb.Partition
	for p, piece := range pieces {
		list = append(list, &pb.Partition{Node: teams[0][p].Name, First: piece.key.first, Count: piece.key.count, Bytes: piece.rows})
	}
	return list, err
}
