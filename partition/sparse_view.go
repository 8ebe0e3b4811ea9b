package partition

import (
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// sparseView keeps the lanes of every neuron that it heeds, and pulls fresh fields for all runs at once. A delta lists
// neurons and their new values, and goes only to the partitions that heed them.
type sparseView[F kernel.Field] struct {
	*sparse[F]
	batch  batch
	sweep  kernel.Lanes[F]
	wishes []bitvec.Vector // for each peer, the own neurons that it heeds

	rest, zeros []F
	cuts        []F     // for each neuron of the tile, each lane's
	kicks       []F     // the cutter's, in the rows' scale
	kicksAt     float64 // the temperature of those
	offsets     [tileSize]uint32
}

// A greeting has a bit for each of the receiver's neurons that the sender heeds, and then the sender's whole state.
func (s *sparse[F]) open(b batch) (sweeper, [][]byte) {
	on := raw.Make[uint64](s.neurons)
	copy(on[s.first:], b.state)
	b.state = on[s.first:][:s.count]
	v := &sparseView[F]{
		sparse: s, batch: b, wishes: make([]bitvec.Vector, b.parts()),
		sweep: kernel.Lanes[F]{Starts: s.starts, Sources: s.sources, Weights: s.weights, On: on, First: s.first},
		rest:  make([]F, s.count), zeros: make([]F, max(s.count, maxRuns)),
	}
	for i := range v.rest {
		v.rest[i] = s.scale.cut(b.restOf(i), s.rowSums[i])
	}
	greetings := make([][]byte, b.parts())
	for p := range greetings {
		if p != b.index {
			w := newFlipWriter(b.runs)
			w.data = s.heeded.Slice(int(b.bounds[p]), int(b.bounds[p+1]-b.bounds[p])).Bytes()
			w.writeChanges(s.first, b.state, b.state, nil)
			greetings[p] = w.data
		}
	}
	return v, greetings
}

func (v *sparseView[F]) meet(from int, greeting []byte) {
	size := bitvec.ByteCount(v.count)
	v.wishes[from] = bitvec.FromBytes(v.count, greeting[:size])
	v.apply(greeting[size:])
}

func (v *sparseView[F]) state() []uint64        { return v.batch.state }
func (v *sparseView[F]) deltaSpan() int         { return 1 << 14 }
func (v *sparseView[F]) passport(int) []uint64  { return nil }
func (v *sparseView[F]) sharesVisits() bool     { return true }
func (v *sparseView[F]) heeds(peer, i int) bool { return v.wishes[peer].On(i) }

func (v *sparseView[F]) publish(first int, changed []uint64, pending bool) [][]byte {
	if pending {
		toggle(v.batch.state[first:], changed)
	}
	deltas := make([][]byte, v.batch.parts())
	for p := range deltas {
		if p != v.batch.index {
			w := newFlipWriter(v.batch.runs)
			w.writeChanges(v.first+first, changed, v.batch.state[first:], func(k int) bool { return v.heeds(p, first+k) })
			deltas[p] = w.data
		}
	}
	return deltas
}

func (v *sparseView[F]) apply(delta []byte) {
	for r := newFlipReader(delta, v.batch.runs); r.more(); {
		v.turn(r.read(), nil)
	}
}

func (v *sparseView[F]) turn(f flip, _ []uint64) { v.sweep.On[f.at] = v.sweep.On[f.at]&^f.lanes | f.on }

func (v *sparseView[F]) visit(t *tile, changed []uint64) uint64 {
	offsets := v.offsets[:len(t.neurons)]
	switch s := &v.sweep; {
	case t.cutter == nil:
		clear(offsets)
		s.Rest, s.Noise, s.Mirror = v.rest, v.zeros, false
	case t.cutter.kicks != nil:
		t.cutter.kicks.offsets(offsets, t.places)
		s.Rest, s.Noise, s.Mirror = v.rest, v.scaledKicks(t.cutter.kicks), true
	default:
		for k := range offsets {
			offsets[k] = uint32(k * maxRuns)
		}
		s.Rest, s.Noise, s.Mirror = v.zeros[:v.count], v.laneCuts(t, changed), false
	}
	v.sweep.Sweep(t.neurons, offsets, t.lanes, t.commits(), changed)
	return anyLanes(changed)
}

// laneCuts returns each lane's cut for each neuron of the tile. It overwrites scratch.
func (v *sparseView[F]) laneCuts(t *tile, scratch []uint64) []F {
	if v.cuts == nil {
		v.cuts = raw.Make[F](tileSize * maxRuns)
	}
	var buffer [tileSize]float64
	cuts := buffer[:len(t.neurons)]
	visitByLane(t, v.batch.state, scratch, func(lane int, on uint64) uint64 {
		t.cutter.fill(cuts, t, lane, on)
		for k, i := range t.neurons {
			v.cuts[k*maxRuns+lane] = v.scale.cut(cuts[k], v.rowSums[i])
		}
		return 0
	})
	return v.cuts
}

func (v *sparseView[F]) scaledKicks(k *kicks) []F {
	if v.kicks == nil {
		v.kicks = raw.Make[F](len(kickTable()))
	}
	if v.kicksAt != k.size {
		v.kicksAt = k.size
		factor, limit := k.size/v.step*v.scale.boost, max(v.scale.bound, 1)*v.scale.boost
		for n, kick := range kickTable() {
			if kick *= factor; integer[F]() {
				kick = math.Copysign(min(math.Ceil(math.Abs(kick)), limit), kick)
			}
			v.kicks[n] = F(kick)
		}
	}
	return v.kicks
}

func (v *sparseView[F]) addEnergy(sum *exact.Sum, lane, around int) {
	term := func(i int) float64 {
		var f F
		weights := v.weights[v.starts[i]:v.starts[i+1]]
		for e, j := range v.sources[v.starts[i]:v.starts[i+1]] {
			f += weights[e] * F(v.sweep.On[j]>>lane&1)
		}
		return v.value(v.batch.state[i], lane) * v.scale.field(f, v.rowSums[i])
	}
	if around == everywhere {
		v.scale.addHalves(sum, v.count, term)
		return
	}
	readers := v.readersOf(around)
	v.scale.addHalves(sum, len(readers), func(k int) float64 { return term(int(readers[k])) })
	if i := around - v.first; v.owns(around) && !slices.Contains(readers, uint32(i)) {
		sum.Add(-term(i) / 2)
	}
}
