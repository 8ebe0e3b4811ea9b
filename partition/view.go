package partition

import (
	"math"

	"github.com/hopnet-project/hopnet/partition/criteria"
	"github.com/hopnet-project/hopnet/partition/euler"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
)

// tileSize is the most neurons in one visit.
const tileSize = 64

// rows are a partition's weights in some layout. They never change.
type rows interface {
	// open returns a batch's view, which is whole once it has met every peer's greeting, and its own greeting to each.
	open(b batch) (sweeper, [][]byte)
	// continuous shares the rows with the Euler loop, times the factor that it returns.
	continuous() (euler.Rows, float64)
	// measured does the same for the stability tests.
	measured() (criteria.Rows, float64)
}

// batch is what a layout needs to know of some discrete runs.
type batch struct {
	bounds []uint32
	index  int // of this partition
	runs   int
	state  []uint64  // for each own neuron, the lanes in which it is on; the view takes it over
	rest   []float64 // for each own neuron, the field from which it is on if nothing else acts; nil if zero
}

func (b batch) parts() int { return len(b.bounds) - 1 }

func (b batch) restOf(i int) float64 {
	if b.rest == nil {
		return 0
	}
	return b.rest[i]
}

// A view is what a batch knows of the whole state. Its arithmetic is exact, so flips may come in any order.
type view interface {
	// meet takes a peer's greeting.
	meet(from int, greeting []byte)
	// state is, for each own neuron, the lanes in which it is on. It follows the view, and the caller only reads it.
	state() []uint64
	// publish returns for each peer the delta that tells it of own flips: neuron first+k in the lanes changed[k].
	// With pending, the flips are made here first.
	publish(first int, changed []uint64, pending bool) [][]byte
	// deltaSpan is the number of neurons that are best published at a time.
	deltaSpan() int
	// apply takes a peer's delta.
	apply(delta []byte)
	// addEnergy adds this partition's share of -1/2 s.Ws. If around is a neuron and not everywhere, terms that do not
	// depend on that neuron may be left out.
	addEnergy(sum *exact.Sum, lane, around int)
}

const everywhere = -1

// A sweeper is a view that updates its own neurons.
type sweeper interface {
	view
	// visit takes the tile's neurons in order; each is to be on if its field reaches its cut. It sets changed[k] to the
	// lanes in which neuron k of the tile is not as it should be, and returns their union.
	visit(t *tile, changed []uint64) uint64
	// sharesVisits reports whether a visit in many lanes costs about as much as in one.
	sharesVisits() bool
	// turn makes one flip of any neuron, at once. Another partition's neuron comes with its passport.
	turn(f flip, passport []uint64)
	// passport is what a peer must be told about an own neuron before it can turn it. All have one length.
	passport(i int) []uint64
	// heeds reports whether a peer's fields depend on an own neuron.
	heeds(peer, i int) bool
}

// tile is one visit's work.
type tile struct {
	neurons []uint32 // own, and all different
	places  []uint32 // where each stands in the sweep's order
	lanes   uint64
	effect  effect
	cutter  *cutter // nil if the cuts are the batch's resting ones
}

// effect is what becomes of a neuron that a visit finds wrong.
type effect int

const (
	reported  effect = iota // it stays as it is
	turned                  // it flips at once
	toPublish               // it flips at once, and the next thing that the view does, visits apart, is to publish that
)

func (t *tile) commits() bool { return t.effect != reported }

// flip is a change of one neuron in some lanes.
type flip struct {
	at    uint32 // the neuron, or where a list says so its place
	lanes uint64
	on    uint64 // those of the lanes in which it turns on
}

// scale turns cuts on the true field h into cuts on f, the sum of the weights from neurons that are on, as a layout
// holds it: h = step*f/boost + off*(the row's sum).
type scale[F kernel.Field] struct {
	off, step float64
	grid      float64 // the power of two that all weights are multiples of
	bound     float64 // of the absolute sum of a row
	boost     float64 // a power of two by which integer weights are held too large, for finer cuts
}

func integer[F kernel.Field]() bool { return F(1)/2 == 0 }

// cut is the least f whose h reaches the given cut, which may be infinite.
func (s *scale[F]) cut(cut, rowSum float64) F {
	half := 1.5 - s.step/2 // 1/step
	if integer[F]() {      // the grid is 1
		return F(within(math.Ceil((math.Ceil(cut*s.boost)-s.off*rowSum*s.boost)*half), s.bound*s.boost+1))
	}
	return F((math.Ceil(within(cut, 2*s.bound+s.grid)/s.grid)*s.grid - s.off*rowSum) * half)
}

// within keeps x between -limit and limit. It is several times faster than min and max, which look for NaN.
func within(x, limit float64) float64 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

// field is h.
func (s *scale[F]) field(f F, rowSum float64) float64 {
	return s.step*float64(f)/s.boost + s.off*rowSum
}

// addHalves adds -1/2 of term(i) for each i below n. A term is a field or its negative.
func (s *scale[F]) addHalves(sum *exact.Sum, n int, term func(i int) float64) {
	room, part := 0x1p53*s.grid-2*s.bound, 0.0
	for i := range n {
		if part += term(i); math.Abs(part) >= room {
			sum.Add(-part / 2)
			part = 0
		}
	}
	sum.Add(-part / 2)
}
