package command

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
)

func (o *asymmetryOptions) perturb(ctx context.Context, c *client.Client, name string) error {
	net, err := c.Describe(ctx, name, 0)
	if err = cmp.Or(err, checkPoints(len(o.perturbations), len(o.dilutions))); err != nil {
		return err
	}
	if net.Patterns == 0 {
		return usagef("net %q has no patterns to recall; name a memory, or no net to study Gaussian weights", name)
	}
	s := study.Perturbation{
		Common: o.common(), Net: net, Perturbations: o.perturbations, Dilutions: o.dilutions, Flip: o.flip, Probes: o.probes,
		Sweeps: cmp.Or(o.sweeps, 50), // a run that has lost its pattern may wander for ever
	}
	return o.conduct(ctx, c, s.Study(), func(rows studyRows) chart.Figure {
		x, by := "perturbation", "dilution"
		if len(o.dilutions) > len(o.perturbations) {
			x, by = by, x
		}
		overlap, retrieved, exact := rows.accuracy(x, by)
		return chart.Figure{Title: fmt.Sprintf("Recall from imperfect copies of net %s", name), Panels: []chart.Panel{overlap, retrieved, exact}, Columns: 3}
	})
}
