package quadratic

import (
	"cmp"
	"math"

	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/weights"
)

// Net is a model as a symmetric net whose lowest energy is the model's best objective.
type Net struct {
	Model
	// Input is each neuron's.
	Input []float64
	// Couplings counts the pairs whose weight is not zero.
	Couplings int
	// Lost counts the couplings that are too small beside the largest row to show in a float64 field.
	Lost int

	unit     float64   // the couplings and biases are divided by this
	rms      float64   // sqrt(sum_ij w_ij^2 / N) over coupled neurons: the typical field of a random bipolar state
	least    float64   // a weight of this size or less is rounded to zero
	rowSizes []float64 // the absolute sum of each row
	grids    []float64 // see gridsOf
}

// NewNet keeps the model.
func NewNet(m Model) *Net {
	n := &Net{Model: m, Input: make([]float64, len(m.Linear)), rowSizes: make([]float64, len(m.Linear))}
	largest := 0.0
	for _, p := range m.Pairs {
		if size := math.Abs(m.coupling(p)); size != 0 {
			n.rowSizes[p.Row] += size
			n.rowSizes[p.Column] += size
			n.Couplings++
			largest = max(largest, size)
		}
	}
	largest = cmp.Or(largest, 1)
	for i, size := range n.rowSizes {
		// A bias that outweighs its row decides its neuron at any size, so it is given one near the row's.
		if bias := m.bias(i); size != 0 {
			n.Input[i] = max(-2*size, min(bias, 2*size))
		} else if bias != 0 {
			n.Input[i] = math.Copysign(largest, bias)
		}
	}
	n.scale(n.commonUnit(largest))
	n.grids = n.gridsOf()
	return n
}

// commonUnit is the greatest common divisor of the couplings and inputs, if that makes them small integers, which
// are the fastest. Otherwise it is a power of two that makes all weights fractions, which are held as float64.
func (n *Net) commonUnit(largest float64) float64 {
	unit, least := largest, largest/(1<<24)
	divides := func(x float64) bool {
		if times := x / unit; times == math.Trunc(times) && (times != 0 || x == 0) {
			return true
		}
		for x = math.Abs(x); x != 0; {
			unit, x = x, math.Mod(unit, x)
		}
		return unit >= least
	}
	whole := true
	for k := 0; whole && k < len(n.Pairs); k++ {
		whole = divides(n.coupling(n.Pairs[k]))
	}
	for i := 0; whole && i < len(n.Input); i++ {
		whole = divides(n.Input[i])
	}
	if whole {
		return unit
	}
	return math.Ldexp(2, math.Ilogb(largest))
}

func (n *Net) scale(unit float64) {
	n.unit = unit
	bound, coupled := 0.0, 0
	for i := range n.Input {
		n.Input[i] /= unit
		if n.rowSizes[i] /= unit; n.rowSizes[i] > 0 {
			coupled++
		}
		bound = max(bound, n.rowSizes[i])
	}
	n.least = rule.Grid(bound) / 2
	squares := 0.0
	for _, p := range n.Pairs {
		weight := n.weight(p)
		if squares += float64(weight * weight); math.Abs(weight) <= n.least && n.coupling(p) != 0 {
			n.Lost++
		}
	}
	n.rms = math.Sqrt(2 * squares / float64(max(coupled, 1)))
}

func (n *Net) weight(p Pair) float64 { return n.coupling(p) / n.unit }

// Worth is the change of the objective for each unit of the net's energy.
func (n *Net) Worth() float64 {
	if n.Form == MaxCut {
		return n.unit / 2
	}
	return n.unit
}

// Sparse reports whether summing each field afresh, for 64 runs at once, is faster than pushing each run's flips
// into dense rows. There an update costs as much as some 400 entries, and its share of flips a fifth of a row.
func (n *Net) Sparse() bool {
	neurons := len(n.Input)
	return 2*n.Couplings/neurons < 400+neurons/5
}

// Large reports whether the rows are better split over the nodes than copied to each.
func (n *Net) Large() bool {
	if n.Sparse() {
		return len(n.Input)+2*n.Couplings > 1<<22
	}
	return len(n.Input) > 1<<13
}

// Work is roughly the nanoseconds of a sweep of one batch.
func (n *Net) Work() float64 { return float64(n.Couplings + 8*len(n.Input)) }

// Rows is the weights, as a weights.Source.
func (n *Net) Rows(yield func(weights.Row) error) error {
	// The pairs are the upper triangle by rows. A counting sort by column gives the lower one.
	ends, lower := make([]uint32, len(n.Input)+1), make([]uint32, len(n.Pairs))
	for _, p := range n.Pairs {
		ends[p.Column+1]++
	}
	for i := range n.Input {
		ends[i+1] += ends[i]
	}
	for k, p := range n.Pairs {
		lower[ends[p.Column]] = uint32(k)
		ends[p.Column]++
	}
	row, upper, start := weights.Row{Columns: []uint32{}}, n.Pairs, uint32(0)
	for i := range n.Input {
		row = weights.Row{Index: i, Columns: row.Columns[:0], Values: row.Values[:0]}
		for _, k := range lower[start:ends[i]] {
			row.Columns, row.Values = append(row.Columns, n.Pairs[k].Row), append(row.Values, n.weight(n.Pairs[k]))
		}
		for start = ends[i]; len(upper) > 0 && int(upper[0].Row) == i; upper = upper[1:] {
			row.Columns, row.Values = append(row.Columns, upper[0].Column), append(row.Values, n.weight(upper[0]))
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	return nil
}
