package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const shadeCount = 255 // odd, so that zero has the middle shade of a diverging map

// shades colours the values of a heat map.
type shades struct {
	*scale
	palette color.Palette // shadeCount shades from low to high, and then the grey of a cell that is left out
}

func newShades(h HeatMap) shades {
	s := shades{scale: newScale(false)}
	s.include(h.Include...)
	for _, row := range h.Values {
		s.include(row...)
	}
	colourMap := moreland.ExtendedBlackBody()
	if h.Diverging {
		s.low, s.high = min(s.low, -s.high), max(s.high, -s.low)
		colourMap = moreland.SmoothBlueRed()
	}
	s.settle(0)
	s.palette = append(colourMap.Palette(shadeCount).Colors(), color.Gray{Y: 0x99})
	return s
}

// fill paints c with cells, counted from the bottom left, whose places on the colour bar are given. It paints pixels,
// since viewers blur a small image and show seams between shapes. Where cells share a pixel the highest wins, so that
// one active neuron in a million still shows.
func (s shades) fill(c draw.Canvas, columns, rows int, place func(column, row int) float64) {
	width, height := int(c.Size().X.Dots(dotsPerInch)), int(c.Size().Y.Dots(dotsPerInch))
	if min(columns, rows, width, height) <= 0 {
		return
	}
	img := image.NewPaletted(image.Rect(0, 0, width, height), s.palette)
	above := -1 // the first row of cells in the line of pixels above
	for y := range height {
		line := img.Pix[y*width:][:width]
		firstRow, endRow := share(height-1-y, height, rows)
		if firstRow == above {
			copy(line, img.Pix[(y-1)*width:])
			continue
		}
		above = firstRow
		for x := range line {
			firstColumn, endColumn := share(x, width, columns)
			highest := math.Inf(-1)
			for row := firstRow; row < endRow; row++ {
				for column := firstColumn; column < endColumn; column++ {
					if p := place(column, row); finite(p) {
						highest = max(highest, p)
					}
				}
			}
			if line[x] = shadeCount; finite(highest) {
				line[x] = uint8(math.Round(within(highest) * (shadeCount - 1)))
			}
		}
	}
	c.DrawImage(c.Rectangle, img)
	c.SetLineStyle(outline)
	c.Stroke(c.Path())
}

var outline = draw.LineStyle{Color: color.Black, Width: 0.5}

// share returns the cells that fall to a pixel: at least one.
func share(pixel, pixels, cells int) (first, end int) {
	first = pixel * cells / pixels
	return first, max(first+1, (pixel+1)*cells/pixels)
}

// drawBar draws the colour bar at the left of c, and then its ticks and label.
func (s shades) drawBar(c draw.Canvas, label string) {
	const width, tickLength = 12, 3
	bar := draw.Crop(c, 0, width-c.Size().X, 0, 0)
	s.fill(bar, 1, shadeCount, func(_, row int) float64 { return float64(row) / (shadeCount - 1) })
	style := lettering(9)
	style.YAlign = -0.35
	left := bar.Max.X + tickLength + 2
	right := left
	for _, tick := range s.ticks() {
		y := bar.Y(tick.Value)
		c.StrokeLine2(outline, bar.Max.X, y, bar.Max.X+tickLength, y)
		c.FillText(style, vg.Point{X: left, Y: y}, tick.Label)
		right = max(right, left+style.Width(tick.Label))
	}
	style = lettering(11)
	style.Rotation, style.XAlign, style.YAlign = math.Pi/2, draw.XCenter, draw.YTop
	c.FillText(style, vg.Point{X: right + 2, Y: c.Center().Y}, fit(label, style, c.Size().Y))
}
