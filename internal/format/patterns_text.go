package format

import (
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// textPatterns turns the rows of a table into patterns.
type textPatterns struct {
	*table.Body
	seen   seen
	values []byte // of the pattern so far: '0' for off, '1' for on, or '?'
}

func (r *patternReader) readText(f *source.File) error {
	t := textPatterns{Body: table.NewReader(f).Body()}
	// A pattern waits for the next row, which tells whether its name needs an index.
	var waiting Pattern
	count, rows, column := 0, 0, false
	release := func(several bool) error {
		waiting.Name = patternName(f.Path, count-1, several)
		return r.emit(waiting)
	}
	for t.Next() {
		if rows++; rows == 1 && len(t.Values) > 2 && table.IsSequence(t.Values) {
			continue // a header of numbers
		}
		if count > 0 {
			if err := release(true); err != nil {
				return err
			}
		}
		before := len(t.values)
		if err := t.appendRow(); err != nil {
			return err
		}
		if column = column || rows == 1 && len(t.values) == 1; !column {
			waiting, count = t.take(t.Line), count+1
		} else if len(t.values) != before+1 || len(t.values) > source.MaxNeurons {
			return t.Errorf("the rows above have one value each; all must, up to %d rows", source.MaxNeurons)
		}
	}
	switch err := t.Err(); {
	case err != nil:
		return err
	case column: // a value on each line is one pattern, as NumPy saves a vector
		waiting, count = t.take(0), 1
	case count == 0:
		return f.Errorf("the file has no patterns; write each as a row of 0/1 or -1/+1")
	}
	return release(count > 1)
}

func (t *textPatterns) appendRow() error {
	if cell := t.Values[0]; len(t.Values) == 1 && strings.Trim(cell, "01?") == "" {
		if len(cell) > source.MaxNeurons {
			return t.Errorf("the pattern has %d neurons, above the limit of %d", len(cell), source.MaxNeurons)
		}
		t.values = append(t.values, cell...)
		if t.seen.zero = t.seen.zero || strings.Contains(cell, "0"); t.seen.faulty() {
			return t.Errorf("%s", mixedAdvice)
		}
		return nil
	}
	for _, cell := range t.Values {
		if cell == "?" {
			t.values = append(t.values, '?')
			continue
		}
		x, err := t.Number(cell)
		if err != nil {
			return err
		}
		// "01" and "00" are packed digits in groups, not the numbers 1 and 0.
		if x != 0 && x != 1 && x != -1 || len(cell) > 1 && cell[0] == '0' && cell[1]-'0' < 10 {
			return t.Errorf("%.40q is not a pattern value; write 0/1 or -1/+1, and ? for unknown", cell)
		}
		if t.seen.add(int8(x)); t.seen.faulty() {
			return t.Errorf("%s", mixedAdvice)
		}
		t.values = append(t.values, '0'+byte(max(x, 0)))
	}
	return nil
}

// take ends the pattern so far.
func (t *textPatterns) take(line int) Pattern {
	p := Pattern{Bits: bitvec.New(len(t.values)), Path: t.Path, Line: line}
	if slices.Contains(t.values, '?') {
		p.Known = bitvec.New(len(t.values))
	}
	for i, value := range t.values {
		p.Bits.Set(i, value == '1')
		if p.Known.Len() > 0 {
			p.Known.Set(i, value != '?')
		}
	}
	t.values = t.values[:0]
	return p
}
