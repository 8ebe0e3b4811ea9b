package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hopnet-project/hopnet/internal/display"
)

// HeatMap is a panel of equal cells with a colour bar. With X and Y it is a diagram over two parameters, which rise to
// the right and upward. Without, it is a matrix, with rows and columns counted from 1 at the top left.
type HeatMap struct {
	Title          string
	XLabel, YLabel string
	X, Y           []float64   // the parameter of each column and row, in any order and at any distances
	Values         [][]float64 // [row][column]; a cell that is left out is grey
	ValueLabel     string
	Include        []float64 // further values for the colour bar to span
	Diverging      bool      // blue below zero and red above

	Boundary  Boundary
	Marked    [][]bool // [row][column], or nil; these cells get a dot
	MarkLabel string
}

// Boundary is a line over a heat map, through points in the order given. Between cells, parameters are interpolated.
type Boundary struct {
	Label string
	X, Y  []float64
}

func (h HeatMap) draw(c draw.Canvas) error {
	if err := h.check(); err != nil {
		return err
	}
	x, y := newCells(h.X, h.columns(), false), newCells(h.Y, len(h.Values), true)
	boundary := pen{line: draw.LineStyle{Color: color.Black, Width: 1.5}}
	mark := pen{glyph: draw.GlyphStyle{Color: color.Black, Radius: 2, Shape: draw.CircleGlyph{}}}
	c = drawKeys(c, legend{{h.Boundary.Label, boundary}, {h.MarkLabel, mark}})

	shades := newShades(h)
	const barWidth = 75
	axes := newPlot(c, h.Title, h.XLabel, h.YLabel)
	axes.X.Tick.Marker, axes.Y.Tick.Marker = x.ticks(8), y.ticks(12)
	c = draw.Crop(c, 0, -barWidth, 0, 0)
	if h.X == nil && len(x.order) == len(y.order) {
		c = squared(axes, c)
	}
	c = drawAxes(axes, c)
	shades.drawBar(draw.Crop(c, c.Size().X+gap, barWidth, 0, 0), h.ValueLabel)
	shades.fill(c, len(x.order), len(y.order), func(i, j int) float64 { return shades.place(h.Values[y.order[j]][x.order[i]]) })

	line := make([]vg.Point, len(h.Boundary.X))
	for i := range line {
		line[i] = at(c, x.place(h.Boundary.X[i]), y.place(h.Boundary.Y[i]))
	}
	// A white rim keeps the black visible on any shade.
	stroke(c, draw.LineStyle{Color: color.White, Width: 3.5}, line)
	stroke(c, boundary.line, line)
	dots := h.dots(c, x, y)
	scatter(c, draw.GlyphStyle{Color: color.White, Radius: 3, Shape: mark.glyph.Shape}, dots)
	scatter(c, mark.glyph, dots)
	return nil
}

func (h HeatMap) columns() int {
	if len(h.Values) == 0 {
		return len(h.X)
	}
	return len(h.Values[0])
}

func (h HeatMap) check() error {
	rows, columns := len(h.Values), h.columns()
	if !hasShape(h.Values, rows, columns) || h.Marked != nil && !hasShape(h.Marked, rows, columns) ||
		h.X != nil && len(h.X) != columns || h.Y != nil && len(h.Y) != rows || len(h.Boundary.X) != len(h.Boundary.Y) {
		return fmt.Errorf("the parts of heat map %q do not fit %d rows of %d cells", h.Title, rows, columns)
	}
	return nil
}

func hasShape[T any](matrix [][]T, rows, columns int) bool {
	return len(matrix) == rows && !slices.ContainsFunc(matrix, func(row []T) bool { return len(row) != columns })
}

func (h HeatMap) dots(c draw.Canvas, x, y cells) (dots []vg.Point) {
	for j, row := range y.order {
		for i, column := range x.order {
			if h.Marked != nil && h.Marked[row][column] {
				dots = append(dots, at(c, centre(i, len(x.order)), centre(j, len(y.order))))
			}
		}
	}
	return dots
}

// drawKeys writes the named entries in a line at the foot of c, and returns the rest of c.
func drawKeys(c draw.Canvas, entries legend) draw.Canvas {
	rest, left := c, vg.Length(4*gap)
	for _, entry := range entries {
		if entry.name == "" {
			continue
		}
		key := plot.NewLegend()
		key.TextStyle, key.Left = lettering(9), true
		key.Add(fit(entry.name, key.TextStyle, c.Size().X/3), entry.pen)
		key.Draw(draw.Crop(c, left, 0, 0, 0))
		left += key.Rectangle(c).Size().X + 2*gap
		rest = draw.Crop(c, 0, 0, 1.6*gap, 0)
	}
	return rest
}

// cells is one axis of a heat map.
type cells struct {
	order      []int     // the column or row of each cell, from the left or the bottom
	parameters []float64 // of each cell
	counted    bool      // the parameters are 1, 2, ...
}

func newCells(parameters []float64, count int, vertical bool) cells {
	a := cells{counted: parameters == nil}
	parameter := func(i int) float64 {
		if a.counted {
			return float64(i + 1)
		}
		return parameters[i]
	}
	a.order = ascending(count, parameter)
	if a.counted && vertical {
		slices.Reverse(a.order)
	}
	for _, i := range a.order {
		a.parameters = append(a.parameters, parameter(i))
	}
	return a
}

// ticks labels about the given number of cells at most.
func (a cells) ticks(most int) (ticks plot.ConstantTicks) {
	stride := (len(a.order) + most - 1) / most
	if a.counted && stride > 1 {
		factor, exponent := roundStep(float64(stride))
		stride = int(factor) * int(math.Pow10(exponent))
	}
	for i, parameter := range a.parameters {
		if a.counted && int(parameter)%stride == 0 || !a.counted && i%stride == 0 {
			ticks = append(ticks, plot.Tick{Value: centre(i, len(a.order)), Label: string(display.Rounded(parameter, 4))})
		}
	}
	return ticks
}

// place interpolates between the centres of cells, and extrapolates beyond the outer two.
func (a cells) place(parameter float64) float64 {
	count := len(a.parameters)
	if count < 2 {
		return 0.5
	}
	i, rising := 0, cmp.Compare(a.parameters[count-1], a.parameters[0])
	for i+2 < count && cmp.Compare(parameter, a.parameters[i+1]) == rising {
		i++
	}
	return centre(i, count) + (parameter-a.parameters[i])/(a.parameters[i+1]-a.parameters[i])/float64(count)
}
