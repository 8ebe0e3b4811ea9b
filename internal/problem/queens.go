package problem

import (
	"fmt"
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// newQueens is a Gaussian machine with the penalties of a permutation, and -C5 (d - v) - C6 (e - v) for the diagonals.
// An answer's objective is its attacks: 0.
func newQueens(n int, given *pb.SolveSettings) (*Problem, error) {
	if n < 1 || n > maxSide {
		return nil, fmt.Errorf("a board has 1 to %d rows, not %d", maxSide, n)
	}
	c, err := coefficients(given, "C1 to C6", 0.03, 0.03, 1, 1, 0.5, 0.5)
	if err != nil {
		return nil, err
	}
	p := &Problem{Runs: 1, Steps: 20_000, Usual: 200 + n, Advice: "try more --runs or --steps"}
	if n == 2 || n == 3 {
		p.Advice = fmt.Sprintf("%d queens have no solution; try 1, or 4 and more", n)
	}
	const dt = 1.5
	noise := 3 / math.Sqrt(float64(n)) // in a step
	p.Euler = func(steps int, _ []float32) *pb.EulerJob {
		grid := penalties(n, c)
		grid.Diagonal, grid.Antidiagonal, grid.Self, grid.Goal = c[4], c[5], grid.Self+c[4]+c[5], &pb.Goal{Diagonals: true}
		return &pb.EulerJob{
			Settings: recipe{gain: 0.5, dt: dt, temperature: noise / dt / math.Sqrt(8/math.Pi)}.settings(given, steps),
			Grid:     grid, Centre: oneIn(n), Spread: 1, Low: -3 * math.Log(float64(n)), High: 5,
		}
	}
	p.Read = func(_ int, on bitvec.Vector) Answer {
		columns, valid := chosenColumns(on, n)
		rising, falling := map[int]bool{}, map[int]bool{}
		for row, column := range columns {
			rising[int(column)+row], falling[int(column)-row] = true, true
		}
		return Answer{Valid: valid && len(rising) == n && len(falling) == n, Solution: columns}
	}
	return p, nil
}
