package coordinator

import (
	"context"
	"math"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// continuousRuns is the continuous runs of one call.
type continuousRuns struct {
	kind       string
	net        *net
	execution  *pb.Execution
	whole      bool         // see demand
	job        *pb.EulerJob // of the whole net, without runs
	begin, end int
	// rows, if not nil, is called for each batch. Its result gives a run's starting potentials and its input, or nil for
	// the job's.
	rows func() func(run int) (start, input []float32, err error)
}

// continuousOutput is the ends of some runs, or some samples.
type continuousOutput struct {
	runs        []*pb.ContinuousRun
	activations [][]float32 // of the runs
	samples     []*pb.EnergySample
	adapted     *pb.Adapted // with samples
}

// gridNet is the net of jobs that carry their grid rows.
func gridNet(grid *pb.GridRows) *net {
	n := passingCopy(nil, &pb.Manifest{Spec: &pb.NetSpec{Neurons: grid.Lines * grid.Columns}, Divisor: 1})
	n.rowless = true
	return n
}

// largestBatch does not depend on the cluster. Runs on grid rows share no weights, so theirs only need fit the cache.
func (r *continuousRuns) largestBatch() int {
	held := 1 << 22 // activations
	if r.job.Grid != nil {
		held = 1 << 14
	}
	return max(1, min(layout.MaxRuns, r.end-r.begin, held/(r.net.neurons()*layout.Lanes(r.job.Settings, r.net.neurons()))))
}

// runContinuous makes the runs, and hands their output to consume in order.
func (c *Coordinator) runContinuous(ctx context.Context, r *continuousRuns, consume func(continuousOutput) error) (*pb.Summary, error) {
	const (
		heldValues = 1 << 24 // of the states of all batches that are under way
		smallNet   = 1024    // neurons, of which a step is too short to share among threads
	)
	size, total := r.largestBatch(), r.end-r.begin
	l, err := c.occupy(ctx, demand{
		kind: r.kind, net: r.net, execution: r.execution, whole: r.whole, unit: int(r.job.Grid.GetColumns()),
		batches:    min(total, max(heldValues/(size*r.net.neurons()), 2)),
		batchBytes: func(load *pb.LoadJob) uint64 { return layout.EulerBytes(load, r.job, size) },
	})
	if err != nil {
		return nil, err
	}
	defer l.release()
	if r.net.neurons() <= smallNet && len(l.pieces) == 1 && r.job.Settings.RecordEvery == 0 { // samples follow the batches
		size = max(1, min(size, (total+l.threads-1)/l.threads))
	}
	err = inOrder(ctx, (total+size-1)/size, l.width, func(ctx context.Context, batch int, emit func(continuousOutput) error) error {
		begin := r.begin + batch*size
		jobs, err := r.jobs(l.bounds, begin, min(begin+size, r.end))
		if err != nil {
			return err
		}
		results, err := l.run(ctx, jobs, func(frames []*pb.Frame) error { return emit(joinSamples(frames)) })
		if err != nil {
			return err
		}
		out := joinEnds(results)
		c.metrics.runs.WithLabelValues(r.kind).Add(float64(len(out.runs)))
		return emit(out)
	}, consume)
	return l.summary(), err
}

// jobs cuts a batch into partitions.
func (r *continuousRuns) jobs(bounds []uint32, begin, end int) ([]*pb.Job, error) {
	whole := r.job
	starts, inputs := whole.Starts, whole.Inputs
	if r.rows != nil {
		read := r.rows()
		for run := begin; run < end; run++ {
			start, input, err := read(run)
			if err != nil {
				return nil, err
			}
			if start != nil {
				starts = append(starts, raw.Bytes(start))
			}
			if input != nil {
				inputs = append(inputs, raw.Bytes(input))
			}
		}
	}
	jobs := make([]*pb.Job, len(bounds)-1)
	for p := range jobs {
		cut := func(rows ...[]byte) (own [][]byte) {
			for _, row := range rows {
				own = append(own, row[4*bounds[p]:4*bounds[p+1]])
			}
			return own
		}
		job := &pb.EulerJob{
			Settings: whole.Settings, FirstRun: uint64(begin), Runs: uint32(end - begin), Starts: cut(starts...), Inputs: cut(inputs...),
			Centre: whole.Centre, Spread: whole.Spread, Low: whole.Low, High: whole.High, Grid: whole.Grid, Adapter: whole.Adapter,
			Potentials: whole.Potentials,
		}
		if whole.Decays != nil {
			job.Decays = cut(whole.Decays)[0]
		}
		jobs[p] = &pb.Job{Kind: &pb.Job_Euler{Euler: job}}
	}
	return jobs, nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// joinSamples leaves out energies that are not finite.
func joinSamples(frames []*pb.Frame) continuousOutput {
	sums := make([]*pb.Sums, len(frames))
	for p, frame := range frames {
		sums[p] = frame.GetEuler().Energies
	}
	first, out := frames[0].GetEuler(), continuousOutput{adapted: joinAdapted(frames)}
	for k, energy := range exact.Totals(sums) {
		if isFinite(energy) {
			out.samples = append(out.samples, &pb.EnergySample{Run: first.Runs[k], Step: first.Step, Energy: energy})
		}
	}
	return out
}

func joinAdapted(frames []*pb.Frame) *pb.Adapted {
	adapted := &pb.Adapted{Step: frames[0].GetEuler().Step}
	for _, frame := range frames {
		adapted.Values = append(adapted.Values, frame.GetEuler().Adapted...)
	}
	return adapted
}

func joinEnds(results []*pb.Result) continuousOutput {
	runs, sums := results[0].GetEuler().Runs, make([]*pb.Sums, len(results))
	activations := make([][]float32, len(runs))
	for p, result := range results {
		sums[p] = result.GetEuler().Energies
		for k, own := range result.GetEuler().Activations {
			activations[k] = append(activations[k], raw.As[float32](own)...)
		}
	}
	for k, energy := range exact.Totals(sums) {
		if isFinite(energy) {
			runs[k].Energy = &energy
		}
	}
	return continuousOutput{runs: runs, activations: activations}
}
