package problem

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// maxBits leaves float32 room for the half that rounds.
const maxBits = 22

// newConverter has a neuron k for the bit worth 2^k:
//
//	triangular:  du_k/dt = -u_k + x + 1/2 - 2^k - sum_{j>k} 2^j v_j
//	symmetric:   du_k/dt = -u_k + 2^k (x - 2^(k-1) - sum_{j!=k} 2^j v_j)
func newConverter(spec *pb.Converter, values []float64, given *pb.SolveSettings) (*Problem, error) {
	bits := int(spec.GetBits())
	worth := func(k int) float64 { return math.Ldexp(1, k) }
	outside := slices.IndexFunc(values, func(x float64) bool { return x < -0.5 || x >= worth(bits)-0.5 })
	switch {
	case bits < 1 || bits > maxBits:
		return nil, fmt.Errorf("a converter has 1 to %d bits, not %d", maxBits, bits)
	case len(values) == 0 || given.Runs != 0 || given.Target != nil || len(given.Coefficients) > 0:
		return nil, errors.New("a converter takes some values, makes one run for each, and has no coefficients or target")
	case outside >= 0:
		return nil, fmt.Errorf("%g does not round to one of the codes 0 to %.0f; give more --bits", values[outside], worth(bits)-1)
	}
	p := &Problem{Runs: len(values), Steps: 3 * bits, Advice: "try more --steps or a higher --gain"}
	dynamics := recipe{gain: 2 * float64(bits), dt: 0.5, decays: true}
	if spec.Symmetric {
		p.Steps, p.Advice = 500, "the symmetric converter has spurious states; use --method triangular"
		dynamics.gain, dynamics.dt = 8, 0.01
	} else if slices.ContainsFunc(values, func(x float64) bool { return x != math.Floor(x) }) {
		dynamics.gain, dynamics.dt = 1e20, 1 // the classic gain counts on the margin of a half that whole values have
	}
	p.Euler = func(steps int, _ []float32) *pb.EulerJob {
		return &pb.EulerJob{Settings: dynamics.settings(given, steps), Spread: 1}
	}
	p.Net = func(int) Net {
		return Net{Neurons: bits, Units: pb.Units_UNITS_BINARY, Weights: converterWeights(bits, spec.Symmetric)}
	}
	p.Input = func(run int) []float32 {
		x, input := values[run], make([]float32, bits)
		for k := range input {
			if spec.Symmetric {
				input[k] = float32(worth(k) * (x - worth(k-1)))
				continue
			}
			// A field of zero would leave v at a half, so an input that float32 makes whole moves to the side that it rounds to.
			y := x + 0.5 - worth(k)
			if input[k] = float32(y); float64(input[k]) == math.Round(y) {
				input[k] = math.Nextafter32(input[k], float32(math.Floor(y)+0.5)) + float32(math.Copysign(1e-9, y-math.Round(y)))
			}
		}
		return input
	}
	p.Read = func(run int, on bitvec.Vector) Answer {
		code := float64(on.Words()[0])
		return Answer{Valid: code == math.Floor(values[run]+0.5), Objective: code, Solution: []int32{int32(code)}}
	}
	return p, nil
}

func converterWeights(bits int, symmetric bool) weights.Source {
	return func(yield func(weights.Row) error) error {
		for k := range bits {
			row := weights.Row{Index: k, Values: make([]float64, bits)}
			for j := range bits {
				if symmetric && j != k {
					row.Values[j] = -math.Ldexp(1, j+k)
				} else if j > k {
					row.Values[j] = -math.Ldexp(1, j)
				}
			}
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	}
}
