package coordinator

import (
	"context"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/layout"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// discreteRuns is the discrete runs of one call. Run r is repeat r % repeats of probe r / repeats.
type discreteRuns struct {
	kind       string
	net        *net
	execution  *pb.Execution
	whole      bool // see demand
	settings   *pb.RecallSettings
	anneal     []float64
	begin, end int
	repeats    int
	flip       float64
	inputs     int                // the different held inputs of the probes
	probes     func() probeReader // called for each batch; nil for random starts
}

// probe is where a run starts.
type probe struct {
	state bitvec.Vector
	known bitvec.Vector // the neurons that are held, if it has any length
	input []float64     // in place of the net's, if not nil; the same slice if it is the same for all
}

type probeReader func(index int) (probe, error)

// discreteOutput is one of: the ends of some runs, some samples, or a trace. states has the runs' or the samples'.
type discreteOutput struct {
	runs           []*pb.Run
	samples        []*pb.Sample
	trace          *pb.Trace
	starts, states []bitvec.Vector
}

func (r *discreteRuns) ordered() bool {
	return r.settings.Schedule == pb.Schedule_SCHEDULE_SHUFFLED || r.settings.Schedule == pb.Schedule_SCHEDULE_RANDOM
}

// largestBatch keeps a batch's states, overlaps, orders and inputs within bounds. It does not depend on the cluster.
func (r *discreteRuns) largestBatch() int {
	runs := min(layout.MaxRuns, (1<<27)/r.net.neurons(), (1<<22)/(r.net.patterns()+1))
	if r.ordered() && r.repeats > 1 || r.inputs > 1 {
		runs = min(runs, (1<<23)/r.net.neurons())
	}
	return max(1, min(runs, r.end-r.begin))
}

// batches returns the number of batches, and a function for the first run of each and the end of the last. Each thread
// gets equally many, which are as large as that allows.
func (r *discreteRuns) batches(l *lease) (int, func(batch int) int) {
	const worthSharing = 1 << 13 // neurons in all runs
	size, total := r.largestBatch(), r.end-r.begin
	watched := r.settings.Trace || r.settings.Record != nil // the order of their rows follows the batches
	lockstep := r.net.Layout == pb.Layout_LAYOUT_SPARSE && r.settings.Temperature == 0 && (!r.ordered() || r.repeats == 1)
	shared := !watched && !lockstep && total*r.net.neurons() >= worthSharing
	ring := len(l.pieces) > 1
	if ring && shared && r.net.Layout == pb.Layout_LAYOUT_FACTORED && total < 16*size {
		// A node idles for about one batch's turn, and these rows gain little from the second half of a batch.
		size = min(size, layout.MaxRuns/2)
	}
	if side := l.threads; shared {
		if ring {
			side = l.width
		}
		count := (total + side*size - 1) / (side * size) * side
		size = (total + count - 1) / count
	}
	origin, end, last := r.begin, r.end, 0
	switch short := size / 4; {
	case len(r.anneal) > 0: // a batch stays within a block of runs
		for size = min(2*size-1, layout.MaxRuns); size&(size-1) != 0; {
			size &= size - 1
		}
		origin = r.begin / size * size
	case shared && ring && short > 0: // nodes idle while the first batch and the last go round, so those are short
		origin, end, last = origin+short-size, end-short, 1
	}
	count := (end-origin+size-1)/size + last
	return count, func(batch int) int {
		if batch == count {
			return r.end
		}
		return min(max(origin+batch*size, r.begin), end)
	}
}

// runDiscrete makes the runs, and hands their output to consume in order.
func (c *Coordinator) runDiscrete(ctx context.Context, r *discreteRuns, consume func(discreteOutput) error) (*pb.Summary, error) {
	const heldBits = 1 << 30 // of the states of all batches that are under way
	largest := r.largestBatch()
	batch := layout.Batch{Settings: r.settings, Runs: largest, Orders: 1, Inputs: min(max(r.inputs, 1), largest)}
	if r.ordered() {
		batch.Orders = min(r.repeats, largest)
	}
	l, err := c.occupy(ctx, demand{
		kind: r.kind, net: r.net, execution: r.execution, whole: r.whole,
		batches:    min(r.end-r.begin, max(heldBits/(largest*r.net.neurons())/4, 2)),
		batchBytes: batch.Bytes,
	})
	if err != nil {
		return nil, err
	}
	defer l.release()
	names, err := c.names.of(r.net)
	if err != nil {
		return nil, err
	}
	count, bound := r.batches(l)
	err = inOrder(ctx, count, l.width, func(ctx context.Context, batch int, emit func(discreteOutput) error) error {
		b := discreteBatch{r, l, names}
		jobs, starts, err := b.jobs(bound(batch), bound(batch+1))
		if err != nil {
			return err
		}
		results, err := l.run(ctx, jobs, func(frames []*pb.Frame) error { return emit(b.frame(frames)) })
		if err != nil {
			return err
		}
		out := b.ends(results)
		out.starts = starts
		c.metrics.runs.WithLabelValues(r.kind).Add(float64(len(out.runs)))
		return emit(out)
	}, consume)
	return l.summary(), err
}
