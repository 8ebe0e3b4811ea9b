package kernel

import (
	"math"
	"math/bits"
)

// Lanes is a sparse sweep of up to 64 runs, one in each bit lane.
type Lanes[F Field] struct {
	Starts  []int    // own neuron i's row is entries Starts[i] to Starts[i+1]
	Sources []uint32 // global neuron numbers, which the caller has checked against On
	Weights []F
	On      []uint64 // for each global neuron, the runs in which it is on
	First   int      // global number of own neuron 0
	Rest    []F      // for each own neuron, its cut
	Noise   []F      // 64 values are readable at each offset
	Mirror  bool     // negate the noise where a neuron is off
}

// Sweep visits own neurons in order. In each lane r of lanes, neuron i = visits[k] has as its field the sum of the
// weights in its row whose sources are on. Its cut is Rest[i] + Noise[offsets[k]+r], which saturates in int16 and must
// not overflow int32. It wants to be on if field >= cut. changed[k] has the lanes in which that is a change, and with
// commit On takes them before the next visit.
func (l *Lanes[F]) Sweep(visits, offsets []uint32, lanes uint64, commit bool, changed []uint64) {
	offsets, changed = offsets[:len(visits):len(offsets)], changed[:len(visits):len(changed)]
	starts, first, work := l.Starts, 0, 0
	neurons, entries, lastOffset := min(len(l.Rest), len(l.On[l.First:])), uint(min(len(l.Sources), len(l.Weights))), len(l.Noise)-64
	for k, i := range visits {
		start, end := starts[i], starts[int(i)+1]
		if int(i) >= neurons || uint(start) > uint(end) || uint(end) > entries || int(offsets[k]) > lastOffset {
			panic("kernel: a visit is outside its rows or its noise")
		}
		if work += end - start + 8; work > callSteps/16 || k == len(visits)-1 {
			sweepLanes(l, visits[first:k+1], offsets[first:], lanes, commit, changed[first:])
			first, work = k+1, 0
		}
	}
}

func sweepLanesPortable[F Field](l *Lanes[F], visits, offsets []uint32, lanes uint64, commit bool, changed []uint64) {
	_, saturate := any(F(0)).(int16)
	for k, i := range visits {
		var fields [64]F
		for e := l.Starts[i]; e < l.Starts[i+1]; e++ {
			for on := l.On[l.Sources[e]] & lanes; on != 0; on &= on - 1 {
				fields[bits.TrailingZeros64(on)] += l.Weights[e]
			}
		}
		was, wants := l.On[l.First+int(i)], uint64(0)
		for r, t := range l.Noise[offsets[k]:][:bits.Len64(lanes)] {
			noise := float64(t)
			if l.Mirror && was>>r&1 == 0 {
				noise = -noise
			}
			cut := float64(l.Rest[i]) + noise
			if saturate {
				cut = min(max(cut, math.MinInt16), math.MaxInt16)
			}
			if float64(fields[r]) >= cut {
				wants |= 1 << r
			}
		}
		changed[k] = (was ^ wants) & lanes
		if commit {
			l.On[l.First+int(i)] ^= changed[k]
		}
	}
}
