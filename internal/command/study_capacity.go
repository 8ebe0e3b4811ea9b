package command

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/study"
)

type capacityOptions struct {
	studyOptions
	study.Capacity
}

func (a *app) capacityCommand() *cobra.Command {
	o := &capacityOptions{app: a}
	command := &cobra.Command{
		Use:   "capacity",
		Short: "Measure how many random patterns a rule holds",
		Long: `Measure how many random patterns a rule holds.
A trial stores load * neurons patterns in a new net, and recalls the first few. A pattern is retrieved if the run
ends at an overlap above 0.95 with it.`,
		Example: `  hopctl study capacity --neurons 500,2000 --plot capacity.svg
  hopctl study capacity --neurons 200 --rule hebb,storkey,projection --flip 0.1 --bias 0.4`,
		Args: arguments(0, 0), RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	sizesFlag(flags, &o.Neurons, nil, "the sizes of the nets (default 200,500, and 32,64 with dong)")
	loadsFlag(flags, &o.Loads, nil, "patterns for each neuron (default a range around the rule's capacity)")
	enumListFlag(command, &o.Rules, "rule", []client.Rule{client.Hebb}, "auto", "the learning rules")
	realFlag(flags, &o.Bias, "bias", 0, -1, 1, "the mean of a pattern's values, as -1 and +1")
	realFlag(flags, &o.Flip, "flip", 0, 0, 1, "turn over this share of each probe's neurons")
	countFlag(flags, &o.Probes, "probes", 8, "patterns to recall from each net")
	positive(flags, &o.Sweeps, "sweeps", 1000, "the limit of a run")
	o.addFlags(flags, 20)
	return command
}

func (o *capacityOptions) run(ctx context.Context, c *client.Client, _ []string) error {
	if o.Neurons == nil && slices.Contains(o.Rules, client.Dong) {
		o.Neurons = []int{32, 64} // each net takes thousands of Euler steps to learn
	} else if o.Neurons == nil {
		o.Neurons = []int{200, 500}
	}
	if err := checkPoints(len(o.Rules), len(o.Neurons), len(o.Loads)); err != nil {
		return err
	}
	o.warnOfEmptyNets(o.Neurons, o.Loads)
	o.Common = o.common()
	return o.conduct(ctx, c, o.Study(), o.figure)
}

// figure has a row of panels for each rule.
func (o *capacityOptions) figure(rows studyRows) chart.Figure {
	figure := chart.Figure{Title: fmt.Sprintf("Capacity: bias %g, %s%% of each probe flipped", o.Bias, display.Rounded(100*o.Flip, 6)), Columns: 3}
	for k, g := range rows.groups("rule") {
		overlap, retrieved, exact := g.rows.accuracy("load", "neurons")
		if o.Bias == 0 {
			overlap.Guides, retrieved.Guides, exact.Guides = capacityGuides(o.Rules[k], slices.Max(o.Neurons))
		}
		loads := g.rows.values("load")
		for _, panel := range []chart.XY{overlap, retrieved, exact} {
			panel.Title = fmt.Sprint(plainValue(o.Rules[k]))
			panel.X = chart.Axis{Label: "load (patterns for each neuron)", Log: slices.Min(loads) > 0 && slices.Max(loads) >= 100*slices.Min(loads)}
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}

// capacityGuides is what theory says of unbiased patterns, for each of the three panels.
func capacityGuides(rule client.Rule, neurons int) (overlap, retrieved, exact []chart.Guide) {
	ln := math.Log(float64(neurons))
	atSize := func(formula string, load float64) chart.Guide {
		return chart.Vertical(fmt.Sprintf("%s, N = %d", formula, neurons), load)
	}
	switch rule {
	case client.Hebb:
		limit := chart.Vertical(fmt.Sprint("large nets: ", study.HebbLimit), study.HebbLimit)
		return []chart.Guide{limit, chart.Curve("replica theory", study.HebbOverlap)},
			[]chart.Guide{limit, chart.Vertical("Hopfield: 0.15", 0.15)},
			[]chart.Guide{atSize("1/(2 ln N)", 1/(2*ln)), atSize("Francois", 1/(6*ln))}
	case client.Storkey:
		return nil, nil, []chart.Guide{atSize("1/sqrt(2 ln N)", 1/math.Sqrt(2*ln))}
	case client.Projection:
		full := []chart.Guide{chart.Vertical("full rank", 1)}
		return full, full, full
	}
	return nil, nil, nil
}
