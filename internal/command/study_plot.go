package command

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
)

func shareAxis(label string) chart.Axis { return chart.Axis{Label: label, Include: []float64{0, 1}} }

// group is the rows that agree in some parameters.
type group struct {
	name string // of the values that tell it from the others
	rows studyRows
}

// groups keeps the order of the rows.
func (rows studyRows) groups(by ...string) (groups []group) {
	by = slices.DeleteFunc(slices.Clone(by), func(name string) bool { return !rows.varies(name) })
	places := map[string]int{}
	for _, row := range rows {
		var parts []string
		for _, name := range by {
			switch value := plainValue(row.Parameters.Get(name)).(type) {
			case nil:
			case string:
				parts = append(parts, value)
			default:
				parts = append(parts, fmt.Sprint(name, " ", value))
			}
		}
		name := strings.Join(parts, ", ")
		if _, seen := places[name]; !seen {
			places[name], groups = len(groups), append(groups, group{name: name})
		}
		groups[places[name]].rows = append(groups[places[name]].rows, row)
	}
	return groups
}

// series is a result of each row, with its error bar.
func (rows studyRows) series(name, result string) chart.Series {
	series := chart.Series{Name: name}
	for _, row := range rows {
		e, _ := row.Results.Get(result).(study.Estimate)
		if math.IsNaN(e.Error) {
			e.Error = 0
		}
		series.Y, series.Error = append(series.Y, row.Results.Number(result)), append(series.Error, e.Error)
	}
	return series
}

// curves is a result over a parameter, with a series for each setting of some others.
func (rows studyRows) curves(x, result string, y chart.Axis, by ...string) chart.XY {
	panel := chart.XY{X: chart.Axis{Label: x}, Y: y}
	for _, g := range rows.groups(by...) {
		series := g.rows.series(g.name, result)
		series.X = g.rows.values(x)
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// values has a parameter of each row.
func (rows studyRows) values(parameter string) (values []float64) {
	for _, row := range rows {
		values = append(values, row.Parameters.Number(parameter))
	}
	return values
}

// accuracy is the three panels of recall over a parameter.
func (rows studyRows) accuracy(x string, by ...string) (overlap, retrieved, exact chart.XY) {
	return rows.curves(x, "overlap", shareAxis("overlap with the pattern"), by...),
		rows.curves(x, "retrieved", shareAxis("share retrieved (overlap above 0.95)"), by...),
		rows.curves(x, "exact", shareAxis("share recalled exactly"), by...)
}

// scheduleParameters tell one way of updating from another.
var scheduleParameters = []string{"schedule", "fraction", "delay", "partitions"}

// has reports whether any row has a value of a result.
func (rows studyRows) has(result string) bool {
	return slices.ContainsFunc(rows, func(row study.Row) bool { return !math.IsNaN(row.Results.Number(result)) })
}

// checkPanels refuses, before the work, a plot that could not be drawn after it.
func (o *studyOptions) checkPanels(panels int) error {
	if o.plot != "" && panels > chart.MaxPanels {
		return usagef("the plot would have %d panels, and may have %d; shorten the lists, or leave out --plot", panels, chart.MaxPanels)
	}
	return nil
}

// heatMap is a result over two parameters, in which alone the rows differ.
func (rows studyRows) heatMap(x, y, result string, scale chart.Axis) chart.HeatMap {
	panel := chart.HeatMap{XLabel: x, YLabel: y, ValueLabel: scale.Label, Include: scale.Include}
	for _, line := range rows.groups(y) {
		panel.X, panel.Y = line.rows.values(x), append(panel.Y, line.rows.values(y)[0])
		panel.Values = append(panel.Values, line.rows.series("", result).Y)
	}
	return panel
}

// boundary is the line y = f(x) over a heat map.
func boundary(label string, from, to float64, f func(x float64) float64) chart.Boundary {
	const segments = 100
	line := chart.Boundary{Label: label}
	for k := range segments + 1 {
		x := from + (to-from)*float64(k)/segments
		line.X, line.Y = append(line.X, x), append(line.Y, f(x))
	}
	return line
}
