package instance

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

var (
	biasHeadings  = []string{"bias", "weight", "value"}
	indexHeadings = [][2]string{{"i", "j"}, {"u", "v"}, {"row", "col"}, {"row", "column"}, {"source", "target"}}
)

// termLayout is what a header says of a list of terms.
type termLayout struct {
	skip       int // rows of titles and header
	i, j, bias int // columns
	width      int
}

// findTerms looks for a header that names both indices and the bias. A title may have the same words, but its columns
// are not those of the rows.
func findTerms(rows []table.Row) (termLayout, bool) {
	for k, header := range rows {
		column := func(headings ...string) int {
			return slices.IndexFunc(header.Cells, func(cell string) bool { return table.OneOf(cell, headings...) })
		}
		for _, pair := range indexHeadings {
			l := termLayout{i: column(pair[0]), j: column(pair[1]), bias: column(biasHeadings...), width: len(header.Cells)}
			if min(l.i, l.j, l.bias) >= 0 && l.fits(rows[len(rows)-1].Cells) {
				l.skip = k + slices.IndexFunc(rows[k:], func(row table.Row) bool { return table.CountValues(row.Cells) > 0 })
				return l, l.skip > k && len(rows[l.skip].Cells) > 1 // a lone number starts OR-Library's file
			}
		}
		if table.CountValues(header.Cells) == len(header.Cells) {
			break // the data has begun
		}
	}
	return termLayout{}, false
}

func (l termLayout) fits(cells []string) bool {
	return len(cells) > max(l.i, l.j, l.bias) && len(cells) <= l.width
}

// readDimod reads rows of "i j bias", or the columns that a header gives those names.
func (q *Quadratic) readDimod(in *input) (entries []Pair, err error) {
	l, headed := findTerms(in.Ahead())
	if headed {
		in.Skip(l.skip)
	} else {
		in.SkipTitles()
	}
	for in.Next() {
		cells := in.Cells
		if headed && !l.fits(cells) {
			return nil, in.Errorf("the row has %d cells, but the header has %d; give both indices and the bias", len(cells), l.width)
		} else if headed {
			cells = []string{cells[l.i], cells[l.j], cells[l.bias]}
		}
		if entries, err = in.appendEntry(entries, cells, 3, 0, source.MaxNeurons); err != nil {
			return nil, err
		}
		e := entries[len(entries)-1]
		q.Variables = max(q.Variables, int(e.Row)+1, int(e.Column)+1)
	}
	if len(entries) == 0 {
		return nil, in.Errorf("the file has no \"i j bias\" rows")
	}
	return entries, in.Err()
}
