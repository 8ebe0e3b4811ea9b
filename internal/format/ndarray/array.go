package ndarray

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// Array gives its elements in C order and little-endian, however the file has them.
type Array struct {
	Type  Type
	Shape []int // at least one side, and none is 0
	Len   int   // elements in all

	file               *source.File
	data               io.Reader
	bigEndian, fortran bool
	done               int // elements given so far
	buffer             []byte
}

// Open reads the header of a file for which Is holds.
func Open(f *source.File) (*Array, error) {
	a := &Array{file: f, data: f, Len: 1}
	read := a.readIdxHeader
	if f.StartsWith(npyMagic) {
		read = a.readNpyHeader
	}
	if err := read(); err != nil {
		return nil, source.Wrap(f.Path, err)
	}
	if len(a.Shape) == 0 {
		a.Shape = []int{1}
	}
	for _, side := range a.Shape {
		if side == 0 {
			return nil, f.Errorf("the array is empty")
		}
		if side > maxElements/a.Len {
			return nil, f.Errorf("the header claims more than 2^48 values; save the array again")
		}
		a.Len *= side
	}
	if f.Size > 0 && a.Len > f.Size/a.Type.Size {
		return nil, source.Wrap(f.Path, io.ErrUnexpectedEOF)
	}
	return a, nil
}

// IsText reports whether the elements are strings.
func (a *Array) IsText() bool { return a.Type.Kind == 'S' || a.Type.Kind == 'U' }

// Sides describes the shape, as in "3 by 4".
func (a *Array) Sides() string {
	sides := make([]string, len(a.Shape))
	for i, side := range a.Shape {
		sides[i] = strconv.Itoa(side)
	}
	return strings.Join(sides, " by ")
}

// Next returns the bytes of the next count elements, which the next call overwrites. The caller bounds count.
func (a *Array) Next(count int) ([]byte, error) {
	if a.fortran {
		if err := a.reorder(); err != nil {
			return nil, err
		}
	}
	a.buffer = slices.Grow(a.buffer[:0], count*a.Type.Size)[:count*a.Type.Size]
	if _, err := io.ReadFull(a.data, a.buffer); err != nil {
		return nil, source.Wrap(a.file.Path, err)
	}
	if a.done += count; a.done == a.Len { // reading to the end also makes gzip and zip compare their checksums
		if _, err := a.file.ReadByte(); err == nil {
			return nil, a.file.Errorf("data follows the array of %s; save one array in each file", a.Sides())
		} else if !errors.Is(err, io.EOF) {
			return nil, source.Wrap(a.file.Path, err)
		}
	}
	if a.bigEndian {
		a.swapBytes()
	}
	return a.buffer, nil
}

// Errorf returns a *source.Error about an element, by its place in C order.
func (a *Array) Errorf(element int, format string, args ...any) error {
	index := make([]string, len(a.Shape))
	for axis, side := range slices.Backward(a.Shape) {
		index[axis], element = strconv.Itoa(element%side), element/side
	}
	return a.file.Errorf("the value at ["+strings.Join(index, ", ")+"] "+format, args...)
}
