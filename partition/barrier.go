package partition

import (
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// barrier is the synchronous, partial and stale schedules. All partitions work at once, and none starts a sweep before
// it has every delta of the last.
type barrier struct {
	*discrete
	changed []uint64
	late    [][][]byte // for each of the last sweeps, the peers' deltas that the view must not see yet
}

func newBarrier(d *discrete) *barrier { return &barrier{discrete: d, changed: make([]uint64, d.count)} }

func (b *barrier) sweep() [][]uint64 {
	tallies := make([][]uint64, b.link.Parts)
	together := b.kind != pb.Schedule_SCHEDULE_STALE
	if together {
		b.decideAll()
	}
	tallies[b.link.Index] = b.stream(func(first, n int) []uint64 {
		if !together {
			b.sweepRange(first, b.changed[first:first+n], func(int) uint64 { return b.live }, nil)
		}
		return b.changed[first : first+n]
	}, together, b.judge.tally, nobody)

	var deltas [][]byte
	for p := range b.link.Peers {
		tallies[p] = b.absorb(p, round.ForBarrier, func(delta []byte) { deltas = append(deltas, delta) })
	}
	if b.late = append(b.late, deltas); len(b.late) > b.lag() {
		b.applyOldest()
	}
	return tallies
}

// lag is how many sweeps late a partition sees the others.
func (d *discrete) lag() int {
	if d.kind == pb.Schedule_SCHEDULE_STALE {
		return int(d.settings.Delay)
	}
	return 0
}

func (b *barrier) applyOldest() {
	for _, delta := range b.late[0] {
		b.view.apply(delta)
	}
	b.late = b.late[1:]
}

// catchUp shows the view the present state.
func (b *barrier) catchUp() {
	for len(b.late) > 0 {
		b.applyOldest()
	}
}

// decideAll finds the neurons that flip if all read the state as it is now.
func (b *barrier) decideAll() {
	for i := 0; i < b.count; i += tileSize {
		b.visitRange(i, b.live, reported, b.changed[i:min(i+tileSize, b.count)])
	}
	if b.kind != pb.Schedule_SCHEDULE_PARTIAL {
		return
	}
	// Which neurons update is part of the order, and keyed like it.
	var keys [maxRuns]random.Key
	for lane, repeat := range b.job.Repeats {
		keys[lane] = random.New(b.settings.Seed, random.Fraction).With(int(repeat)).With(b.current)
	}
	for i, lanes := range b.changed {
		for lane := range each(lanes) {
			if keys[lane].Uniform(uint64(b.first+i)) >= b.settings.Fraction {
				b.changed[i] &^= 1 << lane
			}
		}
	}
}
