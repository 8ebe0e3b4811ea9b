package format

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/picture"
	"github.com/hopnet-project/hopnet/internal/format/source"
)

const mixedAdvice = "the file has both 0 and -1; write every pattern in 0/1 or in -1/+1"

var (
	int8Type  = ndarray.Type{Kind: 'i', Size: 1}
	uint8Type = ndarray.Type{Kind: 'u', Size: 1}
)

// stack is a binary array seen as count patterns.
type stack struct {
	*ndarray.Array
	count, neurons int
	width, height  int // 0 unless each pattern has two dimensions
	seen           seen
	done           int // values packed so far
	floats         []float64
	narrowed       []byte
}

func openStack(f *source.File) (*stack, error) {
	a, err := ndarray.Open(f)
	if err != nil {
		return nil, err
	}
	s := &stack{Array: a, count: a.Shape[0]}
	if len(a.Shape) == 1 {
		s.count = 1
	}
	if s.neurons = a.Len / s.count; s.neurons > source.MaxNeurons {
		return nil, f.Errorf("a pattern has %d neurons, above the limit of %d", s.neurons, source.MaxNeurons)
	}
	sides := a.Shape[1:]
	if len(sides) == 3 && sides[0] == 1 { // one channel, first or last
		sides = sides[1:]
	}
	if len(sides) >= 2 && sides[0]*sides[1] == s.neurons {
		s.height, s.width = sides[0], sides[1]
	}
	return s, nil
}

func (r *patternReader) readArray(from *source.Source, f *source.File) error {
	s, err := openStack(f)
	if err != nil {
		return err
	}
	grey := false
	if s.Type == uint8Type && s.width != 0 {
		if grey, err = hasGrey(from); err != nil {
			return err
		}
	}
	if grey && len(s.Shape) == 3 && (s.width == 3 || s.width == 4) && s.height >= 4*s.width {
		return f.Errorf("the array is %s, like one colour picture; save it as PNG, or grey pictures as (pictures, height, width)", s.Sides())
	}
	for i := 0; err == nil && i < s.count; i++ {
		name := patternName(f.Path, i, s.count > 1)
		if grey {
			err = r.readGrey(s, name, f.Path)
		} else {
			err = r.readBits(s, name, f.Path)
		}
	}
	return err
}

// hasGrey looks through an array of bytes for a value above 1.
func hasGrey(from *source.Source) (bool, error) {
	f, err := from.Open()
	if err != nil {
		return false, err
	}
	defer f.Close()
	a, err := ndarray.Open(f)
	if err != nil {
		return false, err
	}
	for left := a.Len; left > 0; left -= ndarray.Piece {
		data, err := a.Next(min(left, ndarray.Piece))
		if err != nil || slices.Max(data) > 1 {
			return true, err
		}
	}
	return false, nil
}

func (r *patternReader) readGrey(s *stack, name, path string) error {
	if err := picture.CheckSize(path, s.width, s.height); err != nil {
		return err
	}
	data, err := s.Next(s.neurons)
	if err != nil {
		return err
	}
	grey := picture.Grey{Width: s.width, Height: s.height, Levels: make([]uint16, len(data))}
	for i, level := range data {
		grey.Levels[i] = uint16(level) * (picture.White / 255)
	}
	return r.emitPicture(grey, Pattern{Name: name, Path: path})
}

func (r *patternReader) readBits(s *stack, name, path string) error {
	bits := bitvec.New(s.neurons)
	for first := 0; first < s.neurons; first += ndarray.Piece {
		if err := s.packNext(bits.Bytes()[first/8:], min(s.neurons-first, ndarray.Piece)); err != nil {
			return err
		}
	}
	return r.emitResized(Pattern{Bits: bits, Name: name, Width: s.width, Height: s.height, Path: path})
}

// packNext packs the next count values into dst, and checks them.
func (s *stack) packNext(dst []byte, count int) error {
	values, err := s.nextBytes(count)
	if err != nil {
		return err
	}
	before := s.seen
	s.seen.pack(dst, values)
	unsigned := s.Type == uint8Type
	if !s.seen.faulty() && (!unsigned || !s.seen.minus) {
		s.done += count
		return nil
	}
	at := slices.IndexFunc(values, func(value byte) bool {
		before.add(int8(value))
		return before.faulty() || unsigned && before.minus
	})
	value := float64(int8(values[at]))
	switch {
	case !before.other && !unsigned:
		return s.Errorf(s.done+at, "is %v, and %s", value, mixedAdvice)
	case unsigned:
		value = float64(values[at])
	case s.Type.Size > 1:
		value = s.floats[at]
	}
	return s.Errorf(s.done+at, "is %v, not 0/1 or -1/+1; save grey pictures as uint8 of shape (pictures, height, width)", value)
}

// nextBytes gives each of the next count values as an int8, with 2 for any that is no pattern value and is wider.
func (s *stack) nextBytes(count int) (values []byte, err error) {
	if s.Type.Size == 1 {
		return s.Numbers(count)
	}
	if s.floats, err = s.AppendFloats(s.floats[:0], count); err != nil {
		return nil, err
	}
	s.narrowed = slices.Grow(s.narrowed[:0], count)[:count]
	for i, x := range s.floats {
		narrow := int8(int32(x))
		if float64(narrow) != x {
			narrow = 2
		}
		s.narrowed[i] = byte(narrow)
	}
	return s.narrowed, nil
}
