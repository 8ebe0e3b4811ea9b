package partition

import (
	"math/bits"

	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// quenchLimit bounds the plain sweeps that follow an anneal.
const quenchLimit = 1000

// A schedule makes one sweep of the live runs on every partition, and returns each partition's tally of it.
type schedule interface {
	sweep() [][]uint64
}

// discrete is one partition of a batch of discrete runs.
type discrete struct {
	extent
	job      *pb.DiscreteJob
	settings *pb.RecallSettings
	kind     pb.Schedule
	bounds   []uint32
	shard    *Shard
	link     *round.Link
	view     sweeper
	cutter   *cutter
	judge    *judge
	tracer   *tracer // nil unless flips are traced
	recorder *gauge  // nil unless energies are recorded

	current int    // the sweep that is being made, from 1
	live    uint64 // the runs that have not ended; the others are frozen
	moved   uint64 // the lanes in which an own neuron has flipped in this sweep
	ends    []*pb.Run
	flips   [maxRuns]uint64 // of own neurons, in each run

	tile            tile
	visited, places [tileSize]uint32
	changed         [tileSize]uint64
	visits          int // since the last pause
}

// runDiscrete makes the runs. All partitions reach the same verdicts from the same tallies, so they stop together.
func runDiscrete(job *pb.DiscreteJob, bounds []uint32, shard *Shard, link *round.Link) *pb.DiscreteResult {
	d := &discrete{
		extent: extentOf(shard.spec), job: job, settings: job.Settings, kind: plainSchedule(job.Settings, link.Parts),
		bounds: bounds, shard: shard, link: link, cutter: newCutter(job, shard), live: allLanes(len(job.Runs)),
	}
	for _, run := range job.Runs {
		d.ends = append(d.ends, &pb.Run{Run: run, Outcome: pb.Outcome_OUTCOME_LIMIT})
	}
	state := raw.Make[uint64](d.count)
	toLanes(state, job.States)
	d.view = d.open(shard.rows, state)
	d.startWatching()

	if d.settings.Sweeps > 0 {
		d.current = 1
		d.setNoise()
		if len(d.settings.Order) > 0 {
			newWindows(d).visitGiven(d.settings.Order)
			d.tracer.flush()
		}
		if d.kind == pb.Schedule_SCHEDULE_FREE {
			runFree(d)
		} else {
			d.runInStep()
		}
	}
	for lane, end := range d.ends {
		end.Flips = d.flips[lane]
	}
	return &pb.DiscreteResult{Runs: d.ends, Measurement: d.measureEnds()}
}

// plainSchedule replaces a schedule by a simpler one that is equal to it.
func plainSchedule(settings *pb.RecallSettings, parts int) pb.Schedule {
	switch kind := settings.Schedule; {
	case kind == pb.Schedule_SCHEDULE_UNSPECIFIED,
		parts == 1 && (kind == pb.Schedule_SCHEDULE_STALE || kind == pb.Schedule_SCHEDULE_FREE):
		return pb.Schedule_SCHEDULE_SEQUENTIAL
	case kind == pb.Schedule_SCHEDULE_PARTIAL && settings.Fraction == 1:
		return pb.Schedule_SCHEDULE_SYNCHRONOUS
	default:
		return kind
	}
}

// open makes a view of some rows, which takes over the state. All partitions do so at the same point.
func (d *discrete) open(r rows, state []uint64) sweeper {
	v, greetings := r.open(batch{d.bounds, d.link.Index, len(d.job.Runs), state, d.cutter.rests[0]})
	received := d.link.Exchange(greetings, nil)
	for p := range d.link.Peers {
		v.meet(p, received[p].Data)
	}
	return v
}

// runInStep runs the schedules in which all partitions are in the same sweep.
func (d *discrete) runInStep() {
	d.judge = newJudge(d)
	var s schedule
	switch d.kind {
	case pb.Schedule_SCHEDULE_SEQUENTIAL:
		s = newSerial(d)
	case pb.Schedule_SCHEDULE_SHUFFLED, pb.Schedule_SCHEDULE_RANDOM:
		s = newWindows(d)
	default:
		b := newBarrier(d)
		defer b.catchUp()
		s = b
	}
	limit := int(d.settings.Sweeps)
	if len(d.job.Anneal) > 0 {
		limit += quenchLimit
	}
	for ; d.live != 0; d.current, d.moved = d.current+1, 0 {
		d.link.Step()
		d.setNoise()
		ended := d.judge.verdicts(s.sweep())
		if d.current == limit {
			ended = d.live
		}
		for lane := range each(ended) {
			d.ends[lane].Sweeps = uint32(d.current)
		}
		d.tracer.flush()
		d.sample(ended)
		d.live &^= ended
	}
}

// hot reports whether this sweep has noise, so that a quiet one proves nothing.
func (d *discrete) hot() bool { return d.cutter.heat != 0 || d.cutter.kicks != nil }

// setNoise readies the cutter for this sweep. Noise is keyed by seed, run, sweep and place.
func (d *discrete) setNoise() {
	key, perField := random.New(d.settings.Seed, random.Noise), d.shard.spec.Divisor/d.step
	if stairs, sweeps := d.job.Anneal, int(d.settings.Sweeps); len(stairs) > 0 {
		if d.cutter.kicks = nil; d.current <= sweeps {
			first := int(d.job.Runs[0])
			temperature := stairs[(d.current-1)*len(stairs)/sweeps]
			d.cutter.kicks = &kicks{temperature * perField, key.With(first / maxRuns).With(d.current), uint32(first % maxRuns)}
		}
	} else if d.cutter.heat = d.settings.Temperature * perField; d.cutter.heat != 0 {
		for lane, run := range d.job.Runs {
			d.cutter.noise[lane] = key.With(int(run)).With(d.current)
		}
	}
}

// visit takes a tile of own neurons at their places, and returns the lanes in which any changes.
func (d *discrete) visit(neurons, places []uint32, lanes uint64, e effect, changed []uint64) uint64 {
	if d.visits += len(neurons); d.visits >= 16*tileSize {
		d.visits = 0
		d.link.Pause()
	}
	d.link.Updates += uint64(len(neurons) * bits.OnesCount64(lanes))
	d.tile = tile{neurons, places, lanes, e, d.cutter.forTile()}
	return d.view.visit(&d.tile, changed)
}

// visitRange takes a tile of own neurons from first on, each at the place of its number in the net.
func (d *discrete) visitRange(first int, lanes uint64, e effect, changed []uint64) uint64 {
	if lanes == 0 {
		clear(changed)
		return 0
	}
	for k := range changed {
		d.visited[k], d.places[k] = uint32(first+k), uint32(d.first+first+k)
	}
	return d.visit(d.visited[:len(changed)], d.places[:len(changed)], lanes, e, changed)
}

// sweepRange updates own neurons from first on, one at a time and in order. lanes gives the runs to visit in the tile
// that starts at i. flipped, if not nil, is told in which of them it changed.
func (d *discrete) sweepRange(first int, changed []uint64, lanes func(i int) uint64, flipped func(i int, moved uint64)) {
	for k := 0; k < len(changed); k += tileSize {
		part := changed[k:min(k+tileSize, len(changed))]
		moved := d.visitRange(first+k, lanes(first+k), toPublish, part)
		if moved != 0 {
			d.moved |= moved
			d.countRange(first+k, part)
		}
		if flipped != nil {
			flipped(first+k, moved)
		}
	}
}

// countRange counts flips of own neurons from first on, which the state already shows.
func (d *discrete) countRange(first int, changed []uint64) {
	if len(d.job.Anneal) > 0 {
		return
	}
	countLanes(&d.flips, changed)
	if d.moved |= anyLanes(changed); d.tracer == nil {
		return
	}
	state := d.view.state()[first:]
	for k, lanes := range changed {
		if neuron := uint32(d.first + first + k); lanes != 0 {
			d.tracer.note(flip{neuron, lanes, lanes & state[k]}, neuron)
		}
	}
}

// countFlip counts a committed flip of an own neuron.
func (d *discrete) countFlip(f flip, place uint32) {
	d.moved |= f.lanes
	for lane := range each(f.lanes) {
		d.flips[lane]++
	}
	d.tracer.note(f, place)
}

// restless returns those of the lanes in which some own neuron would change.
func (d *discrete) restless(lanes uint64) (found uint64) {
	for i := 0; i < d.count && found != lanes; i += tileSize {
		found |= d.visitRange(i, lanes&^found, reported, d.changed[:min(tileSize, d.count-i)])
	}
	return found
}

// stream works through the own neurons a span at a time, and sends each span's delta as soon as it is known. The last
// one is the marker, and carries the tally, which stream returns. pass is the peer that it gives the token to, if any.
func (d *discrete) stream(span func(first, n int) (changed []uint64), pending bool, tally func() []uint64, pass int) []uint64 {
	var sum []uint64
	for first, size := 0, d.view.deltaSpan(); first < d.count; first += size {
		changed, last := span(first, min(size, d.count-first)), first+size >= d.count
		var deltas [][]byte
		if pending || d.link.Parts > 1 {
			deltas = d.view.publish(first, changed, pending)
		}
		if pending {
			d.countRange(first, changed)
		}
		if last {
			sum = tally()
		}
		for p := range d.link.Peers {
			if last || len(deltas[p]) > 0 {
				d.link.Send(p, &pb.Delta{Data: deltas[p], Last: last, Tally: sum, Token: last && p == pass})
			}
		}
	}
	return sum
}

const nobody = -1

// absorb hands a peer's deltas to take, up to its marker, and returns its tally.
func (d *discrete) absorb(from int, reason round.Wait, take func(delta []byte)) []uint64 {
	for {
		delta := d.link.Receive(from, reason)
		if take(delta.Data); delta.Last {
			return delta.Tally
		}
	}
}
