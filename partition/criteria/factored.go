package criteria

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Factored is W = G less its diagonal, with G = X^T A X, held as the own neurons' bits of the patterns X.
type Factored struct {
	Table    *rule.Table
	Inverse  *rule.Inverse // A, or nil for the identity
	Diagonal []float64     // with an Inverse, each own neuron's g_ii
}

// tileNeurons is how many rows of the table are turned into patterns at a time for a product.
const tileNeurons = 512

func (f Factored) diagonal(i int) float64 {
	if f.Inverse != nil {
		return f.Diagonal[i]
	}
	return float64(f.Table.Patterns)
}

// multiply rounds x to a grid on which the partitions' shares of the overlaps add up exactly.
func (f Factored) multiply(at place, own, x []float64) {
	if f.Table.Patterns == 0 {
		clear(own)
		return
	}
	snapped, width := make([]float64, at.neurons+tileNeurons), 64*f.Table.Stride
	rule.Snap(snapped, x)
	v := snapped[at.first:]
	clear(v[at.count:])

	share := make([]float64, width)
	var adding sync.Mutex
	at.inPieces((at.count+tileNeurons-1)/tileNeurons, tileNeurons*f.Table.Stride, func(from, to int) {
		part, tile := make([]float64, width), &rule.Tile{}
		for first := from * tileNeurons; first < to*tileNeurons; first += tileNeurons {
			f.Table.Turn(tile, first, min(tileNeurons, at.count-first))
			tile.AddOverlaps(part, v[first:])
		}
		adding.Lock()
		defer adding.Unlock()
		floats.Add(share, part)
	})
	overlaps := addShares(at, share)
	total := f.Inverse.Weigh(overlaps)
	at.inPieces(at.count, 4*f.Table.Stride, func(from, to int) {
		kernel.DotBits(own[from:to], f.Table.Words[from*f.Table.Stride:], f.Table.Stride, overlaps, 0, f.Table.Stride)
		for i := from; i < to; i++ {
			own[i] = 2*own[i] - total - float64(f.diagonal(i)*v[i])
		}
	})
}

// addShares adds up all partitions' values, whose sums must be exact.
func addShares[T raw.Number](at place, share []T) []T {
	total := make([]T, len(share))
	for _, delta := range at.Exchange(at.ToAll(raw.Bytes(share)), nil) {
		for k, value := range raw.As[T](delta.Data) {
			total[k] += value
		}
	}
	return total
}

// ofFactored looks at no single weight, so what depends on abs(W) is only bounded.
func (s *survey) ofFactored(f Factored) *pb.CriteriaResult {
	own, diagonal := make([]float64, s.count), make([]float64, s.neurons)
	for i := range own {
		own[i] = s.unit * f.diagonal(i)
	}
	s.gather(diagonal, own)
	trace, diagonalSquares := dot(diagonal, slices.Repeat([]float64{1}, s.neurons)), dot(diagonal, diagonal)

	r := &pb.CriteriaResult{Correlation: 1}
	s.ofSymmetric(r, f, trace)
	var squares *pb.Interval // of G
	if layout.TakesGram(s.neurons, f.Table.Patterns) {
		squares = exactly(f.squares(s.place) * s.unit * s.unit)
	} else { // The eigenvalues of G are not negative, add up to its trace, and are zero but for one for each pattern.
		squares = &pb.Interval{
			Low:  trace * trace / float64(min(f.Table.Patterns, s.neurons)),
			High: trace * (r.Top.High/2 + floats.Max(diagonal)),
		}
	}
	r.SumSquares = &pb.Interval{Low: 4 * max(squares.Low-diagonalSquares, 0), High: 4 * max(squares.High-diagonalSquares, 0)}
	frobenius := math.Sqrt(max(squares.High*(1+s.rounding())-diagonalSquares, 0))
	r.AbsoluteRadius = &pb.Interval{Low: min(r.Norm.Low, frobenius), High: frobenius}
	// Any symmetric weight that is not zero closes a loop of two neurons.
	r.Looped = &pb.Interval{High: float64(s.neurons)}
	if frobenius == 0 {
		r.Looped.High = 0
	} else if r.Norm.Low > s.rounding()*trace {
		r.Looped.Low = 2
	}
	return r
}

// squares is the sum of g_ij^2, which is the trace of (C A)^2 for the matrix C of the patterns' overlaps.
func (f Factored) squares(at place) (sum float64) {
	patterns := f.Table.Patterns
	differing, product := addShares(at, f.differences(at)), make([]float64, patterns*patterns)
	at.inPieces(patterns, patterns*patterns/8, func(from, to int) {
		overlaps := make([]float64, patterns)
		for p := from; p < to; p++ {
			for q := range overlaps {
				overlaps[q] = float64(at.neurons - 2*int(differing[min(p, q)*patterns+max(p, q)]))
			}
			if row := product[p*patterns:][:patterns]; f.Inverse == nil {
				copy(row, overlaps)
			} else {
				kernel.Combine(row, overlaps, kernel.NewMatrix(f.Inverse.Values, f.Inverse.Width).Part(0, patterns, 0, patterns), false)
			}
		}
	})
	for p := range patterns {
		row := 0.0
		for q := range patterns {
			row += float64(product[p*patterns+q] * product[q*patterns+p])
		}
		sum += row
	}
	return sum
}

// differences is, above the diagonal, the number of own neurons in which two patterns differ.
func (f Factored) differences(at place) []int32 {
	const span = 4096 // neurons, whose bits of all patterns stay in the second-level cache
	patterns, tile := f.Table.Patterns, &rule.Tile{}
	differing := make([]int32, patterns*patterns)
	for first := 0; first < at.count; first += span {
		f.Table.Turn(tile, first, min(span, at.count-first))
		at.inPieces(patterns, patterns*tile.Words/4, func(from, to int) {
			for p := from; p < to; p++ {
				bits := tile.Bits[p*tile.Words:]
				kernel.XorCount(differing[p*patterns+p:(p+1)*patterns], bits, tile.Words, bits[:tile.Words])
			}
		})
	}
	return differing
}
