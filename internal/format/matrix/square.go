package matrix

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// Counts reports whether n values, a stride apart from the first on, count up from 0 or from 1.
func (m *Matrix) Counts(n, stride int) bool {
	for i := range n {
		if m.Values[i*stride] != m.Values[0]+float64(i) {
			return false
		}
	}
	return m.Values[0] == 0 || m.Values[0] == 1
}

// CheckFirstRow fails if the first row of an oblong table may only number the columns: it counts from 0, or it counts
// and is the one too many for a square.
func (m *Matrix) CheckFirstRow() error {
	extra := m.Rows == m.Columns+1 && (m.Columns > 2 || m.Labels != nil)
	if m.firstLine == 0 || m.Rows == 1 || m.Rows == m.Columns || m.Columns == 1 || !extra && (m.Columns == 2 || m.Values[0] != 0) {
		return nil
	}
	for i, x := range m.Values[:m.Columns] {
		if x != m.Values[0]+float64(i) {
			return nil
		}
	}
	return source.Errorf(m.Path, m.firstLine, "the row counts up like a header; remove it if it is one, or put names for the columns above it")
}

// MakeSquare fails unless the matrix is square. From text it first drops a row or column that only numbers the others and is
// the one too many, and puts named columns in the order of the rows.
func (m *Matrix) MakeSquare() error {
	switch n := min(m.Rows, m.Columns); {
	case m.firstLine == 0 && m.Header == nil || n < 3:
	case m.Rows == n+1 && m.Header == nil && m.Counts(n, 1):
		m.Values, m.Rows, m.Labels = m.Values[n:], n, m.Labels[min(1, len(m.Labels)):]
	case m.Columns == n+1 && m.Counts(n, n+1):
		for row := range n {
			copy(m.Values[row*n:], m.Values[row*(n+1)+1:][:n])
		}
		m.Values, m.Columns, m.Header = m.Values[:n*n], n, m.Header[min(1, len(m.Header)):]
	}
	if m.Rows != m.Columns {
		return source.Errorf(m.Path, 0, "the matrix is %d by %d, but must be square", m.Rows, m.Columns)
	}
	m.alignColumns()
	return nil
}

func (m *Matrix) alignColumns() {
	columnOf := map[string]int{}
	for column, name := range m.Header {
		columnOf[name] = column
	}
	if len(columnOf) != m.Rows || slices.Equal(m.Header, m.Labels) ||
		!slices.Equal(slices.Sorted(slices.Values(m.Header)), slices.Sorted(slices.Values(m.Labels))) {
		return
	}
	old := make([]float64, m.Columns)
	for row := range slices.Chunk(m.Values, m.Columns) {
		copy(old, row)
		for column, name := range m.Labels {
			row[column] = old[columnOf[name]]
		}
	}
	m.Header = m.Labels
}
