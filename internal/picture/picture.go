// Package picture shows patterns, probes and states: in a terminal, as PNG and as animated GIF. Light is on.
package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// Picture lays neurons out in rows, from the top left. If they end within the last row, the rest of it is off.
type Picture struct {
	Bits          bitvec.Vector
	Width, Height int
	Caption       string
}

// Fold lays out neurons that have no shape of their own as nearly square as they go.
func Fold(bits bitvec.Vector) Picture {
	width := max(1, int(math.Ceil(math.Sqrt(float64(bits.Len())))))
	return Picture{Bits: bits, Width: width, Height: ceilDiv(bits.Len(), width)}
}

// WritePNG writes one pixel for each neuron and no caption, so that a full picture reads back as the same pattern.
func WritePNG(w io.Writer, p Picture) error {
	if err := check(p); err != nil {
		return err
	}
	img := image.NewPaletted(image.Rect(0, 0, p.Width, p.Height), color.Palette{color.Black, color.White})
	for i := range p.Bits.Len() {
		if p.Bits.On(i) {
			img.Pix[i] = 1
		}
	}
	return png.Encode(w, img)
}

func check(pictures ...Picture) error {
	for _, p := range pictures {
		if p.Width < 1 || p.Height < 1 || ceilDiv(p.Bits.Len(), p.Width) != p.Height {
			return fmt.Errorf("%d neurons do not make a picture of %dx%d", p.Bits.Len(), p.Width, p.Height)
		}
	}
	return nil
}

// shrunk returns the picture within the given size. Each pixel stands for a square of neurons, and its grey is the
// share of them that are on.
func (p Picture) shrunk(maxWidth, maxHeight int) *image.Gray {
	size, side := p.shrunkSize(maxWidth, maxHeight)
	img := image.NewGray(image.Rectangle{Max: size})
	on, all := make([]int, len(img.Pix)), make([]int, len(img.Pix))
	for i := range p.Bits.Len() {
		pixel := img.PixOffset(i%p.Width/side, i/p.Width/side)
		all[pixel]++
		if p.Bits.On(i) {
			on[pixel]++
		}
	}
	for pixel := range img.Pix {
		img.Pix[pixel] = uint8(math.MaxUint8 * on[pixel] / max(1, all[pixel]))
	}
	return img
}

// shrunkSize returns the size of the shrunk picture, and the side of the square that each of its pixels stands for.
func (p Picture) shrunkSize(maxWidth, maxHeight int) (size image.Point, side int) {
	side = max(ceilDiv(p.Width, maxWidth), ceilDiv(p.Height, maxHeight))
	return image.Pt(ceilDiv(p.Width, side), ceilDiv(p.Height, side)), side
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
