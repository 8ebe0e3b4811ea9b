// Package chart draws the plots of all commands. A command describes a Figure as plain data, and writes it as SVG or
// PNG. Values that are NaN or infinite, or not positive on a log axis, are left out.
package chart

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/hopnet-project/hopnet/internal/display"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// Sizes in points.
const (
	panelWidth  = 480
	panelHeight = 320
	titleHeight = 26
	gap         = 10
	dotsPerInch = 144
)

// MaxPanels is the most that a figure may have.
const MaxPanels = 64

// FormatOf returns the format that a path's extension names. Commands call it before they start their work.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != SVG && format != PNG {
		return "", fmt.Errorf("cannot plot to %q: the name must end in .svg or .png", path)
	}
	return format, nil
}

// Panel is one plot of a figure: XY, HeatMap, Tour or Board.
type Panel interface {
	// draw fails only if the lengths or indices of the panel's fields do not agree.
	draw(c draw.Canvas) error
}

// Figure is a grid of up to 64 panels, filled by rows.
type Figure struct {
	Title   string
	Panels  []Panel
	Columns int // 0 makes the grid about square
}

// Write draws the figure, and writes nothing unless that succeeds.
func (f Figure) Write(w io.Writer, format Format) error {
	if len(f.Panels) == 0 || len(f.Panels) > MaxPanels {
		return fmt.Errorf("a plot has 1 to %d panels, not %d", MaxPanels, len(f.Panels))
	}
	tiles := draw.Tiles{Cols: min(f.Columns, len(f.Panels)), PadX: 2 * gap, PadY: gap, PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap}
	if tiles.Cols <= 0 {
		tiles.Cols = int(math.Ceil(math.Sqrt(float64(len(f.Panels)))))
	}
	tiles.Rows = (len(f.Panels) + tiles.Cols - 1) / tiles.Cols
	if f.Title != "" {
		tiles.PadTop += titleHeight
	}
	width, height := vg.Length(tiles.Cols*panelWidth), vg.Length(tiles.Rows*panelHeight)+tiles.PadTop

	if format == PNG {
		canvas := newRaster(width, height)
		if err := f.draw(draw.New(canvas), tiles); err != nil {
			return err
		}
		return canvas.encode(w)
	}
	canvas := vgsvg.New(width, height)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	if err := f.draw(c, tiles); err != nil {
		return err
	}
	var file strings.Builder
	if _, err := canvas.WriteTo(&file); err != nil {
		return err
	}
	_, err := svgRepairs.WriteString(w, file.String())
	return err
}

// svgRepairs names fonts of the same metrics for viewers without Liberation, and corrects the media type that vgsvg
// gives its PNG images. Users' text cannot match, since its quotes are escaped.
var svgRepairs = strings.NewReplacer(
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`"data:image/jpg;`, `"data:image/png;`)

func (f Figure) draw(c draw.Canvas, tiles draw.Tiles) error {
	title := lettering(14)
	title.XAlign, title.YAlign = draw.XCenter, draw.YTop
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - gap}, fit(f.Title, title, c.Size().X-2*gap))
	var errs []error
	for i, panel := range f.Panels {
		errs = append(errs, panel.draw(tiles.At(c, i%tiles.Cols, i/tiles.Cols)))
	}
	return errors.Join(errs...)
}

func lettering(size vg.Length) text.Style {
	return text.Style{
		Color:   color.Black,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler,
	}
}

// fit is the way by which all text from outside this package comes onto a canvas.
func fit(label string, style text.Style, width vg.Length) string {
	return display.Fit(label, width, style.Width)
}

// newPlot returns a plot that will be drawn on c. Both of its axes run from 0 to 1: a scale maps data onto them.
func newPlot(c draw.Canvas, title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font, p.Title.Padding = lettering(12).Font, gap/2
	p.Title.Text = fit(title, p.Title.TextStyle, c.Size().X)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max, axis.Padding = 0, 1, 0
		axis.Label.TextStyle.Font, axis.Label.Padding = lettering(11).Font, 4
		axis.Tick.Label.Font, axis.Tick.Length = lettering(9).Font, 4
	}
	p.X.Label.Text = fit(xLabel, p.X.Label.TextStyle, c.Size().X*0.8)
	p.Y.Label.Text = fit(yLabel, p.Y.Label.TextStyle, c.Size().Y*0.8)
	return p
}

// drawAxes draws the plot, and returns the area within its axes.
func drawAxes(p *plot.Plot, c draw.Canvas) draw.Canvas {
	p.Draw(c)
	return p.DataCanvas(c)
}

// squared crops c about its centre so that the area within the plot's axes is a square.
func squared(p *plot.Plot, c draw.Canvas) draw.Canvas {
	// Room for tick labels that overhang depends a little on the size, so this takes a few rounds.
	for range 3 {
		size := p.DataCanvas(c).Size()
		x, y := max(0, size.X-size.Y)/2, max(0, size.Y-size.X)/2
		c = draw.Crop(c, x, -x, y, -y)
	}
	return c
}
