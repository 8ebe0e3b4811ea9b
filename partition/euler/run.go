package euler

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// run is one run's share of a partition. Its slices cover the partition's own neurons.
type run struct {
	*batch
	index   int   // in the batch
	lanes   []int // of the view; the first holds v
	u, v, h []float32
	bias    []float32 // input less threshold, or nil
	noise   random.Key
	adapter adapter
	delays  *delays // or nil

	flags    [tallyWords]bool // of the last step
	restless int              // the neuron that was last seen to move
	quiet    int              // steps in a row in which no neuron of any partition moved
	energy   exact.Sum
	end      *pb.ContinuousRun
}

func (b *batch) newRun(index int, net Net) *run {
	settings := b.job.Settings
	r := &run{
		batch: b, index: index, u: raw.Make[float32](b.count), h: raw.Make[float32](b.count),
		end: &pb.ContinuousRun{Run: b.job.FirstRun + uint64(index)},
	}
	width := layout.Lanes(settings, b.neurons)
	for lane := range width {
		r.lanes = append(r.lanes, index*width+lane)
	}
	r.v, r.noise, r.flags[moving] = b.view.own(r.lanes[0]), r.key(random.Noise), true

	copy(r.u, r.pick(b.job.Starts))
	start := r.key(random.Start)
	for i := range r.u {
		r.u[i] += float32(b.job.Centre + b.job.Spread*(2*start.Uniform(uint64(b.first+i))-1))
	}
	if input := r.pick(b.job.Inputs); input != nil || net.Input != nil || net.Thresholds != nil {
		r.bias = raw.Make[float32](b.count)
		if copy(r.bias, input) == 0 {
			for i, y := range net.Input {
				r.bias[i] = float32(y)
			}
		}
		for i, threshold := range net.Thresholds {
			r.bias[i] -= float32(threshold)
		}
	}
	r.adapter = newAdapter(r)
	if width > 1 {
		r.delays = newDelays(r)
	}
	r.activate(0)
	return r
}

func (r *run) key(purpose random.Purpose) random.Key {
	return random.New(r.job.Settings.Seed, purpose).With(int(r.end.Run))
}

// pick is this run's row of none, one for all, or one for each.
func (r *run) pick(rows [][]byte) []float32 {
	if len(rows) == 0 {
		return nil
	}
	return raw.As[float32](rows[r.index%len(rows)])
}

func (r *run) ended() bool { return r.end.Outcome != pb.Outcome_OUTCOME_UNSPECIFIED }

func (r *run) tally(words []uint64) {
	for w, set := range r.flags {
		if set {
			words[w] |= 1 << r.index
		}
	}
}

// turn is what a run does between two barriers.
func (r *run) turn(step int, now pace, tally [tallyWords]uint64, sampled bool) {
	r.adapter.exchanged()
	r.end.Steps, r.end.Outcome = uint32(step), r.verdict(step, tally)
	r.view.field(r.lanes[0], r.h)
	if sampled || r.ended() && (r.job.Grid == nil || r.job.Settings.RecordEvery > 0) {
		r.measure(now)
	}
	if !r.ended() {
		r.advance(step, now)
		r.activate(step + 1)
	}
}

func (r *run) verdict(step int, tally [tallyWords]uint64) pb.Outcome {
	if r.quiet++; tally[moving]>>r.index&1 != 0 {
		r.quiet = 0
	}
	switch {
	case tally[diverged]>>r.index&1 != 0:
		return pb.Outcome_OUTCOME_DIVERGED
	case r.quiet > int(r.job.Settings.GetDelay()), r.atGoal(step):
		return pb.Outcome_OUTCOME_FIXED_POINT
	case step == int(r.job.Settings.Steps):
		return pb.Outcome_OUTCOME_LIMIT
	}
	return pb.Outcome_OUTCOME_UNSPECIFIED
}

// advance moves u by one step, from the view's fields in h.
func (r *run) advance(step int, now pace) {
	if r.delays != nil {
		r.delays.field(r.h)
	}
	if r.bias != nil {
		kernel.Mix(r.h, r.scale, r.h, 1, r.bias, 0)
	} else if r.scale != 1 {
		kernel.Mix(r.h, r.scale, r.h, 0, r.u, 0)
	}
	if r.adapter.push(step, &now); r.holds() {
		r.u[0], r.h[0] = 0, 0 // at rest
	}
	r.flags[moving] = !now.steady || r.moves(now)
	if now.sigma > 0 {
		kernel.AddNormal(r.h, now.sigma, r.noise.With(step), r.first)
	}
	if fraction := r.job.Settings.Fraction; r.decays != nil || fraction > 0 && fraction < 1 {
		r.oneByOne(step, &now)
	}
	low, high := float32(math.Inf(-1)), float32(math.Inf(1))
	if r.job.Low < r.job.High {
		low, high = float32(r.job.Low), float32(r.job.High)
	}
	if largest := kernel.Integrate(r.u, r.h, now.dt, now.decay, low, high); !(largest <= math.MaxFloat32) {
		r.flags[diverged] = true
		for i, u := range r.u {
			if math.IsNaN(float64(u)) {
				r.u[i] = 0
			}
		}
	}
}

// oneByOne turns h into du/dt, with each neuron's own decay, and zero for those that skip this step.
func (r *run) oneByOne(step int, now *pace) {
	fraction, skips := r.job.Settings.Fraction, r.key(random.Fraction).With(step)
	for i, u := range r.u {
		r.h[i] -= r.decay(i, *now) * u
		if fraction > 0 && skips.Uniform(uint64(r.first+i)) >= fraction {
			r.h[i] = 0
		}
	}
	now.decay = 0
}

func (r *run) decay(i int, now pace) float32 {
	if r.decays != nil {
		return r.decays[i]
	}
	return now.decay
}

// moves reports whether some neuron is not at rest. It starts with the last that was not, so it is seldom long.
func (r *run) moves(now pace) bool {
	tolerance := float32(r.job.Settings.GetTolerance())
	saturated := activations[r.job.Settings.Activation].saturation / now.gain
	for range r.count {
		i := r.restless
		u, h, decay := r.u[i], r.h[i], r.decay(i, now)
		if u < 0 {
			u, h = -u, -h
		}
		drift := h - decay*u
		// Past a step of tau, u overshoots the h tau that it heads for, and may leave saturation.
		stays := u >= saturated && h >= decay*saturated && now.dt*decay <= 1
		if !stays && !(max(drift, -drift) <= tolerance*max(1, decay*u)) {
			return true
		}
		if r.restless++; r.restless == r.count {
			r.restless = 0
		}
	}
	return false
}

// activate sets the v that holds after so many steps.
func (r *run) activate(step int) {
	if !r.adapter.activate(step) {
		activations[r.job.Settings.Activation].apply(r.v, r.u, scheduled(r.job.Settings, step).gain)
	}
	if r.holds() {
		r.v[0] = 1
	}
	if r.delays != nil {
		r.delays.publish(step)
	}
}

// holds reports whether the first own neuron is held on.
func (r *run) holds() bool { return r.first == 0 && r.job.Grid.GetHoldFirst() }
