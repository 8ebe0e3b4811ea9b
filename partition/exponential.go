package partition

import (
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/kernel"
)

// Under the exponential rule E = -log sum_p exp(m_p). A pattern's term is held as an integer, in units of 2^-40 of the
// largest, so that sums do not depend on their order and a tie is exact.
const (
	termBits  = 40
	termReach = 29 // a pattern whose overlap is further below the largest has a term of 0
	// A list of near patterns serves for a span of flips. That doubles while the list has no more than fewListed
	// patterns, and halves otherwise.
	shortestLife = 8
	longestLife  = 1 << 12
	fewListed    = 4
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
	span   int     // the flips between scans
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

// scan lists the patterns that can have a term within the next span of flips.
func (r *exponentialReader) scan() {
	counts, floor := r.counts[:r.rows.table.Patterns], int32(math.MinInt32)
	if len(r.listed) > fewListed {
		r.span /= 2
	} else {
		r.span *= 2
	}
	r.span = max(min(r.span, longestLife), shortestLife)
	reach := int32(termReach + 2 + 4*r.span) // a flip moves two overlaps apart by 4 at most
	for _, p := range r.listed {
		floor = max(floor, counts[p]-reach)
	}
	r.listed, r.life = r.listed[:0], r.span
	var floors [64]int32
	for first := 0; first < len(counts); first += len(floors) {
		if first == 0 || floors[0] != floor {
			for k := range floors {
				floors[k] = floor
			}
		}
		for k := range each(kernel.AtLeast(counts[first:min(first+len(floors), len(counts))], floors[:])) {
			r.listed, floor = append(r.listed, int32(first+k)), max(floor, counts[first+k]-reach)
		}
	}
	r.listed = slices.DeleteFunc(r.listed, func(p int32) bool { return counts[p] < floor })
}

func (r *exponentialReader) refresh() {
	if r.life == 0 {
		r.scan()
	}
	counts := r.counts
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

func (r *exponentialReader) sweep(t *tile, on uint64, cuts *tileCuts) (changed uint64) {
	table := r.rows.table
	for k, i := range t.neurons {
		if !r.fresh {
			r.refresh()
		}
		row, was := table.Row(int(i)), on>>(k&63)&1
		var all, withOn uint64 // the terms of all near patterns, and of those that have the neuron on
		for _, p := range r.near {
			bit := row[p.index>>6] >> (p.index & 63) & 1
			term := p.agrees + (p.differs-p.agrees)&-(bit^was) // no branch: bits cannot be predicted
			all, withOn = all+term, withOn+term&-bit
		}
		wanted := (all - 2*withOn - 1) >> 63 // at a cut of zero the larger sum wins, and a tie turns on
		if cut := cuts.real[k] * r.rows.unitStep; cut != 0 {
			if wanted = 0; reachesCut(all-withOn, withOn, cut) {
				wanted = 1
			}
		}
		if wanted != was {
			if changed |= 1 << k; t.commits() {
				r.turn(r.rows.first+int(i), row, was == 0)
			}
		}
	}
	return changed
}

// reachesCut reports whether E(off) - E(on) does, given the terms of the patterns that have a neuron off and on.
// That difference lies within -2 and 2, and is one of them if all near patterns agree.
func reachesCut(withOff, withOn uint64, cut float64) bool {
	const gain = math.E * math.E
	off, on := float64(int64(withOff)), float64(int64(withOn))
	if off*on == 0 || math.Abs(cut) > 2 {
		return math.Copysign(2, on-off) >= cut
	}
	return math.Log((gain*on+off)/(on+gain*off)) >= cut
}
