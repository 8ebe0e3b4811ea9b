package partition

import (
	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
)

// projection is what factored rows need for W = X^T A X less its diagonal. A neuron's pull is A x_i.
type projection struct {
	*rule.Inverse
	diagonal []float64 // x_i.A x_i
	pulls    []float64 // of the first own neurons; any other costs P*P additions whenever it flips
}

func loadProjection(table *rule.Table, link *round.Link) *projection {
	a := rule.ReadInverse(table.Patterns, link.Read)
	kept := min(table.Neurons, layout.KeptPullBytes/(8*a.Width)/tileSize*tileSize)
	p := &projection{a, make([]float64, table.Neurons), raw.Make[float64](kept * a.Width)}
	const pieces = 16
	for first := 0; first < table.Neurons; first += pieces * tileSize {
		link.Parallel(min(pieces, (table.Neurons-first+tileSize-1)/tileSize), func(piece int) {
			from := first + piece*tileSize
			size := min(tileSize, table.Neurons-from) * a.Width
			var pulls []float64
			if from < kept {
				pulls = p.pulls[from*a.Width:][:size]
			} else {
				pulls = make([]float64, size)
			}
			a.Pull(pulls, table.Words[from*table.Stride:])
			for i := from; len(pulls) > 0; i, pulls = i+1, pulls[a.Width:] {
				p.diagonal[i] = signedSum(table.Row(i), pulls, floats.Sum(pulls[:a.Width]))
			}
		})
		link.Pause()
	}
	return p
}

// signedSum is x.values for the bipolar x of a row, given the sum of the values.
func signedSum(row []uint64, values []float64, total float64) float64 {
	var on [1]float64
	kernel.DotBits(on[:], row, 0, values, 0, len(row))
	return 2*on[0] - total
}

// pullCache holds pulls that the shard does not keep, so that the runs of a batch compute each once.
type pullCache struct {
	neurons [tileSize]int // each plus one
	next    int
	pulls   []float64
}

func (v *factoredView) pull(neuron int, row []uint64) []float64 {
	p := v.projection
	if at := (neuron - v.first) * p.Width; v.owns(neuron) && at < len(p.pulls) {
		return p.pulls[at:][:p.Width]
	}
	if v.pulls == nil {
		v.pulls = &pullCache{pulls: raw.Make[float64](tileSize * p.Width)}
	}
	c := v.pulls
	for slot, held := range c.neurons {
		if held == neuron+1 {
			return c.pulls[slot*p.Width:][:p.Width]
		}
	}
	pull := c.pulls[c.next*p.Width:][:p.Width]
	c.neurons[c.next], c.next = neuron+1, (c.next+1)%tileSize
	p.Pull(pull, row)
	return pull
}

// projectionReader reads h_i = x_i.g - (x_i.A x_i) s_i, with g = A m.
type projectionReader struct {
	counter
	view  *factoredView
	g     []float64
	total float64 // of g
}

func (v *factoredView) newProjectionReader() *projectionReader {
	return &projectionReader{counter: newCounter(v.factored), view: v, g: raw.Make[float64](v.projection.Width)}
}

func (r *projectionReader) set(overlaps []int32) {
	r.counter.set(overlaps)
	m := make([]float64, len(r.g))
	for p, overlap := range overlaps {
		m[p] = float64(overlap)
	}
	for p := range overlaps {
		r.g[p] = floats.Dot(r.view.projection.Row(p), m)
	}
	r.total = floats.Sum(r.g)
}

func (r *projectionReader) turn(neuron int, row []uint64, on bool) {
	r.add(row, on)
	plus, minus := []uint32{0, 0}[:r.step], []uint32(nil)
	if !on {
		plus, minus = minus, plus
	}
	kernel.AddRows(r.g, r.view.pull(neuron, row), len(r.g), plus, minus, 0)
	r.total = floats.Sum(r.g)
}

func (r *projectionReader) sweep(t *tile, on uint64, cuts *tileCuts) uint64 {
	rows := r.view.factored
	return rows.sweepFields(r, t, on, func(i int, on bool, k int) bool {
		self := rows.projection.diagonal[i]
		if !on {
			self *= rows.off
		}
		return signedSum(rows.table.Row(i), r.g, r.total)-self >= cuts.real[k]
	})
}

// addProjectionEnergy adds -1/2 (m.g - sum_i (x_i.A x_i) s_i^2). Partition 0 adds the first term.
func (v *factoredView) addProjectionEnergy(sum *exact.Sum, lane, around int) {
	if v.batch.index == 0 {
		g := v.readerOf(lane).(*projectionReader).g
		for p, m := range v.overlapsOf(lane) {
			sum.AddProduct(-float64(m)/2, g[p])
		}
	}
	for k, on := range v.near(around) {
		if v.value(on, lane) != 0 {
			sum.Add(v.projection.diagonal[k+max(around-v.first, 0)] / 2)
		}
	}
}
