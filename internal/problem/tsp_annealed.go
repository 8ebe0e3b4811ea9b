package problem

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// overtime is the steps after cooling in which a run may still become a tour.
const overtime = 2000

// annealed is soft assignment, with every scale taken from the distances between near neighbours.
func (t *tsp) annealed() (*Problem, error) {
	g := t.given
	if t.Willshaw || t.FixFirst || t.SelfDistance != 0 || len(g.Coefficients) > 0 || setsEulerSteps(g) {
		return nil, errors.New("the auto method has no start, fixed city, self-distance, coefficients, tolerance, gain or dt to set; name a classic --method")
	}
	n := float64(t.n)
	d, scales := t.inNeighbourUnits()
	hot := *cmp.Or(g.Temperature, new(0.5*max(1, floats.Sum(d)/max(1, n*(n-1)))))
	cold := *cmp.Or(g.FinalTemperature, new(min(0.3, hot)))
	if !(cold >= 1e-3 && cold <= hot && hot <= 1e9) {
		return nil, errors.New("the auto method cools from at most 1e9 to at least 0.001, in units of the distance between near cities")
	}
	stiffness := max(1, longestSpanningEdge(d, t.n))
	for x, scale := range scales {
		d[x*t.n+x] = scale / 2
	}
	distances := raw.Bytes(raw.Narrow(d))
	steps := max(min(2e11/(n*n*n), 100*n), 5*n, 1000)
	return &Problem{
		Runs: int(min(max(1e12/(steps*n*n*n), 2), 32)), Steps: int(steps), Anneals: true, Advice: "try more --steps or --runs",
		Euler: func(steps int, _ []float32) *pb.EulerJob {
			return &pb.EulerJob{
				Settings: recipe{gain: 1, dt: 1, decays: true}.settings(&pb.SolveSettings{Seed: g.Seed}, steps+overtime),
				Grid: &pb.GridRows{
					Lines: uint32(t.n), Columns: uint32(t.n), Legs: 1, Distances: distances, Goal: &pb.Goal{FromStep: uint32(steps)},
				},
				Adapter: &pb.EulerJob_SoftAssignment{SoftAssignment: &pb.SoftAssignment{
					Steps: uint32(steps), Hot: hot, Cold: cold, Stiffness: stiffness, Scales: raw.Narrow(scales),
				}},
			}
		},
	}, nil
}

// inNeighbourUnits returns the distances, and each city's mean distance to its two nearest, in units of the mean of
// those.
func (t *tsp) inNeighbourUnits() (d, scales []float64) {
	d, scales = slices.Clone(t.distances), make([]float64, t.n)
	floats.AddConst(-floats.Min(d), d) // negative distances: every tour grows alike
	for x := range t.n {
		d[x*t.n+x] = 0
		if nearest := smallestPositive(d[x*t.n:][:t.n], 2); len(nearest) > 0 {
			scales[x] = stat.Mean(nearest, nil)
		}
	}
	unit := stat.Mean(scales, nil)
	if unit == 0 {
		return d, slices.Repeat([]float64{1}, t.n)
	}
	for k := range d {
		d[k] = min(d[k]/unit, 1e6)
	}
	for x := range scales {
		scales[x] /= unit
	}
	return d, scales
}

// longestSpanningEdge is the longest edge of a minimum spanning tree, by Prim's method.
func longestSpanningEdge(d []float64, n int) (longest float64) {
	reach, joined := slices.Repeat([]float64{math.Inf(1)}, n), make([]bool, n)
	for x, left := 0, n-1; left > 0; left-- {
		joined[x], reach[x] = true, math.Inf(1)
		for y := range reach {
			if !joined[y] {
				reach[y] = min(reach[y], (d[x*n+y]+d[y*n+x])/2)
			}
		}
		x = floats.MinIdx(reach)
		longest = max(longest, reach[x])
	}
	return longest
}
