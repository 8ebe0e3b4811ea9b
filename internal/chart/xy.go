package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// XY is a panel of series and theory lines.
type XY struct {
	Title      string
	X, Y       Axis
	Categories []string // if given, x = 0, 1, ... bear these names, and series stand side by side at each
	Series     []Series
	Guides     []Guide
}

// Axis spans the data and the guides, with round numbers as ticks.
type Axis struct {
	Label   string
	Log     bool
	Include []float64 // further values to span, such as 0 and 1 for a share
}

// Guide is a dashed line from theory, named in the legend.
type Guide struct {
	label string
	x, y  float64 // NaN unless the line is at that value
	curve func(x float64) float64
}

// Vertical is the line at x.
func Vertical(label string, x float64) Guide { return Guide{label: label, x: x, y: math.NaN()} }

// Horizontal is the line at y.
func Horizontal(label string, y float64) Guide { return Guide{label: label, x: math.NaN(), y: y} }

// Curve is y = f(x), as far as it lies within the axes, which it does not widen. Where it is not defined f returns NaN.
func Curve(label string, f func(x float64) float64) Guide {
	return Guide{label: label, x: math.NaN(), y: math.NaN(), curve: f}
}

func (g Guide) points(c draw.Canvas, x, y *scale) []vg.Point {
	const samples = 250
	switch {
	case g.curve != nil:
		points := make([]vg.Point, samples+1)
		for i := range points {
			place := float64(i) / samples
			points[i] = at(c, place, y.place(g.curve(x.value(place))))
		}
		return points
	case math.IsNaN(g.y):
		return []vg.Point{at(c, x.place(g.x), 0), at(c, x.place(g.x), 1)}
	default:
		return []vg.Point{at(c, 0, y.place(g.y)), at(c, 1, y.place(g.y))}
	}
}

func (p XY) draw(c draw.Canvas) error {
	var names legend
	for i, series := range p.Series {
		if err := series.check(); err != nil {
			return err
		}
		names.add(series.Name, series.pen(i))
	}
	for i, guide := range p.Guides {
		names.add(guide.label, guidePen(i))
	}
	c = names.draw(c)

	x, y := p.scales()
	axes := newPlot(c, p.Title, p.X.Label, p.Y.Label)
	axes.X.Tick.Marker, axes.Y.Tick.Marker = x.ticks(), y.ticks()
	if len(p.Categories) > 0 {
		nameTicks(&axes.X, c.Size().X*0.85, p.Categories)
	}
	c = drawAxes(axes, c)
	drawGrid(c, axes)
	for i, guide := range p.Guides {
		stroke(c, guidePen(i).line, guide.points(c, x, y))
	}
	for i, series := range p.Series {
		series.draw(c, series.pen(i), x, y, p.shift(i))
	}
	return nil
}

func (p XY) scales() (x, y *scale) {
	x, y = newScale(p.X.Log), newScale(p.Y.Log)
	x.include(p.X.Include...)
	y.include(p.Y.Include...)
	for _, series := range p.Series {
		for i, value := range series.Y {
			x.include(series.x(i))
			y.include(value, value-series.error(i), value+series.error(i))
		}
	}
	for _, guide := range p.Guides {
		x.include(guide.x)
		y.include(guide.y)
	}
	x.settle(headroom)
	y.settle(headroom)
	if len(p.Categories) > 0 {
		x = newScale(false)
		x.include(-0.5, float64(len(p.Categories))-0.5)
	}
	return x, y
}

// shift moves series i within each category, so that error bars do not hide each other.
func (p XY) shift(i int) float64 {
	if len(p.Categories) == 0 {
		return 0
	}
	count := float64(len(p.Series))
	return (float64(i) - (count-1)/2) * min(0.15, 0.7/count)
}

// nameTicks names equal parts of a horizontal axis of about the given length. Crowded names are slanted, then thinned.
func nameTicks(axis *plot.Axis, length vg.Length, names []string) {
	const maxName, slantedRoom = 95, 14 // points
	room, stride := length/vg.Length(len(names)), 1
	for _, name := range names {
		if axis.Tick.Label.Width(fit(name, axis.Tick.Label, maxName))+4 > room {
			axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/4, draw.XRight, draw.YTop
			stride = int(math.Ceil(float64(slantedRoom / room)))
			break
		}
	}
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += stride {
		ticks = append(ticks, plot.Tick{Value: centre(i, len(names)), Label: fit(names[i], axis.Tick.Label, maxName)})
	}
	axis.Tick.Marker = ticks
}

// centre is the place of the middle of part i of count.
func centre(i, count int) float64 { return (float64(i) + 0.5) / float64(count) }

func drawGrid(c draw.Canvas, axes *plot.Plot) {
	style := draw.LineStyle{Color: color.Gray{Y: 0xe6}, Width: 0.5}
	for _, tick := range axes.X.Tick.Marker.Ticks(0, 1) {
		c.StrokeLine2(style, c.X(tick.Value), c.Min.Y, c.X(tick.Value), c.Max.Y)
	}
	for _, tick := range axes.Y.Tick.Marker.Ticks(0, 1) {
		c.StrokeLine2(style, c.Min.X, c.Y(tick.Value), c.Max.X, c.Y(tick.Value))
	}
}
