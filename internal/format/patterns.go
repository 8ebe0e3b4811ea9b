package format

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strconv"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/format/ndarray"
	"github.com/hopnet-project/hopnet/internal/format/picture"
	"github.com/hopnet-project/hopnet/internal/format/source"
)

// Pattern is a pattern, probe, state or mask from a file. Its bits are its own.
type Pattern struct {
	Bits          bitvec.Vector
	Known         bitvec.Vector // on where a value was given; of length 0 unless the text had a '?'
	Name          string        // the file's base name, with #index when the file holds several
	Label         string        // from a table's column of labels
	LabelErr      error         // why the cell there is no label; the pattern is sound all the same
	Width, Height int           // 0 if it has no shape
	Path          string
	Line          int // 0 if the file is not text
}

// PatternOptions says how files become patterns.
type PatternOptions struct {
	Width, Height int       // pictures are resized to this, if not 0
	GreyLevel     float64   // 0 to 255, on at or above it; 0 stands for Otsu's threshold of each picture
	Invert        bool      // swaps on and off, in every kind of file
	KeepFlat      bool      // Invert passes over patterns that have no shape
	First         int       // the most patterns to give, if not 0
	Stdin         io.Reader // read for the path "-"; the process's own if nil
}

// errEnough unwinds a reader when no more patterns are wanted.
var errEnough = errors.New("enough patterns")

// Patterns streams the patterns of files and folders, all of one length. An error is the last thing that it gives.
// The sequence can be ranged over again, by one goroutine at a time.
func Patterns(paths []string, o PatternOptions) iter.Seq2[Pattern, error] {
	sources, listErr := listSources(paths, o.Stdin)
	var opening Pattern
	return func(yield func(Pattern, error) bool) {
		r := patternReader{PatternOptions: o, yield: yield, opening: &opening}
		err := listErr
		for i := 0; err == nil && i < len(sources); i++ {
			if i == 0 && opening.Bits.Len() > 0 {
				err = r.emit(opening.clone())
			} else {
				err = r.readSource(sources[i], i == 0)
			}
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(Pattern{}, err)
		}
	}
}

// patternReader is one pass over the files.
type patternReader struct {
	PatternOptions
	yield func(Pattern, error) bool
	first Pattern
	count int
	// opening outlasts the pass. It is the first file's pattern if that is a picture, which a command that looks at the
	// first pattern before it reads them all would otherwise decode twice.
	opening *Pattern
}

func (r *patternReader) readSource(s *source.Source, opens bool) error {
	f, err := s.Open()
	if err != nil {
		return err
	}
	defer f.Close()
	switch {
	case ndarray.Is(f):
		return r.readArray(s, f)
	case picture.Is(f):
		grey, err := picture.Decode(f)
		if err != nil {
			return err
		}
		p, err := r.withPicture(Pattern{Name: patternName(f.Path, 0, false), Path: f.Path}, grey)
		if err != nil {
			return err
		}
		if opens {
			*r.opening = p.clone()
		}
		return r.emit(p)
	case isDrawing(f):
		return r.readDrawings(f)
	}
	return r.readText(f)
}

func patternName(path string, index int, several bool) string {
	name := filepath.Base(path)
	if path == source.Stdin {
		name = "stdin"
	}
	if several {
		return name + "#" + strconv.Itoa(index)
	}
	return name
}

// withPicture gives p the bits and shape of a picture.
func (r *patternReader) withPicture(p Pattern, grey picture.Grey) (Pattern, error) {
	if r.Width != 0 || r.Height != 0 {
		if err := picture.CheckSize(p.Path, r.Width, r.Height); err != nil {
			return Pattern{}, err
		}
		grey = grey.Resize(r.Width, r.Height)
	}
	p.Bits, p.Width, p.Height = grey.Split(r.GreyLevel), grey.Width, grey.Height
	return p, nil
}

func (r *patternReader) emitPicture(grey picture.Grey, p Pattern) error {
	p, err := r.withPicture(p, grey)
	if err != nil {
		return err
	}
	return r.emit(p)
}

// emitResized treats a whole pattern with a shape as a picture in black and white.
func (r *patternReader) emitResized(p Pattern) error {
	if p.Width == 0 || r.Width == 0 || r.Width == p.Width && r.Height == p.Height || p.Known.Len() > 0 {
		return r.emit(p)
	}
	grey := picture.Grey{Width: p.Width, Height: p.Height, Levels: make([]uint16, p.Bits.Len())}
	for i := range grey.Levels {
		if p.Bits.On(i) {
			grey.Levels[i] = picture.White
		}
	}
	return r.emitPicture(grey, p)
}

func (r *patternReader) emit(p Pattern) error {
	if r.count == 0 {
		r.first = p
	}
	if p.Bits.Len() != r.first.Bits.Len() || p.Width != 0 && r.first.Width != 0 && p.Width != r.first.Width {
		advice := "all patterns must have one length"
		if p.Width != 0 && r.first.Width != 0 {
			advice = "bring pictures to one size with --size WxH"
		}
		where := r.first.Path
		if r.first.Line != 0 {
			where = fmt.Sprintf("line %d of %s", r.first.Line, where)
		}
		return source.Errorf(p.Path, p.Line, "the pattern has %s, but %s has %s; %s", p.size(), where, r.first.size(), advice)
	}
	if r.Width == 0 && r.first.Width == 0 && p.Width != 0 {
		r.first = p
	}
	if r.Invert && (p.Width > 0 || !r.KeepFlat) {
		p.Bits.Invert()
		for i, known := range p.Known.Words() {
			p.Bits.Words()[i] &= known
		}
	}
	if r.count++; !r.yield(p, nil) || r.count == r.First {
		return errEnough
	}
	return nil
}

func (p Pattern) clone() Pattern {
	p.Bits = p.Bits.Clone()
	return p
}

func (p Pattern) size() string {
	if p.Width != 0 {
		return fmt.Sprintf("%dx%d = %d neurons", p.Width, p.Height, p.Bits.Len())
	}
	return fmt.Sprintf("%d neurons", p.Bits.Len())
}
