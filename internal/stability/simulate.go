package stability

import (
	"cmp"
	"math"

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

// Tolerance is the Euler loop's tolerance for a run at rest. It follows the scale of du/dt, 1/(gain tau), but lags at
// high gains, where float32 leaves less room.
func (d Dynamics) Tolerance() float64 {
	return restingSpeed / max(1, d.LongestTau*max(min(d.Gain, 1), d.Gain/10))
}

// Simulator follows runs from random starts. Each has a close neighbour, which is brought back to its first distance
// after every stretch; the mean rate at which it leaves is the largest Lyapunov exponent (Benettin's method).
type Simulator struct {
	Dynamics
	Settings *pb.SimulationSettings // with no defaults left

	// The caller sets these.
	Seed    uint64
	Pairs   int // the most runs, each with its neighbour, in one stretch
	Advance func(Stretch) ([]End, error)

	neurons int
	reach   float64 // the size of the potentials that saturated neurons bring about
	settles bool    // the net is known to come to rest, so a run that has not is only slow
}

// NewSimulator fills in the settings' step and length from what the tests of a net found.
func NewSimulator(tested *pb.StabilityResponse, d Dynamics, settings *pb.SimulationSettings) *Simulator {
	const usualTime, mostSteps = 200, 50_000
	settles, dt := tested.Stable || tested.Net.Symmetric, tested.SafeDt
	if !settles { // The safe step allows for every neuron at its steepest, and may be too short to get anywhere.
		dt = max(dt, min(usualTime*d.LongestTau/mostSteps, 0.25/(1/d.ShortestTau+d.slope()*tested.Norm.High)))
	}
	if tested.Stable { // Steps raise the exponent of a mode that turns at a rate w by dt w^2/2; keep that near 0.05/tau.
		turning := d.slope() * tested.Norm.High * tested.Asymmetry
		dt = min(dt, max(0.1/(d.LongestTau*turning*turning), usualTime*d.LongestTau/mostSteps))
	}
	settings.Dt = cmp.Or(settings.Dt, min(dt, d.ShortestTau/10))
	settings.Steps = cmp.Or(settings.Steps, uint32(min(math.Ceil(usualTime*d.LongestTau/settings.Dt), mostSteps)))
	return &Simulator{
		Dynamics: d, Settings: settings, neurons: int(tested.Net.Neurons),
		reach: d.LongestTau * tested.Norm.Low, settles: settles && settings.Dt <= tested.SafeDt,
	}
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

// newPair starts even runs where the activation is steep, and odd ones as far out as the weights reach.
func (s *Simulator) newPair(run int) *pair {
	key, spread := random.New(s.Seed, random.Start).With(run), 1/s.Gain
	if run%2 == 1 {
		spread = max(spread, min(s.reach, math.MaxFloat32/4))
	}
	p := &pair{state: make([]float32, s.neurons), unit: 1 / s.Gain, key: key.With(1)}
	for i := range p.state {
		p.state[i] = float32(spread * (2*key.With(0).Uniform(uint64(i)) - 1))
	}
	p.place(p.state)
	return p
}
