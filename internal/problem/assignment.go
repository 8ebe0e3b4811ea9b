package problem

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// newAssignment is dz/dt = 2 - r - c - multipliers - cost + a self-excitation that grows. Spare columns go to further
// lines, which cost nothing.
func newAssignment(spec *pb.Assignment, costs []float64, given *pb.SolveSettings) (*Problem, error) {
	n := int(spec.GetColumns())
	if n < 1 || n > maxSide || len(costs) == 0 || len(costs)%n != 0 {
		return nil, fmt.Errorf("the costs must be whole rows of 1 to %d columns; there are %d in rows of %d", maxSide, len(costs), n)
	}
	rows := len(costs) / n
	if rows > n {
		return nil, fmt.Errorf("%d rows cannot each have one of %d columns; transpose the costs", rows, n)
	}
	c, err := coefficients(given, "the multipliers' rate", 0.1)
	if err != nil {
		return nil, err
	}
	input := raw.Bytes(raw.Narrow(assignmentInput(costs, n, spec.Maximize)))
	return &Problem{
		Runs: min(max(1<<18/(n*n), 1), 8), Steps: 100_000, Usual: 2000, Maximize: spec.Maximize, Advice: "try more --runs or --steps",
		Euler: func(steps int, _ []float32) *pb.EulerJob {
			grid := penalties(n, []float64{0, 0, 1, 1})
			grid.Goal = &pb.Goal{Margin: 0.4}
			return &pb.EulerJob{
				Settings: recipe{gain: 0.5, dt: 1}.settings(given, steps),
				Grid:     grid, Inputs: [][]byte{input}, Centre: oneIn(n), Spread: 0.1,
				Adapter: &pb.EulerJob_Multipliers{Multipliers: &pb.Multipliers{Rate: c[0], Sharpening: 1 / float64(steps)}},
			}
		},
		Read: func(_ int, on bitvec.Vector) Answer {
			columns, valid := chosenColumns(on, n)
			if !valid {
				return Answer{}
			}
			answer := Answer{Valid: true, Solution: columns[:rows]}
			for row, column := range answer.Solution {
				answer.Objective += costs[row*n+int(column)-1]
			}
			return answer
		},
	}, nil
}

// assignmentInput is minus the costs, on a square. Taking its least off each row and column changes no choice. What is
// left is scaled by a typical cost, so that a few huge ones, as people write to forbid a pair, do not hide the others.
func assignmentInput(costs []float64, n int, maximize bool) []float64 {
	input := make([]float64, n*n)
	if copy(input, costs); maximize {
		floats.Scale(-1, input)
	}
	least := slices.Repeat([]float64{math.Inf(1)}, n)
	for row := range slices.Chunk(input, n) {
		floats.AddConst(-floats.Min(row), row)
		for i, cost := range row {
			least[i] = min(least[i], cost)
		}
	}
	var seconds []float64 // each row's least cost above zero
	for row := range slices.Chunk(input, n) {
		floats.Sub(row, least)
		if above := smallestPositive(row, 1); len(above) > 0 {
			seconds = append(seconds, above[0])
		}
	}
	if len(seconds) == 0 {
		return input
	}
	slices.Sort(seconds)
	const typical, most = 0.05, 100
	for k, cost := range input {
		input[k] = -min(typical*cost/seconds[(len(seconds)-1)/2], most)
	}
	return input
}

// smallestPositive returns up to count of the values above zero, the least first.
func smallestPositive(values []float64, count int) []float64 {
	var kept []float64
	for _, value := range values {
		if value > 0 && (len(kept) < count || value < kept[count-1]) {
			at, _ := slices.BinarySearch(kept, value)
			kept = slices.Insert(kept, at, value)[:min(len(kept)+1, count)]
		}
	}
	return kept
}
