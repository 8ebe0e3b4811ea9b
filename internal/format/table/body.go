package table

import (
	"slices"
	"strings"
	"unicode"
)

// Body steps through a table of values, past its titles and header, and checks that its rows have one width.
type Body struct {
	*Reader
	Header []string // the names of the columns of values; nil if there are none
	Label  string   // the current row's cell in the column of names; "" if there is none
	Values []string // the current row's other cells

	shape     shape
	declared  bool // the header says that the first column holds names, so they may be numbers
	width     int
	firstLine int
}

// shape is what the rows of a table have in common.
type shape struct {
	margin    int // empty columns on the left
	width     int // the other columns
	named     bool
	separator byte
}

func shapeOf(row Row) shape {
	margin := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
	cells := row.Cells[margin:]
	return shape{margin, len(cells), len(cells) > 1 && !IsValue(cells[0]), row.separator}
}

// CountValues is the number of cells that are meant as numbers.
func CountValues(cells []string) int {
	count := 0
	for _, cell := range cells {
		if IsValue(cell) {
			count++
		}
	}
	return count
}

// commonShape is that of most rows that end in a value, or of the later ones in a tie, since titles come first.
func commonShape(rows []Row) shape {
	var best shape
	votes := map[shape]int{}
	for _, row := range rows {
		if IsValue(row.Cells[len(row.Cells)-1]) {
			s := shapeOf(row)
			if votes[s]++; votes[s] >= votes[best] {
				best = s
			}
		}
	}
	return best
}

// isHeading tells a title or header from a row of data in a table of this shape. A row that may be damaged data is
// data, so that reading it gives an error.
func (s shape) isHeading(row Row) bool {
	own := shapeOf(row)
	values := CountValues(row.Cells)
	alike := own.separator == s.separator
	switch {
	case own.width == 1 && values == 0: // unless it is packed digits with a slip in the first
		cell := row.Cells[own.margin]
		return s.width != 1 || len(cell) < 2*len(strings.Map(dropDigit, cell))+1 && len(cell) > 1 || isAxis(cell)
	case values == 0:
		return true
	case s.named && alike && (own.width == s.width || values == own.width-1):
		return false
	case own.named && (own.width != s.width || !alike) && len(row.Cells[own.margin]) > 1:
		return 2*values <= own.width
	}
	return 2*values < own.width
}

func dropDigit(c rune) rune {
	if unicode.IsDigit(c) {
		return -1
	}
	return c
}

// isAxis knows the single letters that head a column, none of which is a slip for a digit.
func isAxis(cell string) bool { return OneOf(cell, "x", "y", "u", "v", "w", "h", "b") }

// OneOf reports whether a cell is one of some words, in any letter case.
func OneOf(cell string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(cell, word) })
}

// SkipTitles moves past the headings above rows of numbers, and returns the last, which may have no cells.
func (r *Reader) SkipTitles() Row {
	var last Row
	s := commonShape(r.Ahead())
	for len(r.Ahead()) > 0 && s.isHeading(r.ahead[0]) && r.Next() {
		if strings.Trim(r.Text, "-=_+|:, \t") != "" { // not a rule under the header
			last = r.Row
		}
	}
	r.Cells = nil // so that Next does not overwrite those of last
	return last
}

// Body takes over the reading from the next row on.
func (r *Reader) Body() *Body {
	header := r.SkipTitles()
	rows := r.Ahead()
	b := &Body{Reader: r, shape: commonShape(rows)}
	if len(rows) > 1 && isNumberedHeader(rows[0], rows[1]) {
		header, b.shape = rows[0], commonShape(rows[1:])
		r.ahead = rows[1:]
	}
	s := b.shape
	if len(header.Cells) <= s.margin || header.separator != s.separator && strings.ContainsAny(string([]byte{header.separator, s.separator}), ",;") {
		return b
	}
	switch names := header.Cells[s.margin:]; {
	case len(names) == s.width && s.width > 1 && (s.named || isNameColumn(names[0])):
		b.Header, b.declared = names[1:], true
	case len(names) == s.width:
		b.Header = names
	case len(names) == s.width-1 && (s.named || s.width > 2 && strings.HasPrefix(header.Text, "\t")):
		b.Header, b.declared = names, true
	}
	b.shape.named = s.named || b.declared
	return b
}

func isNameColumn(heading string) bool {
	return OneOf(heading, "", "id", "index", "no", "no.", "nr", "nr.", "name", "label", "row", "pattern", "city", "node", "neuron", "unnamed: 0")
}

// isNumberedHeader knows ",0,1,2" above "0,...": columns with numbers for names beside an empty corner, as pandas
// writes them.
func isNumberedHeader(row, next Row) bool {
	names := row.Cells
	if !strings.HasPrefix(row.Text, "\t") {
		if !isNameColumn(names[0]) {
			return false
		}
		names = names[1:]
	}
	if len(names) != len(next.Cells)-1 || len(names) == 0 || next.Cells[0] == "" {
		return false
	}
	return IsSequence(names) && (len(names) > 2 || !IsValue(next.Cells[0])) || names[0] == next.Cells[0] && (IsSequence(names) || len(names[0]) > 2)
}

// IsSequence reports whether the cells count up from 0 or from 1.
func IsSequence(cells []string) bool {
	first, _ := smallInteger(cells[0])
	for i, cell := range cells {
		if n, ok := smallInteger(cell); !ok || n != first+i {
			return false
		}
	}
	return first == 0 || first == 1
}

// Next moves to the next row. After false, see Err.
func (b *Body) Next() bool {
	if !b.Reader.Next() {
		return false
	}
	b.Values = b.Cells[min(b.shape.margin, shapeOf(b.Row).margin):]
	if b.width == 0 {
		b.width, b.firstLine = len(b.Values), b.Line
	}
	var err error
	switch {
	case len(b.Values) != b.width:
		err = b.Errorf("the row has %d cells, but line %d has %d; give every row the same number, and start notes with #",
			len(b.Values), b.firstLine, b.width)
	case !b.shape.named:
	case b.width == 1 || !b.declared && IsValue(b.Values[0]):
		err = b.Errorf("the first column mixes numbers and words; correct it, or head it \"name\" if it holds names")
	case OneOf(strings.TrimSuffix(b.Values[0], ":"), "total", "totals", "grand total", "sum", "average", "mean"):
		err = b.Errorf("%q looks like a summary of the other rows; remove the row, or rename it if it is data", b.Values[0])
	default:
		b.Label, err = b.Name(b.Values[0])
		b.Values = b.Values[1:]
	}
	if err != nil {
		b.err, b.ahead = err, nil
	}
	return err == nil
}
