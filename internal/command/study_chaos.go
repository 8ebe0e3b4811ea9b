package command

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
)

func (o *asymmetryOptions) chaos(ctx context.Context, c *client.Client) error {
	s := study.Chaos{
		Common: o.common(), Neurons: o.sizes(100), Symmetries: o.symmetries, Gains: o.gains,
		Simulation: &client.SimulationSettings{Runs: uint32(cmp.Or(o.runs, 4)), Dt: o.dt, Steps: uint32(o.steps)},
	}
	if err := cmp.Or(checkPoints(len(s.Neurons), len(s.Symmetries), len(s.Gains)), o.checkPanels(3*len(s.Neurons))); err != nil {
		return err
	}
	return o.conduct(ctx, c, s.Study(), chaosFigure)
}

// chaosFigure has a row of panels for each size.
func chaosFigure(rows studyRows) chart.Figure {
	figure := chart.Figure{Title: "Continuous nets with Gaussian weights", Columns: 3}
	exponent := chart.Axis{Label: "largest Lyapunov exponent"}
	for _, g := range rows.groups("neurons") {
		lyapunov := g.rows.heatMap("symmetry", "gain", "lyapunov", exponent)
		lyapunov.Diverging, lyapunov.Boundary, lyapunov.MarkLabel = true, g.rows.provenGains(), "every net proven stable"
		for _, line := range g.rows.groups("gain") {
			var marks []bool
			for _, row := range line.rows {
				marks = append(marks, row.Results.Get("verdict") == "stable")
			}
			lyapunov.Marked = append(lyapunov.Marked, marks)
		}

		converged := g.rows.heatMap("symmetry", "gain", "converged", shareAxis("share that comes to rest"))
		converged.Marked, converged.MarkLabel = lyapunov.Marked, lyapunov.MarkLabel
		if len(converged.X) > 1 && len(converged.Y) > 1 {
			// In a large net the eigenvalues of W fill an ellipse that reaches 1 + symmetry on the real axis.
			converged.Boundary = boundary("origin unstable: 1/(1 + symmetry)", -1, 1, func(symmetry float64) float64 { return 1 / (1 + symmetry) })
		} else {
			lyapunov.Boundary = chart.Boundary{}
		}

		curves := g.rows.curves("gain", "lyapunov", exponent, "symmetry")
		curves.Guides = []chart.Guide{chart.Horizontal("chaos above", 0)}
		lyapunov.Title, converged.Title, curves.Title = g.name, g.name, g.name
		figure.Panels = append(figure.Panels, lyapunov, converged, curves)
	}
	return figure
}

// provenGains is the gain at each symmetry below which every net was shown to be stable.
func (rows studyRows) provenGains() chart.Boundary {
	const offTheMap = 1000 // times the largest gain; antisymmetric weights are stable at any
	line, far := chart.Boundary{Label: "proven below"}, offTheMap*slices.Max(rows.values("gain"))
	columns := rows.groups("symmetry")
	slices.SortFunc(columns, func(a, b group) int { return cmp.Compare(a.rows.values("symmetry")[0], b.rows.values("symmetry")[0]) })
	for _, column := range columns {
		line.X = append(line.X, column.rows.values("symmetry")[0])
		line.Y = append(line.Y, math.Min(slices.Min(column.rows.series("", "max_gain").Y), far))
	}
	return line
}
