package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/problem/quadratic"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Annealer is what a problem adds whose discrete net is cooled.
type Annealer struct {
	*quadratic.Net
	// Batch is the runs that one thread takes at a time.
	Batch int

	given   *pb.SolveSettings
	cooling quadratic.Cooling
}

var forms = map[pb.Form]quadratic.Form{
	pb.Form_FORM_MAX_CUT: quadratic.MaxCut, pb.Form_FORM_QUBO: quadratic.QUBO, pb.Form_FORM_ISING: quadratic.Ising,
}

func newQuadratic(spec *pb.Quadratic, data Data, given *pb.SolveSettings) (*Problem, error) {
	form, known := forms[spec.GetForm()]
	n, cut := int(spec.GetVariables()), form == quadratic.MaxCut
	switch {
	case !known:
		return nil, errors.New("a quadratic model is a cut, a QUBO or an Ising model")
	case n < 1 || n > maxVertices:
		return nil, fmt.Errorf("a model has 1 to %d variables, not %d", maxVertices, n)
	case len(data.Vector) != 0 && (cut || len(data.Vector) != n):
		return nil, fmt.Errorf("there are %d linear terms for %d variables; a cut takes none", len(data.Vector), n)
	case len(given.Coefficients) > 0:
		return nil, errors.New("this problem has no penalties, and takes no coefficients")
	}
	m := quadratic.Model{Form: form, Linear: make([]float64, n), Pairs: make([]quadratic.Pair, data.Entries.Len()), Maximize: cut || spec.Maximize}
	copy(m.Linear, data.Vector)
	for k := range m.Pairs {
		i, j, weight := data.Entries.At(k)
		if max(i, j) >= n || i == j {
			return nil, fmt.Errorf("pair %d, of %d and %d, does not join two of the %d variables", k, i, j, n)
		}
		if !(math.Abs(weight) <= weights.MaxValue) {
			return nil, fmt.Errorf("the problem has a weight of %g; the limit is %g, so scale it down", weight, weights.MaxValue)
		}
		m.Pairs[k] = quadratic.Pair{Row: uint32(min(i, j)), Column: uint32(max(i, j)), Weight: weight}
	}
	var err error
	if m.Pairs, err = matrix.Merge("the model", m.Pairs, n); err != nil {
		return nil, err
	}
	return newAnnealed(m, given)
}

// newAnnealedSet rewards each vertex with its weight, and fines each edge within the set.
func newAnnealedSet(g *graph, given *pb.SolveSettings) (*Problem, error) {
	c, err := coefficients(given, "the penalty of an edge", quadratic.DefaultPenalty)
	if err != nil {
		return nil, err
	}
	if c[0] <= 0 {
		return nil, fmt.Errorf("the penalty of an edge must be above 0, and is %g; above 1 every run is valid", c[0])
	}
	m := quadratic.Model{Form: quadratic.IndependentSet, Linear: g.weights, Maximize: true, Penalty: c[0]}
	if len(m.Linear) == 0 {
		m.Linear = slices.Repeat([]float64{1}, len(g.neighbours))
	}
	for a, joined := range g.neighbours {
		later, _ := slices.BinarySearch(joined, uint32(a))
		for _, b := range joined[later:] {
			m.Pairs = append(m.Pairs, quadratic.Pair{Row: uint32(a), Column: b})
		}
	}
	return newAnnealed(m, given)
}

func checkCooling(given *pb.SolveSettings) error {
	switch hot, cold := given.GetTemperature(), given.GetFinalTemperature(); {
	case setsEulerSteps(given):
		return errors.New("the annealed net is discrete, and takes no tolerance, gain or dt")
	case !(min(hot, cold) >= 0 && max(hot, cold) <= weights.MaxValue):
		return fmt.Errorf("a temperature lies between 0 and %g", weights.MaxValue)
	case given.Temperature != nil && cold > hot:
		return fmt.Errorf("the final temperature, %g, is above the first, %g; annealing cools", cold, hot)
	}
	return nil
}

func newAnnealed(m quadratic.Model, given *pb.SolveSettings) (*Problem, error) {
	if err := checkCooling(given); err != nil {
		return nil, err
	}
	a := &Annealer{Net: quadratic.NewNet(m), Batch: layout.MaxRuns, given: given}
	net := Net{Neurons: len(m.Linear), Units: pb.Units_UNITS_BIPOLAR, Layout: pb.Layout_LAYOUT_SPARSE, Weights: a.Rows, Input: a.Input}
	if m.Binary() {
		net.Units = pb.Units_UNITS_BINARY
	}
	if !a.Sparse() { // a run then costs its own time, and not a lane
		net.Layout, a.Batch = pb.Layout_LAYOUT_DENSE, 16
	}
	return &Problem{
		Runs: 2 * a.Batch, Steps: 1000, Maximize: m.Maximize, Anneals: true, Annealer: a,
		Advice: "raise the penalty above 1 with --coefficients",
		Net:    func(int) Net { return net },
		Sweeps: func(sweeps int) (*pb.RecallSettings, []float64) {
			return &pb.RecallSettings{Sweeps: uint32(sweeps), Seed: given.Seed}, a.cooling.Stairs(sweeps)
		},
	}, nil
}

// Samples is the number of local minima that Calibrate needs.
func (a *Annealer) Samples() int {
	if a.given.Temperature != nil && a.given.FinalTemperature != nil {
		return 0
	}
	return a.Net.Samples()
}

// Calibrate chooses those temperatures that the user has not set. It comes before any run.
func (a *Annealer) Calibrate(minima []bitvec.Vector) {
	inNet := func(temperature float64) float64 { return min(temperature/a.Worth(), weights.MaxValue) }
	if a.cooling = a.Cooling(minima); a.given.Temperature != nil {
		a.cooling = a.cooling.StartingAt(inNet(*a.given.Temperature))
	}
	if a.given.FinalTemperature != nil {
		a.cooling.Cold = inNet(*a.given.FinalTemperature)
		a.cooling.Hot = max(a.cooling.Hot, a.cooling.Cold)
	}
}

// Describe tells the user how the net is cooled.
func (a *Annealer) Describe() *pb.Cooling {
	return &pb.Cooling{
		Temperature: a.cooling.Hot * a.Worth(), FinalTemperature: a.cooling.Cold * a.Worth(), LostCouplings: uint32(a.Lost),
	}
}

// Solution is a state in the instance's terms: the chosen vertices from 1, or each variable's value.
func (a *Annealer) Solution(state bitvec.Vector) (solution []int32) {
	for i := range state.Len() {
		switch on := state.On(i); {
		case a.Form == quadratic.IndependentSet:
			if on {
				solution = append(solution, int32(i+1))
			}
		case on:
			solution = append(solution, 1)
		case a.Form == quadratic.Ising:
			solution = append(solution, -1)
		default:
			solution = append(solution, 0)
		}
	}
	return solution
}
