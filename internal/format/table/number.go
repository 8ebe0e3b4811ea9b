package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// IsValue reports whether a cell is meant as a number, even if a damaged or missing one, rather than as a word.
func IsValue(cell string) bool {
	digits := strings.TrimLeft(cell, "+-−–.,")
	if digits == "" {
		return len(cell) == 1
	}
	if digits[0]-'0' < 10 || digits[0] == '?' {
		return true
	}
	return OneOf(digits, "true", "false", "nan", "inf", "infinity", "na", "n/a", "null", "none") ||
		digits[0] == '#' && sheetError.MatchString(digits)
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

// smallInteger reads up to 15 digits, which a float64 holds exactly.
func smallInteger(cell string) (int, bool) {
	digits := strings.TrimPrefix(cell, "-")
	if len(digits) == 0 || len(digits) > 15 {
		return 0, false
	}
	n := 0
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return 0, false
		}
		n = n*10 + int(digits[i]-'0')
	}
	if len(digits) < len(cell) {
		n = -n
	}
	return n, true
}

var spellings = strings.NewReplacer("−", "-", "–", "-", "D", "e", "d", "e")

// Number reads a finite number from a cell of the current row.
func (r *Reader) Number(cell string) (float64, error) {
	if n, ok := smallInteger(cell); ok {
		return float64(n), nil
	}
	spelled := cell
	if strings.IndexByte(cell, ',') >= 0 { // a failed parse is slow, and such a file has a comma in every cell
		spelled = strings.Replace(cell, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(spelled, 64)
	if err != nil {
		x, err = strconv.ParseFloat(spellings.Replace(spelled), 64)
	}
	switch {
	case err == nil && !math.IsNaN(x) && !math.IsInf(x, 0):
		r.marks.see(cell, &r.Row)
		return x, nil
	case strings.EqualFold(cell, "true"):
		return 1, nil
	case strings.EqualFold(cell, "false"):
		return 0, nil
	case cell == "":
		return 0, r.Errorf("a cell is empty; give every value")
	case cell == "{}" || strings.HasPrefix(cell, "{'"):
		return 0, r.Errorf("%.40q is not a number; in NetworkX, save the graph with write_weighted_edgelist", cell)
	case IsValue(cell) && strings.Count(cell, ",")+strings.Count(cell, ".") > 1:
		return 0, r.Errorf("%.40q is not a number; use one separator between cells, and none between thousands", cell)
	}
	return 0, r.Errorf("%.40q is not a finite number; correct it, or start the line with # if it holds no data", cell)
}

// Integer reads a whole number from low to high. The message calls it what.
func (r *Reader) Integer(cell, what string, low, high int) (int, error) {
	if n, ok := smallInteger(cell); ok && n >= low && n <= high {
		return n, nil
	}
	x, err := r.Number(cell)
	if err == nil && (x != math.Trunc(x) || x < float64(low) || x > float64(high)) {
		return 0, r.Errorf("%s is %.40s, but must be a whole number from %d to %d", what, cell, low, high)
	}
	return int(x), err
}

// sighting is the first number that was written in some way.
type sighting struct {
	cell string
	line int
}

// decimalMarks gathers what a file's numbers say about its decimal mark. "1,234" may be a thousand or so unless
// semicolons part the cells, and then "1.234" may be. Any number that cannot be a grouped one, such as "0,5", settles it.
type decimalMarks struct {
	point, comma, unsure sighting
	settled              bool
}

func (m *decimalMarks) see(cell string, row *Row) {
	first := &m.point
	at := strings.IndexByte(cell, '.')
	if at < 0 {
		if first, at = &m.comma, strings.IndexByte(cell, ','); at < 0 {
			return
		}
	}
	if first.line == 0 {
		*first = sighting{cell, row.Line}
	}
	if m.settled {
		return
	}
	whole := strings.TrimLeft(cell[:at], "+-−–")
	_, digits := smallInteger(cell[at+1:])
	grouped := digits && len(cell)-at == 4 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
	if m.settled = !grouped || (first == &m.comma) == (row.separator == ';'); !m.settled && m.unsure.line == 0 {
		m.unsure = sighting{cell, row.Line}
	}
}

func (m *decimalMarks) doubt(path string) error {
	switch {
	case m.point.line > 0 && m.comma.line > 0:
		return source.Errorf(path, m.comma.line, "%.40q has a comma, and %.40q on line %d a point; use one decimal mark, and none between thousands",
			m.comma.cell, m.point.cell, m.point.line)
	case m.unsure.line > 0 && !m.settled:
		return source.Errorf(path, m.unsure.line, "the mark in %q may part decimals or thousands; drop it if thousands, or add a final 0 if decimals",
			m.unsure.cell)
	}
	return nil
}

// Numbers reads at most limit numbers, however they are spread over lines. It goes to the end of the file, or stops
// before the first row for which ends, if not nil, holds.
func (r *Reader) Numbers(limit int, ends func(Row) bool) ([]float64, error) {
	var values []float64
	for r.Next() {
		if ends != nil && ends(r.Row) {
			r.ahead, r.Cells = slices.Insert(r.ahead, 0, r.Row), nil
			break
		}
		for _, cell := range r.Cells {
			x, err := r.Number(cell)
			if err != nil {
				return nil, err
			}
			if len(values) == limit {
				return nil, r.Errorf("there are more than the %d values that the header promises; correct the header", limit)
			}
			values = append(values, x)
		}
	}
	return values, nil
}
