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
	nodePatience  = 20 * time.Second       // how long a call waits for a cluster that has no nodes, or for one that has left
	regroup       = 600 * time.Millisecond // nodes find a restarted coordinator within this time of each other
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

// pieces describes a team's partitions. It reads the net's files only for those that are not in place. The caller holds
// the lock.
func (d demand) pieces(bounds []uint32, team []*member) (_ []piece, err error) {
	pieces := make([]piece, len(team))
	for p, m := range team {
		var load *pb.LoadJob
		key := shardKey{d.net.Fingerprint, bounds[p], bounds[p+1] - bounds[p]}
		if s := m.shards[key]; s != nil {
			load = s.load
		} else if load, err = d.net.loadJob(key.first, key.count); err != nil {
			return nil, err
		}
		pieces[p] = piece{load: load, key: key, rows: layout.ShardBytes(load)}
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

// room is how many batches, up to wanted, fit now beside the claim's rows, if idle shards make way.
func (c claim) room(wanted int) int {
	for m, pieces := range c {
		free, batch := int64(m.capacity())-int64(m.used), uint64(0)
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
		if free < 0 {
			return 0
		} else if batch > 0 {
			wanted = int(min(uint64(wanted), uint64(free)/batch))
		}
	}
	return wanted
}

// plan splits a demand over the nodes that are alive. It returns no pieces and no error if the caller should wait for
// more nodes. The caller holds the lock.
func (c *Coordinator) plan(d demand, waited time.Duration) ([]uint32, [][]*member, []piece, error) {
	nodes := c.usable()
	if len(nodes) == 0 {
		return nil, nil, nil, noNodes(waited)
	}
	starting := time.Since(c.began) < c.config.Settle
	if starting && c.config.Boot > 1 && time.Since(c.lastJoin) < regroup {
		return nil, nil, nil, nil // or a call that is resumed would land on the first node alone
	}
	bounds, teams, pieces, err := d.planOn(nodes)
	if status.Code(err) == codes.FailedPrecondition {
		c.departed = slices.DeleteFunc(c.departed, func(m *member) bool { return time.Since(m.left) > nodePatience })
		if _, _, _, still := d.planOn(append(nodes, c.restarting()...)); starting || still == nil {
			err = nil
		}
	}
	return bounds, teams, pieces, err
}

// restarting lists the nodes that are draining or have just left, since others are likely to take their places.
func (c *Coordinator) restarting() []*member {
	nodes := slices.Clone(c.departed)
	for _, m := range c.members {
		if m.beat.GetDraining() && !m.gone {
			nodes = append(nodes, m)
		}
	}
	return nodes
}

// planOn fails with FailedPrecondition if the nodes could not hold the demand even if they were empty.
func (d demand) planOn(nodes []*member) ([]uint32, [][]*member, []piece, error) {
	bounds, teams := d.split(nodes)
	pieces, err := d.pieces(bounds, teams[0])
	if err == nil {
		if err = claimOf(teams, pieces).tooLarge(); err != nil && d.whole {
			d.whole = false
			return d.planOn(nodes)
		}
	}
	if err != nil {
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
	defer c.mu.Unlock()
	nodes := c.usable()
	if len(nodes) == 0 {
		return nil, nil
	}
	d := demand{net: n, execution: &pb.Execution{Partitions: min(count, maxPartitions)}}
	bounds, teams := d.split(nodes)
	pieces, err := d.pieces(bounds, teams[0])
	var list []*pb.Partition
	for p, piece := range pieces {
		list = append(list, &pb.Partition{Node: teams[0][p].Name, First: piece.key.first, Count: piece.key.count, Bytes: piece.rows})
	}
	return list, err
}
