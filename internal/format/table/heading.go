package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxHeadings bounds the rows above the data, so that a file of words alone is soon refused.
const maxHeadings = 1024

// OneOf reports whether a cell is one of some words, in any letter case.
func OneOf(cell string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(cell, word) })
}

var fileName = regexp.MustCompile(`\.[a-zA-Z]{3,4}$`)

// isWord reports whether a cell can only be a name, and is no number in some other notation, such as (5), $5 or yes.
func isWord(cell string) bool {
	if IsValue(cell) {
		return len(cell) > 4 && cell[len(cell)-1] >= 'A' && fileName.MatchString(cell)
	}
	return !OneOf(cell, "", "...", "yes", "no", "on", "off") &&
		(strings.ContainsFunc(cell, unicode.IsLetter) || !strings.ContainsFunc(cell, unicode.IsDigit))
}

func (row Row) margin() int {
	return slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
}

// fields is Cells, but where only spaces part them, a name of several words before or after the values is one cell.
func (row Row) fields() []string {
	cells := row.Cells
	first, end := slices.IndexFunc(cells, IsValue), len(cells)
	if row.IsDelimited() || first < 0 {
		return cells
	}
	for !IsValue(cells[end-1]) {
		end--
	}
	if len(cells)-end > 1 {
		cells = append(cells[:end:end], strings.Join(cells[end:], " "))
	}
	if first > 1 {
		cells = append([]string{strings.Join(cells[:first], " ")}, cells[first:]...)
	}
	return cells
}

// shape is what the rows of a table have in common.
type shape struct {
	margin    int // empty columns on the left
	width     int // the other columns
	values    int
	named     bool
	separator byte
}

func shapeOf(row Row) shape {
	cells := row.fields()[row.margin():]
	return shape{row.margin(), len(cells), CountValues(cells), len(cells) > 1 && !IsValue(cells[0]), row.separator}
}

// commonShape is that of most rows with values, or of the later ones in a tie, since titles come first.
func commonShape(rows []Row) shape {
	var best shape
	votes := map[shape]int{}
	for _, row := range rows {
		if s := shapeOf(row); s.values > 0 {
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
	own, first, cells := shapeOf(row), row.Cells[row.margin()], len(row.Cells)-row.margin()
	alike := own.separator == s.separator
	switch {
	case own.values == 0 && cells == 1 && s.width == 1: // unless it is packed digits with a slip in the first
		digits := strings.Count(first, "0") + strings.Count(first, "1")
		return len(first) > 1 && 2*digits <= len(first) || OneOf(first, "x", "y", "u", "v", "w", "h", "b")
	case own.values == 0:
		return true
	case alike && own.width == s.width && (s.named || own.width == cells || !own.named):
		return 2*own.values < s.values
	case alike && s.named && own.values == cells-1:
		return false
	case own.named && len(first) > 1:
		return 2*own.values <= cells
	}
	return 2*own.values < cells
}

// SkipTitles moves past the headings above rows of numbers, and returns the last, which may have no cells.
func (r *Reader) SkipTitles() Row {
	var last Row
	s := commonShape(r.Ahead())
	for skipped := 0; skipped < maxHeadings && len(r.Ahead()) > 0 && s.isHeading(r.ahead[0]); skipped++ {
		row := r.ahead[0]
		if strings.Trim(row.Text, "-=_+|:, \t") != "" { // not a rule under the header
			if s.named && last.IsDelimited() && len(last.Cells) == s.margin+s.width && len(row.Cells) == s.margin+1 {
				break // under the header, a name alone is a row that lacks its values
			}
			last = row
		}
		r.Next()
	}
	r.Cells = nil // so that Next does not overwrite those of last
	return last
}

// isIndented holds for a header that leaves the first column blank, as pandas prints one and R writes one.
func isIndented(header, row Row) bool {
	return len(header.Cells) == len(row.Cells)-1 &&
		(header.Text[0] == '"' && len(header.Cells) > 1 || header.Text[0] <= ' ' && row.Text[0] > ' ')
}

// isNumberedHeader knows ",0,1,2" above "0,...": columns with numbers for names, beside a corner that is no value.
func isNumberedHeader(header Row, rows []Row) bool {
	corner, names, index := "", header.Cells, firstColumn(rows)
	if !isIndented(header, rows[0]) {
		if corner, names = names[0], names[1:]; len(names) != len(rows[0].fields())-1 {
			return false
		}
	}
	names = slices.DeleteFunc(slices.Clone(names), isWord)
	if len(names) == 0 || IsValue(corner) || index[0] == "" || index[0] == corner {
		return false
	}
	if (isNameHeading(corner) || isSubject(corner)) && isConsecutive(names) &&
		(isWord(index[0]) && (len(names) > 1 || names[0] == "0") || IsSequence(names) && (len(names) > 2 || names[0] == index[0])) {
		return true
	}
	// Otherwise rows and columns must have the same names, as far as the rows ahead show.
	distinct := slices.Compact(slices.Sorted(slices.Values(index)))
	return len(distinct) == len(index) && (len(index) == len(names) && len(names) > 1 || len(index) > 8) &&
		!slices.ContainsFunc(index, func(name string) bool { return !slices.Contains(names, name) })
}

// isLabelledHeader knows "0,1,2,label", as pandas writes an array with a column added.
func isLabelledHeader(header Row) bool {
	last := len(header.Cells) - 1
	return last > 1 && header.Cells[0] == "0" && IsSequence(header.Cells[:last]) && isNameHeading(header.Cells[last])
}

// countsColumns knows "0,1,2" above rows in which every number has a point, as pandas writes floats without an index.
func countsColumns(header Row, rows []Row) bool {
	return header.IsDelimited() && header.Cells[0] == "0" && IsSequence(header.Cells) && len(rows) > 1 &&
		!slices.ContainsFunc(rows, func(row Row) bool { return strings.Count(row.Text, ".") != len(header.Cells) })
}

func firstColumn(rows []Row) (cells []string) {
	for _, row := range rows {
		cells = append(cells, row.Cells[0])
	}
	return cells
}

func isConsecutive(cells []string) bool {
	first, _ := smallInteger(cells[0])
	for i, cell := range cells {
		if n, ok := smallInteger(cell); !ok || n != first+i {
			return false
		}
	}
	return true
}

// IsSequence reports whether the cells count up from 0 or from 1.
func IsSequence(cells []string) bool { return OneOf(cells[0], "0", "1") && isConsecutive(cells) }
