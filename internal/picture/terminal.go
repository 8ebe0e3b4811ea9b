package picture

import (
	"image"
	"io"
	"math"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/hopnet-project/hopnet/internal/display"
)

// A character shows two pixels, one above the other, which makes pixels about square.
const (
	maxTerminalSide = 64 // pixels
	maxCaptionWidth = 24 // columns that a caption may claim under a narrower picture
	borderColumns   = 2
)

var halfBlocks = [2][2]string{{" ", "▄"}, {"▀", "█"}} // [upper][lower]

// block is lines of text that are all equally wide.
type block struct {
	lines []string
	width int
}

// WriteTerminal draws pictures side by side, framed and captioned, and goes on below where the columns run out. Large
// pictures are scaled down. Neurons that are on have the colour of text; no escape sequence is written.
func WriteTerminal(w io.Writer, columns int, pictures ...Picture) error {
	if err := check(pictures...); err != nil {
		return err
	}
	var text strings.Builder
	var band []block
	used := 0
	for _, p := range pictures {
		b := p.block(max(columns, borderColumns+1))
		if used+b.width > columns {
			writeBand(&text, band)
			band, used = nil, 0
		}
		band, used = append(band, b), used+b.width+1
	}
	writeBand(&text, band)
	_, err := io.WriteString(w, text.String())
	return err
}

func (p Picture) block(columns int) block {
	img := p.shrunk(min(maxTerminalSide, columns-borderColumns), maxTerminalSide)
	// A majority would lose thin lines, so a pixel is lit if its share of neurons on is at least the picture's.
	level := uint8(max(1, math.MaxUint8*p.Bits.Count()/p.Bits.Len()))
	lines := framed(img, level)
	b := block{width: img.Rect.Dx() + borderColumns}
	if p.Caption != "" {
		caption := display.Fit(p.Caption, max(b.width, min(maxCaptionWidth, columns)), uniseg.StringWidth)
		lines, b.width = append(lines, caption), max(b.width, uniseg.StringWidth(caption))
	}
	for _, line := range lines {
		b.lines = append(b.lines, line+strings.Repeat(" ", b.width-uniseg.StringWidth(line)))
	}
	return b
}

func framed(img *image.Gray, level uint8) []string {
	lit := func(x, y int) int {
		if img.GrayAt(x, y).Y >= level {
			return 1
		}
		return 0
	}
	edge := strings.Repeat("─", img.Rect.Dx())
	lines := []string{"┌" + edge + "┐"}
	for y := 0; y < img.Rect.Dy(); y += 2 {
		var line strings.Builder
		for x := range img.Rect.Dx() {
			line.WriteString(halfBlocks[lit(x, y)][lit(x, y+1)])
		}
		lines = append(lines, "│"+line.String()+"│")
	}
	return append(lines, "└"+edge+"┘")
}

func writeBand(text *strings.Builder, band []block) {
	height := 0
	for _, b := range band {
		height = max(height, len(b.lines))
	}
	parts := make([]string, len(band))
	for y := range height {
		for i, b := range band {
			parts[i] = strings.Repeat(" ", b.width)
			if y < len(b.lines) {
				parts[i] = b.lines[y]
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(parts, " "), " ") + "\n")
	}
}
