package format

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// ArrayWriter writes a table of numbers, row by row, into a File.
type ArrayWriter[T int8 | float32 | float64] struct {
	file              *File
	rowsLeft, columns int
	separator         byte // 0 in a .npy file
	line              []byte
}

// CreateArray starts a .npy, .csv, .tsv or .txt file. A stream with no extension gets text; any other is a *Error.
func CreateArray[T int8 | float32 | float64](path string, rows, columns int) (*ArrayWriter[T], error) {
	extension := strings.ToLower(filepath.Ext(path))
	if extension == "" && isStream(path) {
		extension = ".txt"
	}
	separator, ok := map[string]byte{".npy": 0, ".csv": ',', ".tsv": '\t', ".txt": ' '}[extension]
	if !ok {
		return nil, source.Errorf(path, 0, "the extension chooses the format; end the name in .npy, .csv, .tsv or .txt")
	}
	file, err := Create(path)
	if err != nil {
		return nil, err
	}
	if separator == 0 {
		t := int8Type
		if raw.Size[T]() > 1 {
			t = ndarray.Type{Kind: 'f', Size: raw.Size[T]()}
		}
		_, _ = file.Write(ndarray.Header(t, rows, columns)) // Commit reports a failure
	}
	return &ArrayWriter[T]{file: file, rowsLeft: rows, columns: columns, separator: separator}, nil
}

// WriteRow writes the next row. Text has the fewest digits that give each value back.
func (w *ArrayWriter[T]) WriteRow(row []T) error {
	if len(row) != w.columns || w.rowsLeft == 0 {
		return w.file.failure(fmt.Errorf("a row of %d values does not fit: %d rows of %d are left", len(row), w.rowsLeft, w.columns))
	}
	w.rowsLeft--
	data := raw.Bytes(row)
	if w.separator != 0 {
		w.line = w.line[:0]
		for i, x := range row {
			if i > 0 {
				w.line = append(w.line, w.separator)
			}
			if raw.Size[T]() == 1 {
				w.line = strconv.AppendInt(w.line, int64(x), 10)
			} else {
				w.line = strconv.AppendFloat(w.line, float64(x), 'g', -1, 8*raw.Size[T]())
			}
		}
		w.line = append(w.line, '\n')
		data = w.line
	}
	_, err := w.file.Write(data)
	return err
}

// Commit puts the file in its place, if it has all its rows.
func (w *ArrayWriter[T]) Commit() error {
	if w.rowsLeft != 0 {
		w.Discard()
		return w.file.failure(fmt.Errorf("%d rows are missing", w.rowsLeft))
	}
	return w.file.Commit()
}

// Discard drops what was written. It does nothing after Commit.
func (w *ArrayWriter[T]) Discard() { w.file.Discard() }
