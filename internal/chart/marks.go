package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// pen is the look of one series or guide, and its sample in a legend. A part without a colour is not drawn.
type pen struct {
	line  draw.LineStyle
	glyph draw.GlyphStyle
}

// The colours of Okabe and Ito, which most colour-blind readers can tell apart, less their yellow. With five shapes,
// 35 series differ.
var (
	colours = []color.RGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	dashes = [][]vg.Length{{5, 3}, {1.5, 2}, {7, 2, 1.5, 2}, {11, 3}}
)

func seriesPen(i int) pen {
	colour := colours[i%len(colours)]
	return pen{
		line:  draw.LineStyle{Color: colour, Width: 1.3},
		glyph: draw.GlyphStyle{Color: colour, Radius: 2.6, Shape: shapes[i%len(shapes)]},
	}
}

func guidePen(i int) pen {
	return pen{line: draw.LineStyle{Color: color.Gray{Y: 0x40}, Width: 1, Dashes: dashes[i%len(dashes)]}}
}

// Thumbnail draws the sample.
func (p pen) Thumbnail(c *draw.Canvas) {
	if p.line.Color != nil {
		c.StrokeLine2(p.line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	if p.glyph.Color != nil {
		c.DrawGlyphNoClip(p.glyph, c.Center())
	}
}

// at returns the point at two places, which are 0 to 1 within c. It is drawable if both are finite; one that is far
// outside is brought nearer, so that clipping keeps its precision.
func at(c draw.Canvas, x, y float64) vg.Point {
	const far = 1e6
	if !finite(x) || !finite(y) {
		return vg.Point{X: vg.Length(math.NaN())}
	}
	return vg.Point{X: c.X(min(max(x, -far), far)), Y: c.Y(min(max(y, -far), far))}
}

func drawable(p vg.Point) bool { return finite(float64(p.X)) }

// stroke joins the points, with a break at each that is not drawable.
func stroke(c draw.Canvas, style draw.LineStyle, points []vg.Point) {
	const piece = 256 // the rasteriser's time grows with the square of a path's crossings
	start := 0
	for end := 0; end <= len(points); end++ {
		if end < len(points) && drawable(points[end]) {
			continue
		}
		line := thinned(points[start:end])
		for i := 0; i+1 < len(line); i += piece {
			c.StrokeLines(style, c.ClipLinesXY(line[i:min(i+piece+1, len(line))])...)
		}
		start = end + 1
	}
}

// thinned keeps, of successive points in one column of pixels, the first, lowest, highest and last. The line looks the
// same, spikes included.
func thinned(line []vg.Point) []vg.Point {
	column := func(p vg.Point) int { return int(p.X.Dots(dotsPerInch)) }
	var kept []vg.Point
	for len(line) > 0 {
		low, high, last := 0, 0, 0
		for last+1 < len(line) && column(line[last+1]) == column(line[0]) {
			last++
			if line[last].Y < line[low].Y {
				low = last
			}
			if line[last].Y > line[high].Y {
				high = last
			}
		}
		previous := -1
		for _, i := range []int{0, min(low, high), max(low, high), last} {
			if i != previous {
				kept, previous = append(kept, line[i]), i
			}
		}
		line = line[last+1:]
	}
	return kept
}

// scatter draws a glyph at each point that no earlier glyph all but covers. Many points get small squares.
func scatter(c draw.Canvas, style draw.GlyphStyle, points []vg.Point) {
	if len(points) > 500 {
		style.Radius, style.Shape = 1.2, draw.BoxGlyph{}
	}
	taken := spots{size: style.Radius}
	for _, p := range points {
		if drawable(p) && taken.take(p, 0) {
			c.DrawGlyph(style, p)
		}
	}
}

// spots remembers where marks were drawn, on a grid of the given size.
type spots struct {
	size  vg.Length
	taken map[[3]int]bool
}

// take reports whether a mark of that place and height is new.
func (s *spots) take(p vg.Point, height vg.Length) bool {
	if s.taken == nil {
		s.taken = map[[3]int]bool{}
	}
	spot := [3]int{int(p.X / s.size), int(p.Y / s.size), int(height / s.size)}
	isNew := !s.taken[spot]
	s.taken[spot] = true
	return isNew
}
