package command

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/study"
)

type asymmetryOptions struct {
	studyOptions
	discrete                 bool
	neurons                  []int
	symmetries, gains        []float64
	dt                       float64
	steps                    int
	schedules                study.Schedules
	perturbations, dilutions []float64
	flip                     float64
	runs, probes, sweeps     int
}

func (a *app) asymmetryCommand() *cobra.Command {
	o := &asymmetryOptions{app: a}
	command := &cobra.Command{
		Use:   "asymmetry [--discrete | NAME]",
		Short: "Measure what happens as weights lose their symmetry",
		Long: `Measure what happens as weights lose their symmetry.
By default it maps continuous tanh nets with Gaussian weights over symmetry and gain: where they are proven stable,
where they come to rest, and their largest Lyapunov exponent.
With --discrete, it runs Gaussian nets from random states, and counts fixed points and the lengths of cycles.
With the NAME of a memory, it spoils copies of its weights, and measures how well they recall.`,
		Example: `  hopctl study asymmetry --neurons 200 --plot chaos.svg
  hopctl study asymmetry --discrete --neurons 16,24,32 --plot cycles.svg
  hopctl study asymmetry faces --perturbations 0,1,2,4 --dilutions 0,0.5`,
		Args: arguments(0, 1), ValidArgsFunction: a.completeNets, RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	sizesFlag(flags, &o.neurons, nil, "the sizes of the nets (default 100, and 12,16,24 with --discrete)")
	listFlag(flags, &o.symmetries, "symmetries", []float64{-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1}, realBetween(-1, 1), "correlations between w_ij and w_ji")
	countFlag(flags, &o.runs, "runs", 0, "random starts of each net (default 4, and 8 with --discrete)")
	listFlag(flags, &o.gains, "gains", []float64{0.25, 0.5, 0.75, 1, 1.5, 2, 3}, realBetween(1/maxSetting, maxSetting), "gains of the continuous nets")
	realFlag(flags, &o.dt, "dt", 0, 1/maxSetting, maxSetting, "their Euler step (default a safe one, up to 0.1)")
	positive(flags, &o.steps, "steps", 0, "the steps of a run (default a time of 200, within 50000 steps)")
	flags.BoolVar(&o.discrete, "discrete", false, "study discrete nets")
	schedulesFlags(command, &o.schedules, oneEach(client.Sequential, client.Synchronous))
	positive(flags, &o.sweeps, "sweeps", 0, "the limit of a discrete run (default 10000, and 50 for a memory)")
	listFlag(flags, &o.perturbations, "perturbations", []float64{0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4}, realBetween(0, 1e6), "noise on a memory's weights, as multiples of their root mean square")
	listFlag(flags, &o.dilutions, "dilutions", []float64{0}, realBetween(0, 1), "shares of a memory's connections to cut")
	realFlag(flags, &o.flip, "flip", 0.1, 0, 1, "turn over this share of each probe's neurons")
	countFlag(flags, &o.probes, "probes", 8, "patterns to recall from each copy of a memory")
	o.addFlags(flags, 0)
	flags.Lookup("trials").Usage += " (default 50 with --discrete, and else 5)"
	return command
}

func (o *asymmetryOptions) run(ctx context.Context, c *client.Client, args []string) error {
	named := len(args) > 0
	if err := cmp.Or(
		onlyWith(o.flags, !named, "nets that the study makes, not with a named one", "discrete", "neurons", "symmetries", "runs"),
		onlyWith(o.flags, named, "the name of a memory", "perturbations", "dilutions", "flip", "probes"),
		onlyWith(o.flags, !o.discrete && !named, "continuous nets, not with --discrete or a name", "gains", "dt", "steps"),
		onlyWith(o.flags, o.discrete, "--discrete", "schedules", "fractions", "delays"),
		onlyWith(o.flags, o.discrete || named, "--discrete or the name of a memory", "sweeps"),
	); err != nil {
		return err
	}
	if o.discrete {
		o.trials = cmp.Or(o.trials, 50)
		return o.cycles(ctx, c)
	}
	if o.trials = cmp.Or(o.trials, 5); named {
		return o.perturb(ctx, c, args[0])
	}
	return o.chaos(ctx, c)
}

func (o *asymmetryOptions) sizes(otherwise ...int) []int {
	if o.neurons == nil {
		return otherwise
	}
	return o.neurons
}
