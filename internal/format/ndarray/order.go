package ndarray

import (
	"io"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// swapBytes makes the elements in the buffer little-endian.
func (a *Array) swapBytes() {
	switch t := a.Type; {
	case t.Kind == 'S':
	case t.Kind == 'U' || t.Size == 4:
		mapAll(raw.As[uint32](a.buffer), bits.ReverseBytes32)
	case t.Size == 2:
		mapAll(raw.As[uint16](a.buffer), bits.ReverseBytes16)
	case t.Size == 8:
		mapAll(raw.As[uint64](a.buffer), bits.ReverseBytes64)
	}
}

func mapAll[T any](values []T, f func(T) T) {
	for i, x := range values {
		values[i] = f(x)
	}
}

// reorder holds a Fortran-order array, whose first index runs fastest, and has data give it in C order.
func (a *Array) reorder() error {
	a.fortran = false
	sides := slices.DeleteFunc(slices.Clone(a.Shape), func(side int) bool { return side == 1 })
	size := a.Len * a.Type.Size
	switch {
	case len(sides) < 2:
		return nil
	case a.IsText():
		return a.file.Errorf("the array is %s, but text must be one row or column", a.Sides())
	case size > source.MaxHeld:
		return a.file.Errorf("a Fortran-order array is read up to %d GiB; save it with numpy.ascontiguousarray", source.MaxHeld>>30)
	}
	held, err := a.file.ReadUpTo(size)
	if err == nil && len(held) < size {
		err = io.ErrUnexpectedEOF
	}
	switch a.Type.Size {
	case 1:
		a.data = &transposer[uint8]{held: held, sides: sides}
	case 2:
		a.data = &transposer[uint16]{held: raw.As[uint16](held), sides: sides}
	case 4:
		a.data = &transposer[uint32]{held: raw.As[uint32](held), sides: sides}
	default:
		a.data = &transposer[uint64]{held: raw.As[uint64](held), sides: sides}
	}
	return source.Wrap(a.file.Path, err)
}

// transposer turns a band of first indices at a time, so that each cache line of the array is fetched once.
type transposer[T raw.Number] struct {
	held   []T
	sides  []int
	next   int // the first index at which the next band starts
	band   []T
	unread []byte
}

func (t *transposer[T]) Read(dst []byte) (int, error) {
	if len(t.unread) == 0 {
		if t.next == t.sides[0] {
			return 0, io.EOF
		}
		t.turnBand()
	}
	n := copy(dst, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transposer[T]) turnBand() {
	const tile = 32
	rows, width := min(128/raw.Size[T](), t.sides[0]-t.next), len(t.held)/t.sides[0]
	t.band = slices.Grow(t.band[:0], rows*width)[:rows*width]
	index, at := make([]int, len(t.sides)), t.next
	var starts [tile]int
	for first := 0; first < width; first += tile {
		columns := starts[:min(tile, width-first)]
		for c := range columns {
			columns[c], at = at, t.advance(index, at)
		}
		for row := range rows {
			to, from := t.band[row*width+first:][:len(columns)], t.held[row:]
			for c, start := range columns {
				to[c] = from[start]
			}
		}
	}
	t.next, t.unread = t.next+rows, raw.Bytes(t.band)
}

// advance steps the indices after the first in C order, and moves a place in the held array with them.
func (t *transposer[T]) advance(index []int, at int) int {
	stride := len(t.held)
	for axis := len(index) - 1; axis > 0; axis-- {
		stride /= t.sides[axis]
		if index[axis]++; index[axis] < t.sides[axis] {
			return at + stride
		}
		index[axis], at = 0, at-(t.sides[axis]-1)*stride
	}
	return at
}
