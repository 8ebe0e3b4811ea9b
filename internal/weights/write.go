package weights

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// MaxValue bounds weights, inputs and thresholds, so that no energy overflows.
const MaxValue = 1e150

// Survey is what one pass learns of a matrix.
type Survey struct {
	Neurons    int
	Nonzeros   int64
	Arithmetic *pb.Arithmetic
}

// Inspect finds the narrowest exact arithmetic for a matrix.
func Inspect(source Source, neurons int) (Survey, error) {
	var all traits
	a := &pb.Arithmetic{Grid: 1}
	err := source(func(row Row) error {
		sum, err := all.add(row)
		a.Bound = max(a.Bound, sum)
		return err
	})
	a.Largest, a.NegativeDiagonal = all.largest, all.negativeDiagonal
	switch a.Symmetric, a.Element = all.skew == 0, pb.Element_ELEMENT_FLOAT64; {
	case !all.fractional && a.Bound < 0x1p52:
		a.Element = rule.IntegerElement(a.Largest, a.Bound)
	default:
		if a.Grid = rule.Grid(a.Bound); !all.double {
			a.Element = pb.Element_ELEMENT_FLOAT32 // rounding to the grid only clears low bits
		}
		a.Bound += float64(neurons) * a.Grid
		a.Largest += a.Grid
	}
	return Survey{neurons, all.nonzeros, a}, err
}

// traits is what some rows have shown.
type traits struct {
	nonzeros           int64
	largest            float64
	skew               uint64 // a hash of each weight and its pair of neurons, added above the diagonal and taken away below
	fractional, double bool   // whether some weight is not whole, and not a float32
	negativeDiagonal   bool
}

// add returns the row's absolute sum.
func (t *traits) add(row Row) (sum float64, err error) {
	nonzeros, skew := t.nonzeros, t.skew
	for k, weight := range row.Values {
		if weight == 0 {
			continue
		}
		i, j, size := row.Index, row.Column(k), math.Abs(weight)
		if sum += size; !(size <= t.largest) {
			if !(size <= MaxValue) {
				return 0, &InputError{fmt.Sprintf("the weight in row %d and column %d is %g; the limit is %g", i, j, weight, MaxValue)}
			}
			t.largest = size
		}
		nonzeros++
		if !t.fractional && weight != math.Trunc(weight) {
			t.fractional = true
		}
		if !t.double && weight != float64(float32(weight)) {
			t.double = true
		}
		switch key := random.Key(math.Float64bits(weight)); {
		case j > i:
			skew += key.Uint64(uint64(i)<<32 | uint64(j))
		case j < i:
			skew -= key.Uint64(uint64(j)<<32 | uint64(i))
		case weight < 0:
			t.negativeDiagonal = true
		}
	}
	t.nonzeros, t.skew = nonzeros, skew
	return sum, nil
}

// Layout is the faster and smaller of dense and sparse rows.
func (s Survey) Layout() pb.Layout {
	if n := float64(s.Neurons); 16*float64(s.Nonzeros) < n*n {
		return pb.Layout_LAYOUT_SPARSE
	}
	return pb.Layout_LAYOUT_DENSE
}

// Write stores the surveyed matrix as bands or as entries, rounded to its grid.
func (s Survey) Write(w io.Writer, source Source, as pb.Layout) error {
	rounded := func(yield func(Row) error) error {
		return source(func(row Row) error {
			if a := s.Arithmetic; a.Element != pb.Element_ELEMENT_INT8 && a.Element != pb.Element_ELEMENT_INT16 {
				for k, weight := range row.Values {
					row.Values[k] = rule.Round(weight, a.Grid)
				}
			}
			return yield(row)
		})
	}
	if as == pb.Layout_LAYOUT_SPARSE {
		return writeEntries(w, rounded)
	}
	return s.writeBands(w, rounded)
}

func (s Survey) writeBands(w io.Writer, source Source) error {
	element, n := s.Arithmetic.Element, s.Neurons
	rowSize := n * layout.ElementSize(element)
	band, scratch := make([]byte, min(layout.Band, n)*rowSize), make([]float64, n)
	return source(func(row Row) (err error) {
		at, height := row.Index%layout.Band, min(layout.Band, n-row.Index/layout.Band*layout.Band)
		if codecs[element].encode(band, at, height, row.Dense(scratch)); at == height-1 {
			_, err = w.Write(band[:height*rowSize])
		}
		return err
	})
}

func writeEntries(w io.Writer, source Source) error {
	out := bufio.NewWriter(w)
	err := source(func(row Row) error {
		for k, weight := range row.Values {
			if weight == 0 {
				continue
			}
			if _, err := out.Write(AppendEntry(out.AvailableBuffer(), row.Index, row.Column(k), weight)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// AppendEntry encodes the weight from neuron j into neuron i.
func AppendEntry(data []byte, i, j int, weight float64) []byte {
	data = binary.LittleEndian.AppendUint64(data, uint64(j)<<32|uint64(i))
	return binary.LittleEndian.AppendUint64(data, math.Float64bits(weight))
}
