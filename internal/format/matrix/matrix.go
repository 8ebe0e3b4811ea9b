// Package matrix reads tables of numbers, dense or sparse, from text, .npy and Matrix Market.
package matrix

import (
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// Matrix has Values if it is dense, and otherwise Entries.
type Matrix struct {
	Path          string
	Rows, Columns int
	Values        []float64 // row by row
	Entries       []Entry   // as Merge leaves them
	Header        []string  // the names of the columns, if the file has them
	Labels        []string  // the names of the rows, if the file has them
	firstLine     int       // of a table's first row, if that is written as a header of numbers might be; otherwise 0
}

// FromArray holds a binary array. One of a single dimension is a row.
func FromArray(f *source.File) (*Matrix, error) {
	a, err := ndarray.Open(f)
	switch {
	case err != nil:
		return nil, err
	case len(a.Shape) > 2:
		return nil, f.Errorf("the array is %s; reshape it to one or two dimensions", a.Sides())
	case a.Len > source.MaxValues:
		return nil, f.Errorf("the array is %s, above the limit of %d values", a.Sides(), source.MaxValues)
	}
	m := &Matrix{Path: f.Path, Columns: a.Shape[len(a.Shape)-1]}
	m.Rows = a.Len / m.Columns
	m.Values, err = a.AppendFloats(nil, a.Len)
	return m, err
}

// FromText holds a table or a Matrix Market file.
func FromText(r *table.Reader) (*Matrix, error) {
	if IsMarket(r) {
		return readMarket(r)
	}
	b := r.Body()
	m := &Matrix{Path: r.Path, Header: b.Header}
	for b.Next() {
		if len(m.Values)+len(b.Values) > source.MaxValues {
			return nil, r.Errorf("the table is above the limit of %d values; save it as .npy", source.MaxValues)
		}
		if m.Rows == 0 {
			// Room for a file of rows like the first saves copying; pages that stay unused cost nothing.
			m.Values = make([]float64, 0, min(r.Size/len(r.Text)*len(b.Values)*9/8, r.Size/2, source.MaxValues))
			if b.Header == nil && !strings.Contains(b.Values[0], ".") {
				m.firstLine = r.Line
			}
		}
		for _, cell := range b.Values {
			x, err := r.Number(cell)
			if err != nil {
				return nil, err
			}
			m.Values = append(m.Values, x)
		}
		if b.RowName != "" {
			m.Labels = append(m.Labels, b.RowName)
		}
		m.Rows, m.Columns = m.Rows+1, len(b.Values)
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	if m.Rows == 0 {
		return nil, source.Errorf(r.Path, 0, "the file has no rows of numbers")
	}
	if len(m.Labels) != m.Rows {
		m.Labels = nil
	}
	return m, nil
}

// Read holds any file of numbers.
func Read(f *source.File) (*Matrix, error) {
	if ndarray.Is(f) {
		return FromArray(f)
	}
	return FromText(table.NewReader(f))
}

// MakeDense gives a sparse matrix Values.
func (m *Matrix) MakeDense() error {
	if m.Values != nil {
		return nil
	}
	if m.Rows*m.Columns > source.MaxValues {
		return source.Errorf(m.Path, 0, "the matrix is %d by %d, above the limit of %d values", m.Rows, m.Columns, source.MaxValues)
	}
	m.Values = make([]float64, m.Rows*m.Columns)
	for _, e := range m.Entries {
		m.Values[int(e.Row)*m.Columns+int(e.Column)] = e.Weight
	}
	m.Entries = nil
	return nil
}

// NonZero returns the entries of a sparse matrix, or those of a dense one that are not 0, in the order of Merge.
func (m *Matrix) NonZero() []Entry {
	entries := m.Entries
	for i, x := range m.Values {
		if x != 0 {
			entries = append(entries, Entry{uint32(i / m.Columns), uint32(i % m.Columns), x})
		}
	}
	return entries
}
