package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// free is the schedule with no token and no barrier: a partition sweeps whenever something has changed, and takes
// deltas as they arrive.
//
// Each marker says whether its sender is idle, and how many sweeps with flips it has seen from each partition. When
// all partitions' latest markers are idle and agree on those counts, no flip is in flight. Nor can one be made: the
// first would need an earlier flip that its maker had not seen. A partition that learns this says farewell.
type free struct {
	*discrete
	span    []uint64
	dirty   uint64     // the lanes in which something has changed since their last sweep began
	spent   uint64     // the lanes that have made all of their sweeps
	seen    []uint64   // for each partition, its sweeps with flips that the view shows
	markers [][]uint64 // each partition's latest: the lanes that it moved, whether it is busy, and its seen
	left    int        // the first peer whose farewell has arrived, or nobody
	stale   *pb.Staleness
}

const markerBusy, markerSeen = 1, 2

func runFree(d *discrete) {
	f := &free{
		discrete: d, span: make([]uint64, min(d.count, d.view.deltaSpan())), dirty: d.live,
		seen: make([]uint64, d.link.Parts), markers: make([][]uint64, d.link.Parts), left: nobody, stale: &pb.Staleness{},
	}
	for {
		news := f.takeArrivals()
		switch d.moved = 0; {
		case f.dirty&^f.spent != 0:
			f.sweepOnce()
			d.link.Yield()
		case news:
			f.sendToAll(f.marker())
		case f.left != nobody || f.quiet():
			f.conclude()
			return
		default:
			d.link.AwaitAny()
		}
	}
}

func (f *free) sendToAll(marker []uint64) {
	for p := range f.link.Peers {
		f.link.Send(p, &pb.Delta{Last: true, Tally: marker})
	}
}

// takeArrivals applies what has arrived, and reports whether it held a sweep with flips.
func (f *free) takeArrivals() (news bool) {
	for p := range f.link.Peers {
		for delta := f.link.Poll(p); delta != nil; delta = f.link.Poll(p) {
			if len(delta.Data) > 0 {
				f.view.apply(delta.Data)
			}
			if !delta.Last {
				continue
			}
			if len(delta.Tally) == 0 {
				f.left = p
				return news
			}
			f.markers[p] = delta.Tally
			if moved := delta.Tally[tallyMoved]; moved != 0 {
				f.seen[p]++
				f.dirty, news = f.dirty|moved, true
			}
			behind := f.seen[f.link.Index] - delta.Tally[markerSeen+f.link.Index]
			f.stale.Total, f.stale.Count, f.stale.Most = f.stale.Total+behind, f.stale.Count+1, max(f.stale.Most, behind)
		}
	}
	return news
}

func (f *free) sweepOnce() {
	lanes := f.dirty &^ f.spent
	f.setNoise()
	f.stream(func(first, n int) []uint64 {
		f.sweepRange(first, f.span[:n], func(int) uint64 { return lanes }, nil)
		return f.span[:n]
	}, false, func() []uint64 {
		for lane := range each(lanes) {
			if f.ends[lane].Sweeps++; f.ends[lane].Sweeps == f.settings.Sweeps {
				f.spent |= 1 << lane
			}
		}
		if !f.hot() {
			f.dirty = f.moved
		}
		if f.moved != 0 {
			f.seen[f.link.Index]++
		}
		return f.marker()
	}, nobody)
	f.sample(f.spent)
	f.current++
}

func (f *free) marker() []uint64 {
	f.markers[f.link.Index] = append([]uint64{f.moved, f.dirty &^ f.spent}, f.seen...)
	return f.markers[f.link.Index]
}

func (f *free) quiet() bool {
	return !slices.ContainsFunc(f.markers, func(marker []uint64) bool {
		return marker == nil || marker[markerBusy] != 0 || !slices.Equal(marker[markerSeen:], f.seen)
	})
}

// conclude reads each peer's stream up to its farewell, and tests the state, which all partitions now agree on.
func (f *free) conclude() {
	f.sendToAll(nil)
	for p := range f.link.Peers {
		for left := p == f.left; !left; {
			left = len(f.absorb(p, round.ForBarrier, func([]byte) {})) == 0
		}
	}
	unsettled := f.live
	if !f.hot() {
		unsettled = union(talliesOf(f.link.Exchange(nil, []uint64{f.restless(f.live)})), 0)
	}
	for lane, end := range f.ends {
		if end.Staleness = f.stale; unsettled>>lane&1 == 0 {
			end.Outcome, end.Period = pb.Outcome_OUTCOME_FIXED_POINT, 1
		}
	}
}
