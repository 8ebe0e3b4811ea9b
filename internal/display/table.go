package display

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"

	"github.com/rivo/uniseg"
)

// Table gathers rows, and prints them in aligned columns.
type Table struct {
	rows    [][]string
	numeric []bool
}

// NewTable starts a table with a row of headings.
func NewTable(columns ...string) *Table {
	headings := make([]string, len(columns))
	for i, column := range columns {
		headings[i] = Plain(column)
	}
	return &Table{rows: [][]string{headings}, numeric: make([]bool, len(columns))}
}

// Add appends a row with at most one cell for each column. Floats are Rounded to six digits. Nil and NaN mean that there
// is no value. The rest is printed as by fmt.Sprint.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(t.numeric))
	for i, cell := range cells {
		text, numeric := format(cell, func(value float64, _ int) string { return string(Rounded(value, 6)) })
		if text == "" {
			text = "-"
		}
		row[i], t.numeric[i] = text, t.numeric[i] || numeric
	}
	t.rows = append(t.rows, row)
}

// Write prints the table, with columns of numbers aligned to the right.
func (t *Table) Write(w io.Writer) error {
	widths := make([]int, len(t.numeric))
	for _, row := range t.rows {
		for i, text := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(text))
		}
	}
	var table strings.Builder
	padded := make([]string, len(widths))
	for _, row := range t.rows {
		for i, text := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(text))
			if t.numeric[i] {
				padded[i] = padding + text
			} else {
				padded[i] = text + padding
			}
		}
		table.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	_, err := io.WriteString(w, table.String())
	return err
}

// format returns a cell as plain text, which is empty if there is no value.
func format(cell any, float func(value float64, bits int) string) (text string, numeric bool) {
	if numeral, ok := cell.(Numeral); ok {
		return string(numeral), true
	}
	value := reflect.ValueOf(cell)
	_, spellsItself := cell.(fmt.Stringer)
	switch {
	case cell == nil:
		return "", false
	case spellsItself || !value.CanFloat():
		return Plain(fmt.Sprint(cell)), !spellsItself && (value.CanInt() || value.CanUint())
	case math.IsNaN(value.Float()):
		return "", true
	default:
		return float(value.Float()+0, value.Type().Bits()), true // -0 + 0 is 0
	}
}
