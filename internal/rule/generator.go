package rule

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/random"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Generator makes any weights of a net on demand. It is safe for concurrent use.
type Generator interface {
	// Row sets dst[j] to the weight from neuron j into neuron i.
	Row(i int, dst []float64)
	// Column sets dst[k] to the weight from neuron j into neuron first+k.
	Column(j, first int, dst []float64)
}

// symmetric makes a Generator of a function for the columns of a symmetric matrix, and sets its diagonal to zero.
type symmetric func(j, first int, dst []float64)

func (s symmetric) Row(i int, dst []float64) { s.Column(i, 0, dst) }

func (s symmetric) Column(j, first int, dst []float64) {
	s(j, first, dst)
	if k := j - first; 0 <= k && k < len(dst) {
		dst[k] = 0
	}
}

// Hebb generates w_ij = sum_p x_pi x_pj from the table of a whole net.
func Hebb(t *Table) Generator {
	const shortRow = 4 // words, up to which a plain loop is faster than the kernel
	return symmetric(func(j, first int, dst []float64) {
		differing, rows, own := make([]int32, len(dst)), t.Words[first*t.Stride:], t.Row(j)
		if t.Stride > shortRow {
			kernel.XorCount(differing, rows, t.Stride, own)
		} else {
			for w, word := range own {
				for k := range differing {
					differing[k] += int32(bits.OnesCount64(word ^ rows[k*len(own)+w]))
				}
			}
		}
		for k, d := range differing {
			dst[k] = float64(t.Patterns - 2*int(d))
		}
	})
}

// HebbArithmetic describes Hebb's weights.
func HebbArithmetic(neurons, patterns int) *pb.Arithmetic {
	largest := float64(patterns)
	return &pb.Arithmetic{
		Element: IntegerElement(largest, largest*float64(neurons)),
		Grid:    1, Bound: largest * float64(neurons), Largest: largest, Symmetric: true,
	}
}

// IntegerElement is the narrowest type for whole weights up to largest, whose rows add up to bound at most.
func IntegerElement(largest, bound float64) pb.Element {
	switch {
	case largest <= math.MaxInt8 && bound <= MaxInt32Bound:
		return pb.Element_ELEMENT_INT8
	case largest <= math.MaxInt16 && bound <= MaxInt32Bound:
		return pb.Element_ELEMENT_INT16
	case largest <= 1<<24:
		return pb.Element_ELEMENT_FLOAT32
	}
	return pb.Element_ELEMENT_FLOAT64
}

// The largest bounds of a row for which fields are held as integers. They leave room for cuts beyond the fields.
const (
	MaxInt16Bound = math.MaxInt16 - 1
	MaxInt32Bound = 1 << 29
)

// Grid is the finest power of two whose multiples add exactly in float64, while their absolute sum is near bound.
func Grid(bound float64) float64 {
	_, exponent := math.Frexp(bound)
	return max(math.Ldexp(1, exponent-52), math.SmallestNonzeroFloat64)
}

// Round is the multiple of grid that is nearest to x.
func Round(x, grid float64) float64 { return math.RoundToEven(x/grid) * grid }

type gaussian struct {
	key         random.Key
	even, odd   float64 // the sizes of the symmetric and the antisymmetric part
	grid, limit float64
}

// Gaussian generates normal weights with a zero diagonal, variance 1/neurons, and the given correlation between w_ij
// and w_ji, in float32. Stored nets depend on it.
func Gaussian(neurons int, symmetry float64, seed uint64) Generator {
	n, arithmetic := float64(neurons), GaussianArithmetic(neurons, symmetry)
	return &gaussian{
		key:  random.New(seed, random.Weights),
		even: math.Sqrt((1 + symmetry) / (2 * n)), odd: math.Sqrt((1 - symmetry) / (2 * n)),
		grid: arithmetic.Grid, limit: arithmetic.Largest,
	}
}

// GaussianArithmetic describes Gaussian weights, which are cut off at 16 standard deviations.
func GaussianArithmetic(neurons int, symmetry float64) *pb.Arithmetic {
	largest := 16 / math.Sqrt(float64(neurons))
	bound := largest * float64(neurons)
	return &pb.Arithmetic{
		Element: pb.Element_ELEMENT_FLOAT32, Grid: Grid(bound), Bound: bound, Largest: largest, Symmetric: symmetry == 1,
	}
}

// counter reads a key's numbers in turn.
type counter struct {
	key random.Key
	n   uint64
}

func (c *counter) Uint64() uint64 {
	c.n++
	return c.key.Uint64(c.n)
}

// line fills part of a row (sign +1) or a column (sign -1). Both weights of a pair come from that pair's key.
func (g *gaussian) line(i, first int, sign float64, dst []float64) {
	source := &counter{}
	normal := rand.New(source)
	for k := range dst {
		j, odd := first+k, sign*g.odd
		if j < i {
			odd = -odd
		}
		*source = counter{key: random.Key(g.key.Uint64(uint64(min(i, j))<<32 | uint64(max(i, j))))}
		weight := float64(g.even*normal.NormFloat64()) + float64(odd*normal.NormFloat64())
		if dst[k] = Round(float64(float32(max(-g.limit, min(weight, g.limit)))), g.grid); i == j {
			dst[k] = 0
		}
	}
}

func (g *gaussian) Row(i int, dst []float64) { g.line(i, 0, 1, dst) }

func (g *gaussian) Column(j, first int, dst []float64) { g.line(j, first, -1, dst) }
