package format

import (
	"iter"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// Element is the type of dense weights.
type Element int

// The types in which Chunks gives weights.
const (
	Int8 Element = iota + 1
	Int16
	Float32
	Float64
)

// Order is how a file's neurons got their indices.
type Order int

// The orders.
const (
	AsGiven   Order = iota // as the rows of a matrix, or as the names 0, 1, 2, ... of a list of edges
	ByMention              // as names first occur in a list of edges, a row's source before its target
	ByNumber               // as the other whole numbers that are such a list's names rise
)

// Entry is the Weight from neuron Column into neuron Row.
type Entry = matrix.Entry

// Weights is a square matrix: W[i][j] is the weight from j into i. It keeps no file open.
type Weights struct {
	Neurons int
	Names   []string // of the neurons, if the file has them
	Order   Order
	Entries []Entry // if the file is sparse: sorted by row, then column, with no repeats
	Element Element // the narrowest that holds the file's type; 0 if the file is sparse

	source *source.Source
	values []float64 // of a dense text file
}

// OpenWeights reads a matrix or a list of named edges. Of a .npy file it reads only the header: Chunks finds the
// faults in the rest.
func OpenWeights(path string) (*Weights, error) {
	s := source.New(path, nil)
	f, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if ndarray.Is(f) {
		a, err := openSquare(f)
		if err != nil {
			return nil, err
		}
		return &Weights{Neurons: a.Shape[0], Element: elementFor(a.Type), source: s}, nil
	}
	r := table.NewReader(f)
	if layout, ok := findEdges(r); ok && !matrix.IsMarket(r) {
		return readEdges(r, layout)
	}
	m, err := matrix.FromText(r)
	if err != nil {
		return nil, err
	}
	if len(m.Header) == 3 && m.Labels == nil && table.OneOf(m.Header[2], weightHeadings...) && !table.OneOf(strings.Join(m.Header, ""), "uvw") {
		return nil, f.Errorf("the header does not say which way the edges run; head the list source,target,weight")
	}
	if err := m.MakeSquare(); err != nil {
		if m.Values != nil && m.Columns <= 3 {
			err = f.Errorf("the matrix is %d by %d, but must be square; if it is a list of edges, head it source,target,weight", m.Rows, m.Columns)
		}
		return nil, err
	}
	w := &Weights{Neurons: m.Rows, Names: m.Labels, Entries: m.Entries, values: m.Values}
	if w.Names == nil {
		for _, cell := range m.Header {
			name, err := r.Name(cell)
			if err != nil {
				return nil, f.Errorf("the header is not UTF-8; save the file as UTF-8")
			}
			w.Names = append(w.Names, name)
		}
	}
	if m.Values != nil {
		w.Element = Float64
	}
	return w, nil
}

func openSquare(f *source.File) (*ndarray.Array, error) {
	a, err := ndarray.Open(f)
	if err == nil && (len(a.Shape) != 2 || a.Shape[0] != a.Shape[1]) {
		err = f.Errorf("the array has the shape %s, but weights must be a square matrix", a.Sides())
	}
	return a, err
}

func elementFor(t ndarray.Type) Element {
	switch {
	case t == int8Type || t.Kind == 'b':
		return Int8
	case t == uint8Type || t.Kind == 'i' && t.Size == 2:
		return Int16
	case t.Size == 2 || t.Kind == 'f' && t.Size == 4:
		return Float32
	}
	return Float64
}

// Chunks gives dense weights row by row, as little-endian Elements, at most 512 KiB at a time. A chunk need not end
// with a row, and the next may overwrite it. The sequence can be ranged over again.
func (w *Weights) Chunks() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if w.source != nil {
			if err := w.stream(yield); err != nil {
				yield(nil, err)
			}
			return
		}
		for chunk := range slices.Chunk(w.values, ndarray.Piece) {
			if !yield(raw.Bytes(chunk), nil) {
				return
			}
		}
	}
}

func (w *Weights) stream(yield func([]byte, error) bool) error {
	f, err := w.source.Open()
	if err != nil {
		return err
	}
	defer f.Close()
	a, err := openSquare(f)
	if err != nil {
		return err
	}
	if a.Shape[0] != w.Neurons || elementFor(a.Type) != w.Element {
		return f.Errorf("the file changed while it was being read; try again")
	}
	size := [...]int{Int8: 1, Int16: 2, Float32: 4, Float64: 8}[w.Element]
	asStored := a.Type.Size == size && (a.Type.Kind == 'f' || size <= 2)
	step := 8 * ndarray.Piece / size
	var floats []float64
	var chunk []byte
	for left := a.Len; left > 0; left -= step {
		if asStored {
			chunk, err = a.Numbers(min(left, step))
		} else if floats, err = a.AppendFloats(floats[:0], min(left, step)); w.Element == Int16 {
			chunk = narrow[int16](floats)
		} else if chunk = raw.Bytes(floats); w.Element == Float32 {
			chunk = narrow[float32](floats)
		}
		if err != nil || !yield(chunk, nil) {
			return err
		}
	}
	return nil
}

// narrow converts in place: each T lands at or before the float64 that it comes from.
func narrow[T int16 | float32](floats []float64) []byte {
	narrowed := raw.As[T](raw.Bytes(floats))[:len(floats)]
	for i, x := range floats {
		narrowed[i] = T(x)
	}
	return raw.Bytes(narrowed)
}
