package coordinator

import (
	"slices"
	"time"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type shardKey struct {
	fingerprint  uint64
	first, count uint32
}

// shard is one partition's rows on one node. The coordinator's lock guards it, but for loading.
type shard struct {
	id      uint64 // zero if the net has no rows
	key     shardKey
	load    *pb.LoadJob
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

// sit takes a seat for a piece. The caller holds the lock, and calls makeRoom when it has taken all of its seats.
func (c *Coordinator) sit(m *member, n *net, p piece, width int) seat {
	s := m.shards[p.key]
	if s == nil {
		s = &shard{key: p.key, load: p.load, net: n.Name, member: m, bytes: p.rows, retired: n.Name == "", loading: make(chan struct{}, 1)}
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
