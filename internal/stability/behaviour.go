package stability

import (
	"math"
	"slices"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// classify says what a run did, given how its last stretch ended.
func (s *Simulator) classify(p *pair, outcome pb.Outcome) *pb.SimulatedRun {
	const (
		leastTime   = 20 // in tau, to tell lasting movement from a transient
		leastGrowth = 3  // of the logarithm of the neighbour's distance; less can come of a cycle's changes of speed
	)
	if p.diverged || outcome == pb.Outcome_OUTCOME_DIVERGED {
		return &pb.SimulatedRun{Behaviour: pb.Behaviour_BEHAVIOUR_DIVERGED}
	}
	time := float64(s.Settings.Steps-s.Settings.Steps/2) * s.Settings.Dt
	run := &pb.SimulatedRun{Lyapunov: p.growth / time}
	switch {
	case outcome == pb.Outcome_OUTCOME_FIXED_POINT:
		run.Behaviour = pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM
	case s.settles || time < leastTime*s.LongestTau || !p.keepsMoving():
	case p.growth > leastGrowth:
		run.Behaviour = pb.Behaviour_BEHAVIOUR_CHAOS
	default:
		run.Behaviour = pb.Behaviour_BEHAVIOUR_CYCLE
	}
	return run
}

func summarise(result *pb.Simulation, places int) {
	var exponents []float64
	rested := 0
	for _, run := range result.Runs {
		result.Behaviour = max(result.Behaviour, run.Behaviour)
		if run.Behaviour != pb.Behaviour_BEHAVIOUR_DIVERGED {
			exponents = append(exponents, run.Lyapunov)
		}
		if run.Equilibrium != nil {
			rested++
		}
	}
	result.Converged, result.Equilibria = float64(rested)/float64(len(result.Runs)), uint32(places)
	if result.Behaviour == pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM && places > 1 {
		result.Behaviour = pb.Behaviour_BEHAVIOUR_SEVERAL_EQUILIBRIA
	} else if result.Behaviour == pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM && rested < len(result.Runs) {
		result.Behaviour = pb.Behaviour_BEHAVIOUR_UNSPECIFIED
	}
	var sum, squares, count float64 // in order: gonum's sums depend on addresses
	for _, exponent := range exponents {
		sum, count = sum+exponent, count+1
	}
	result.Lyapunov = sum / max(count, 1)
	for _, exponent := range exponents {
		squares += (exponent - result.Lyapunov) * (exponent - result.Lyapunov)
	}
	if count > 1 {
		result.LyapunovError = math.Sqrt(squares / (count - 1) / count)
	}
}

// equilibria is the activations of the different places of rest.
type equilibria [][]float32

// doubt is how far apart the activations of two runs at one equilibrium may be. A run that closes in slowly counts as
// at rest further out.
func (s *Simulator) doubt(exponent float64) float32 {
	return float32(max(0.01, min(4*s.Tolerance()*max(s.Gain, 3/s.LongestTau)/math.Abs(exponent), 0.25)))
}

// find numbers a place of rest.
func (e *equilibria) find(v []float32, within float32) uint32 {
	at := slices.IndexFunc(*e, func(known []float32) bool {
		return slices.EqualFunc(known, v, func(a, b float32) bool { return max(a-b, b-a) <= within })
	})
	if at < 0 {
		at, *e = len(*e), append(*e, v)
	}
	return uint32(at)
}
