package coordinator

import (
	"context"
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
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
	shared := !watched && total*r.net.neurons() >= worthSharing && (r.net.Layout != pb.Layout_LAYOUT_SPARSE || r.settings.Temperature > 0)
	ring := len(l.pieces) > 1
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

// discreteBatch cuts a batch's input into partitions, and joins their output.
type discreteBatch struct {
	*discreteRuns
	lease *lease
	names names
}

func (b discreteBatch) jobs(begin, end int) ([]*pb.Job, []bitvec.Vector, error) {
	read := func(int) (probe, error) { return probe{}, nil }
	if b.probes != nil {
		read = b.probes()
	}
	var (
		probes  []probe
		starts  []bitvec.Vector
		runs    []uint64
		repeats []uint32
	)
	for run := begin; run < end; run++ {
		p, err := read(run / b.repeats)
		if err != nil {
			return nil, nil, err
		}
		if p.state.Len() == 0 {
			p.state = rule.RandomBits(random.New(b.settings.Seed, random.Start).With(run), 0, 0, b.net.neurons())
		}
		p.state = damage(p.state, p.known, b.flip, random.New(b.settings.Seed, random.Damage).With(run))
		probes, starts = append(probes, p), append(starts, p.state)
		runs, repeats = append(runs, uint64(run)), append(repeats, uint32(run%b.repeats))
	}
	jobs := make([]*pb.Job, len(b.lease.pieces))
	for k, piece := range b.lease.pieces {
		first, count := int(piece.key.first), int(piece.key.count)
		job := &pb.DiscreteJob{Settings: b.settings, Runs: runs, Repeats: repeats, Anneal: b.anneal}
		for _, p := range probes {
			job.States = append(job.States, p.state.Slice(first, count).Bytes())
			if p.known.Len() > 0 {
				job.Known = append(job.Known, p.known.Slice(first, count).Bytes())
			}
			if p.input != nil {
				job.Inputs = append(job.Inputs, raw.Bytes(p.input[first:first+count]))
			}
		}
		if job.Inputs != nil && &probes[0].input[0] == &probes[len(probes)-1].input[0] {
			job.Inputs = job.Inputs[:1]
		}
		jobs[k] = &pb.Job{Kind: &pb.Job_Discrete{Discrete: job}}
	}
	return jobs, starts, nil
}

// damage turns over round(share * N) different neurons, by Floyd's sampling. Held neurons keep their values.
func damage(state, held bitvec.Vector, share float64, key random.Key) bitvec.Vector {
	n := state.Len()
	if share == 0 {
		return state
	}
	turned := bitvec.New(n)
	words := turned.Words()
	for last := n - int(math.RoundToEven(share*float64(n))); last < n; last++ {
		i := key.Below(uint64(last), last+1)
		i += (last - i) & -int(words[i>>6]>>(i&63)&1) // last, if i is taken; a branch here is often mispredicted
		words[i>>6] |= 1 << (i & 63)
	}
	for w, word := range held.Words() {
		words[w] &^= word
	}
	for w, word := range state.Words() {
		words[w] ^= word
	}
	return turned
}

// measured is a measurement joined over the partitions.
type measured struct {
	energies []float64
	nearest  []*pb.Nearest
	states   []bitvec.Vector
}

func (b discreteBatch) join(shares []*pb.Measurement) (m measured) {
	sums := make([]*pb.Sums, len(shares))
	for p, share := range shares {
		sums[p] = share.GetEnergies()
	}
	m.energies = exact.Totals(sums)
	for k := range m.energies {
		m.energies[k] /= b.net.Divisor
	}
	for _, nearest := range shares[0].GetNearest() {
		m.nearest = append(m.nearest, b.names.annotate(nearest))
	}
	for k := range shares[0].GetStates() {
		state := bitvec.New(b.net.neurons())
		for p, piece := range b.lease.pieces {
			state.Paste(int(piece.key.first), bitvec.FromBytes(int(piece.key.count), shares[p].States[k]))
		}
		m.states = append(m.states, state)
	}
	return m
}

func (m measured) at(k int) (energy float64, nearest *pb.Nearest) {
	if k < len(m.energies) {
		energy = m.energies[k]
	}
	if k < len(m.nearest) {
		nearest = m.nearest[k]
	}
	return energy, nearest
}

func (b discreteBatch) frame(frames []*pb.Frame) discreteOutput {
	shares := make([]*pb.Measurement, len(frames))
	for p, frame := range frames {
		shares[p] = frame.GetDiscrete().GetMeasurement()
	}
	first, m := frames[0].GetDiscrete(), b.join(shares)
	if first.Trace != nil {
		first.Trace.Energies = m.energies
		return discreteOutput{trace: first.Trace}
	}
	out := discreteOutput{states: m.states}
	for k, run := range first.Runs {
		sample := &pb.Sample{Run: run, Sweep: first.Sweep}
		sample.Energy, sample.Nearest = m.at(k)
		out.samples = append(out.samples, sample)
	}
	return out
}

func (b discreteBatch) ends(results []*pb.Result) discreteOutput {
	shares, runs := make([]*pb.Measurement, len(results)), results[0].GetDiscrete().Runs
	var staleness *pb.Staleness
	for p, result := range results {
		shares[p] = result.GetDiscrete().Measurement
		if seen := result.GetDiscrete().Runs[0].Staleness; seen != nil {
			staleness = &pb.Staleness{
				Total: staleness.GetTotal() + seen.Total, Count: staleness.GetCount() + seen.Count, Most: max(staleness.GetMost(), seen.Most),
			}
		}
	}
	m := b.join(shares)
	for k, run := range runs {
		for _, result := range results[1:] {
			share := result.GetDiscrete().Runs[k]
			run.Flips, run.Sweeps = run.Flips+share.Flips, max(run.Sweeps, share.Sweeps)
		}
		run.Energy, run.Nearest = m.at(k)
		run.Staleness = staleness
	}
	return discreteOutput{runs: runs, states: m.states}
}
