package partition

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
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
	pulls    []float64 // of the first own neurons; any other's is worked out whenever it flips
	weight   float64   // bounds the size of a weight between own neurons
	gain     float64   // bounds the size of an entry of A m, for overlaps up to 1
}

func loadProjection(table *rule.Table, link *round.Link) *projection {
	const piece = 8 * tileSize // neurons between pauses
	a := rule.ReadInverse(table.Patterns, link.Read)
	kept := min(table.Neurons, layout.KeptPullBytes/(8*a.Width)/piece*piece)
	p := &projection{Inverse: a, diagonal: make([]float64, table.Neurons), pulls: raw.Make[float64](kept * a.Width)}
	for q := range a.Patterns {
		p.gain = max(p.gain, absoluteSum(a.Row(q)))
	}
	spare := raw.Make[float64](min(piece, table.Neurons-kept) * a.Width)
	for first := 0; first < table.Neurons; first += piece {
		pulls := spare
		if first < kept {
			pulls = p.pulls[first*a.Width:]
		}
		count := min(piece, table.Neurons-first)
		a.Pulls(pulls[:count*a.Width], table.Words[first*table.Stride:], link.Parallel)
		for k := range count {
			pull := pulls[k*a.Width:][:a.Width]
			p.diagonal[first+k] = signedSum(table.Row(first+k), pull, floats.Sum(pull))
			p.weight = max(p.weight, absoluteSum(pull))
		}
		link.Pause()
	}
	return p
}

func absoluteSum(values []float64) float64 {
	return blas64.Asum(blas64.Vector{N: len(values), Inc: 1, Data: values})
}

// signedSum is x.values for the bipolar x of a row, given the sum of the values.
func signedSum(row []uint64, values []float64, total float64) float64 {
	var on [1]float64
	kernel.DotBits(on[:], row, 0, values, 0, len(row))
	return 2*on[0] - total
}

// pullCache holds pulls that the shard does not keep, so that the runs of a batch compute each once.
type pullCache struct {
	neurons [tileSize]int // each plus one, in the slot of its place in a tile
	pulls   []float64
	tile    int // the own tile that the last misses were in
	misses  int
}

// tileMisses is the number of single pulls that cost as much as those of a whole tile.
const tileMisses = 4

func (v *factoredView) pull(neuron int, row []uint64) []float64 {
	p, i := v.projection, neuron-v.first
	if v.owns(neuron) && i*p.Width < len(p.pulls) {
		return p.pulls[i*p.Width:][:p.Width]
	}
	if v.pulls == nil {
		v.pulls = &pullCache{pulls: raw.Make[float64](tileSize * p.Width)}
	}
	c, slot := v.pulls, i&(tileSize-1)
	pull := c.pulls[slot*p.Width:][:p.Width]
	if c.neurons[slot] == neuron+1 {
		return pull
	}
	if first := i - slot; first != c.tile {
		c.tile, c.misses = first, 0
	}
	if c.misses++; c.misses < tileMisses || !v.owns(neuron) {
		c.neurons[slot] = neuron + 1
		p.Pull(pull, row)
		return pull
	}
	count := min(tileSize, v.count-c.tile)
	for k := range count {
		c.neurons[k] = v.first + c.tile + k + 1
	}
	p.Pulls(c.pulls[:count*p.Width], v.table.Words[c.tile*v.table.Stride:], round.Serially)
	return pull
}

// projectionReader reads h_i = x_i.g - (x_i.A x_i) s_i, with g = A m. An estimate of x_i.g decides most visits, and the
// exact sum is taken where the field may be on either side of its cut.
type projectionReader struct {
	counter
	view     *factoredView
	g        []float64
	total    float64 // of g, or NaN until it is needed
	estimate *kernel.Estimate
	moved    bool // whether g has changed since the estimate saw it
}

// estimatedVisits is how many visits share one estimate. Each flip among them adds to the doubt of the later ones.
const estimatedVisits = 32

func (v *factoredView) newProjectionReader() *projectionReader {
	p := v.projection
	return &projectionReader{
		counter: newCounter(v.factored), view: v, g: raw.Make[float64](p.Width),
		estimate: kernel.NewEstimate(p.Patterns, p.gain*float64(v.neurons)),
	}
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
	r.estimate.Set(r.g)
	r.total, r.moved = math.NaN(), false
}

func (r *projectionReader) turn(neuron int, row []uint64, on bool) {
	r.add(row, on)
	plus, minus := []uint32{0, 0}[:r.step], []uint32(nil)
	if !on {
		plus, minus = minus, plus
	}
	kernel.AddRows(r.g, r.view.pull(neuron, row), len(r.g), plus, minus, 0)
	r.total, r.moved = math.NaN(), true
}

// sum is x_i.g.
func (r *projectionReader) sum(i int) float64 {
	if math.IsNaN(r.total) {
		r.total = floats.Sum(r.g)
	}
	return signedSum(r.view.table.Row(i), r.g, r.total)
}

func (r *projectionReader) sweep(t *tile, on uint64, cuts *tileCuts) (changed uint64) {
	rows := r.view.factored
	diagonal, values := rows.projection.diagonal, [2]float64{rows.off, 1}
	var sums [estimatedVisits]float64
	for first := 0; first < len(t.neurons); first += estimatedVisits {
		if r.moved {
			r.estimate.Follow(r.g)
			r.moved = false
		}
		visits := t.neurons[first:min(first+estimatedVisits, len(t.neurons))]
		doubt := r.estimate.Sums(sums[:], rows.table.Words, visits)
		for n, i := range visits {
			k := (first + n) & (tileSize - 1)
			was := on >> k & 1
			self, cut := diagonal[i]*values[was], cuts.real[k]
			margin := (sums[n] - self - cut) * (2*float64(was) - 1)
			if margin > doubt || margin >= -doubt && (r.sum(int(i))-self >= cut) == (was != 0) {
				continue
			}
			if changed |= 1 << k; t.commits() {
				r.turn(rows.first+int(i), rows.table.Row(int(i)), was == 0)
				doubt += rows.step * rows.projection.weight
			}
		}
	}
	return changed
}

// addProjectionEnergy adds -1/2 (m.g - sum_i (x_i.A x_i) s_i^2). Partition 0 adds the first term.
func (v *factoredView) addProjectionEnergy(sum *exact.Sum, lane, around int) {
	if v.batch.index == 0 {
		g := v.readerOf(lane).(*projectionReader).g
		for p, m := range v.overlapsOf(lane) {
			sum.AddProduct(-float64(m)/2, g[p])
		}
	}
	// This sum is within the bound of A's grid, and so exact.
	diagonal, squares, part := v.projection.diagonal, [2]float64{v.off * v.off, 1}, 0.0
	for k, on := range v.near(around) {
		part += diagonal[k+max(around-v.first, 0)] * squares[on>>lane&1]
	}
	sum.Add(part / 2)
}
