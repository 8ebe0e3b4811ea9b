package table

import (
	"slices"
	"strings"
)

// role says what a column holds.
type role uint8

const (
	values role = iota
	words       // names, since most of its cells are; a number among them is a fault
	names       // names, since the header says so; they may be numbers
)

// LabelHeadings may head a column of labels. Where a table has several, the earliest in this list counts.
var LabelHeadings = []string{"label", "labels", "class", "category", "target"}

// isNameHeading knows the headings of columns that hold no values, wherever they stand.
func isNameHeading(heading string) bool {
	return OneOf(heading, "id", "index", "name", "unnamed: 0") || OneOf(heading, LabelHeadings...)
}

// isSubject knows the further headings of a first column that names or numbers the rows.
func isSubject(heading string) bool {
	return OneOf(heading, "", "no", "no.", "nr", "nr.", "row", "pattern", "city", "node", "neuron")
}

func isSummary(cell string) bool {
	return OneOf(strings.TrimSuffix(cell, ":"), "total", "totals", "grand total", "sum", "average", "mean")
}

// usualRows returns the rows of the most frequent width, or of the earlier one in a tie.
func usualRows(rows []Row) (usual []Row) {
	byWidth := map[int][]Row{}
	for _, row := range rows {
		row.Cells = row.fields()
		width := len(row.Cells)
		if byWidth[width] = append(byWidth[width], row); len(byWidth[width]) > len(usual) {
			usual = byWidth[width]
		}
	}
	return usual
}

// headings returns a heading for each column of the rows, and maybe for empty ones after them, or nil if the header
// is only a title.
func headings(header Row, rows []Row) []string {
	rows = usualRows(rows)
	row, index := rows[0], firstColumn(rows)
	switch alike := header.separator == row.separator; {
	case len(header.Cells) == 0 || !alike && max(header.separator, row.separator) > ' ':
	case len(header.Cells) == len(row.Cells) || alike && row.IsDelimited() && len(header.Cells) > len(row.Cells):
		return header.Cells
	case len(header.Cells) == len(row.Cells)-1 && (isWord(index[0]) || isIndented(header, row) && (header.Text[0] == '\t' || IsSequence(index))):
		return append([]string{""}, header.Cells...)
	case len(header.Cells) == len(row.Cells)-1 && row.IsDelimited() && mostlyWords(rows, len(header.Cells)):
		return append(slices.Clip(header.Cells), "")
	}
	return nil
}

func (b *Body) assignRoles(header Row, rows []Row) {
	heads := headings(header, rows)
	rows = usualRows(rows)
	b.model, b.margin = rows[0], commonShape(rows).margin
	width := len(b.model.Cells)
	roles := make([]role, max(width, len(heads)))
	for c := range roles {
		switch {
		case heads != nil && isNameHeading(heads[c]):
			roles[c] = names
		case c >= width:
			roles[c] = words
		case heads != nil && c == b.margin && isSubject(heads[c]) && (header.IsDelimited() || heads[c] == "" || IsSequence(firstColumn(rows))):
			roles[c] = names
		case mostlyWords(rows, c):
			roles[c] = words
		}
	}
	b.columns = roles[b.margin:]
	first, end := slices.Index(b.columns, values), len(b.columns)
	if first < 0 { // reading the cells as values names the fault
		b.columns, first, end = make([]role, width-b.margin), 0, width-b.margin
	}
	for b.columns[end-1] != values {
		end--
	}
	if heads == nil { // a word between values is a slip, and so is one letter that ends the only row
		if len(rows) == 1 && len(b.model.Cells[width-1]) == 1 {
			end = len(b.columns)
		}
		clear(b.columns[first:end])
	}
	b.needed, b.hasNames = end, slices.Max(b.columns) != values
	for c, role := range b.columns {
		if heads != nil && role == values {
			b.Header = append(b.Header, heads[b.margin+c])
		}
	}
	if heads != nil {
		b.labelColumn = labelColumn(heads[b.margin:])
	}
	if last := len(b.Header) - 1; last > 0 && header.IsDelimited() && isSummary(b.Header[last]) {
		b.Row = header
		b.err = b.Errorf("%q looks like a summary of the other columns; remove the column, or rename it if it is data", b.Header[last])
	}
}

// labelColumn is -1 if there is none.
func labelColumn(heads []string) int {
	for _, heading := range LabelHeadings {
		if c := slices.IndexFunc(heads, func(head string) bool { return OneOf(head, heading) }); c >= 0 {
			return c
		}
	}
	return -1
}

func mostlyWords(rows []Row, column int) bool {
	lead := 0
	for _, row := range rows {
		if cell := row.Cells[column]; isWord(cell) {
			lead++
		} else if cell != "" {
			lead--
		}
	}
	return lead > 0
}
