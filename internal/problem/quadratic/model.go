// Package quadratic turns Max-Cut, QUBO, Ising and independent-set instances into symmetric nets to anneal, chooses
// their temperatures, and turns states into checked answers. Nothing in it depends on the scale of an instance.
package quadratic

import (
	"github.com/hopnet-project/hopnet/internal/format/matrix"
)

// Form says what a model's terms mean.
type Form int

// The forms, with x = 0 or 1 and s = 2x - 1.
const (
	MaxCut         Form = iota // sum of the weights of pairs that differ
	QUBO                       // sum of Linear x, and of Weight x x
	Ising                      // sum of Linear s, and of Weight s s
	IndependentSet             // sum of Linear x, where no pair has both ends on
)

// Pair is an edge or a coupling.
type Pair = matrix.Entry

// Model is an instance of at least one variable. No term is beyond weights.MaxValue, so no sum overflows.
type Model struct {
	Form     Form
	Linear   []float64 // one for each variable
	Pairs    []Pair    // Row < Column, each pair once, sorted by Row and then Column
	Maximize bool
	// Penalty is what an edge within an independent set costs, as a multiple of its lighter end.
	Penalty float64
}

// DefaultPenalty is above 1, so that dropping the lighter end of an edge always pays and every fixed point is
// independent. It is only just above, so that a vertex can take a neighbour's place over a low barrier.
const DefaultPenalty = 33.0 / 32

// Binary reports whether the net's neurons are 0 or 1, and not -1 or +1.
func (m *Model) Binary() bool { return m.Form == QUBO || m.Form == IndependentSet }

// gain is 1 if a larger objective is better, and else -1.
func (m *Model) gain() float64 {
	if m.Maximize {
		return 1
	}
	return -1
}

// coupling is the net's weight for a pair, before scaling. The net's energy, -1/2 s.Ws - y.s, is then the cost to be
// minimised, or for a cut twice the cost, plus a constant.
func (m *Model) coupling(p Pair) float64 {
	switch m.Form {
	case IndependentSet:
		return -m.Penalty * max(min(m.Linear[p.Row], m.Linear[p.Column]), 0)
	case MaxCut:
		return -m.gain() * p.Weight
	}
	return m.gain() * p.Weight
}

// bias is a neuron's input y, before scaling.
func (m *Model) bias(i int) float64 {
	if m.Form == IndependentSet && m.Linear[i] <= 0 {
		return -1 // it has no couplings, and a tie would turn it on
	}
	return m.gain() * m.Linear[i]
}
