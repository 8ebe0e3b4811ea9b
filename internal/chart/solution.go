package chart

import (
	"fmt"
	"image/color"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Tour is a panel of cities and a closed way through them, on axes of one scale. Up to 40 cities are numbered, from 1.
type Tour struct {
	Title string
	X, Y  []float64
	Order []int // indices into X and Y; empty shows the cities alone
}

func (t Tour) draw(c draw.Canvas) error {
	if len(t.X) != len(t.Y) {
		return fmt.Errorf("a tour has %d x for %d y", len(t.X), len(t.Y))
	}
	if err := checkIndices("city", t.Order, len(t.X)); err != nil {
		return err
	}
	x, y := equalScales(t.X, t.Y)
	axes := newPlot(c, t.Title, "", "")
	axes.X.Tick.Marker, axes.Y.Tick.Marker = x.ticks(), y.ticks()
	c = drawAxes(axes, squared(axes, c))

	cities := make([]vg.Point, len(t.X))
	for i := range cities {
		cities[i] = at(c, x.place(t.X[i]), y.place(t.Y[i]))
	}
	var way []vg.Point
	for _, city := range t.Order {
		way = append(way, cities[city])
	}
	p := seriesPen(0)
	p.glyph.Color, p.glyph.Radius = colours[1], 2.2
	stroke(c, p.line, append(way, way[:min(1, len(way))]...))
	scatter(c, p.glyph, cities)
	for i, city := range cities {
		if len(cities) <= 40 && drawable(city) {
			c.FillText(lettering(8), city.Add(vg.Point{X: 3, Y: 3}), strconv.Itoa(i+1))
		}
	}
	return nil
}

// equalScales returns scales of one extent, each centred on its values.
func equalScales(xs, ys []float64) (x, y *scale) {
	x, y = newScale(false), newScale(false)
	x.include(xs...)
	y.include(ys...)
	extent := max(x.high-x.low, y.high-y.low)
	for _, s := range []*scale{x, y} {
		if s.low <= s.high {
			middle := (s.low + s.high) / 2
			s.low, s.high = middle-extent/2, middle+extent/2
		}
		s.settle(1.5 * headroom)
	}
	return x, y
}

// Board is a panel of a chess board with a queen in each row. Its squares are numbered from 1, at the top left.
type Board struct {
	Title   string
	Columns []int // of each row's queen, from 0
}

// crown is the outline of a queen, within a square from -1 to 1.
var crown = []vg.Point{
	{X: -0.55, Y: -0.6}, {X: 0.55, Y: -0.6}, {X: 0.75, Y: 0.45}, {X: 0.3, Y: -0.05},
	{X: 0, Y: 0.7}, {X: -0.3, Y: -0.05}, {X: -0.75, Y: 0.45},
}

func (b Board) draw(c draw.Canvas) error {
	const maxChequered = 50 // past this, squares are too small to see, and queens become dots
	n := len(b.Columns)
	if err := checkIndices("column", b.Columns, n); err != nil {
		return err
	}
	axes := newPlot(c, b.Title, "column", "row")
	axes.X.Tick.Marker, axes.Y.Tick.Marker = newCells(nil, n, false).ticks(8), newCells(nil, n, true).ticks(8)
	c = drawAxes(axes, squared(axes, c))
	c.SetColor(color.RGBA{0xf3, 0xe6, 0xcc, 0xff})
	c.Fill(c.Path())

	square := func(row, column int) vg.Point { return at(c, centre(column, n), centre(n-1-row, n)) }
	queens := make([]vg.Point, n)
	for row, column := range b.Columns {
		queens[row] = square(row, column)
	}
	if n > maxChequered {
		scatter(c, draw.GlyphStyle{Color: color.Black, Radius: 1.5, Shape: draw.CircleGlyph{}}, queens)
		return nil
	}
	half := c.Size().Scale(0.5 / vg.Length(n))
	for row, queen := range queens {
		c.SetColor(color.RGBA{0xc4, 0x9a, 0x6c, 0xff})
		for column := 1 - row%2; column < n; column += 2 {
			c.Fill(vg.Rectangle{Min: square(row, column).Sub(half), Max: square(row, column).Add(half)}.Path())
		}
		var shape []vg.Point
		for _, corner := range crown {
			shape = append(shape, queen.Add(corner.Scale(half.X)))
		}
		c.FillPolygon(color.Black, shape)
	}
	return nil
}

func checkIndices(what string, indices []int, count int) error {
	for _, i := range indices {
		if i < 0 || i >= count {
			return fmt.Errorf("cannot draw %s %d of %d, counted from 0", what, i, count)
		}
	}
	return nil
}
