package partition

import (
	"math"
	"sync"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// cutter makes each run's cuts. There is one discrete neuron, which is on if its field reaches its cut: inputs,
// thresholds, heat, Metropolis updates and held neurons only move the cut. Cuts are in the scale of the rows.
type cutter struct {
	rests [][]float64 // one for all runs or one for each: threshold less input, or nil if zero
	held  []uint64    // nil, or for each own neuron the lanes in which it must not change

	heat  float64 // the heat bath's T / (on - off), or 0
	noise [maxRuns]random.Key
	kicks *kicks // nil unless this sweep makes Metropolis updates, which are for dense and sparse rows and shared cuts
}

func newCutter(job *pb.DiscreteJob, shard *Shard) *cutter {
	c := &cutter{rests: [][]float64{shard.rest(shard.input)}}
	if len(job.Inputs) > 0 {
		c.rests = make([][]float64, len(job.Inputs))
		for lane, input := range job.Inputs {
			c.rests[lane] = shard.rest(raw.As[float64](input))
		}
	}
	if len(job.Known) > 0 {
		c.held = make([]uint64, shard.spec.Count)
		toLanes(c.held, job.Known)
	}
	return c
}

// rest is the field from which each own neuron is on, given its input; nil if that is zero for all.
func (s *Shard) rest(input []float64) []float64 {
	if input == nil && s.thresholds == nil {
		return nil
	}
	rest := make([]float64, s.spec.Count)
	copy(rest, s.thresholds)
	for i := range rest {
		if input != nil {
			rest[i] -= input[i]
		}
		rest[i] *= s.spec.Divisor
	}
	return rest
}

func (c *cutter) restOf(lane int) []float64 { return c.rests[lane%len(c.rests)] }

// shared reports whether all runs have the same cuts, but for kicks.
func (c *cutter) shared() bool { return len(c.rests) == 1 && c.held == nil && c.heat == 0 }

// forTile is the cutter, or nil if the resting cuts will do.
func (c *cutter) forTile() *cutter {
	if c.shared() && c.kicks == nil {
		return nil
	}
	return c
}

// fill sets a lane's cuts of the tile's neurons, of which bit k of on is the state. It leaves kicks out.
func (c *cutter) fill(cuts []float64, t *tile, lane int, on uint64) {
	clear(cuts)
	if rest := c.restOf(lane); rest != nil {
		for k, i := range t.neurons {
			cuts[k] = rest[i]
		}
	}
	if c.heat != 0 {
		kernel.AddLogistic(cuts, c.heat, c.noise[lane], t.places)
	}
	if c.held != nil {
		for k, i := range t.neurons {
			if c.held[i]>>lane&1 != 0 {
				cuts[k] = math.Inf(-int(on >> k & 1))
			}
		}
	}
}

// kicks makes a sweep's Metropolis updates: a neuron flips if that raises the energy by less than T times an
// exponential variate. For speed the variates come from a table, where the runs of a block of 64 read side by side.
type kicks struct {
	size  float64 // T / (on - off)
	key   random.Key
	shift uint32 // the batch's first run within its block
}

const (
	kickCount = 4096
	// tieShare is how often a flip that costs nothing is made. Were it always, the walls between the domains of a chain
	// would all move in step, and never meet.
	tieShare = 0.95
)

// kickTable is evenly spaced quantiles of the exponential distribution, plus ln tieShare, shuffled, and
// then its beginning again.
var kickTable = sync.OnceValue(func() []float64 {
	order := make([]uint32, kickCount)
	random.New(0, random.Noise).Shuffle(order)
	table := make([]float64, kickCount+2*maxRuns)
	for n := range table {
		table[n] = -math.Log((float64(order[n%kickCount]) + 0.5) / kickCount / tieShare)
	}
	return table
})

// offsets sets where in the table lane 0 reads at each place. One random word serves four places.
func (k *kicks) offsets(dst, places []uint32) {
	key, shift := k.key, k.shift
	drawn, word := uint32(math.MaxUint32), uint64(0)
	for n, place := range places {
		if place/4 != drawn {
			drawn, word = place/4, key.Uint64(uint64(place/4))
		}
		dst[n] = uint32(word>>(place%4*16))%kickCount + shift
	}
}

// kickedTile makes Metropolis cuts for a layout that takes one run at a time, on its own sums f (see scale).
type kickedTile[F kernel.Field] struct {
	rests   [tileSize]float64 // not rounded, since a kick may be far less than a weight
	offsets [tileSize]uint32
	sizes   [2]float64 // of a kick, for a neuron that is off and one that is on
	limit   float64    // no sum reaches it
}

func (c *kickedTile[F]) start(t *tile, s *scale[F], rowSums []F) {
	rest, size := t.cutter.rests[0], t.cutter.kicks.size/s.step
	t.cutter.kicks.offsets(c.offsets[:len(t.places)], t.places)
	c.sizes, c.limit = [2]float64{-size, size}, s.bound+1
	for k, i := range t.neurons {
		cut := -s.off * float64(rowSums[i])
		if rest != nil {
			cut += rest[i]
		}
		c.rests[k] = cut / s.step
	}
}

// fill sets a lane's cuts of the tile's neurons, of which bit k of on is the state.
func (c *kickedTile[F]) fill(cuts []F, lane int, on uint64) {
	table := (*[kickCount + maxRuns]float64)(kickTable()[lane:])
	for k := range cuts {
		cut := c.rests[k] + float64(c.sizes[on&1]*table[c.offsets[k]])
		if on >>= 1; integer[F]() {
			if cut = math.Ceil(cut); math.Abs(cut) > c.limit {
				cut = math.Copysign(c.limit, cut)
			}
		}
		cuts[k] = F(cut)
	}
}
