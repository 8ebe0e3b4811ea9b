// Package instance reads optimisation problems as plain data: tours, graphs, and QUBO and Ising models. Every error
// of a reader is a *format.Error. A format of "" is told from the file, where that needs no guess.
package instance

import (
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// Pair is an edge or a coupling. Row < Column, both from 0; a list has each pair once, sorted by Row, then Column.
type Pair = matrix.Entry

// input is an open problem file.
type input struct {
	*table.Reader // nil if the file is a binary array
	file          *source.File
	format        string
}

func open(path, format string, formats []string) (*input, error) {
	if format = strings.ToLower(format); format != "" && !slices.Contains(formats, format) {
		return nil, source.Errorf(path, 0, "--format %.40q is not one of %s", format, strings.Join(formats, ", "))
	}
	f, err := source.New(path, nil).Open()
	if err != nil {
		return nil, err
	}
	in := &input{file: f, format: format}
	if ndarray.Is(f) {
		return in, nil
	}
	if in.Reader = table.NewReader(f); len(in.Ahead()) == 0 {
		defer f.Close()
		return nil, in.Errorf("the file has no data")
	}
	if format == "" && matrix.IsMarket(in.Reader) {
		in.format = "matrix"
	}
	return in, nil
}

func (in *input) matrix() (*matrix.Matrix, error) {
	if in.Reader == nil {
		return matrix.FromArray(in.file)
	}
	return matrix.FromText(in.Reader)
}

func (in *input) squareMatrix() (*matrix.Matrix, error) {
	m, err := in.matrix()
	if err != nil {
		return nil, err
	}
	return m, m.MakeSquare()
}

// hasKeywords knows DIMACS and qbsolv files, by a "p" line or by "c" comments that go on and on.
func (in *input) hasKeywords() bool {
	rows := in.Ahead()
	return slices.ContainsFunc(rows, func(row table.Row) bool {
		return table.OneOf(row.Cells[0], "p") && len(row.Cells) > 3 && !table.IsValue(row.Cells[1]) && table.IsValue(row.Cells[3])
	}) || !slices.ContainsFunc(rows, func(row table.Row) bool { return !isRemark(row) })
}

func isRemark(row table.Row) bool {
	return row.Text != "" && strings.TrimLeft(row.Text, " \t")[0]|0x20 == 'c'
}

// nextWords moves to the next row that is no "c" comment, and cuts it at any white space.
func (in *input) nextWords() bool {
	for in.Next() {
		if !isRemark(in.Row) {
			if in.IsDelimited() {
				in.Cells = strings.Fields(strings.Join(in.Cells, " "))
			}
			return true
		}
	}
	return false
}

// widths gives the number of cells in each of the first rows of numbers.
func (in *input) widths() (widths []int) {
	for _, row := range in.Ahead() {
		if table.CountValues(row.Cells) == len(row.Cells) {
			widths = append(widths, len(row.Cells))
		}
	}
	return widths
}

// hasCorner knows a matrix with names for its rows and columns by the empty cell where the two meet.
func (in *input) hasCorner() bool {
	rows := in.Ahead()
	return len(rows) > 1 && (rows[0].Cells[0] == "" && rows[1].Cells[0] != "" ||
		rows[0].Text[0] == '\t' && len(rows[0].Cells) == len(rows[1].Cells)-1 && table.IsSequence(rows[0].Cells) && rows[0].Cells[0] == "0")
}

// sizes reads a number of variables, and counts of lines that add up to the promised number.
func (in *input) sizes(cells []string) (n, promised int, err error) {
	n, err = in.Integer(cells[0], "the number of vertices or variables", 1, source.MaxNeurons)
	for i := 1; err == nil && i < len(cells); i++ {
		var count int
		count, err = in.Integer(cells[i], "the number of entries", 0, source.MaxValues)
		promised += count
	}
	return n, promised, err
}

func (in *input) appendEntry(entries []Pair, cells []string, least, first, n int) ([]Pair, error) {
	if len(cells) < least || len(cells) > 3 {
		return nil, in.Errorf("expected two indices and a weight, but the row has %d cells", len(cells))
	}
	e, err := matrix.ParseEntry(in.Reader, cells, first, n, n)
	if err != nil {
		return nil, err
	}
	return matrix.Append(in.Reader, entries, e)
}

// counted reads "n m", then m entries from 1 of at least so many cells. If last, the file must end there.
func (in *input) counted(least int, last bool) (n int, entries []Pair, err error) {
	if !in.Next() || len(in.Cells) != 2 {
		return 0, nil, in.Errorf("expected the number of vertices or variables, and the number of entries")
	}
	line := in.Line
	n, promised, err := in.sizes(in.Cells)
	for err == nil && (last || len(entries) < promised) && in.Next() {
		entries, err = in.appendEntry(entries, in.Cells, least, 1, n)
		least = len(in.Cells) // once an entry has a weight, one without is damaged
	}
	if err == nil && (last || len(entries) != promised) {
		err = matrix.CheckCount(in.Reader, line, promised, len(entries), "entries")
	}
	return n, entries, err
}

// checkUsed refuses a vast number of vertices or variables that few entries bear out, before memory is spent on it.
func (in *input) checkUsed(n, entries int) error {
	if n > 1<<24 && n > 16*entries {
		return in.file.Errorf("the file has %d entries for %d vertices or variables; correct the header, or number them without gaps", entries, n)
	}
	return nil
}

// upper moves every entry on or above the diagonal.
func upper(entries []Pair) []Pair {
	for i, e := range entries {
		entries[i].Row, entries[i].Column = min(e.Row, e.Column), max(e.Row, e.Column)
	}
	return entries
}

// once folds a symmetric matrix, given in whole or in part, into its upper triangle. Repeats must agree.
func (in *input) once(entries []Pair, n int) ([]Pair, error) {
	entries = slices.Compact(matrix.Sort(upper(entries), n))
	for i := 1; i < len(entries); i++ {
		if a, b := entries[i-1], entries[i]; matrix.Compare(a, b) == 0 {
			return nil, in.file.Errorf("the pair %d %d (from 1) has the weights %v and %v; give each pair one weight", a.Row+1, a.Column+1, a.Weight, b.Weight)
		}
	}
	return entries, nil
}
