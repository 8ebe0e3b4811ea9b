package ndarray

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// Piece is a number of elements that is worth a read and stays in cache.
const Piece = 1 << 16

var decoders = map[Type]func(dst []float64, data []byte){
	{'b', 1}: decode[uint8], {'u', 1}: decode[uint8], {'u', 2}: decode[uint16], {'u', 4}: decode[uint32], {'u', 8}: decode[uint64],
	{'i', 1}: decode[int8], {'i', 2}: decode[int16], {'i', 4}: decode[int32], {'i', 8}: decode[int64],
	{'f', 2}: decodeHalves, {'f', 4}: decode[float32], {'f', 8}: decode[float64],
}

func decode[T raw.Number](dst []float64, data []byte) {
	for i, x := range raw.As[T](data) {
		dst[i] = float64(x)
	}
}

// decodeHalves reads finite IEEE binary16. Moved to their places in a float32, the bits give the number times 2^-112,
// by the difference of the two biases.
func decodeHalves(dst []float64, data []byte) {
	for i, half := range raw.As[uint16](data) {
		dst[i] = float64(math.Float32frombits(uint32(half&0x8000)<<16|uint32(half&0x7fff)<<13)) * 0x1p112
	}
}

// Numbers is Next for numbers, all of which are finite and fit a float64 exactly.
func (a *Array) Numbers(count int) ([]byte, error) {
	if a.IsText() {
		return nil, a.file.Errorf("the array holds text; save it with astype(float)")
	}
	data, err := a.Next(count)
	if err != nil {
		return nil, err
	}
	bad, cause := -1, "is NaN or infinite; every value must be finite"
	const inexact = "is an integer that a float64 cannot hold exactly; scale the values down, or save them with astype(float)"
	switch a.Type {
	case Type{'f', 2}:
		bad = slices.IndexFunc(raw.As[uint16](data), func(x uint16) bool { return x>>10&31 == 31 })
	case Type{'f', 4}:
		bad = slices.IndexFunc(raw.As[uint32](data), func(x uint32) bool { return x>>23&255 == 255 })
	case Type{'f', 8}:
		bad = slices.IndexFunc(raw.As[uint64](data), func(x uint64) bool { return x>>52&2047 == 2047 })
	case Type{'i', 8}:
		bad, cause = slices.IndexFunc(raw.As[int64](data), func(x int64) bool { return float64(x) >= 1<<63 || int64(float64(x)) != x }), inexact
	case Type{'u', 8}:
		bad, cause = slices.IndexFunc(raw.As[uint64](data), func(x uint64) bool { return float64(x) >= 1<<64 || uint64(float64(x)) != x }), inexact
	}
	if bad >= 0 {
		return nil, a.Errorf(a.done-count+bad, "%s", cause)
	}
	return data, nil
}

// AppendFloats appends the next count elements, never growing dst on a header's word alone.
func (a *Array) AppendFloats(dst []float64, count int) ([]float64, error) {
	if a.file.Size > 0 { // Open has seen that they are there
		dst = slices.Grow(dst, count)
	}
	for ; count > 0; count -= Piece {
		n := min(count, Piece)
		data, err := a.Numbers(n)
		if err != nil {
			return nil, err
		}
		dst = slices.Grow(dst, n)[:len(dst)+n]
		decoders[a.Type](dst[len(dst)-n:], data)
	}
	return dst, nil
}

// NextText returns the next element of an array of strings.
func (a *Array) NextText() (string, error) {
	data, err := a.Next(1)
	if a.Type.Kind == 'S' {
		return strings.ToValidUTF8(string(bytes.TrimRight(data, "\x00")), "\ufffd"), err
	}
	return strings.TrimRight(string(raw.As[rune](data)), "\x00"), err
}
