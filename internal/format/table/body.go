package table

import (
	"strconv"
	"strings"
)

// Body steps through a table of values, past its titles and header, and checks that its rows have one width.
// Columns of names and labels are set aside.
type Body struct {
	*Reader
	Header  []string // the names of the columns of values; nil if there are none
	RowName string   // the current row's first cell that is no value; "" if there is none
	Label   string   // the current row's cell under one of LabelHeadings, not checked by Name; "" if there is none
	Values  []string // the current row's values

	margin      int    // empty columns on the left
	columns     []role // the others
	needed      int    // columns up to the last of values; a row may lack the rest
	labelColumn int    // among columns, or -1
	hasNames    bool
	model       Row // the first row of the usual width
	err         error
}

// Body takes over the reading from the next row on.
func (r *Reader) Body() *Body {
	header := r.SkipTitles()
	b := &Body{Reader: r, labelColumn: -1}
	rows := r.Ahead()
	if len(rows) == 0 {
		return b
	}
	if len(rows) > 1 && headings(header, rows[1:]) == nil {
		counts := countsColumns(rows[0], rows[1:])
		if counts && len(rows[0].Cells) == 2 {
			r.Next()
			b.err = r.Errorf("the row may be a header or data; remove it if it is a header, or write it as 0.0 and 1.0")
			return b
		}
		if counts || isLabelledHeader(rows[0]) || isNumberedHeader(rows[0], rows[1:]) {
			header, rows, r.ahead = rows[0], rows[1:], r.ahead[1:]
		}
	}
	b.assignRoles(header, rows)
	return b
}

// Next moves to the next row. After false, see Err.
func (b *Body) Next() bool {
	if b.err != nil || !b.Reader.Next() {
		return false
	}
	cells := b.fields()[min(b.margin, b.Row.margin()):]
	switch {
	case len(cells) < b.needed || len(cells) > len(b.columns):
		b.err = b.Errorf("the row has %s, but line %d has %d; give every row the same number, and start notes with #",
			cellCount(len(cells)), b.model.Line, len(b.model.Cells)-b.margin)
	case b.hasNames:
		b.err = b.setNamesAside(cells)
	default:
		b.Values = cells
	}
	return b.err == nil
}

func cellCount(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return strconv.Itoa(n) + " cells"
}

func (b *Body) setNamesAside(cells []string) (err error) {
	b.RowName, b.Label, b.Values = "", "", b.Values[:0]
	if c := b.labelColumn; c >= 0 && c < len(cells) {
		b.Label = cells[c]
	}
	for c, cell := range cells {
		switch role := b.columns[c]; {
		case role == values:
			b.Values = append(b.Values, cell)
		case role == words && IsValue(cell) && strings.Trim(cell, "+-−.,0123456789?eE") == "":
			return b.Errorf("column %d mixes numbers and words; correct it, or head it \"name\" if it holds names", b.margin+c+1)
		case len(b.Values) == 0 && isSummary(cell):
			return b.Errorf("%q looks like a summary of the other rows; remove the row, or rename it if it is data", cell)
		case b.RowName == "":
			if b.RowName, err = b.Name(cell); err != nil {
				return err
			}
		}
	}
	return nil
}

// Err is why the rows ended early or, once all are read, a doubt about the file's decimal mark.
func (b *Body) Err() error {
	if b.err != nil {
		return b.err
	}
	return b.Reader.Err()
}
