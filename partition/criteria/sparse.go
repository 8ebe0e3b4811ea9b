package criteria

import (
	"math"
	"slices"
	"sync"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// Sparse is compressed rows: row i is entries Starts[i] to Starts[i+1], whose columns rise.
type Sparse[F kernel.Field] struct {
	Starts  []int
	Columns []uint32
	Weights []F
}

func (s Sparse[F]) row(i int) ([]uint32, []F) {
	return s.Columns[s.Starts[i]:s.Starts[i+1]], s.Weights[s.Starts[i]:s.Starts[i+1]]
}

func (s Sparse[F]) multiply(at place, own, x []float64)         { s.combine(at, own, x, false) }
func (s Sparse[F]) multiplyAbsolute(at place, own, x []float64) { s.combine(at, own, x, true) }

func (s Sparse[F]) combine(at place, own, x []float64, absolute bool) {
	at.inPieces(at.count, 1+len(s.Columns)/at.count, func(from, to int) {
		for i := from; i < to; i++ {
			columns, weights := s.row(i)
			sum := 0.0
			for k, j := range columns {
				weight := float64(weights[k])
				if absolute {
					weight = math.Abs(weight)
				}
				sum += float64(weight * x[j])
			}
			own[i] = sum
		}
	})
}

// entries visits weights in some order, the same each time.
type entries[F kernel.Field] func(visit func(row int, column uint32, weight F))

// compress sorts entries into so many rows, and keeps their order within each.
func compress[F kernel.Field](rows int, each entries[F]) Sparse[F] {
	starts := make([]int, rows+1)
	each(func(row int, _ uint32, _ F) { starts[row+1]++ })
	for i := range rows {
		starts[i+1] += starts[i]
	}
	s, next := Sparse[F]{starts, make([]uint32, starts[rows]), make([]F, starts[rows])}, slices.Clone(starts)
	each(func(row int, column uint32, weight F) {
		s.Columns[next[row]], s.Weights[next[row]] = column, weight
		next[row]++
	})
	return s
}

// byColumn has a row for each neuron of the net, with its weights into the own neurons.
func (s Sparse[F]) byColumn(at place) Sparse[F] {
	return compress(at.neurons, func(visit func(int, uint32, F)) {
		for i := range at.count {
			columns, weights := s.row(i)
			for k, j := range columns {
				visit(int(j), uint32(at.first+i), weights[k])
			}
		}
		at.Pause()
	})
}

// transposed sends each peer the weights from its neurons: their counts, the neurons that they go into, and the values.
func (s Sparse[F]) transposed(at place) matrix {
	from := s.byColumn(at)
	counts, columns, weights := make([][]byte, at.Parts), make([][]byte, at.Parts), make([][]byte, at.Parts)
	for p := range at.Parts {
		starts := from.Starts[at.bounds[p] : at.bounds[p+1]+1]
		lengths := make([]uint32, len(starts)-1)
		for i := range lengths {
			lengths[i] = uint32(starts[i+1] - starts[i])
		}
		first, end := starts[0], starts[len(lengths)]
		counts[p], columns[p], weights[p] = raw.Bytes(lengths), raw.Bytes(from.Columns[first:end]), raw.Bytes(from.Weights[first:end])
	}
	gotCounts, gotColumns, gotWeights := at.Exchange(counts, nil), at.Exchange(columns, nil), at.Exchange(weights, nil)
	return compress(at.count, func(visit func(int, uint32, F)) {
		for p := range at.Parts {
			columns, weights, k := raw.As[uint32](gotColumns[p].Data), raw.As[F](gotWeights[p].Data), 0
			for i, length := range raw.As[uint32](gotCounts[p].Data) {
				for end := k + int(length); k < end; k++ {
					visit(i, columns[k], weights[k])
				}
			}
			at.Pause()
		}
	})
}

func (s Sparse[F]) pair(at place, transposed matrix, unit float64, rows []census) {
	t := transposed.(Sparse[F])
	at.inPieces(at.count, 1+4*len(s.Columns)/at.count, func(from, to int) {
		for i := from; i < to; i++ {
			for a, b := s.Starts[i], t.Starts[i]; a < s.Starts[i+1] || b < t.Starts[i+1]; {
				j := min(s.column(i, a), t.column(i, b))
				rows[i].add(float64(unit*s.take(i, &a, j)), float64(unit*t.take(i, &b, j)), int(j) == at.first+i)
			}
		}
	})
}

// column is that of entry k of row i, or past all others if the row has ended.
func (s Sparse[F]) column(i, k int) uint32 {
	if k == s.Starts[i+1] {
		return math.MaxUint32
	}
	return s.Columns[k]
}

// take returns entry k of row i and moves on if it lies in column j, and otherwise returns 0.
func (s Sparse[F]) take(i int, k *int, j uint32) float64 {
	if s.column(i, *k) != j {
		return 0
	}
	*k++
	return float64(s.Weights[*k-1])
}

func (s Sparse[F]) readers(at place) func(j int, visit func(i int)) {
	from := sync.OnceValue(func() Sparse[F] { return s.byColumn(at) })
	return func(j int, visit func(i int)) {
		into, weights := from().row(j)
		for k, neuron := range into {
			if weights[k] != 0 {
				visit(int(neuron) - at.first)
			}
		}
	}
}
