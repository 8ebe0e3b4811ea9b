package stability

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/hopnet-project/hopnet/internal/random"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Stretch is some Euler steps of some runs.
type Stretch struct {
	Starts [][]float32 // potentials
	Steps  int
	// ToRest ends each run once it is within Tolerance of rest, and asks for activations in place of potentials.
	ToRest bool
}

// End is where a stretch took a run.
type End struct {
	Outcome pb.Outcome
	Values  []float32
}

// restingSpeed is the |du/dt| of a run at rest, for tau = 1 and gain 1.
const restingSpeed = 1e-4

// Tolerance is the Euler loop's tolerance for a run at rest. The loop takes it as relative where |u|/tau is above 1.
func (d Dynamics) Tolerance() float64 { return restingSpeed / max(1, d.LongestTau*max(1, d.Gain/10)) }

// Simulator follows runs from random starts. Each has a close neighbour, which is brought back to its first distance
// after every stretch; the mean rate at which it leaves is the largest Lyapunov exponent (Benettin's method).
type Simulator struct {
	Dynamics
	Settings *pb.SimulationSettings // with no defaults left
	Neurons  int
	Seed     uint64
	// Reach is the size of the potentials that saturated neurons bring about.
	Reach float64
	// Settles says that the steps are known to come to rest, so that a run that has not is only slow.
	Settles bool
	// Pairs is the most runs, each with its neighbour, in one stretch.
	Pairs   int
	Advance func(Stretch) ([]End, error)
}

// Run makes the runs.
func (s *Simulator) Run() (*pb.Simulation, error) {
	result := &pb.Simulation{Settings: s.Settings}
	var places equilibria
	for first, runs := 0, int(s.Settings.Runs); first < runs; first += s.Pairs {
		pairs := make([]*pair, min(s.Pairs, runs-first))
		for k := range pairs {
			pairs[k] = s.newPair(first + k)
		}
		ends, err := s.follow(pairs)
		if err != nil {
			return nil, err
		}
		for k, p := range pairs {
			run := s.classify(p, ends[k].Outcome)
			if run.Behaviour == pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM {
				run.Equilibrium = new(places.find(ends[k].Values, s.doubt(run.Lyapunov)))
			}
			result.Runs = append(result.Runs, run)
		}
	}
	summarise(result, len(places))
	return result, nil
}

// follow makes four quarters of the steps, of which the last two are measured, and then sees which runs are at rest.
func (s *Simulator) follow(pairs []*pair) ([]End, error) {
	total := int(s.Settings.Steps)
	longest := int(max(1, min(2*s.LongestTau/s.Settings.Dt, float64(total))))
	for done, quarter, steps := 0, 0, min(longest, 8); quarter < 4; quarter++ {
		for end := (quarter + 1) * total / 4; done < end; {
			stretch := Stretch{Steps: min(steps|1, end-done)} // odd, so that a swing of two steps shows as movement
			for _, p := range pairs {
				stretch.Starts = append(stretch.Starts, p.state, p.neighbour)
			}
			ends, err := s.Advance(stretch)
			if err != nil {
				return nil, err
			}
			fastest := 0.0
			for k, p := range pairs {
				fastest = max(fastest, math.Abs(p.take(ends[2*k], ends[2*k+1], quarter)))
			}
			// A neighbour should part or close in by a factor of e or so: float32 has room for no more.
			done += stretch.Steps
			steps = int(max(1, min(float64(stretch.Steps)/fastest, float64(2*steps), float64(longest))))
		}
	}
	last := Stretch{Steps: total/4 + 2, ToRest: true}
	for _, p := range pairs {
		last.Starts = append(last.Starts, p.state)
	}
	return s.Advance(last)
}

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
	case s.Settles || time < leastTime*s.LongestTau || !p.keepsMoving():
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
		result.LyapunovError = stat.StdErr(math.Sqrt(squares/(count-1)), count)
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

// newPair starts even runs where the activation is steep, and odd ones as far out as the weights reach.
func (s *Simulator) newPair(run int) *pair {
	key, spread := random.New(s.Seed, random.Start).With(run), 1/s.Gain
	if run%2 == 1 {
		spread = max(spread, min(s.Reach, math.MaxFloat32/4))
	}
	p := &pair{state: make([]float32, s.Neurons), unit: 1 / s.Gain, key: key.With(1)}
	for i := range p.state {
		p.state[i] = float32(spread * (2*key.With(0).Uniform(uint64(i)) - 1))
	}
	p.place(p.state)
	return p
}
