package coordinator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hopnet-project/hopnet/internal/problem"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxInstanceBytes = 1 << 30 // of one part, which the coordinator holds to check the answers
	maxSolveRuns     = 1 << 24
)

var (
	errOutOfTime = errors.New("the time limit was reached")
	errOnTarget  = errors.New("the target was reached")
)

// solving is one solve call.
type solving struct {
	*problem.Problem
	c         *Coordinator
	scope     *store.Scope
	settings  *pb.SolveSettings
	execution *pb.Execution
	send      func(*pb.SolveResponse) error
	summary   *pb.Summary
	net       *net // the problem's one net, once it is made

	// Of the attempt that is under way:
	attempt *pb.Attempt
	best    *pb.SolveRun
	next    *pb.SolveResponse
}

// Solve runs a problem's net, and checks each answer.
func (c *Coordinator) Solve(stream pb.HopnetService_SolveServer) error {
	began := time.Now()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	header, scope := first.GetHeader(), c.config.Store.Scope()
	defer scope.Close()
	if header.GetProblem() == nil {
		return invalid("the first message is a header with a problem")
	}
	header.Settings = cmp.Or(header.Settings, &pb.SolveSettings{})
	s := &solving{
		c: c, scope: scope, settings: header.Settings, execution: header.Execution, send: stream.Send,
		summary: &pb.Summary{Traffic: &pb.Traffic{}},
	}
	if s.settings.Runs > maxSolveRuns || s.settings.Steps > maxSweeps || s.settings.TimeLimit.AsDuration() < 0 {
		return invalid("there may be up to %d runs of up to %d steps, and no negative time limit", maxSolveRuns, maxSweeps)
	}
	files, err := receive(c, scope, stream.Recv, pb.Part_PART_WEIGHTS, pb.Part_PART_ENTRIES, pb.Part_PART_INPUT)
	if err != nil {
		return err
	}
	release, err := c.reserve(stream.Context(), problemBytes(header, files))
	if err != nil {
		return err
	}
	defer release()
	data, err := readInstance(scope, files)
	if err != nil {
		return err
	}
	if s.Problem, err = problem.New(header, data); err != nil {
		return invalid("%v", err)
	}
	ctx := stream.Context()
	if limit := s.settings.TimeLimit.AsDuration(); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, began.Add(limit), errOutOfTime)
		defer cancel()
	}
	err = s.attempts(ctx)
	late := errors.Is(context.Cause(ctx), errOutOfTime) && (errors.Is(err, errOutOfTime) || errors.Is(err, context.DeadlineExceeded))
	if err != nil && !late && !errors.Is(err, errOnTarget) {
		return err
	}
	s.summary.Seconds = time.Since(began).Seconds()
	return stream.Send(&pb.SolveResponse{Summary: s.summary, OutOfTime: late})
}

func readInstance(scope *store.Scope, files upload) (_ problem.Data, err error) {
	parts := map[pb.Part][]float64{}
	for part, file := range files {
		if file.Size > maxInstanceBytes || file.Size%8 != 0 {
			return problem.Data{}, invalid("%v has %d bytes; it takes whole numbers, up to %s", part, file.Size, humanize.IBytes(maxInstanceBytes))
		}
		if parts[part], err = readValues(scope.Reader(file), 0, int(file.Size/8)); err != nil {
			return problem.Data{}, err
		}
	}
	entries := problem.Entries(raw.As[uint64](raw.Bytes(parts[pb.Part_PART_ENTRIES])))
	return problem.Data{Matrix: parts[pb.Part_PART_WEIGHTS], Vector: parts[pb.Part_PART_INPUT], Entries: entries}, nil
}

// attempts makes one attempt, unless there is time to fill with annealing. Then it starts with a short one, so that
// there soon is an answer, and makes longer ones until the last is as long as the time that is left.
func (s *solving) attempts(ctx context.Context) error {
	if s.Annealer != nil {
		release, err := s.holdNet()
		if err != nil {
			return err
		}
		defer release()
		if err := s.prepareAnneal(ctx); err != nil {
			return err
		}
	}
	deadline, _ := ctx.Deadline()
	if !s.Anneals || s.settings.Steps > 0 || s.settings.TimeLimit.AsDuration() == 0 {
		return s.try(ctx, cmp.Or(int(s.settings.Steps), s.Steps))
	}
	const (
		growth = 4
		margin = 0.9 // of the time that is left
	)
	for steps := max(s.Steps/(growth*growth*growth), 16); ; {
		began := time.Now()
		if err := s.try(ctx, steps); err != nil {
			return err
		}
		factor := margin * time.Until(deadline).Seconds() / time.Since(began).Seconds()
		if factor > growth*growth {
			factor = growth
		} else if factor > 1.5*growth { // should the last attempt be late, the one before it is not far shorter
			factor /= growth
		}
		longer := int(min(factor*float64(steps), maxSweeps))
		if longer <= steps {
			return nil
		}
		steps = longer
	}
}

// try makes one attempt.
func (s *solving) try(ctx context.Context, steps int) error {
	return s.start(ctx, &pb.Attempt{Runs: cmp.Or(s.settings.Runs, uint32(s.Runs)), Steps: uint32(steps)})
}

func (s *solving) start(ctx context.Context, attempt *pb.Attempt) error {
	attempt.Maximize, attempt.Advice = s.Maximize, s.Advice
	s.attempt, s.best, s.next = attempt, nil, &pb.SolveResponse{}
	if s.Annealer != nil {
		return s.tryAnnealed(ctx)
	}
	if s.Tuning != nil {
		if err := s.tune(ctx); err != nil {
			return err
		}
	}
	if err := s.send(&pb.SolveResponse{Attempt: s.attempt}); err != nil {
		return err
	}
	if s.Euler != nil {
		return s.tryContinuous(ctx)
	}
	return s.tryDiscrete(ctx)
}

// take queues a run that was read from the net, and sends it at once if it is the best so far. A portrait is sent
// with that run, and with the first.
func (s *solving) take(number int, answer problem.Answer, run *pb.SolveRun, portrait *pb.Portrait) error {
	run.Valid, run.Objective = answer.Valid, answer.Objective
	s.next.Runs = append(s.next.Runs, run)
	s.next.Improved = run.Valid && (s.best == nil || s.attempt.Prefers(run.Objective, s.best.Objective))
	if s.next.Improved || number == 0 {
		s.next.Portrait = portrait
	}
	if !s.next.Improved {
		return nil
	}
	solution := chunker[int32]{size: wire.ChunkSize / 8, send: func(chunk []int32) error {
		return s.send(&pb.SolveResponse{Solution: chunk})
	}}
	if err := solution.add(answer.Solution); err != nil {
		return err
	}
	s.best, s.next.Solution = run, solution.rest()
	if err := s.flush(); err != nil {
		return err
	}
	if target := s.settings.Target; target != nil && s.attempt.Reaches(run.Objective, *target) {
		return errOnTarget
	}
	return nil
}

func (s *solving) flush() error {
	message := s.next
	if s.next = (&pb.SolveResponse{}); len(message.Runs) == 0 {
		return nil
	}
	return s.send(message)
}

// account adds the cost of some runs to the call's.
func (s *solving) account(summary *pb.Summary, err error) error {
	total, part := s.summary.Traffic, summary.GetTraffic()
	total.Rounds, total.Messages, total.Bytes = total.Rounds+part.GetRounds(), total.Messages+part.GetMessages(), total.Bytes+part.GetBytes()
	s.summary.Partitions = max(s.summary.Partitions, summary.GetPartitions())
	return err
}
