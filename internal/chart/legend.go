package chart

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	maxLegendEntries = 18
	maxLegendText    = 115 // points
)

// legend lists the named series and guides of a panel.
type legend []legendEntry

type legendEntry struct {
	name string
	pen  pen
}

func (l *legend) add(name string, p pen) {
	if name != "" {
		*l = append(*l, legendEntry{name, p})
	}
}

// draw puts the legend at the right of c, where it covers no data, and returns the rest of c.
func (l legend) draw(c draw.Canvas) draw.Canvas {
	if len(l) == 0 {
		return c
	}
	box := plot.NewLegend()
	box.TextStyle, box.Top, box.Left, box.Padding = lettering(9), true, true, 3
	for i, entry := range l {
		if i == maxLegendEntries-1 && len(l) > maxLegendEntries {
			box.Add(fmt.Sprintf("and %d more", len(l)-i))
			break
		}
		box.Add(fit(entry.name, box.TextStyle, maxLegendText), entry.pen)
	}
	width := box.Rectangle(c).Size().X
	box.Draw(draw.Crop(c, c.Size().X-width, 0, 0, -2*gap))
	return draw.Crop(c, 0, -width-vg.Length(gap), 0, 0)
}
