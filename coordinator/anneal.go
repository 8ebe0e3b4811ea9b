package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/problem"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// holdNet makes the problem's net, and has the nodes keep its rows from one attempt to the next, until release. For
// that it takes a name, which no stored net can have.
func (s *solving) holdNet() (release func(), err error) {
	n, err := s.sharedNet()
	if err != nil {
		return nil, err
	}
	n.Name = fmt.Sprintf("(problem %x)", n.Fingerprint)
	return func() { s.c.retire(n.Name) }, nil
}

// prepareAnneal chooses the temperatures and the default number of runs, and previews an anneal that is long.
func (s *solving) prepareAnneal(ctx context.Context) error {
	if err := s.calibrate(ctx); err != nil {
		return err
	}
	steps, timed := int(s.settings.Steps), s.settings.TimeLimit.AsDuration() > 0
	switch {
	case timed && steps == 0: // the clock decides the result anyway, so every thread may have a batch
		s.Runs = max(s.Runs, min(s.Annealer.Batch*s.c.threads(), (1<<22)/s.net.neurons()*s.Annealer.Batch))
		return nil
	case timed: // the time goes to more runs
		s.Runs = 1 << 16
	case steps == 0:
		steps = s.Steps
	}
	return s.preview(ctx, steps)
}

// calibrate quenches some random states, the same for every seed, so that temperatures depend on the instance alone.
func (s *solving) calibrate(ctx context.Context) error {
	var minima []bitvec.Vector
	if count := s.Annealer.Samples(); count > 0 {
		err := s.anneal(ctx, count, &pb.RecallSettings{Sweeps: 1}, []float64{0}, func(out discreteOutput) error {
			minima = append(minima, out.states...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.Annealer.Calibrate(minima)
	return nil
}

// preview makes far shorter attempts before a long one, so that there is an answer if that is cut short.
func (s *solving) preview(ctx context.Context, steps int) error {
	const (
		shorter = 32
		patient = 5e8 // nanoseconds
	)
	var lengths []int
	for steps >= shorter && float64(steps)*s.Annealer.Work() > patient {
		steps /= shorter
		lengths = append(lengths, steps)
	}
	for _, steps := range slices.Backward(lengths) {
		if err := s.start(ctx, &pb.Attempt{Runs: uint32(s.Annealer.Batch), Steps: uint32(steps), Preview: true}); err != nil {
			return err
		}
	}
	return nil
}

func (s *solving) anneal(ctx context.Context, runs int, settings *pb.RecallSettings, stairs []float64, consume func(discreteOutput) error) error {
	return s.account(s.c.runDiscrete(ctx, &discreteRuns{
		kind: "solve", net: s.net, execution: s.execution, whole: !s.Annealer.Large(),
		settings: settings, anneal: stairs, end: runs, repeats: 1,
	}, consume))
}

// tryAnnealed makes the attempt's runs. It reports all of a batch that reaches the target, so that the share of
// successes is not that of a sample which ends at its first.
func (s *solving) tryAnnealed(ctx context.Context) error {
	s.attempt.Cooling = s.Annealer.Describe()
	if err := s.send(&pb.SolveResponse{Attempt: s.attempt}); err != nil {
		return err
	}
	settings, stairs := s.Sweeps(int(s.attempt.Steps))
	return s.anneal(ctx, int(s.attempt.Runs), settings, stairs, func(out discreteOutput) (reached error) {
		for k, found := range s.Annealer.Answers(out.states) {
			answer, run := problem.Answer{Valid: found.Valid, Objective: found.Objective}, out.runs[k]
			if s.best == nil || s.attempt.Prefers(answer.Objective, s.best.Objective) {
				answer.Solution = s.Annealer.Solution(out.states[k])
			}
			switch err := s.take(int(run.Run), answer, &pb.SolveRun{Steps: s.attempt.Steps, Outcome: run.Outcome}, nil); {
			case errors.Is(err, errOnTarget):
				reached = err
			case err != nil:
				return err
			}
		}
		if err := s.flush(); err != nil {
			return err
		}
		return reached
	})
}
