package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series is drawn.
type Style int

// The styles.
const (
	LineAndPoints Style = iota // just a line if there are over 60 points
	Line
	Points
)

const maxMarkedPoints = 60

// Series is y as a function of x. Its points may come in any order, and a line breaks at one that is left out.
type Series struct {
	Name  string    // in the legend, unless empty
	X     []float64 // 0, 1, ... if nil
	Y     []float64
	Error []float64 // if given, bars reach this far above and below each Y
	Style Style
}

func (s Series) check() error {
	if s.X != nil && len(s.X) != len(s.Y) || s.Error != nil && len(s.Error) != len(s.Y) {
		return fmt.Errorf("series %q has %d x and %d errors for %d y", s.Name, len(s.X), len(s.Error), len(s.Y))
	}
	return nil
}

func (s Series) x(i int) float64 {
	if s.X == nil {
		return float64(i)
	}
	return s.X[i]
}

func (s Series) error(i int) float64 {
	if s.Error == nil || !finite(s.Error[i]) {
		return 0
	}
	return math.Abs(s.Error[i])
}

func (s Series) pen(i int) pen {
	p := seriesPen(i)
	if s.Style == Points {
		p.line.Color = nil
	} else if s.Style == Line || len(s.Y) > maxMarkedPoints {
		p.glyph.Color = nil
	}
	return p
}

func (s Series) draw(c draw.Canvas, p pen, x, y *scale, shift float64) {
	points := make([]vg.Point, len(s.Y))
	bars := spots{size: 2}
	for k, i := range ascending(len(s.Y), s.x) {
		points[k] = at(c, x.place(s.x(i)+shift), y.place(s.Y[i]))
		if s.error(i) == 0 || !drawable(points[k]) {
			continue
		}
		// A bar that leaves the axis, as below zero on a log axis, ends at the edge.
		low, high := c.Y(within(y.place(s.Y[i]-s.error(i)))), c.Y(within(y.place(s.Y[i]+s.error(i))))
		if foot := (vg.Point{X: points[k].X, Y: low}); c.Contains(points[k]) && bars.take(foot, high-low) {
			drawBar(c, draw.LineStyle{Color: cmp.Or(p.line.Color, p.glyph.Color), Width: 0.8}, foot, high)
		}
	}
	if p.line.Color != nil {
		stroke(c, p.line, points)
	}
	if p.glyph.Color == nil {
		p.glyph.Color, p.glyph.Radius, points = p.line.Color, 1.5, lone(points)
	}
	scatter(c, p.glyph, points)
}

func drawBar(c draw.Canvas, style draw.LineStyle, foot vg.Point, top vg.Length) {
	const halfCap = 2.5
	c.StrokeLine2(style, foot.X, foot.Y, foot.X, top)
	for _, y := range []vg.Length{foot.Y, top} {
		if y > c.Min.Y && y < c.Max.Y {
			c.StrokeLine2(style, foot.X-halfCap, y, foot.X+halfCap, y)
		}
	}
}

// within brings a place into 0 to 1, and NaN to 0.
func within(place float64) float64 {
	if math.IsNaN(place) {
		return 0
	}
	return min(max(place, 0), 1)
}

// lone returns the points that a line would not show, for want of a neighbour elsewhere.
func lone(points []vg.Point) (found []vg.Point) {
	for i, p := range points {
		joined := func(j int) bool { return j >= 0 && j < len(points) && drawable(points[j]) && points[j] != p }
		if !joined(i-1) && !joined(i+1) {
			found = append(found, p)
		}
	}
	return found
}

// ascending returns the indices below count in the order of their keys.
func ascending(count int, key func(i int) float64) []int {
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return order
}
