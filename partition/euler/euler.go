// Package euler is the one loop of continuous dynamics: Euler steps on one partition, under the barrier. A layout
// gives it fields, and an adapter may change coefficients or rows as it goes.
//
// All arithmetic is float32, and no sum depends on the partitions, the batch or the threads.
package euler

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Net is one partition's share of a net.
type Net struct {
	Rows              Rows
	Divisor           float64   // the true weights are the rows divided by this
	Input, Thresholds []float64 // of the partition's neurons, or nil
}

// place is where a partition stands in its job.
type place struct {
	*round.Link
	bounds                []uint32
	first, count, neurons int
}

func newPlace(link *round.Link, bounds []uint32) place {
	first := int(bounds[link.Index])
	return place{link, bounds, first, int(bounds[link.Index+1]) - first, int(bounds[link.Parts])}
}

// batch is the runs of a job.
type batch struct {
	place
	job    *pb.EulerJob
	view   view
	scale  float32   // of the view's fields
	decays []float32 // or nil
	runs   []*run
}

// Run makes a job's runs on a net. The bounds are each partition's first neuron, and last the number of neurons.
func Run(job *pb.EulerJob, bounds []uint32, net Net, link *round.Link) *pb.Result {
	b := newBatch(job, newPlace(link, bounds), net)
	b.loop()
	return b.result()
}

func newBatch(job *pb.EulerJob, at place, net Net) *batch {
	b := &batch{place: at, job: job, scale: float32(1 / net.Divisor), decays: raw.As[float32](job.Decays)}
	b.view = net.Rows.open(at, int(job.Runs)*layout.Lanes(job.Settings, at.neurons))
	for index := range int(job.Runs) {
		b.runs = append(b.runs, b.newRun(index, net))
	}
	return b
}

// The words of a tally. Each has a bit for each run of the batch.
const (
	moving = iota
	diverged
	tallyWords
)

// loop makes the steps. Each is, in order: the barrier, at which activations and tallies are exchanged; then for each
// run the adapter's turn, the verdict, the fields, the energy if it is wanted, and unless the run has ended the new u
// and v. All partitions reach a verdict from the same tallies, so they end a run at the same step.
func (b *batch) loop() {
	live := slices.Clone(b.runs)
	var lanes []int
	for step := 0; len(live) > 0; step++ {
		lanes = lanes[:0]
		own := make([]uint64, tallyWords)
		for _, r := range live {
			lanes = append(lanes, r.lanes...)
			r.tally(own)
		}
		var all [tallyWords]uint64
		for _, delta := range b.view.exchange(lanes, own) {
			for w := range all {
				all[w] |= delta.Tally[w]
			}
		}
		b.view.prepare(lanes)
		every := int(b.job.Settings.RecordEvery)
		sampled := every > 0 && step%every == 0
		now := scheduled(b.job.Settings, step)
		b.share(len(live), len(live)*b.count*elementWork, func(from, to int) {
			for _, r := range live[from:to] {
				r.turn(step, now, all, sampled)
			}
		})
		if every > 0 {
			b.sample(step, live, sampled)
		}
		if live = slices.DeleteFunc(live, (*run).ended); len(live) > 0 {
			b.Updates += uint64(len(live) * b.count)
			b.Step()
		}
		if step%32 == 0 || b.count > 512 && (b.job.Grid == nil || b.count > 1<<14) {
			b.Pause()
		}
	}
}

// sample emits the energies of the runs that have just ended, or of all.
func (b *batch) sample(step int, live []*run, all bool) {
	frame := &pb.EulerFrame{Step: uint32(step), Energies: &pb.Sums{}}
	for _, r := range live {
		if all || r.ended() {
			frame.Runs = append(frame.Runs, r.end.Run)
			r.energy.AppendTo(frame.Energies)
		}
	}
	if len(frame.Runs) > 0 {
		frame.Adapted = b.runs[0].adapter.reached()
		b.Emit(&pb.Frame{Kind: &pb.Frame_Euler{Euler: frame}})
	}
}

func (b *batch) result() *pb.Result {
	result := &pb.EulerResult{Energies: &pb.Sums{}, Adapted: b.runs[0].adapter.reached()}
	for _, r := range b.runs {
		result.Runs = append(result.Runs, r.end)
		final := r.v
		if b.job.Potentials {
			final = r.u
		}
		result.Activations = append(result.Activations, raw.Bytes(final))
		r.energy.AppendTo(result.Energies)
	}
	return &pb.Result{Kind: &pb.Result_Euler{Euler: result}}
}
