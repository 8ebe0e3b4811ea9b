// Package partition computes one contiguous range of a net's neurons: their rows, fields, sweeps and Euler steps. It
// has no network, clock or files; a job talks to its peers through a round.Link.
//
// Only a layout (dense, sparse, factored) knows weight types and what a delta holds. Only a schedule (serial, window,
// barrier, free) knows who waits for whom. They meet in the interfaces of view.go.
//
// In this package i is a neuron's number within its partition, and j or neuron its number in the net. A batch has up
// to 64 runs, and a word of lanes has a bit for each.
package partition

import (
	"errors"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Shard is a partition's part of one revision of a net. It never changes, and any number of jobs may share it.
type Shard struct {
	spec       *pb.LoadJob
	rows       rows
	patterns   *factored // nil if the net has none; the rows themselves if those are factored
	input      []float64 // nil if zero
	thresholds []float64 // nil if zero
}

// extent is where some rows lie in their net, and the values of its neurons.
type extent struct {
	neurons, first, count int
	off, step             float64 // off is -1 or 0, and on is off + step = 1
}

func extentOf(spec *pb.LoadJob) extent {
	e := extent{neurons: int(spec.Neurons), first: int(spec.First), count: int(spec.Count), off: -1, step: 2}
	if spec.Units == pb.Units_UNITS_BINARY {
		e.off, e.step = 0, 1
	}
	return e
}

func (e extent) owns(neuron int) bool { return uint(neuron-e.first) < uint(e.count) }

// value is what a neuron is in a lane, given the lanes in which it is on.
func (e extent) value(on uint64, lane int) float64 { return e.off + e.step*float64(on>>lane&1) }

// Load builds a shard from what the coordinator feeds to the link.
func Load(spec *pb.LoadJob, link *round.Link) *Shard {
	s, e := &Shard{spec: spec}, extentOf(spec)
	if spec.Input {
		s.input = readValues[float64](link, e.count)
	}
	if spec.Thresholds {
		s.thresholds = readValues[float64](link, e.count)
	}
	var generator rule.Generator
	var own *rule.Table
	if layout.FedWholePatterns(spec) {
		whole := rule.ReadTable(spec.Segments, 0, e.neurons, link.Read, link.Parallel)
		own, generator = whole.Part(e.first, e.count), rule.FromPatterns(spec.Rule, whole, link.Read)
	} else {
		own = rule.ReadTable(spec.Segments, e.first, e.count, link.Read, link.Parallel)
	}
	if spec.Gaussian != nil {
		generator = rule.Gaussian(e.neurons, spec.Gaussian.Symmetry, spec.Seed)
	}

	switch spec.Layout {
	case pb.Layout_LAYOUT_FACTORED:
		s.patterns = loadFactored(e, own, spec.Rule, link)
		s.rows = s.patterns
	case pb.Layout_LAYOUT_SPARSE:
		s.rows = loadSparse(e, spec, generator, link)
	default:
		s.rows = loadDense(e, spec.Arithmetic, generator, link)
	}
	if own.Patterns == 0 {
		s.patterns = nil
	} else if s.patterns == nil {
		s.patterns = loadFactored(e, own, pb.Rule_RULE_HEBB, link)
	}
	return s
}

func readValues[T raw.Number](link *round.Link, n int) []T {
	values := raw.Make[T](n)
	link.Read(raw.Bytes(values))
	return values
}

// Run is the program of one partition of a job. The shard is nil if the job names none.
func Run(start *pb.Start, shard *Shard, link *round.Link) (*pb.Result, error) {
	switch job := start.Job.GetKind().(type) {
	case *pb.Job_Discrete:
		result := runDiscrete(job.Discrete, start.Bounds, shard, link)
		return &pb.Result{Kind: &pb.Result_Discrete{Discrete: result}}, nil
	case *pb.Job_Euler:
		return runEuler(job.Euler, start.Bounds, shard, link), nil
	case *pb.Job_Criteria:
		return runCriteria(job.Criteria, start.Bounds, shard, link), nil
	case *pb.Job_Storkey:
		learnStorkey(start.Bounds, shard, link)
		return &pb.Result{}, nil
	}
	return nil, errors.New("this node does not know that kind of job; run one release on all processes")
}

// Bytes is the memory that the shard takes, at most.
func (s *Shard) Bytes() uint64 { return layout.ShardBytes(s.spec) }
