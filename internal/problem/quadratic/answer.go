package quadratic

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/rule"
)

// Answer is what a state is worth in the model's own terms.
type Answer struct {
	Valid     bool
	Objective float64 // the float64 nearest to the exact sum
}

// Answers judges up to 64 states from the model, in one pass for integer terms and about three for real ones.
func (n *Net) Answers(states []bitvec.Vector) []Answer {
	on, broken := lanesOf(states, len(n.Linear)), uint64(0)
	if n.Form == IndependentSet {
		for _, p := range n.Pairs {
			broken |= on[p.Row] & on[p.Column]
		}
	}
	sums, above := make([]exact.Sum, len(states)), math.Inf(1)
	for _, grid := range n.grids {
		var t tally
		n.terms(on, func(term float64, lanes uint64) { t.add(chop(term, grid)-chop(term, above), lanes) })
		for lane := range sums {
			set, unset := t.totals(lane)
			if sums[lane].Add(set); n.Form == Ising {
				sums[lane].Add(-unset)
			}
		}
		above = grid
	}
	answers := make([]Answer, len(states))
	for lane, sum := range sums {
		answers[lane] = Answer{broken>>lane&1 == 0, sum.Float64()}
	}
	return answers
}

// terms gives each term of the objective, and the lanes in which it is added. An Ising model subtracts it in the others.
func (n *Net) terms(on []uint64, take func(term float64, lanes uint64)) {
	for i, term := range n.Linear {
		if term != 0 {
			take(term, on[i])
		}
	}
	if n.Form == IndependentSet {
		return
	}
	for _, p := range n.Pairs {
		switch a, b := on[p.Row], on[p.Column]; n.Form {
		case MaxCut:
			take(p.Weight, a^b)
		case Ising:
			take(p.Weight, ^(a ^ b))
		default:
			take(p.Weight, a&b)
		}
	}
}

// gridsOf returns falling powers of two that cut the terms into slices of bits. The slices between two neighbouring
// grids add up exactly in float64, in any order, and no term has a bit below the last.
func (n *Net) gridsOf() (grids []float64) {
	for on, above := make([]uint64, len(n.Linear)), math.Inf(1); ; {
		left := 0.0
		n.terms(on, func(term float64, _ uint64) { left += math.Abs(term - chop(term, above)) })
		if left == 0 {
			return grids
		}
		above = rule.Grid(left)
		grids = append(grids, above)
	}
}

// chop clears the bits of x below a power of two, which may be infinite.
func chop(x, grid float64) float64 {
	switch size := math.Abs(x); {
	case size < grid:
		return 0
	case size >= 0x1p53*grid:
		return x
	}
	return math.Trunc(x/grid) * grid
}

// tally adds a term to any set of 64 lanes in eight steps: it has a sum for each value of each byte of the set.
type tally [8][256]float64

func (t *tally) add(term float64, lanes uint64) {
	for b := range t {
		t[b][byte(lanes>>(8*b))] += term
	}
}

// totals is the sum of the terms that were added to a lane, and of those that were not.
func (t *tally) totals(lane int) (set, unset float64) {
	var sums [2]float64
	for value, sum := range &t[lane/8] {
		sums[value>>(lane%8)&1] += sum
	}
	return sums[1], sums[0]
}

// lanesOf returns for each variable the states in which it is on.
func lanesOf(states []bitvec.Vector, variables int) []uint64 {
	on := make([]uint64, 64*bitvec.WordCount(variables))
	for w := range len(on) / 64 {
		block := (*[64]uint64)(on[64*w:])
		for lane, state := range states {
			block[lane] = state.Words()[w]
		}
		kernel.Transpose64(block)
	}
	return on
}
