// Package format reads patterns, labels, arrays and weights from the files that users bring, and writes arrays.
// A format is told by the file's content. docs/formats.md describes each.
package format

import (
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// Error is a fault in a file that the user named, with its Path, Line and Cause. Every error of a reader is a *Error.
type Error = source.Error

// Array is a table of finite numbers.
type Array struct {
	Rows, Columns int
	Values        []float64 // row by row
}

// ReadArray reads text, CSV, .npy, .npz or Matrix Market. A binary array of one dimension is one row; text with a
// value on each line is one column.
func ReadArray(path string) (Array, error) {
	f, err := source.New(path, nil).Open()
	if err != nil {
		return Array{}, err
	}
	defer f.Close()
	m, err := matrix.Read(f)
	if err == nil {
		err = m.MakeDense()
	}
	if err != nil {
		return Array{}, err
	}
	return Array{m.Rows, m.Columns, m.Values}, nil
}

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

func textLabels(f *source.File, add func(label string, line int) error) error {
	r := table.NewReader(f)
	column, width := labelColumn(r)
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
		label, err := r.Name(cell)
		if err == nil {
			err = add(label, r.Line)
		}
		if err != nil {
			return err
		}
	}
	return r.Err()
}

// labelColumn moves past a header, and any titles above it. It returns the header's width, or 0 if there is none.
func labelColumn(r *table.Reader) (column, width int) {
	rows := r.Ahead()
	for i, row := range rows {
		for column, cell := range row.Cells {
			if table.OneOf(cell, "label", "labels", "class") && (len(row.Cells) == 1 && i < 3 || len(row.Cells) > 1 && row.IsDelimited()) {
				r.Skip(i + 1)
				return column, len(row.Cells)
			}
		}
	}
	return 0, 0
}
