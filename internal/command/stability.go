package command

import (
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type stabilityOptions struct {
	*app
	flags         *pflag.FlagSet
	activation    pb.Activation
	gain, tau, dt float64
	timeConstants string
	simulate      bool
	runs, steps   int
}

func (a *app) stabilityCommand() *cobra.Command {
	o := &stabilityOptions{app: a}
	command := &cobra.Command{
		Use:   "stability NAME",
		Short: "Test whether a continuous net has one globally attracting equilibrium",
		Long: `Test whether du/dt = -u/tau + W f(gain u) + input has one globally attracting equilibrium, whatever the input.
Each test is sufficient, so the verdict is stable or unknown. --simulate adds what runs from random starts do.`,
		Example: `  hopctl stability worm --activation tanh --gain 0.01
  hopctl create-net wild --neurons 500 --gaussian
  hopctl stability wild --gain 3 --simulate`,
		Args: arguments(1, 1), ValidArgsFunction: a.completeNets, RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	o.flags = flags
	enumFlag(command, &o.activation, "activation", "", "f, by default sigmoid for binary units and else tanh")
	realFlag(flags, &o.gain, "gain", 1, 1/maxSetting, maxSetting, "the gain")
	realFlag(flags, &o.tau, "tau", 1, 1/maxSetting, math.Inf(1), "the time constant")
	flags.StringVar(&o.timeConstants, "time-constants", "", "a `file` with each neuron's tau")
	flags.BoolVar(&o.simulate, "simulate", false, "make runs from random starts, and measure the largest Lyapunov exponent")
	positive(flags, &o.runs, "runs", 0, "the starts to simulate (default 16, and fewer for a very large net)")
	realFlag(flags, &o.dt, "dt", 0, 1/maxSetting, maxSetting, "the simulation's step (default one that suits the net)")
	positive(flags, &o.steps, "steps", 0, "the steps of a simulated run (default 200 tau, within 50000 steps)")
	return command
}

func (o *stabilityOptions) run(ctx context.Context, c *client.Client, args []string) error {
	if o.timeConstants != "" && o.flags.Changed("tau") {
		return usagef("give --tau or --time-constants, not both")
	}
	if err := onlyWith(o.flags, o.simulate, "--simulate", "runs", "dt", "steps"); err != nil {
		return err
	}
	net, err := c.Describe(ctx, args[0], 0)
	if err != nil {
		return err
	}
	request := client.Stability{Net: net.Name, Activation: o.activation, Gain: o.gain, Tau: o.tau, Seed: o.seed, Execution: o.execution(0)}
	if request.TimeConstants, err = readVector(o.timeConstants, int(net.Neurons)); err != nil {
		return err
	}
	if o.simulate {
		request.Simulate = &client.SimulationSettings{Runs: uint32(o.runs), Dt: o.dt, Steps: uint32(o.steps)}
	}
	report, err := c.Stability(ctx, request)
	if err != nil {
		return err
	}
	cost := o.cost(report.Summary)
	return o.print(stabilityJSONOf(report, cost), func(w io.Writer) error {
		err := writeStability(w, report)
		o.writeCost(w, cost)
		return err
	})
}
