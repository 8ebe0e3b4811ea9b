package format

import (
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

const valueAdvice = "is not a pattern value; write 0/1 or -1/+1, and ? for unknown"

// textPatterns turns the rows of a table into patterns.
type textPatterns struct {
	*table.Body
	seen    seen
	digits  digits    // of the pattern so far
	spelled [3]string // how -1, 0 and 1 were last written, which saves parsing them again
}

func (r *patternReader) readText(f *source.File) error {
	text := table.NewReader(f)
	if matrix.IsMarket(text) {
		return r.readMarket(text)
	}
	t := textPatterns{Body: text.Body()}
	if rows := t.Ahead(); looksLikeGrids(rows) {
		return source.Errorf(f.Path, rows[0].Line, "each block of rows may be one pattern; draw such patterns with # and . or, "+
			"if each row is a pattern, remove the lines between the blocks")
	}
	patterns := series{reader: r}
	rows, column := 0, false
	for t.Next() {
		if rows++; rows == 1 && len(t.Values) > 2 && table.IsSequence(t.Values) {
			continue // a header of numbers
		}
		if err := patterns.more(); err != nil {
			return err
		}
		before := len(t.digits)
		if err := t.appendRow(); err != nil {
			return err
		}
		if column = column || rows == 1 && len(t.digits) == 1; !column {
			p := t.digits.pattern(f.Path, t.Line)
			p.Label, p.LabelErr = textLabel(text, t.Label)
			patterns.add(p)
			t.digits = t.digits[:0]
		} else if len(t.digits) != before+1 || len(t.digits) > source.MaxNeurons {
			return t.Errorf("the rows above have one value each; all must, up to %d rows", source.MaxNeurons)
		}
	}
	switch err := t.Err(); {
	case err != nil:
		return err
	case column: // a value on each line is one pattern, as NumPy saves a vector
		patterns.add(t.digits.pattern(f.Path, 0))
	case patterns.count == 0:
		return f.Errorf("the file has no patterns; write each as a row of 0/1 or -1/+1, or draw it with # and .")
	}
	return patterns.end()
}

// looksLikeGrids holds if empty lines or comments part the rows into equal blocks, each shaped like a small picture.
// The last block may go on past the rows given.
func looksLikeGrids(rows []table.Row) bool {
	var heights []int
	for i, row := range rows {
		if i == 0 || row.Line > rows[i-1].Line+1 {
			heights = append(heights, 0)
		}
		heights[len(heights)-1]++
	}
	if len(heights) > 2 && heights[len(heights)-1] < heights[0] && len(rows) > 32 {
		heights = heights[:len(heights)-1]
	}
	if len(heights) < 2 || slices.Min(heights) != slices.Max(heights) {
		return false
	}
	width := len(rows[0].Cells)
	if width == 1 {
		width = len(rows[0].Cells[0])
	}
	return heights[0] > 2 && width > 1 && width <= 2*heights[0]
}

func (t *textPatterns) appendRow() error {
	if cell := t.Values[0]; len(t.Values) == 1 && strings.Count(cell, "0")+strings.Count(cell, "1")+strings.Count(cell, "?") == len(cell) {
		t.digits = append(t.digits, cell...)
		t.seen.zero = t.seen.zero || strings.Contains(cell, "0")
	} else if err := t.appendCells(); err != nil {
		return err
	}
	if t.seen.faulty() {
		return t.Errorf("%s", mixedAdvice)
	}
	return nil
}

func (t *textPatterns) appendCells() error {
	for _, cell := range t.Values {
		digit := byte('0')
		switch cell {
		case "1", "?":
			digit = cell[0]
		case "0":
			t.seen.zero = true
		case "-1":
			t.seen.minus = true
		default:
			value, err := t.value(cell)
			if err != nil {
				return err
			}
			t.seen.add(value)
			digit += byte(max(value, 0))
		}
		t.digits = append(t.digits, digit)
	}
	return nil
}

func (t *textPatterns) value(cell string) (int8, error) {
	if at := slices.Index(t.spelled[:], cell); at >= 0 && cell != "" {
		return int8(at - 1), nil
	}
	x, err := t.Number(cell)
	if err != nil {
		return 0, err
	}
	// "01" and "00" are packed digits in groups, not the numbers 1 and 0.
	if x != 0 && x != 1 && x != -1 || len(cell) > 1 && cell[0] == '0' && cell[1]-'0' < 10 {
		return 0, t.Errorf("%.40q %s", cell, valueAdvice)
	}
	t.spelled[int(x)+1] = cell
	return int8(x), nil
}

// readMarket takes a pattern from each row of a Matrix Market file.
func (r *patternReader) readMarket(text *table.Reader) error {
	m, err := matrix.FromText(text)
	if err == nil {
		err = m.MakeDense()
	}
	var values seen
	for row := 0; err == nil && row < m.Rows; row++ {
		p := Pattern{Bits: bitvec.New(m.Columns), Name: patternName(m.Path, row, m.Rows > 1), Path: m.Path}
		for column, x := range m.Values[row*m.Columns:][:m.Columns] {
			if x != 0 && x != 1 && x != -1 {
				return source.Errorf(m.Path, 0, "%v, in row %d and column %d, %s", x, row+1, column+1, valueAdvice)
			}
			if values.add(int8(x)); values.faulty() {
				return source.Errorf(m.Path, 0, "%s", mixedAdvice)
			}
			p.Bits.Set(column, x == 1)
		}
		err = r.emit(p)
	}
	return err
}
