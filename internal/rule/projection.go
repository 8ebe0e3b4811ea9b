package rule

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// MaxProjection is the most patterns that the projection rule takes: it inverts a matrix of their pairs.
const MaxProjection = 4096

// Inverse is the matrix A of the projection rule, W = X^T A X less its diagonal. Its entries lie on a grid on which
// every sum that the rule needs is exact.
type Inverse struct {
	Patterns int
	Width    int       // Patterns, rounded up to whole words of bits
	Values   []float64 // Width rows of Width, zero past Patterns
	rowSums  []float64
}

// Invert turns the patterns' overlaps, a square matrix that it overwrites, into the entries of A. Patterns that depend
// on others get zero rows, which leaves the projection as the pseudo-inverse would make it.
func Invert(gram []float64, patterns, neurons int) ([]float64, *pb.Arithmetic) {
	inverse := make([]float64, patterns*patterns)
	if patterns > 0 {
		// What is left of an independent pattern outside the others' span is far above the rounding error.
		tolerance := 1e-9 * float64(neurons)
		pivots := make([]int, patterns)
		matrix := blas64.Symmetric{Uplo: blas.Upper, N: patterns, Stride: patterns, Data: gram}
		factor, rank, _ := lapack64.Pstrf(matrix, pivots, tolerance, make([]float64, 2*patterns))
		factor.N = rank
		lapack64.Potri(factor)
		for a, p := range pivots[:rank] {
			for b, q := range pivots[:rank] {
				inverse[p*patterns+q] = gram[min(a, b)*patterns+max(a, b)]
			}
		}
	}
	largest := floats.Norm(inverse, 1)
	bound := largest * float64(neurons+1)
	grid := Grid(2 * bound) // a field is twice a sum over the set bits, less the sum over all
	for k, value := range inverse {
		inverse[k] = Round(value, grid)
	}
	return inverse, &pb.Arithmetic{
		Element: pb.Element_ELEMENT_FLOAT64, Grid: grid, Bound: bound, Largest: math.Min(largest, 2), Symmetric: true,
	}
}

// ReadInverse calls read for each row of what Invert returned.
func ReadInverse(patterns int, read func([]byte)) *Inverse {
	a := &Inverse{Patterns: patterns, Width: 64 * bitvec.WordCount(patterns), rowSums: make([]float64, patterns)}
	a.Values = raw.Make[float64](a.Width * a.Width)
	for p := range patterns {
		read(raw.Bytes(a.Row(p)[:patterns]))
		a.rowSums[p] = floats.Sum(a.Row(p))
	}
	return a
}

// Row is row p.
func (a *Inverse) Row(p int) []float64 { return a.Values[p*a.Width:][:a.Width] }

// Pull sets the Width values of dst to A x, where x is the bipolar form of a row of a table.
func (a *Inverse) Pull(dst []float64, row []uint64) {
	kernel.DotBits(dst[:a.Patterns], row, 0, a.Values, a.Width, len(row))
	for p, sum := range a.rowSums {
		dst[p] = 2*dst[p] - sum
	}
}

// Pulls is Pull for each Width of dst, from consecutive rows. It is the faster for more than a few.
func (a *Inverse) Pulls(dst []float64, rows []uint64, parallel round.Parallel) {
	parallel(a.Width/kernel.StripWidth, func(strip int) {
		q := strip * kernel.StripWidth // A is symmetric, so its columns serve
		kernel.SignedSums(dst[q:], len(dst)/a.Width, rows, a.Width/64, a.Values[q:], a.Width)
	})
}

// Projection generates the projection rule's weights from the table of a whole net.
func Projection(t *Table, a *Inverse) Generator {
	return symmetric(func(j, first int, dst []float64) {
		pull := make([]float64, a.Width)
		a.Pull(pull, t.Row(j))
		kernel.DotBits(dst, t.Words[first*t.Stride:], t.Stride, pull, 0, t.Stride)
		floats.Scale(2, dst)
		floats.AddConst(-floats.Sum(pull), dst)
	})
}

// FromPatterns is the generator of the Hebb or the projection rule. For the second it calls read for the inverse.
func FromPatterns(rule pb.Rule, t *Table, read func([]byte)) Generator {
	if rule == pb.Rule_RULE_PROJECTION && t.Patterns > 0 {
		return Projection(t, ReadInverse(t.Patterns, read))
	}
	return Hebb(t)
}
