package partition

import (
	"math/bits"
	"slices"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// The words of a partition's tally of a sweep. Each is a set of lanes.
const (
	tallyMoved    = iota // some own neuron flipped
	tallyRestless        // none did, but one would
	tallyDiffers         // from here on, for each anchor: the own state is not the anchor's
)

// judge decides from the partitions' tallies which runs have ended.
//
// It finds cycles by Gosper's method. The state after sweep t is an anchor in the slot given by the trailing zeros of
// t+1, so about log2(t) anchors of all ages are kept, and the first one to come back gives the least period. Whole
// states are compared. Under the stale schedule a state includes those of the last lag sweeps.
type judge struct {
	*discrete
	lastMoved [maxRuns]int // the last sweep with a flip
	repeats   bool         // whether every sweep is the same map, and can lead round in a cycle
	recent    [][]uint64   // the own states after the last lag+1 sweeps
	anchors   []anchor
}

type anchor struct {
	sweep  int
	states [][]uint64
}

func newJudge(d *discrete) *judge {
	j := &judge{discrete: d}
	weights := d.shard.spec.Arithmetic
	switch d.kind {
	case pb.Schedule_SCHEDULE_SEQUENTIAL:
		j.repeats = !weights.GetSymmetric() || weights.GetNegativeDiagonal() // otherwise the energy forbids cycles
	case pb.Schedule_SCHEDULE_SYNCHRONOUS, pb.Schedule_SCHEDULE_STALE:
		j.repeats = true
	}
	if j.repeats = j.repeats && !d.hot(); j.repeats {
		j.recent = slices.Repeat([][]uint64{slices.Clone(d.view.state())}, d.lag()+1)
		j.anchors = []anchor{{0, j.recent}}
	}
	return j
}

// tally is this partition's, once its own neurons have had their turn in the sweep.
func (j *judge) tally() []uint64 {
	tally := append(make([]uint64, 0, tallyDiffers+len(j.anchors)), j.moved, 0)
	if !j.hot() && (j.kind == pb.Schedule_SCHEDULE_RANDOM || j.kind == pb.Schedule_SCHEDULE_PARTIAL) {
		// These skip neurons. The test counts only if no partition has moved, and then the view is current.
		tally[tallyRestless] = j.restless(j.live &^ j.moved)
	}
	if j.repeats {
		j.recent = append(slices.Clip(j.recent[1:]), slices.Clone(j.view.state()))
		for _, a := range j.anchors {
			tally = append(tally, j.differs(a.states))
		}
	}
	return tally
}

func (j *judge) differs(states [][]uint64) (lanes uint64) {
	for age, state := range states {
		for i, on := range j.recent[age] {
			if lanes |= on ^ state[i]; lanes&j.live == j.live {
				return lanes
			}
		}
	}
	return lanes
}

func union(tallies [][]uint64, word int) (lanes uint64) {
	for _, tally := range tallies {
		lanes |= tally[word]
	}
	return lanes
}

// verdicts gives their outcome to the runs that this sweep has ended, and returns them.
func (j *judge) verdicts(tallies [][]uint64) (ended uint64) {
	if j.hot() {
		return 0
	}
	end := func(lane int, outcome pb.Outcome, period int) {
		j.ends[lane].Outcome, j.ends[lane].Period = outcome, uint32(period)
		ended |= 1 << lane
	}
	moved := union(tallies, tallyMoved)
	for lane := range each(moved) {
		j.lastMoved[lane] = j.current
	}
	for lane := range each(j.live &^ moved &^ union(tallies, tallyRestless)) {
		// A partition that lags must also have seen the last flip.
		if j.lastMoved[lane] == 0 || j.current > j.lastMoved[lane]+j.lag() {
			end(lane, pb.Outcome_OUTCOME_FIXED_POINT, 1)
		}
	}
	if !j.repeats {
		return ended
	}
	moving := union(tallies, tallyDiffers+bits.TrailingZeros(uint(j.current))) // since the last sweep's anchor
	for k, a := range j.anchors {
		for lane := range each(j.live & moving &^ ended &^ union(tallies, tallyDiffers+k)) {
			end(lane, pb.Outcome_OUTCOME_CYCLE, j.current-a.sweep)
		}
	}
	slot := bits.TrailingZeros(uint(j.current + 1))
	if slot == len(j.anchors) {
		j.anchors = append(j.anchors, anchor{})
	}
	j.anchors[slot] = anchor{j.current, j.recent}
	return ended
}
