package kernel

import "math"

// Estimate holds real values g_p to about a byte each, in the top plane of Overlaps, and gives sum_p x_p g_p for rows of
// bits, with a bound on the error.
type Estimate struct {
	rounded *Overlaps
	unit    float64 // a power of two
}

// NewEstimate returns an estimate of one value or more, none of which is ever larger in size than bound.
func NewEstimate(values int, bound float64) *Estimate {
	_, exponent := math.Frexp(bound)
	return &Estimate{NewOverlaps(values, 1), math.Ldexp(1, exponent-27)}
}

// Set takes the values, padded with zeros to whole words of a row.
func (e *Estimate) Set(g []float64) {
	e.round(g)
	e.rounded.rescale()
}

// Follow is a quicker Set for values that are near the last ones. It keeps the scale of the digits while they fit.
func (e *Estimate) Follow(g []float64) {
	e.round(g)
	o := e.rounded
	for j, p := range o.large.patterns[:o.large.count] {
		o.large.amounts[j] = 0
		o.holdApart(int(p))
	}
	o.current = 0
}

func (e *Estimate) round(g []float64) {
	small := e.rounded.small
	roundScaled(small, g[:len(small):len(g)], 1/e.unit)
}

// roundScaledPortable takes a multiple of 64 values.
func roundScaledPortable(dst []int32, values []float64, scale float64) {
	for p := range dst {
		dst[p] = int32(math.RoundToEven(values[p] * scale))
	}
}

// Sums sets dst[k] to within doubt of the sum for row visits[k], for 1 to 64 visits. doubt has half a unit to spare
// for each value, which is far more than a caller's few steps in float64 can lose.
func (e *Estimate) Sums(dst []float64, rows []uint64, visits []uint32) (doubt float64) {
	o := e.rounded
	if o.current == 0 {
		o.refresh()
	}
	var sums [64]int32
	var padded [64]uint32
	top, n := &o.planes[0], len(visits)
	if n%visitGroup != 0 {
		copy(padded[:], visits)
		visits = padded[:n+visitGroup-n%visitGroup]
	}
	if !dotDigits(sums[:len(visits)], rows, visits, top.digits, &o.large) {
		panic("kernel: a visit is past the last row")
	}
	worth, total := e.unit*float64(int64(1)<<top.shift), top.sum
	for k := range dst[:n] {
		dst[k] = worth * float64(2*int64(sums[k])-total)
	}
	return e.unit * float64(o.doubt()+int64(o.patterns))
}
