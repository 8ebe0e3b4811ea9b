// Package format reads patterns, labels, arrays and weights from the files that users bring, and writes arrays.
// A format is told by the file's content. docs/formats.md describes each.
package format

import (
	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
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
		err = m.CheckFirstRow()
	}
	if err == nil {
		err = m.MakeDense()
	}
	if err != nil {
		return Array{}, err
	}
	return Array{m.Rows, m.Columns, m.Values}, nil
}
