package study

import (
	"context"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Chaos maps where the continuous net du/dt = -u + W tanh(gain u) with Gaussian weights is shown to be stable, and what
// it really does. A trial makes a net, tests it, and runs it from random starts.
type Chaos struct {
	Common
	Neurons           []int
	Symmetries, Gains []float64
	Simulation        *client.SimulationSettings
}

// Study has a point for each size, symmetry and gain.
func (s Chaos) Study() (study Study) {
	most := slices.Max(s.Neurons)
	study.hardest = []client.Recall{{Recipe: gaussian(most, 0, s.Seed), Execution: s.execution(most)}}
	for _, neurons := range s.Neurons {
		for _, symmetry := range s.Symmetries {
			for _, gain := range s.Gains {
				parameters := Fields{{"neurons", neurons}, {"symmetry", symmetry}, {"gain", gain}}
				study.points = append(study.points, eachTrial(parameters, s.Trials, func(ctx context.Context, c *client.Client, trial int) (Fields, error) {
					seed := s.seed(neurons, trial)
					report, err := c.Stability(ctx, client.Stability{
						Recipe: gaussian(neurons, symmetry, seed), Activation: client.Tanh, Gain: gain,
						Simulate: s.Simulation, Seed: seed, Execution: s.execution(neurons),
					})
					if err != nil {
						return nil, err
					}
					return append(Fields{{"seed", seed}}, behaviour(report)...), nil
				}, chaosMeans))
			}
		}
	}
	return study
}

func behaviour(report *client.StabilityReport) Fields {
	var runs sample
	for _, run := range report.Simulation.Runs {
		lyapunov := run.Lyapunov
		if run.Behaviour == pb.Behaviour_BEHAVIOUR_DIVERGED {
			lyapunov = math.NaN()
		}
		runs = append(runs, Fields{
			{"lyapunov", lyapunov}, {"converged", share(run.Equilibrium != nil)},
			{"cycle", share(run.Behaviour == pb.Behaviour_BEHAVIOUR_CYCLE)}, {"chaos", share(run.Behaviour == pb.Behaviour_BEHAVIOUR_CHAOS)},
		})
	}
	return slices.Concat(
		Fields{{"proven", share(report.Stable)}, {"max_gain", report.MaxGain}},
		runs.averages("lyapunov", "converged", "cycle", "chaos"), Fields{{"equilibria", int(report.Simulation.Equilibria)}},
	)
}

// chaosMeans calls a point stable only if every one of its nets was shown to be.
func chaosMeans(trials sample) Fields {
	verdict := "unknown"
	if trials.mean("proven").Value == 1 {
		verdict = "stable"
	}
	return slices.Concat(
		Fields{{"verdict", verdict}}, trials.means("proven"), Fields{{"max_gain", slices.Min(trials.column("max_gain"))}},
		trials.means("lyapunov", "converged", "cycle", "chaos", "equilibria"),
	)
}
