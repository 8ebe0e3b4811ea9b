package format

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

const (
	maxLabels     = 1 << 24
	maxLabelBytes = 256
)

// Labels reads a label from each line, from a table's column headed "label" or "class", or from each element of an
// idx or .npy file.
func Labels(path string) ([]string, error) {
	f, err := source.New(path, nil).Open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	read := textLabels
	if ndarray.Is(f) {
		read = arrayLabels
	}
	var labels []string
	err = read(f, func(label string, line int) error {
		if len(labels) == maxLabels || len(label) > maxLabelBytes {
			return source.Errorf(path, line, "the limits are %d labels of %d bytes each", maxLabels, maxLabelBytes)
		}
		labels = append(labels, label)
		return nil
	})
	if err == nil && len(labels) == 0 {
		err = f.Errorf("the file has no labels")
	}
	return labels, err
}

func arrayLabels(f *source.File, add func(label string, line int) error) error {
	a, err := ndarray.Open(f)
	if err != nil {
		return err
	}
	if a.Len != a.Shape[0] && a.Len != a.Shape[len(a.Shape)-1] {
		return f.Errorf("the array is %s, but labels must be one row or column", a.Sides())
	}
	if a.Len > maxLabels {
		return f.Errorf("the array has %d labels, above the limit of %d", a.Len, maxLabels)
	}
	for range a.Len {
		var label string
		var value []float64
		if a.IsText() {
			label, err = a.NextText()
		} else if value, err = a.AppendFloats(nil, 1); err == nil {
			label = strconv.FormatFloat(value[0], 'f', -1, 64)
		}
		if err == nil {
			err = add(label, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// savedFloat is how numpy.savetxt writes a number by default.
var savedFloat = regexp.MustCompile(`^-?\d\.\d{18}e[-+]\d+$`)

func textLabels(f *source.File, add func(label string, line int) error) error {
	r := table.NewReader(f)
	column, width := labelColumn(r)
	if rows := r.Ahead(); width == 0 && len(rows) > 0 && !slices.ContainsFunc(rows, func(row table.Row) bool {
		return !row.IsDelimited() || len(row.Cells) < 2 || len(row.Cells) != len(rows[0].Cells)
	}) {
		r.Next()
		return r.Errorf("the rows have %d cells; put one label on each line, or head the column of labels \"label\"", len(r.Cells))
	}
	for r.Next() {
		var cell string
		switch {
		case width > 1 && column >= len(r.Cells):
			return r.Errorf("the row has no label")
		case width > 1:
			cell = r.Cells[column]
		case len(r.Cells) == 1:
			cell = r.Cells[0]
		default:
			cell = strings.Trim(r.Text, " \t,;")
		}
		label, err := textLabel(r, cell)
		if err == nil {
			err = add(label, r.Line)
		}
		if err != nil {
			return err
		}
	}
	return r.Err()
}

// textLabel makes a label of a cell in the current row.
func textLabel(r *table.Reader, cell string) (string, error) {
	if savedFloat.MatchString(cell) {
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			cell = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	label, err := r.Name(cell)
	if len(label) > maxLabelBytes {
		return "", r.Errorf("the label has %d bytes, above the limit of %d; shorten it", len(label), maxLabelBytes)
	}
	return label, err
}

// labelColumn moves past a header, and any titles above it. It returns the header's width, or 0 if there is none.
func labelColumn(r *table.Reader) (column, width int) {
	rows := r.Ahead()
	for i, row := range rows {
		if i == 0 && len(row.Cells) == 2 && row.Cells[0] == "" && len(rows) > 1 && rows[1].Cells[0] != "" { // a pandas series
			r.Skip(1)
			return 1, 2
		}
		for _, heading := range table.LabelHeadings {
			column := slices.IndexFunc(row.Cells, func(cell string) bool { return table.OneOf(cell, heading) })
			alone := len(row.Cells) == 1 && (i < 3 && strings.HasPrefix(heading, "label") || i == 0 && heading != "target")
			inTable := len(row.Cells) > 1 && (row.IsDelimited() || i == 0 && len(row.Cells) > 2 && len(row.Cells) == len(rows[len(rows)-1].Cells))
			if column >= 0 && (alone || inTable) {
				r.Skip(i + 1)
				return column, len(row.Cells)
			}
		}
	}
	return 0, 0
}
