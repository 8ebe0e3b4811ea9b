// Package weights streams weight matrices a row at a time: from uploads, stored files and generators, and into the
// stored form. Only Kept holds a matrix whole.
package weights

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Row is the weights into one neuron. Its slices belong to whoever is given it, until that call returns.
type Row struct {
	Index   int
	Columns []uint32 // rising; nil if Values has every column
	Values  []float64
}

// Column is where value k comes from.
func (r Row) Column(k int) int {
	if r.Columns == nil {
		return k
	}
	return int(r.Columns[k])
}

// Dense is the row with every column, in dst unless it has them already.
func (r Row) Dense(dst []float64) []float64 {
	if r.Columns == nil {
		return r.Values
	}
	clear(dst)
	for k, j := range r.Columns {
		dst[j] = r.Values[k]
	}
	return dst
}

// Source gives each row of a matrix in turn, every time that it is called.
type Source func(yield func(Row) error) error

// Until is the source, ending with the context's error once there is one.
func (s Source) Until(ctx context.Context) Source {
	return func(yield func(Row) error) error {
		return s(func(row Row) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return yield(row)
		})
	}
}

// InputError is a fault in weights that a user gave.
type InputError struct{ Cause string }

func (e *InputError) Error() string { return e.Cause }

// Matrix reads rows of elements.
func Matrix(file io.ReaderAt, neurons int, element pb.Element) Source {
	return func(yield func(Row) error) error {
		data, row := make([]byte, neurons*layout.ElementSize(element)), make([]float64, neurons)
		for i := range neurons {
			if _, err := file.ReadAt(data, int64(i)*int64(len(data))); err != nil {
				return err
			}
			codecs[element].decode(row, data, 0, 1)
			if err := yield(Row{Index: i, Values: row}); err != nil {
				return err
			}
		}
		return nil
	}
}

// Bands reads the stored form of dense rows.
func Bands(file io.ReaderAt, neurons int, element pb.Element) Source {
	return func(yield func(Row) error) error {
		rowSize := neurons * layout.ElementSize(element)
		band, row := make([]byte, min(layout.Band, neurons)*rowSize), make([]float64, neurons)
		for i := range neurons {
			height := min(layout.Band, neurons-i/layout.Band*layout.Band)
			if i%layout.Band == 0 {
				if _, err := file.ReadAt(band[:height*rowSize], int64(i)*int64(rowSize)); err != nil {
					return err
				}
			}
			codecs[element].decode(row, band, i%layout.Band, height)
			if err := yield(Row{Index: i, Values: row}); err != nil {
				return err
			}
		}
		return nil
	}
}

// Entries reads so many entries, the uploaded and the stored form of sparse rows.
func Entries(file io.ReaderAt, neurons int, count int64) Source {
	return func(yield func(Row) error) error {
		in := bufio.NewReader(io.NewSectionReader(file, 0, count*layout.EntrySize))
		row := Row{Columns: []uint32{}}
		finishBefore := func(end int) error {
			for ; row.Index < end; row = (Row{row.Index + 1, row.Columns[:0], row.Values[:0]}) {
				if err := yield(row); err != nil {
					return err
				}
			}
			return nil
		}
		var entry [layout.EntrySize]byte
		for k := range count {
			if _, err := io.ReadFull(in, entry[:]); err != nil {
				return err
			}
			i, j := int(binary.LittleEndian.Uint32(entry[:])), binary.LittleEndian.Uint32(entry[4:])
			if i >= neurons || int(j) >= neurons || i < row.Index ||
				i == row.Index && len(row.Columns) > 0 && j <= row.Columns[len(row.Columns)-1] {
				return &InputError{fmt.Sprintf("entry %d, at row %d and column %d, is out of order or outside the net", k, i, j)}
			}
			if err := finishBefore(i); err != nil {
				return err
			}
			row.Columns = append(row.Columns, j)
			row.Values = append(row.Values, math.Float64frombits(binary.LittleEndian.Uint64(entry[8:])))
		}
		return finishBefore(neurons)
	}
}

// Generated asks a generator for its rows.
func Generated(generator rule.Generator, neurons int) Source {
	blank := func(yield func(Row) error) error {
		row := make([]float64, neurons)
		for i := range neurons {
			if err := yield(Row{Index: i, Values: row}); err != nil {
				return err
			}
		}
		return nil
	}
	return changed(blank, func(row Row) { generator.Row(row.Index, row.Values) })
}

// KeptBytes bounds the memory of Kept.
func KeptBytes(neurons int) uint64 { return 12 * uint64(neurons) * uint64(neurons) }

// Kept reads a source once, and gives its rows from memory.
func Kept(source Source) (Source, error) {
	var rows []Row
	err := source(func(row Row) error {
		rows = append(rows, Row{row.Index, slices.Clone(row.Columns), slices.Clone(row.Values)})
		return nil
	})
	return func(yield func(Row) error) error {
		var values []float64
		for _, row := range rows {
			values = append(values[:0], row.Values...)
			if err := yield(Row{row.Index, slices.Clone(row.Columns), values}); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// A codec moves values to and from every stride-th element of some data, from element first on.
type codec struct {
	decode func(values []float64, data []byte, first, stride int)
	encode func(data []byte, first, stride int, values []float64)
}

func codecOf[T raw.Number]() codec {
	return codec{
		decode: func(values []float64, data []byte, first, stride int) {
			elements := raw.As[T](data)
			for k := range values {
				values[k] = float64(elements[first+k*stride])
			}
		},
		encode: func(data []byte, first, stride int, values []float64) {
			elements := raw.As[T](data)
			for k, value := range values {
				elements[first+k*stride] = T(value)
			}
		},
	}
}

var codecs = [...]codec{
	pb.Element_ELEMENT_INT8: codecOf[int8](), pb.Element_ELEMENT_INT16: codecOf[int16](),
	pb.Element_ELEMENT_FLOAT32: codecOf[float32](), pb.Element_ELEMENT_FLOAT64: codecOf[float64](),
}
