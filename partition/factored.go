package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// factored holds its neurons' bit of each pattern, and no weights. A field follows from the overlaps m_p = x_p.s.
type factored struct {
	extent
	table      *rule.Table
	totals     []int32     // for each pattern, the sum of x over the own neurons
	projection *projection // nil under other rules
	rule       pb.Rule
	unitStep   float64 // on - off. The exponential rule's overlaps are bipolar whatever the units, and so is its extent.
}

// A reader holds one run's overlaps in the form that suits a rule, and reads fields from them.
type reader interface {
	set(overlaps []int32)
	get(overlaps []int32)
	// turn follows the flip of a neuron with the given row.
	turn(neuron int, row []uint64, on bool)
	// sweep visits the tile's neurons, of which bit k of on is the state, and returns which of them change.
	sweep(t *tile, on uint64, cuts *tileCuts) uint64
}

// tileCuts is the cuts of a tile, and the same rounded up for integer fields.
type tileCuts struct {
	real  [tileSize]float64
	whole [tileSize]int64
}

func loadFactored(e extent, table *rule.Table, r pb.Rule, link *round.Link) *factored {
	f := &factored{extent: e, table: table, rule: r, unitStep: e.step}
	if r == pb.Rule_RULE_EXPONENTIAL {
		f.off, f.step = -1, 2
	}
	everyNeuron := bitvec.FromBytes(e.count, slices.Repeat([]byte{0xff}, bitvec.ByteCount(e.count)))
	f.totals = make([]int32, 64*table.Stride)
	f.countRows(f.totals, 2, 0, everyNeuron.Words())
	f.totals = f.totals[:table.Patterns]
	addToAll(f.totals, -e.count)
	if table.Patterns == 0 {
		f.rule = pb.Rule_RULE_HEBB
	} else if r == pb.Rule_RULE_PROJECTION {
		f.projection = loadProjection(table, link)
	}
	return f
}

// countRows adds weight to dst[p] for each chosen neuron, from first on, that pattern p has on.
func (f *factored) countRows(dst []int32, weight int32, first int, chosen []uint64) {
	if f.table.Patterns > 0 {
		kernel.CountRows(dst, weight, f.table.Words[first*f.table.Stride:], f.table.Stride, chosen)
	}
}

func addToAll(values []int32, addend int) {
	for p := range values {
		values[p] += int32(addend)
	}
}

// hebbReader reads h_i = sum_p x_pi m_p - P s_i.
type hebbReader struct {
	rows     []uint64
	overlaps *kernel.Overlaps
}

func (r hebbReader) set(overlaps []int32)              { r.overlaps.Set(overlaps) }
func (r hebbReader) get(overlaps []int32)              { r.overlaps.Get(overlaps) }
func (r hebbReader) turn(_ int, row []uint64, on bool) { r.overlaps.Add(row, on) }

func (r hebbReader) sweep(t *tile, on uint64, cuts *tileCuts) uint64 {
	return r.overlaps.Sweep(r.rows, t.neurons, on, cuts.whole[:len(t.neurons)], t.commits())
}

// addHebbEnergy adds -1/2 (m.m - P s.s). Partition 0 adds the first term.
func (v *factoredView) addHebbEnergy(sum *exact.Sum, lane, around int) {
	if v.batch.index == 0 {
		small := 0.0
		for _, m := range v.overlapsOf(lane) {
			if m := float64(m); -1<<12 < m && m < 1<<12 {
				small += m * m
			} else {
				sum.AddProduct(-m/2, m)
			}
		}
		sum.Add(-small / 2)
	}
	squares := v.count
	if v.off == 0 {
		squares = 0
		for _, on := range v.near(around) {
			squares += int(on >> lane & 1)
		}
	}
	sum.AddProduct(float64(v.table.Patterns)/2, float64(squares))
}

// counter is the overlaps of a reader that follows flips by adding rows to them.
type counter struct {
	step   int32
	counts []int32 // overlap p is counts[p] + shift; padded to whole words of a row
	shift  int32
}

func newCounter(f *factored) counter {
	return counter{step: int32(f.step), counts: make([]int32, 64*f.table.Stride)}
}

func (c *counter) set(overlaps []int32) {
	clear(c.counts[copy(c.counts, overlaps):])
	c.shift = 0
}

func (c *counter) get(overlaps []int32) {
	copy(overlaps, c.counts)
	addToAll(overlaps, int(c.shift))
}

func (c *counter) add(row []uint64, on bool) {
	change := c.step
	if !on {
		change = -change
	}
	kernel.AddBits(c.counts, row, 2*change)
	c.shift -= change
}
