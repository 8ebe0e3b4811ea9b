package problem

import (
	"fmt"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// newOneHot descends E = C1 (1 - sum v)^2 + C2 sum v (1 - v). An answer's objective is that energy: 0.
func newOneHot(n int, given *pb.SolveSettings) (*Problem, error) {
	const most = 10_000 // a winner takes a number of steps that grows with n
	if n < 1 || n > most {
		return nil, fmt.Errorf("one-hot takes 1 to %d neurons, not %d", most, n)
	}
	c, err := coefficients(given, "C1 for the sum and C2 for v (1 - v)", 1, 1)
	if err != nil {
		return nil, err
	}
	const gain = 50
	return &Problem{
		Runs: 1, Steps: 2000 + 100*n, Usual: 200 + 10*n,
		Advice: "try more --steps; with C2 = 0 the net ends at v = 1/N, and never picks a winner",
		Euler: func(steps int, _ []float32) *pb.EulerJob {
			return &pb.EulerJob{
				Settings: recipe{gain: gain, dt: 0.001, tolerance: 1e-6}.settings(given, steps),
				Centre:   oneIn(n) / (2 * gain), Spread: 0.01,
				Grid: &pb.GridRows{
					Lines: 1, Columns: uint32(n), Line: 2 * c[0], Self: 2 * c[1], Bias: 2*c[0] - c[1], Goal: &pb.Goal{Margin: 0.4},
				},
			}
		},
		Read: func(_ int, on bitvec.Vector) Answer {
			winner, valid := chosenColumns(on, n)
			return Answer{Valid: valid, Solution: winner}
		},
	}, nil
}
