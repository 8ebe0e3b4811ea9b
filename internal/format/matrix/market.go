package matrix

import (
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// banner returns the words after %%MatrixMarket, in lower case.
func banner(r *table.Reader) ([]string, bool) {
	for _, note := range r.Notes {
		if words, ok := strings.CutPrefix(strings.ToLower(strings.TrimLeft(note, "% ")), "matrixmarket"); ok && note[0] == '%' {
			return strings.Fields(words), true
		}
	}
	return nil, false
}

// IsMarket reports whether the text is a Matrix Market file.
func IsMarket(r *table.Reader) bool {
	_, ok := banner(r)
	return ok
}

// market is a Matrix Market file in the reading.
type market struct {
	*table.Reader
	matrix *Matrix
	mirror float64 // the element across the diagonal is this times the one listed; 0 if both are listed
}

func readMarket(r *table.Reader) (*Matrix, error) {
	words, _ := banner(r)
	mirrors := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}
	if len(words) != 4 || words[0] != "matrix" || !table.OneOf(words[1], "coordinate", "array") ||
		!table.OneOf(words[2], "real", "double", "integer", "unsigned-integer", "pattern") ||
		!table.OneOf(words[3], "general", "symmetric", "hermitian", "skew-symmetric") {
		return nil, source.Errorf(r.Path, 1, "Matrix Market %.60q is not read; it must be a matrix of real, integer or pattern entries, as in \"matrix coordinate real general\"",
			strings.Join(words, " "))
	}
	file := market{r, &Matrix{Path: r.Path}, mirrors[words[3]]}
	m, sparse := file.matrix, words[1] == "coordinate"
	if !r.Next() || sparse && len(r.Cells) != 3 || !sparse && len(r.Cells) != 2 {
		return nil, r.Errorf("expected the numbers of rows and columns and, in coordinate form, of entries")
	}
	var err error
	if m.Rows, err = r.Integer(r.Cells[0], "the number of rows", 1, source.MaxNeurons); err != nil {
		return nil, err
	}
	if m.Columns, err = r.Integer(r.Cells[1], "the number of columns", 1, source.MaxNeurons); err != nil {
		return nil, err
	}
	switch {
	case file.mirror != 0 && m.Rows != m.Columns:
		return nil, r.Errorf("a %s matrix must be square", words[3])
	case !sparse:
		return m, file.readArray()
	case words[2] == "pattern":
		return m, file.readCoordinates(2)
	}
	return m, file.readCoordinates(3)
}

func (f market) readCoordinates(width int) error {
	m, line := f.matrix, f.Line
	promised, err := f.Integer(f.Cells[2], "the number of entries", 0, source.MaxValues)
	if err != nil {
		return err
	}
	var entries []Entry
	for f.Next() {
		if len(f.Cells) != width {
			return f.Errorf("the entry has %d numbers, but the banner calls for %d", len(f.Cells), width)
		}
		e, err := ParseEntry(f.Reader, f.Cells, 1, m.Rows, m.Columns)
		if err != nil {
			return err
		}
		if entries, err = Append(f.Reader, entries, e); err != nil {
			return err
		}
	}
	if err := CheckCount(f.Reader, line, promised, len(entries), "entries"); err != nil {
		return err
	}
	if f.mirror != 0 {
		entries = Sort(entries, m.Rows)
		listed := entries
		for _, e := range listed {
			if e.Row == e.Column {
				continue
			}
			twin := Entry{e.Column, e.Row, f.mirror * e.Weight}
			if e.Row < e.Column {
				if _, both := slices.BinarySearchFunc(listed, twin, Compare); both {
					return source.Errorf(f.Path, 0, "the entry %d %d is listed on both sides of the diagonal; list one triangle, or call the matrix general", e.Row+1, e.Column+1)
				}
			}
			entries = append(entries, twin)
		}
	}
	m.Entries, err = Merge(f.Path, entries, m.Rows)
	return err
}

// readArray reads column by column: all of each, or from the diagonal down, or in a skew matrix from below it.
func (f market) readArray() error {
	m, line := f.matrix, f.Line
	promised := m.Rows * m.Columns
	if promised > source.MaxValues {
		return f.Errorf("the matrix is above the limit of %d values; save it as .npy", source.MaxValues)
	}
	if f.mirror != 0 {
		promised = m.Rows * (m.Rows + int(f.mirror)) / 2
	}
	values, err := f.Numbers(promised, nil)
	if err != nil {
		return err
	}
	if err := CheckCount(f.Reader, line, promised, len(values), "values"); err != nil {
		return err
	}
	m.Values = make([]float64, m.Rows*m.Columns)
	for column := range m.Columns {
		for row := range m.Rows {
			if f.mirror != 0 && row < column || f.mirror < 0 && row == column {
				continue
			}
			if f.mirror != 0 {
				m.Values[column*m.Columns+row] = f.mirror * values[0]
			}
			m.Values[row*m.Columns+column], values = values[0], values[1:]
		}
	}
	return nil
}
