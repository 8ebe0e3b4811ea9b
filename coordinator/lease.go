package coordinator

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// spareShare keeps a call with several batches at once to a quarter of the free memory. The rest is for other calls,
// and for the partitions of a node that is lost.
const spareShare = 4

// lease is one call's hold on the nodes. Its partitions keep their bounds for as long as it lasts, whoever owns them.
type lease struct {
	demand
	c        *Coordinator
	id       uint64
	began    time.Time
	admitted chan error // receives when the call leaves the queue
	bounds   []uint32
	pieces   []piece
	threads  int // of its nodes
	width    int // the batches that may run at once

	// The coordinator's lock guards these.
	teams   []*team // nil while the call waits
	placed  time.Time
	traffic *pb.Traffic
}

// team is a seat for each partition.
type team struct {
	seats   []seat
	running int
}

// place gives the lease its teams, if there is room now. The caller holds the lock.
func (l *lease) place(waited time.Duration) error {
	c := l.c
	bounds, teams, pieces, err := c.plan(l.demand, waited)
	if pieces == nil {
		return err
	}
	claimed, threads := claimOf(teams, pieces), 0
	for m := range claimed {
		threads += int(m.beat.Threads)
	}
	// Twice the threads keeps them busy while some batches wait for their token.
	wanted := max(min(l.batches, 2*threads), 1)
	room := claimed.room(spareShare * wanted)
	if room == 0 {
		return nil
	}
	width := max(room/spareShare, 1)
	c.lastID++
	l.id, l.bounds, l.pieces, l.threads, l.width = c.lastID, bounds, pieces, threads, width
	for _, members := range teams {
		t := &team{}
		for p, m := range members {
			t.seats = append(t.seats, c.sit(m, l.net, pieces[p], width))
		}
		l.teams = append(l.teams, t)
	}
	for m := range claimed {
		m.makeRoom()
	}
	return nil
}

// summary is the cost of the batches so far.
func (l *lease) summary() *pb.Summary {
	l.c.mu.Lock()
	defer l.c.mu.Unlock()
	return &pb.Summary{
		Seconds: time.Since(l.began).Seconds(), Partitions: uint32(len(l.pieces)),
		Traffic: &pb.Traffic{Rounds: l.traffic.Rounds, Messages: l.traffic.Messages, Bytes: l.traffic.Bytes},
	}
}

// idlest picks the team with the fewest batches, and returns a function that ends this one.
func (l *lease) idlest() (*team, func()) {
	l.c.mu.Lock()
	defer l.c.mu.Unlock()
	t := slices.MinFunc(l.teams, func(a, b *team) int { return cmp.Compare(a.running, b.running) })
	t.running++
	return t, func() {
		l.c.mu.Lock()
		defer l.c.mu.Unlock()
		t.running--
	}
}

// muster gives each partition whose node has left a new owner, and loads the shards that need it. The caller leaves
// the seats that it returns, which keep the shards in place even if another batch gives them new owners.
func (l *lease) muster(ctx context.Context, t *team) ([]seat, error) {
	seats, err := l.reseat(ctx, t)
	if err != nil {
		return nil, err
	}
	var loads errgroup.Group
	loads.SetLimit(8)
	for p, s := range seats {
		select {
		case s.shard.loading <- struct{}{}:
			loaded := s.shard.loaded
			if <-s.shard.loading; loaded {
				continue
			}
		default:
		}
		loads.Go(guarded(func() error { return l.load(ctx, s.shard, l.pieces[p].load) }))
	}
	return seats, loads.Wait()
}

func (l *lease) reseat(ctx context.Context, t *team) (seats []seat, err error) {
	c, counted := l.c, false
	err = c.await(ctx, func(waited time.Duration) (bool, error) {
		for p := range t.seats {
			if t.seats[p].shard.member.usable() {
				continue
			}
			if moved, err := l.move(t, p, waited); !moved {
				if !counted {
					counted = true
					c.blocked.Add(1)
				}
				return false, err
			}
		}
		for _, s := range t.seats {
			s.shard.users++
			seats = append(seats, seat{shard: s.shard})
		}
		return true, nil
	})
	if counted {
		c.blocked.Add(-1)
	}
	return seats, err
}

// move seats a partition on the node that has the fewest of its team and room for it.
func (l *lease) move(t *team, p int, waited time.Duration) (bool, error) {
	nodes, held := l.c.usable(), map[*member]int{}
	if len(nodes) == 0 {
		return false, noNodes(waited)
	}
	for _, s := range t.seats {
		held[s.shard.member]++
	}
	slices.SortStableFunc(nodes, func(a, b *member) int { return cmp.Compare(held[a], held[b]) })
	for _, m := range nodes {
		if (claim{m: {l.pieces[p]}}).room(l.width) == l.width {
			t.seats[p].leave()
			t.seats[p] = l.c.sit(m, l.net, l.pieces[p], l.width)
			m.makeRoom()
			return true, nil
		}
	}
	if waited > 3*nodePatience {
		return false, status.Error(codes.Aborted, "a node was lost, and the others have no room for its partition; add a node and try again")
	}
	return false, nil
}

// load fills a shard, unless another call has done so.
func (l *lease) load(ctx context.Context, s *shard, job *pb.LoadJob) error {
	select {
	case s.loading <- struct{}{}:
		defer func() { <-s.loading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.loaded {
		return nil
	}
	start := &pb.Start{Call: l.id, Shard: s.id, Job: &pb.Job{Kind: &pb.Job_Load{Load: job}}}
	a := l.c.begin(ctx, newConductor(nil), []*member{s.member}, []*pb.Start{start})
	defer a.close()
	feed := &feeder{attempt: a}
	err := l.net.feed(job, feed)
	if err == nil {
		err = feed.flush()
	}
	if err == nil {
		_, _, err = a.finish(nil)
	}
	s.loaded = err == nil
	return err
}

// everywhere gives each partition the same job.
func (l *lease) everywhere(job *pb.Job) []*pb.Job {
	return slices.Repeat([]*pb.Job{job}, len(l.pieces))
}
