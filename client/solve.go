package client

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// SolveSettings is what all problems share.
type SolveSettings = pb.SolveSettings

// SolveRun is the end of a run, checked against the instance.
type SolveRun = pb.SolveRun

// Solve is a problem, and how to solve it.
type Solve struct {
	Problem   Problem
	Settings  *SolveSettings
	Execution *Execution
	Progress  func(*Solved) // if not nil, it is shown the attempt that is under way whenever that has news
}

// Solved is the attempt with the best answer. len(Runs) runs of Attempt.Steps repeat it.
type Solved struct {
	Attempt  *pb.Attempt
	Runs     []*SolveRun
	Best     *SolveRun // nil if no run is valid
	Solution []int32
	Portrait *pb.Portrait // of the best run, or else the first, if it was asked for
	Seconds  float64      // from the attempt's start to the last of its Runs

	OutOfTime bool // whether the time limit cut the call short
	Summary   *Summary
}

// beats prefers the later of two attempts that are equally good, unless it has fewer runs.
func (s *Solved) beats(earlier *Solved) bool {
	switch {
	case earlier.Attempt.GetPreview() && len(s.Runs) > 0:
		return true
	case s.Best != nil && earlier.Best != nil && s.Best.Objective != earlier.Best.Objective:
		return s.Attempt.Prefers(s.Best.Objective, earlier.Best.Objective)
	case (s.Best == nil) != (earlier.Best == nil):
		return s.Best != nil
	}
	return len(s.Runs) >= len(earlier.Runs)
}

// Solve runs a problem's net. Beside an error, such as that of a cancelled context, it returns what was found so far.
// If the coordinator is lost it starts again, with the time that is left.
func (c *Client) Solve(ctx context.Context, s Solve) (*Solved, error) {
	header := &pb.SolveHeader{Settings: proto.CloneOf(s.Settings), Execution: s.Execution, Problem: s.Problem.header.GetProblem()}
	call := &solving{progress: s.Progress, kept: &Solved{}, current: &Solved{}}
	began := time.Now()
	err := c.retry(ctx, func(ctx context.Context) error {
		if limit := s.Settings.GetTimeLimit().AsDuration(); limit > 0 {
			header.Settings.TimeLimit = durationpb.New(max(limit-time.Since(began), 1))
		}
		first := &pb.SolveRequest{Message: &pb.SolveRequest_Header{Header: header}}
		return exchange(ctx, c.api.Solve, first, solveChunk, s.Problem.upload, call.take)
	})
	call.begin(nil)
	call.kept.Summary, call.kept.OutOfTime = call.last.GetSummary(), call.last.GetOutOfTime()
	return call.kept, err
}

func solveChunk(chunk *pb.Chunk) *pb.SolveRequest {
	return &pb.SolveRequest{Message: &pb.SolveRequest_Chunk{Chunk: chunk}}
}

// solving gathers the attempts of a call.
type solving struct {
	progress      func(*Solved)
	kept, current *Solved
	began         time.Time // of the current one
	solution      []int32   // that is arriving
	last          *pb.SolveResponse
}

func (s *solving) begin(attempt *pb.Attempt) {
	if s.current.beats(s.kept) {
		s.kept = s.current
	}
	s.current, s.began, s.solution = &Solved{Attempt: attempt}, time.Now(), nil
}

func (s *solving) take(message *pb.SolveResponse) error {
	if s.last = message; message.Attempt != nil {
		s.begin(message.Attempt)
	}
	now := s.current
	now.Runs, s.solution = append(now.Runs, message.Runs...), append(s.solution, message.Solution...)
	if len(message.Runs) > 0 {
		now.Seconds = time.Since(s.began).Seconds()
	}
	if message.Improved {
		now.Best, now.Solution, s.solution = now.Runs[len(now.Runs)-1], slices.Clip(s.solution), nil
	}
	if message.Portrait != nil {
		now.Portrait = message.Portrait
	}
	if s.progress != nil && now.Attempt != nil {
		s.progress(now)
	}
	return nil
}
