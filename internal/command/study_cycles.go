package command

import (
	"cmp"
	"context"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
)

func (o *asymmetryOptions) cycles(ctx context.Context, c *client.Client) error {
	s := study.Cycles{
		Common: o.common(), Neurons: o.sizes(12, 16, 24), Symmetries: o.symmetries, Schedules: o.schedules,
		Runs: cmp.Or(o.runs, 8), Sweeps: cmp.Or(o.sweeps, 10_000),
	}
	if err := cmp.Or(
		checkPoints(s.Count(), len(s.Neurons), len(s.Symmetries)), o.checkPanels(3*s.Count()), o.checkSchedules(s.Schedules, o.partitions),
	); err != nil {
		return err
	}
	return o.conduct(ctx, c, s.Study(), cyclesFigure)
}

// cyclesFigure has a row of panels for each schedule.
func cyclesFigure(rows studyRows) chart.Figure {
	figure := chart.Figure{Title: "Discrete nets with Gaussian weights", Columns: 3}
	for _, g := range rows.groups(scheduleParameters...) {
		for _, panel := range []chart.XY{
			g.rows.curves("symmetry", "fixed_point", shareAxis("share that ends at a fixed point"), "neurons"),
			g.rows.curves("symmetry", "cycle", shareAxis("share that ends in a cycle"), "neurons"),
			g.rows.curves("symmetry", "period", chart.Axis{Label: "mean length of a cycle, in sweeps", Log: true, Include: []float64{1, 10}}, "neurons"),
		} {
			panel.Title = g.name
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}
