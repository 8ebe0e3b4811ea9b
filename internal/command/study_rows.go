package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/study"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// studyRows is the points of a study.
type studyRows []study.Row

// plainValue is a value as users write it, or nil if there is none.
func plainValue(value any) any {
	switch v := value.(type) {
	case pb.Schedule:
		return word(v)
	case pb.Rule:
		return cmp.Or(word(v), "auto")
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	}
	return value
}

// flatten gives each standard error a column of its own, whose name ends in _se.
func flatten(row study.Row) (names []string, cells []any) {
	for _, field := range slices.Concat(row.Parameters, row.Results) {
		if e, ok := field.Value.(study.Estimate); ok {
			names, cells = append(names, field.Name, field.Name+"_se"), append(cells, plainValue(e.Value), plainValue(e.Error))
		} else {
			names, cells = append(names, field.Name), append(cells, plainValue(field.Value))
		}
	}
	return names, cells
}

// MarshalJSON keeps the fields in the order of the columns.
func (rows studyRows) MarshalJSON() ([]byte, error) {
	objects := make([]json.RawMessage, len(rows))
	for r, row := range rows {
		names, cells := flatten(row)
		members := make([][]byte, len(names))
		for k, name := range names {
			value, err := json.Marshal(cells[k])
			if err != nil {
				return nil, err
			}
			members[k] = fmt.Appendf(nil, "%q:%s", name, value)
		}
		objects[r] = fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
	}
	return json.Marshal(objects)
}

// varies reports whether the rows that have a parameter differ in it.
func (rows studyRows) varies(name string) bool {
	var seen any
	return slices.ContainsFunc(rows, func(row study.Row) bool {
		value := row.Parameters.Get(name)
		seen = cmp.Or(seen, value)
		return value != nil && value != seen
	})
}

// column is a field of all rows, for people.
type column struct {
	name  string
	cells []any
	width int
}

// column returns no cells if no row has a value.
func (rows studyRows) column(name string) column {
	c := column{name: name, width: len(name)}
	for _, row := range rows {
		cell := plainValue(cmp.Or(row.Parameters.Get(name), row.Results.Get(name)))
		if e, ok := cell.(study.Estimate); ok {
			cell = estimateText(e)
		} else if x, ok := cell.(float64); ok && row.Parameters.Get(name) != nil {
			cell = display.Exact(x)
		}
		c.cells, c.width = append(c.cells, cell), max(c.width, utf8.RuneCountInString(fmt.Sprint(cell)))
	}
	if cmp.Or(c.cells...) == nil {
		return column{}
	}
	return c
}

// estimateText gives two digits of the error, and the value to the same place. An error of zero is left out.
func estimateText(e study.Estimate) any {
	switch {
	case plainValue(e.Value) == nil:
		return nil
	case e.Error > 1e-9 && e.Error < 1e12:
		places := max(0, 1-int(math.Floor(math.Log10(e.Error))))
		return fmt.Sprintf("%.*f ± %.*f", places, e.Value, places, e.Error)
	case e.Error > 0:
		return fmt.Sprintf("%s ± %.2g", display.Rounded(e.Value, 6), e.Error)
	}
	return string(display.Rounded(e.Value, 6))
}

// write prints the parameters that all rows share as a caption, and the rest in as many tables as it takes to fit.
func (rows studyRows) write(w io.Writer, width int) error {
	const leastWidth = 120
	var caption []string
	var keys []column
	width = max(width, leastWidth)
	for _, field := range rows[0].Parameters {
		switch c := rows.column(field.Name); {
		case c.cells == nil:
		case rows.varies(c.name) || slices.Contains(c.cells, nil):
			keys, width = append(keys, c), width-c.width-2
		default:
			caption = append(caption, fmt.Sprint(c.name, " ", c.cells[0]))
		}
	}
	fmt.Fprintln(w, strings.Join(caption, ", "))
	var tables [][]column
	room := 0
	for _, field := range rows[0].Results {
		c := rows.column(field.Name)
		if c.cells == nil {
			continue
		}
		if room < c.width {
			tables, room = append(tables, slices.Clone(keys)), width
		}
		tables[len(tables)-1], room = append(tables[len(tables)-1], c), room-c.width-2
	}
	for _, columns := range tables {
		fmt.Fprintln(w)
		if err := writeColumns(w, columns); err != nil {
			return err
		}
	}
	return nil
}

func writeColumns(w io.Writer, columns []column) error {
	names, cells := make([]string, len(columns)), make([]any, len(columns))
	for k, c := range columns {
		names[k] = c.name
	}
	table := display.NewTable(names...)
	for r := range columns[0].cells {
		for k, c := range columns {
			cells[k] = c.cells[r]
		}
		table.Add(cells...)
	}
	return table.Write(w)
}
