package partition

import (
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// denseView keeps each run's fields, and pushes every flip into them. A delta lists neurons and their new values.
type denseView[W kernel.Weight, F kernel.Field] struct {
	*dense[W, F]
	batch  batch
	fields [][]F // for each run, scale's f of each own neuron
	rest   []F

	plus, minus [maxRuns][]uint32 // neurons that have flipped, whose weights are not yet in the fields
	unsettled   uint64            // the lanes that have some
	queued      int
	sums        [maxRuns]kernel.RowSum[F]

	// The tile that is being visited.
	near, restCuts, cuts [tileSize]F
	trueCuts             [tileSize]float64
	kicked               kickedTile[F]
	among                [tileSize * tileSize]W // the weights among its neurons
	gathered             uint64                 // the rows of among that are filled
}

func (d *dense[W, F]) open(b batch) (sweeper, [][]byte) {
	v := &denseView[W, F]{dense: d, batch: b, fields: make([][]F, b.runs), rest: make([]F, d.count)}
	stride := (d.count + 63) / 64 * 64
	memory := raw.Make[F](b.runs * stride)
	for lane := range v.fields {
		v.fields[lane] = memory[lane*stride:][:d.count]
	}
	for i := range v.rest {
		v.rest[i] = d.scale.cut(b.restOf(i), float64(d.rowSums[i]))
	}
	greeting := v.encode(0, b.state)
	v.apply(greeting)
	return v, slices.Repeat([][]byte{greeting}, b.parts())
}

func (v *denseView[W, F]) meet(_ int, greeting []byte) { v.apply(greeting) }
func (v *denseView[W, F]) state() []uint64             { return v.batch.state }
func (v *denseView[W, F]) deltaSpan() int              { return 2048 }
func (v *denseView[W, F]) passport(int) []uint64       { return nil }
func (v *denseView[W, F]) sharesVisits() bool          { return false }
func (v *denseView[W, F]) heeds(int, int) bool         { return true }

func (v *denseView[W, F]) encode(first int, changed []uint64) []byte {
	w := newFlipWriter(v.batch.runs)
	w.writeChanges(v.first+first, changed, v.batch.state[first:], nil)
	return w.data
}

func (v *denseView[W, F]) publish(first int, changed []uint64, pending bool) [][]byte {
	if pending {
		toggle(v.batch.state[first:], changed)
	}
	delta := v.encode(first, changed)
	if pending {
		v.apply(delta)
	}
	return slices.Repeat([][]byte{delta}, v.batch.parts())
}

func (v *denseView[W, F]) apply(delta []byte) {
	for r := newFlipReader(delta, v.batch.runs); r.more(); {
		v.queue(r.read())
	}
	v.settle(v.unsettled)
}

func (v *denseView[W, F]) turn(f flip, _ []uint64) {
	if v.owns(int(f.at)) {
		v.batch.state[int(f.at)-v.first] ^= f.lanes
	}
	v.queue(f)
}

// queue pushes flips a tile at a time, so that all runs find the tile's weights in the cache.
func (v *denseView[W, F]) queue(f flip) {
	v.note(f)
	if v.queued++; v.queued%tileSize == 0 {
		v.settle(v.unsettled)
	}
}

func (v *denseView[W, F]) note(f flip) {
	for lane := range each(f.on) {
		v.plus[lane] = append(v.plus[lane], f.at)
	}
	for lane := range each(f.lanes &^ f.on) {
		v.minus[lane] = append(v.minus[lane], f.at)
	}
	v.unsettled |= f.lanes
}

// settle brings the fields of some lanes up to date.
func (v *denseView[W, F]) settle(lanes uint64) {
	sums := v.sums[:0]
	for lane := range each(lanes & v.unsettled) {
		sums = append(sums, kernel.RowSum[F]{Dst: v.fields[lane], Plus: v.plus[lane], Minus: v.minus[lane]})
		v.plus[lane], v.minus[lane] = v.plus[lane][:0], v.minus[lane][:0]
	}
	kernel.AddRowsToEach(sums, v.weights, v.count, v.largest)
	v.unsettled &^= lanes
}

// visit follows each run through the tile on a copy of the tile's fields, and leaves its flips to be pushed in one pass.
func (v *denseView[W, F]) visit(t *tile, changed []uint64) uint64 {
	n, start, contiguous := len(t.neurons), int(t.neurons[0]), true
	near, cuts := v.near[:n], v.restCuts[:n]
	for k, i := range t.neurons {
		cuts[k], contiguous = v.rest[i], contiguous && int(i) == start+k
	}
	v.gathered = 0
	kicked := t.cutter != nil && t.cutter.kicks != nil
	if kicked {
		v.kicked.start(t, &v.scale, v.rowSums)
	}
	v.settle(t.lanes)
	return visitByLane(t, v.batch.state, changed, func(lane int, on uint64) (flips uint64) {
		seen := near
		if fields := v.fields[lane]; contiguous {
			seen = fields[start:][:n]
		} else {
			for k, i := range t.neurons {
				near[k] = fields[i]
			}
		}
		if kicked {
			v.kicked.fill(cuts, lane, on)
		} else if t.cutter != nil {
			cuts = v.cuts[:n]
			t.cutter.fill(v.trueCuts[:n], t, lane, on)
			for k, i := range t.neurons {
				cuts[k] = v.scale.cut(v.trueCuts[k], float64(v.rowSums[i]))
			}
		}
		wrong := kernel.AtLeast(seen, cuts) ^ on
		if wrong == 0 || !t.commits() {
			return wrong
		}
		copy(near, seen)
		for wrong != 0 {
			k := bits.TrailingZeros64(wrong)
			flips |= 1 << k
			v.note(flip{uint32(v.first) + t.neurons[k], 1 << lane, ^on >> k & 1 << lane})
			v.addAmong(t, k, on>>k&1 == 0, contiguous)
			wrong = (kernel.AtLeast(near, cuts) ^ on) &^ allLanes(k+1)
		}
		return flips
	})
}

// addAmong pushes the flip of the tile's neuron k into the copy of the tile's fields.
func (v *denseView[W, F]) addAmong(t *tile, k int, on, contiguous bool) {
	n, all := len(t.neurons), v.from(v.first+int(t.neurons[k]))
	weights := all[t.neurons[0]:]
	if !contiguous {
		if weights = v.among[k*tileSize:]; v.gathered>>k&1 == 0 {
			for c, i := range t.neurons {
				weights[c] = all[i]
			}
			v.gathered |= 1 << k
		}
	}
	if on {
		kernel.AddRows(v.near[:n], weights, n, firstRow, nil, v.largest)
	} else {
		kernel.AddRows(v.near[:n], weights, n, nil, firstRow, v.largest)
	}
}

var firstRow = []uint32{0}

func (v *denseView[W, F]) addEnergy(sum *exact.Sum, lane, _ int) {
	v.settle(1 << lane)
	v.scale.addHalves(sum, v.count, func(i int) float64 {
		return v.value(v.batch.state[i], lane) * v.scale.field(v.fields[lane][i], float64(v.rowSums[i]))
	})
}

func toggle(state, changed []uint64) {
	for k, lanes := range changed {
		state[k] ^= lanes
	}
}
