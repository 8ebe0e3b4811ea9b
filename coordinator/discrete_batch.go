package coordinator

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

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
