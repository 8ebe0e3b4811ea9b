package chart

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// raster is the canvas of a PNG. It starts white.
type raster struct{ *vgimg.Canvas }

func newRaster(width, height vg.Length) raster {
	return raster{vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
}

// DrawImage puts the opaque, paletted image of a heat map on whole pixels, where vgimg would interpolate, which is slow
// and blurs the cells. It ignores the canvas's transform, which is the identity outside text.
func (r raster) DrawImage(place vg.Rectangle, img image.Image) {
	from, to := img.(*image.Paletted), r.Image().(*image.RGBA)
	var palette [256][4]uint8
	for i, shade := range from.Palette {
		c := color.RGBAModel.Convert(shade).(color.RGBA)
		palette[i] = [4]uint8{c.R, c.G, c.B, c.A}
	}
	dots := func(length vg.Length) int { return int(math.Round(length.Dots(dotsPerInch))) }
	area := image.Rect(dots(place.Min.X), to.Rect.Dy()-dots(place.Max.Y), dots(place.Max.X), to.Rect.Dy()-dots(place.Min.Y))
	// The image has the place's size rounded down, so at most its last row and column repeat.
	seen := area.Intersect(to.Rect)
	for y := seen.Min.Y; y < seen.Max.Y; y++ {
		shades := from.Pix[min(y-area.Min.Y, from.Rect.Dy()-1)*from.Stride:][:from.Rect.Dx()]
		row := to.Pix[y*to.Stride:]
		for x := seen.Min.X; x < seen.Max.X; x++ {
			*(*[4]uint8)(row[4*x:]) = palette[shades[min(x-area.Min.X, len(shades)-1)]]
		}
	}
}

func (r raster) encode(w io.Writer) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, r.Image())
}
