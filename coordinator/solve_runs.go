package coordinator

import (
	"cmp"
	"context"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/problem"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/store"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	usualSamples    = 200 // in a portrait
	mostSamples     = 10_000
	portraitNeurons = 1 << 16
)

// problemNet makes a passing net, whose weights are surveyed and stored like given ones.
func problemNet(scope *store.Scope, p problem.Net) (n *net, err error) {
	n = passingCopy(scope, &pb.Manifest{Spec: &pb.NetSpec{Neurons: uint32(p.Neurons), Units: p.Units, Layout: p.Layout}, Divisor: 1})
	if p.Input != nil {
		if n.Input, err = writeBytes(scope, raw.Bytes(p.Input)); err != nil {
			return nil, err
		}
	}
	return n, n.setWeights(p.Weights)
}

// sharedNet is the net of all runs.
func (s *solving) sharedNet() (_ *net, err error) {
	if s.net == nil {
		s.net, err = problemNet(s.scope, s.Net(0))
	}
	return s.net, err
}

func (s *solving) evolve(ctx context.Context, job *pb.EulerJob, runs int, consume func(continuousOutput) error) (err error) {
	if err := checkSteps(job.Settings); err != nil {
		return err
	}
	r := &continuousRuns{kind: "solve", execution: s.execution, whole: true, job: job, end: runs}
	if job.Grid != nil {
		r.net = gridNet(job.Grid)
	} else if r.net, err = s.sharedNet(); err != nil {
		return err
	}
	if s.Input != nil {
		r.rows = func() func(int) ([]float32, []float32, error) {
			return func(run int) ([]float32, []float32, error) { return nil, s.Input(run), nil }
		}
	}
	return s.account(s.c.runContinuous(ctx, r, consume))
}

// tune makes the run in which coefficients adapt.
func (s *solving) tune(ctx context.Context) error {
	return s.evolve(ctx, s.Tuning, 1, func(out continuousOutput) error {
		if out.adapted != nil {
			s.attempt.Tuning = append(s.attempt.Tuning, out.adapted)
		}
		return nil
	})
}

func (s *solving) tryContinuous(ctx context.Context) error {
	var tuned []float32
	if history := s.attempt.Tuning; len(history) > 0 {
		tuned = history[len(history)-1].Values
	}
	job := s.Euler(int(s.attempt.Steps), tuned)
	if s.settings.Portrait {
		usual := min(cmp.Or(uint32(s.Usual), s.attempt.Steps), s.attempt.Steps)
		job.Settings.RecordEvery = max(1, usual/usualSamples, s.attempt.Steps/mostSamples)
	}
	samples := map[uint64][]*pb.EnergySample{}
	return s.evolve(ctx, job, int(s.attempt.Runs), func(out continuousOutput) error {
		for _, sample := range out.samples {
			samples[sample.Run] = append(samples[sample.Run], sample)
		}
		for k, run := range out.runs {
			v := out.activations[k]
			on := bitvec.New(len(v))
			for i := range v {
				on.Set(i, v[i] > 0.5)
			}
			var portrait *pb.Portrait
			if s.settings.Portrait {
				portrait = &pb.Portrait{Samples: samples[run.Run], Columns: job.Grid.GetColumns()}
				if delete(samples, run.Run); len(v) <= portraitNeurons {
					portrait.Activations = v
				}
			}
			if err := s.take(int(run.Run), s.Read(int(run.Run), on), &pb.SolveRun{Steps: run.Steps, Outcome: run.Outcome}, portrait); err != nil {
				return err
			}
		}
		return s.flush()
	})
}

func (s *solving) tryDiscrete(ctx context.Context) error {
	runs := int(s.attempt.Runs)
	if !s.NetForEachRun {
		n, err := s.sharedNet()
		if err != nil {
			return err
		}
		return s.sweep(ctx, n, 0, runs)
	}
	for run := range runs {
		scope := s.c.config.Store.Scope()
		n, err := problemNet(scope, s.Net(run))
		if err == nil {
			err = s.sweep(ctx, n, run, run+1)
		}
		if scope.Close(); err != nil {
			return err
		}
	}
	return nil
}

// sweep makes some discrete runs from random starts.
func (s *solving) sweep(ctx context.Context, n *net, begin, end int) error {
	r := &discreteRuns{kind: "solve", net: n, execution: s.execution, whole: true, begin: begin, end: end, repeats: 1}
	r.settings, r.anneal = s.Sweeps(int(s.attempt.Steps))
	return s.account(s.c.runDiscrete(ctx, r, func(out discreteOutput) error {
		for k, run := range out.runs {
			if err := s.take(int(run.Run), s.Read(int(run.Run), out.states[k]), &pb.SolveRun{Steps: run.Sweeps, Outcome: run.Outcome}, nil); err != nil {
				return err
			}
		}
		return s.flush()
	}))
}
