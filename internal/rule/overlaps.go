package rule

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/kernel"
)

// Tile is some consecutive neurons of a table, held by pattern.
type Tile struct {
	Words    int      // in a pattern
	Bits     []uint64 // the patterns in turn, with zeros past the last neuron
	patterns int
}

// Turn fills a tile with count neurons, from first on.
func (t *Table) Turn(tile *Tile, first, count int) {
	tile.Words, tile.patterns = (count+63)/64, t.Patterns
	size := 64*t.Stride*tile.Words + kernel.Slack
	tile.Bits = slices.Grow(tile.Bits[:0], size)[:size]
	var block [64]uint64
	for column := range t.Stride {
		for w := range tile.Words {
			held, from := min(64, count-64*w), t.Words[(first+64*w)*t.Stride+column:]
			for k := range held {
				block[k] = from[k*t.Stride]
			}
			clear(block[held:])
			kernel.Transpose64(&block)
			to := tile.Bits[64*column*tile.Words+w:]
			for k, word := range &block {
				to[k*tile.Words] = word
			}
		}
	}
}

// AddOverlaps adds x_p.v to dst[p] for each bipolar pattern. v fills the tile's words, with zeros past the last neuron,
// and lies on a grid on which its sums are exact.
func (t *Tile) AddOverlaps(dst, v []float64) {
	var on [512]float64
	all := floats.Sum(v[:64*t.Words])
	for first := 0; first < t.patterns; first += len(on) {
		sums := on[:min(len(on), t.patterns-first)]
		kernel.DotBits(sums, t.Bits[first*t.Words:], t.Words, v, 0, t.Words)
		for k, sum := range sums {
			dst[first+k] += 2*sum - all
		}
	}
}

// Weigh turns overlaps m into A m, on a grid on which any of them add exactly, and returns their sum. A nil inverse is
// the identity.
func (a *Inverse) Weigh(m []float64) float64 {
	if a != nil {
		overlaps := slices.Clone(m)
		clear(m)
		kernel.Combine(m, overlaps, kernel.NewMatrix(a.Values, a.Width), false) // A is symmetric
	}
	return Snap(m, m)
}

// Snap rounds values into dst, on a grid on which any of them and their doubles add exactly, and returns their sum.
func Snap(dst, values []float64) (sum float64) {
	size := 0.0
	for _, value := range values {
		size += math.Abs(value)
	}
	grid := Grid(2 * size)
	for k, value := range values {
		dst[k] = Round(value, grid)
		sum += dst[k]
	}
	return sum
}
