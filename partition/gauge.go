package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/exact"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// gauge measures a state that all partitions agree on.
type gauge struct {
	rows     sweeper
	patterns *factoredView // nil if the net has none; the same as rows if those are factored
}

// newGauge measures the state that a view shows. All partitions make one at the same point.
func (d *discrete) newGauge(v sweeper) *gauge {
	g := &gauge{rows: v}
	if factored, ok := v.(*factoredView); ok && d.shard.patterns != nil {
		g.patterns = factored
	} else if d.shard.patterns != nil {
		g.patterns = d.open(d.shard.patterns, slices.Clone(v.state())).(*factoredView)
	}
	return g
}

// startWatching opens the views that a trace or a record follows the runs with. They are apart from the schedule's,
// which may lag or run ahead.
func (d *discrete) startWatching() {
	if d.settings.Trace {
		d.tracer = newTracer(d)
	}
	if d.settings.Record.GetEnergy() {
		d.recorder = d.newGauge(d.open(d.shard.rows, slices.Clone(d.view.state())))
	}
	d.sample(0)
}

// follow brings a view up to the present state.
func (d *discrete) follow(v view) {
	changed := slices.Clone(v.state())
	toggle(changed, d.view.state())
	received := d.link.Exchange(v.publish(0, changed, true), nil)
	for p := range d.link.Peers {
		v.apply(received[p].Data)
	}
}

// sample records the live runs if that is due, and else those that have just ended.
func (d *discrete) sample(ended uint64) {
	record, lanes := d.settings.Record, ended
	if record == nil {
		return
	}
	if d.current%int(max(record.Every, 1)) == 0 {
		lanes = d.live
	}
	if lanes == 0 {
		return
	}
	frame := &pb.DiscreteFrame{Sweep: uint32(d.current), Measurement: &pb.Measurement{}}
	for lane := range each(lanes) {
		frame.Runs = append(frame.Runs, d.job.Runs[lane])
	}
	if g := d.recorder; g != nil {
		if d.follow(g.rows); g.patterns != nil && sweeper(g.patterns) != g.rows {
			d.follow(g.patterns)
		}
		frame.Measurement = d.measure(g, lanes)
	}
	if record.States {
		frame.Measurement.States = fromLanes(d.view.state(), lanes)
	}
	d.link.Emit(&pb.Frame{Kind: &pb.Frame_Discrete{Discrete: frame}})
}

func (d *discrete) measureEnds() *pb.Measurement {
	lanes, m := allLanes(len(d.job.Runs)), &pb.Measurement{}
	if len(d.job.Anneal) == 0 { // a problem computes its own cost
		m = d.measure(d.newGauge(d.view), lanes)
	}
	m.States = fromLanes(d.view.state(), lanes)
	return m
}

func (d *discrete) measure(g *gauge, lanes uint64) *pb.Measurement {
	m := &pb.Measurement{Energies: &pb.Sums{}}
	for lane := range each(lanes) {
		d.energy(g.rows, lane).AppendTo(m.Energies)
		if g.patterns != nil && d.link.Index == 0 {
			m.Nearest = append(m.Nearest, g.patterns.nearest(lane))
		}
		d.link.Pause()
	}
	return m
}

// energy is this partition's share of -1/2 s.Ws + (thresholds - input).s, in the scale of the rows.
func (d *discrete) energy(v view, lane int) (sum exact.Sum) {
	v.addEnergy(&sum, lane, everywhere)
	for i, rest := range d.cutter.restOf(lane) {
		sum.Add(rest * d.value(v.state()[i], lane))
	}
	return sum
}
