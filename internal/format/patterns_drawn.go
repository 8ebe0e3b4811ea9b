package format

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// stroke is a line of a drawing, or of the text around it.
type stroke struct {
	digits  digits
	others  int  // characters that are no part of a drawing
	foreign rune // the first of them
}

func strokeOf(line string) (s stroke) {
	for _, c := range line {
		switch {
		case strings.ContainsRune("#Xx*@█", c):
			s.digits = append(s.digits, '1')
		case c == '.' || c == '·':
			s.digits = append(s.digits, '0')
		case c == '?':
			s.digits = append(s.digits, '?')
		case !unicode.IsSpace(c):
			if s.others++; s.others == 1 {
				s.foreign = c
			}
		}
	}
	return s
}

// isDrawing holds if the start of the file has drawn lines with both on and off in them, and no row of values. A title
// may have a number.
func isDrawing(f *source.File) bool {
	lines := table.NewLines(f.Path, bytes.NewReader(f.Head()))
	var drawn digits
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		values := strings.Count(line, "0") + strings.Count(line, "1")
		if !strings.HasPrefix(line, "#") && (values > 2 || values == 2 && !strings.ContainsFunc(line, unicode.IsLetter)) {
			return false
		}
		if s := strokeOf(line); s.others == 0 {
			drawn = append(drawn, s.digits...)
		}
	}
	return slices.Contains(drawn, '0') && slices.Contains(drawn, '1')
}

// readDrawings takes a pattern from each block of # and . between empty lines and titles.
func (r *patternReader) readDrawings(f *source.File) error {
	lines, patterns := table.NewLines(f.Path, f), series{reader: r}
	var block digits
	var width, first int
	for ok := true; ok; {
		var line string
		if line, ok = lines.Next(); !ok && lines.Err() != nil {
			return lines.Err()
		}
		switch s := strokeOf(line); {
		case s.others >= len(s.digits) || len(block) == 0 && len(s.digits) == 1: // an X alone is a title too
			if len(block) > 0 {
				p := block.pattern(f.Path, first)
				p.Width, p.Height, block = width, len(block)/width, block[:0]
				patterns.add(p)
			}
		case s.others > 0:
			return source.Errorf(f.Path, lines.Count, "the drawing has %q; draw with # for on, . for off and ? for unknown", s.foreign)
		case len(block) == 0:
			if err := patterns.more(); err != nil {
				return err
			}
			block, width, first = s.digits, len(s.digits), lines.Count
			lines.Used()
		case len(s.digits) != width:
			return source.Errorf(f.Path, lines.Count, "the row is %d wide, but line %d is %d; fill rows with dots, and part drawings with an empty line",
				len(s.digits), first, width)
		case len(block)+width > source.MaxNeurons:
			return source.Errorf(f.Path, lines.Count, "the drawing is above the limit of %d neurons", source.MaxNeurons)
		default:
			block = append(block, s.digits...)
			lines.Used()
		}
	}
	if patterns.count == 0 {
		return f.Errorf("the file has no patterns; a drawing must be at least 2 wide")
	}
	return patterns.end()
}
