package command

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
)

const phasePanels = 3 // in a row

type phaseOptions struct {
	studyOptions
	study.Phase
}

func (a *app) phaseCommand() *cobra.Command {
	o := &phaseOptions{app: a}
	command := &cobra.Command{
		Use:   "phase",
		Short: "Map retrieval and the spin glass over load and temperature",
		Long: `Map retrieval and the spin glass over load and temperature.
A trial starts two replicas of a new Hebbian net from one of its patterns. Over the sweeps after the burn-in it
measures their overlap with the pattern, their overlap q with each other, and the Binder cumulants of both.`,
		Example: `  hopctl study phase --neurons 200,800 --loads 0 --temperatures 0.6,0.8,0.9,1,1.1,1.2 --plot phase.svg
  hopctl study phase --loads 0.05 --schedules sequential,synchronous,stale`,
		Args: arguments(0, 0), RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	sizesFlag(flags, &o.Neurons, []int{200, 800}, "the sizes of the nets")
	loadsFlag(flags, &o.Loads, []float64{0, 0.05}, "patterns for each neuron; 0 means one pattern")
	listFlag(flags, &o.Temperatures, "temperatures", []float64{0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.5}, realBetween(0, 1e150), "temperatures of the heat bath")
	schedulesFlags(command, &o.Schedules, oneEach(client.Sequential))
	wholeFlag(flags, &o.BurnIn, "burn-in", 100, 0, "sweeps before the first measurement")
	positive(flags, &o.Sweeps, "sweeps", 200, "sweeps that are measured")
	o.addFlags(flags, 10)
	return command
}

func (o *phaseOptions) run(ctx context.Context, c *client.Client, _ []string) error {
	if err := cmp.Or(
		checkPoints(o.Count(), len(o.Neurons), len(o.Loads), len(o.Temperatures)), o.checkPanels(phasePanels*o.plotRows()),
		o.checkSchedules(o.Schedules, o.partitions),
	); err != nil {
		return err
	}
	o.warnOfEmptyNets(o.Neurons, o.Loads)
	o.Common = o.common()
	return o.conduct(ctx, c, o.Study(), o.figure)
}

// mapped reports whether there are enough loads and temperatures for heat maps.
func (o *phaseOptions) mapped() bool { return min(len(o.Loads), len(o.Temperatures)) > 3 }

func (o *phaseOptions) plotRows() int {
	if o.mapped() {
		return o.Count() * len(o.Neurons)
	}
	return min(len(o.Loads), len(o.Temperatures))
}

// figure is heat maps for each size and schedule, or else curves over the longer of the two lists.
func (o *phaseOptions) figure(rows studyRows) chart.Figure {
	figure, kinds := chart.Figure{Title: "Hebbian nets in a heat bath", Columns: phasePanels}, slices.Concat(scheduleParameters, []string{"neurons"})
	axes := []chart.Axis{shareAxis("overlap with the pattern"), shareAxis("overlap q of the replicas"), {Label: "Binder cumulant", Include: []float64{0, 2.0 / 3}}}
	results := []string{"overlap", "q", "binder"}
	if o.mapped() {
		for _, g := range rows.groups(kinds...) {
			for k, result := range results {
				panel := g.rows.heatMap("load", "temperature", result, axes[k])
				if panel.Title = g.name; result == "q" {
					panel.Boundary = boundary("spin glass below T = 1 + sqrt(load)", 0, slices.Max(o.Loads), glassTemperature)
				}
				figure.Panels = append(figure.Panels, panel)
			}
		}
		return figure
	}
	x, fixed := "temperature", "load"
	if len(o.Loads) > len(o.Temperatures) {
		x, fixed = fixed, x
	}
	for _, g := range rows.groups(fixed) {
		for k, result := range results {
			panel := g.rows.curves(x, result, axes[k], kinds...)
			if panel.Title = g.name; x == "temperature" {
				panel.Guides = thermalGuides(result, g.rows.values("load")[0])
			}
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}

// glassTemperature is where the replicas of a large net begin to overlap.
func glassTemperature(load float64) float64 { return 1 + math.Sqrt(load) }

func thermalGuides(result string, load float64) []chart.Guide {
	switch result {
	case "overlap":
		return []chart.Guide{chart.Curve("load 0: m = tanh(m/T)", study.ThermalOverlap)}
	case "q":
		return []chart.Guide{
			chart.Curve("load 0: q = m²", func(t float64) float64 { return math.Pow(study.ThermalOverlap(t), 2) }),
			chart.Vertical("T = 1 + sqrt(load)", glassTemperature(load)),
		}
	}
	return []chart.Guide{chart.Vertical("load 0: T = 1", 1)}
}
