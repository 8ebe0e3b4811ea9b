package partition

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// traceRows is the number of flips after which a frame is sent.
const traceRows = 8192

// tracer reports every flip with the energy after it. After each sweep all partitions make its flips again, one at a
// time in the order of their places, on a view of their own; so it works for any weights and any schedule in step.
// A nil tracer does nothing.
type tracer struct {
	d        *discrete
	ledger   sweeper
	energies []exact.Sum // this partition's share of each run's
	noted    flipWriter  // the own flips since the last flush, each followed by its place and passport
}

type placedFlip struct {
	flip
	place    uint32
	passport []uint64
}

func newTracer(d *discrete) *tracer {
	t := &tracer{d: d, ledger: d.open(d.shard.rows, slices.Clone(d.view.state())), noted: newFlipWriter(len(d.job.Runs))}
	for lane := range d.job.Runs {
		t.energies = append(t.energies, d.energy(t.ledger, lane))
	}
	return t
}

func (t *tracer) note(f flip, place uint32) {
	if t == nil {
		return
	}
	t.noted.write(f)
	t.noted.data = binary.LittleEndian.AppendUint32(t.noted.data, place)
	t.noted.data = append(t.noted.data, raw.Bytes(t.ledger.passport(int(f.at)-t.d.first))...)
}

// gather returns all partitions' flips since the last flush, in order.
func (t *tracer) gather() (flips []placedFlip) {
	runs, passportSize := len(t.d.job.Runs), 8*len(t.ledger.passport(0))
	for _, delta := range t.d.link.Exchange(t.d.link.ToAll(t.noted.data), nil) {
		for r := newFlipReader(delta.Data, runs); r.more(); {
			flips = append(flips, placedFlip{r.read(), binary.LittleEndian.Uint32(r.take(4)), raw.As[uint64](r.take(passportSize))})
		}
	}
	t.noted = newFlipWriter(runs)
	slices.SortFunc(flips, func(a, b placedFlip) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.lanes, b.lanes)) })
	return flips
}

// flush reports the flips that have been noted on any partition.
func (t *tracer) flush() {
	if t == nil {
		return
	}
	d, flips := t.d, t.gather()
	trace, energies := &pb.Trace{Sweep: uint32(d.current)}, &pb.Sums{}
	for k, f := range flips {
		for lane := range each(f.lanes) {
			t.replay(f, lane).AppendTo(energies)
			if d.link.Index == 0 {
				trace.Runs, trace.Neurons = append(trace.Runs, d.job.Runs[lane]), append(trace.Neurons, f.at)
				trace.On = append(trace.On, f.on>>lane&1 != 0)
			}
		}
		d.link.Pause()
		if len(energies.Lengths) >= traceRows || k == len(flips)-1 {
			frame := &pb.DiscreteFrame{Trace: trace, Measurement: &pb.Measurement{Energies: energies}}
			d.link.Emit(&pb.Frame{Kind: &pb.Frame_Discrete{Discrete: frame}})
			trace, energies = &pb.Trace{Sweep: uint32(d.current)}, &pb.Sums{}
		}
	}
}

// replay makes one lane's flip, and returns the share of the energy after it.
func (t *tracer) replay(f placedFlip, lane int) exact.Sum {
	d, energy, neuron := t.d, &t.energies[lane], int(f.at)
	var before exact.Sum
	t.ledger.addEnergy(&before, lane, neuron)
	energy.AddScaled(-1, before)
	t.ledger.turn(flip{f.at, 1 << lane, f.on & (1 << lane)}, f.passport)
	t.ledger.addEnergy(energy, lane, neuron)
	if rest := d.cutter.restOf(lane); rest != nil && d.owns(neuron) {
		energy.Add(rest[neuron-d.first] * (d.value(f.on, lane) - d.value(^f.on, lane)))
	}
	return *energy
}
