package problem

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// maxSide bounds the lines and the columns of a grid.
const maxSide = 4096

// recipe is a method's own dynamics, on sigmoid neurons.
type recipe struct {
	gain, dt, temperature, tolerance float64
	decays                           bool // with tau = 1
}

// settings is the recipe, but for what the user has set.
func (r recipe) settings(given *pb.SolveSettings, steps int) *pb.EvolveSettings {
	s := &pb.EvolveSettings{
		Activation: pb.Activation_ACTIVATION_SIGMOID, Tau: math.Inf(1), Steps: uint32(steps), Seed: given.Seed,
		Gain: cmp.Or(given.Gain, r.gain), FinalGain: given.FinalGain, Dt: cmp.Or(given.Dt, r.dt),
		Temperature: *cmp.Or(given.Temperature, &r.temperature), FinalTemperature: given.FinalTemperature,
		Tolerance: cmp.Or(given.Tolerance, &r.tolerance),
	}
	if r.decays {
		s.Tau = 1
	}
	return s
}

// setsEulerSteps reports whether the user has set what only a classic continuous net has.
func setsEulerSteps(given *pb.SolveSettings) bool {
	return given.Tolerance != nil || given.Gain != 0 || given.FinalGain != 0 || given.Dt != 0
}

// coefficients is the user's, and after them the rest of the defaults. names lists them for a message.
func coefficients(given *pb.SolveSettings, names string, defaults ...float64) ([]float64, error) {
	const largest = 1e15
	if len(given.Coefficients) > len(defaults) {
		return nil, fmt.Errorf("%d coefficients are too many: this method has %s", len(given.Coefficients), names)
	}
	if k := slices.IndexFunc(given.Coefficients, func(c float64) bool { return !(math.Abs(c) <= largest) }); k >= 0 {
		return nil, fmt.Errorf("coefficient %d is %g; the limit is %g", k+1, given.Coefficients[k], largest)
	}
	copy(defaults, given.Coefficients)
	return defaults, nil
}

// penalties is the square grid with the field -C1 (r - v) - C2 (c - v) - C3 (r - 1) - C4 (c - 1).
func penalties(n int, c []float64) *pb.GridRows {
	return &pb.GridRows{
		Lines: uint32(n), Columns: uint32(n), Line: c[0] + c[2], Column: c[1] + c[3], Self: c[0] + c[1], Bias: c[2] + c[3],
	}
}

// oneIn is the z at which 1/(1 + exp(-z)) is 1/n, or a half if n is 1.
func oneIn(n int) float64 { return -math.Log(float64(max(n-1, 1))) }

// chosenColumns gives each line's column, from 1, if each line has one neuron on and no column has two.
func chosenColumns(on bitvec.Vector, columns int) ([]int32, bool) {
	chosen, taken := make([]int32, on.Len()/columns), make([]bool, columns)
	for k := range on.Len() {
		if x, i := k/columns, k%columns; on.On(k) {
			if chosen[x] != 0 || taken[i] {
				return nil, false
			}
			chosen[x], taken[i] = int32(i+1), true
		}
	}
	return chosen, !slices.Contains(chosen, 0)
}
