package partition

import (
	"math"
	"slices"
)

// Under the exponential rule E = -log sum_p exp(m_p). A pattern's term is held as an integer, in units of 2^-40 of the
// largest, so that sums do not depend on their order and a tie is exact.
const (
	termBits  = 40
	termReach = 29 // a pattern whose overlap is further below the largest has a term of 0
	// flipsBetweenScans is how long a list of near patterns serves. A flip moves two overlaps apart by 4 at most.
	flipsBetweenScans = 8
	listReach         = termReach + 2 + 4*flipsBetweenScans
)

// terms[d] is exp(-d).
var terms = func() (table [termReach + 1]uint64) {
	for d := range table {
		table[d] = uint64(math.Round(math.Ldexp(math.Exp(-float64(d)), termBits)))
	}
	return table
}()

func term(below int32) uint64 {
	if below > termReach {
		return 0
	}
	return terms[below]
}

func logSumExp(overlaps []int32) float64 {
	top, sum := slices.Max(overlaps), uint64(0)
	for _, m := range overlaps {
		sum += term(top - m)
	}
	return float64(top) + math.Log(math.Ldexp(float64(sum), -termBits))
}

// exponentialReader reads a neuron's field, (E(off) - E(on)) / (on - off), from the few patterns that are near.
type exponentialReader struct {
	counter
	rows   *factored
	listed []int32 // the patterns that can have a term until the next scan
	life   int     // the flips left until then
	near   []nearPattern
	fresh  bool // whether near is current
}

// nearPattern has a pattern's terms with one neuron left out of its overlap: if that neuron agrees with it, and if not.
type nearPattern struct {
	index           int32
	agrees, differs uint64
}

func (r *exponentialReader) set(overlaps []int32) {
	r.counter.set(overlaps)
	r.life, r.fresh = 0, false
}

func (r *exponentialReader) turn(_ int, row []uint64, on bool) {
	r.add(row, on)
	r.life, r.fresh = max(r.life-1, 0), false
}

func (r *exponentialReader) refresh() {
	counts := r.counts[:r.rows.table.Patterns]
	if r.life == 0 {
		r.listed, r.life = r.listed[:0], flipsBetweenScans
		floor := int32(math.MinInt32)
		for p, count := range counts {
			if count >= floor {
				r.listed, floor = append(r.listed, int32(p)), max(floor, count-listReach)
			}
		}
		r.listed = slices.DeleteFunc(r.listed, func(p int32) bool { return counts[p] < floor })
	}
	top := int32(math.MinInt32)
	for _, p := range r.listed {
		top = max(top, counts[p])
	}
	r.near, r.fresh = r.near[:0], true
	for _, p := range r.listed {
		if below := top - counts[p]; below <= termReach {
			r.near = append(r.near, nearPattern{p, term(below + 2), term(below)})
		}
	}
}

func (r *exponentialReader) sweep(t *tile, on uint64, cuts *tileCuts) uint64 {
	return r.rows.sweepFields(r, t, on, func(i int, on bool, k int) bool {
		if !r.fresh {
			r.refresh()
		}
		var sums [2]uint64 // over the patterns that have the neuron off, and on
		row := r.rows.table.Row(i)
		for _, p := range r.near {
			if bit := row[p.index>>6] >> (p.index & 63) & 1; (bit != 0) == on {
				sums[bit] += p.agrees
			} else {
				sums[bit] += p.differs
			}
		}
		if cuts.real[k] == 0 {
			return sums[1] >= sums[0]
		}
		const gain = math.E * math.E
		withOff, withOn := float64(sums[0]), float64(sums[1])
		return math.Log((gain*withOn+withOff)/(withOn+gain*withOff)) >= cuts.real[k]*r.rows.unitStep
	})
}
