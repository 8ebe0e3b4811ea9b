package coordinator

import (
	"cmp"
	"context"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/stability"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// simulatedRuns checks the number of a simulation's runs, and returns it, or 0 if there is no simulation.
func simulatedRuns(settings *pb.SimulationSettings, n *net) (int, error) {
	const (
		usualRuns, mostRuns = 16, 4096
		heldValues          = 1 << 24 // of the equilibria that the coordinator keeps to compare
	)
	if settings == nil {
		return 0, nil
	}
	runs := cmp.Or(int(settings.Runs), max(2, min(usualRuns, heldValues/8/n.neurons())))
	if most := min(mostRuns, heldValues/n.neurons()); runs > most {
		return 0, invalid("a simulation of %d neurons makes up to %d runs, not %d; evolve makes any number", n.neurons(), most, runs)
	}
	return runs, nil
}

func pairsInStretch(runs int, n *net) int {
	return min(runs, max(1, min(layout.MaxRuns/2, 1<<21/n.neurons())))
}

// simulate makes the runs of a stability call, whose tests have been made.
func (l *lease) simulate(ctx context.Context, request *pb.StabilityRequest, tested *pb.StabilityResponse, d stability.Dynamics, runs int) (*pb.Simulation, error) {
	simulator := stability.NewSimulator(tested, d, &pb.SimulationSettings{Runs: uint32(runs), Dt: request.Simulate.Dt, Steps: request.Simulate.Steps})
	dt := simulator.Settings.Dt
	if dt < 1/maxSetting {
		return nil, invalid("an Euler step of %g is too short to simulate; lower the gain or scale the weights down", dt)
	}
	var decays []float64
	for _, tau := range request.TimeConstants {
		decays = append(decays, 1/tau)
	}
	simulator.Seed, simulator.Pairs = request.Seed, pairsInStretch(runs, l.net)
	simulator.Advance = func(stretch stability.Stretch) ([]stability.End, error) {
		job := &pb.EulerJob{
			Settings:   &pb.EvolveSettings{Activation: d.Activation, Gain: d.Gain, Tau: d.LongestTau, Dt: dt, Steps: uint32(stretch.Steps)},
			Potentials: !stretch.ToRest,
		}
		if decays != nil {
			job.Decays = raw.Bytes(raw.Narrow(decays))
		}
		if stretch.ToRest {
			job.Settings.Tolerance = new(d.Tolerance())
		}
		return l.advance(ctx, job, stretch.Starts)
	}
	return simulator.Run()
}

// advance makes one batch of continuous runs from given potentials.
func (l *lease) advance(ctx context.Context, job *pb.EulerJob, starts [][]float32) ([]stability.End, error) {
	for _, start := range starts {
		job.Starts = append(job.Starts, raw.Bytes(start))
	}
	jobs, err := (&continuousRuns{job: job}).jobs(l.bounds, 0, len(starts))
	if err != nil {
		return nil, err
	}
	results, err := l.run(ctx, jobs, nil)
	if err != nil {
		return nil, err
	}
	out, ends := joinEnds(results), make([]stability.End, len(starts))
	for k, run := range out.runs {
		ends[k] = stability.End{Outcome: run.Outcome, Values: out.activations[k]}
	}
	return ends, nil
}
