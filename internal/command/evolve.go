package command

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// maxSetting bounds the settings of Euler steps, and its inverse those that are positive.
const maxSetting = 1e30

type evolveOptions struct {
	*app
	flags                               *pflag.FlagSet
	stored                              bool
	first, runs, steps, delay           int
	span, every                         int
	activation                          pb.Activation
	gain, finalGain, tau, dt, tolerance float64
	temperature, finalTemperature       float64
	flip, fraction                      float64
	init, externalInput, timeConstants  string
	out, record, plot                   string
}

func (a *app) evolveCommand() *cobra.Command {
	o := &evolveOptions{app: a}
	command := &cobra.Command{
		Use:   "evolve NAME (PROBE_FILE... | --stored | --init U.npy | --runs R)",
		Short: "Run a continuous net in Euler steps",
		Long: `Run du/dt = -u/tau + W v + input - threshold + noise, with v = f(gain u), until it rests, diverges or reaches the
limit of steps. A probe starts at u = +-1/gain, and with no probe or --init, --runs starts at random between those.`,
		Example: `  hopctl evolve faces blurred.png --plot energy.svg
  hopctl evolve glass --runs 8 --gain 2 --temperature 0.5 --final-temperature 0 --steps 2000
  hopctl evolve loop --init u.npy --delay 3 --fraction 0.5`,
		Args: arguments(1, -1), ValidArgsFunction: a.completeNets, RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	o.flags = flags
	flags.StringVar(&o.init, "init", "", "a `file` with u(0), a row for each run")
	flags.BoolVar(&o.stored, "stored", false, "probe with the stored patterns")
	positive(flags, &o.first, "first", 0, "take only so many probes")
	realFlag(flags, &o.flip, "flip", 0, 0, 1, "turn over this share of each probe's neurons")
	positive(flags, &o.runs, "runs", 0, "runs from each start, each with noise and delays of its own (default 1)")
	enumFlag(command, &o.activation, "activation", "", "f, by default sigmoid for binary units and else tanh")
	realFlag(flags, &o.gain, "gain", 0, 1/maxSetting, maxSetting, "the gain (default 10 from probes, and else 1)")
	realFlag(flags, &o.finalGain, "final-gain", 0, 1/maxSetting, maxSetting, "the gain in the last step")
	realFlag(flags, &o.tau, "tau", 1, 1/maxSetting, math.Inf(1), "the time constant; inf is no decay")
	flags.StringVar(&o.timeConstants, "time-constants", "", "a `file` with each neuron's tau")
	realFlag(flags, &o.dt, "dt", 0, 1/maxSetting, maxSetting, "the step (default 1 with --delay, and else one that is safe for the net)")
	positive(flags, &o.steps, "steps", 10_000, "the limit, and with noise or a changing gain the length")
	realFlag(flags, &o.tolerance, "tolerance", 1e-4, 0, maxSetting, "the |du/dt| below which a neuron rests; 0 makes every step")
	realFlag(flags, &o.temperature, "temperature", 0, 0, maxSetting, "the Gaussian machine's temperature")
	realFlag(flags, &o.finalTemperature, "final-temperature", 0, 0, maxSetting, "the temperature in the last step")
	wholeFlag(flags, &o.delay, "delay", 0, 0, "the Takeda-Goodman iteration, with each link late by up to so many steps")
	realFlag(flags, &o.fraction, "fraction", 1, 1e-9, 1, "the chance that a neuron makes a step")
	flags.StringVar(&o.externalInput, "external-input", "", "a `file` with one held input or one for each start, in place of the net's")
	positive(flags, &o.span, "span", 0, "steps that the coordinator grants at a time")
	flags.StringVar(&o.out, "out", "", "write the final v to a .npy, .csv, .tsv or .txt `file`")
	flags.StringVar(&o.record, "record", "", "write the energy to a CSV `file`")
	positive(flags, &o.every, "every", 1, "the steps between records")
	flags.StringVar(&o.plot, "plot", "", "draw the first runs' energy and final v into a .svg or .png `file`")
	return command
}

func (o *evolveOptions) check(files []string) error {
	probes := o.stored || len(files) > 0
	switch {
	case o.stored && len(files) > 0 || probes && o.init != "":
		return usagef("give one of: probe files, --stored and --init")
	case !probes && o.init == "" && o.runs == 0:
		return usagef("give probe files, --stored, --init, or --runs for random starts")
	case o.timeConstants != "" && o.flags.Changed("tau"):
		return usagef("give --tau or --time-constants, not both")
	}
	return cmp.Or(
		onlyWith(o.flags, probes, "probes", "first", "flip"),
		onlyWith(o.flags, o.record != "" || o.plot != "", "--record or --plot", "every"),
	)
}

func (o *evolveOptions) run(ctx context.Context, c *client.Client, args []string) error {
	if err := o.check(args[1:]); err != nil {
		return err
	}
	net, err := c.Describe(ctx, args[0], 0)
	if err != nil {
		return err
	}
	request := client.Evolve{Net: net.Name, Repeats: o.runs, Execution: o.execution(o.span), Settings: o.settings()}
	var failed [4]error
	request.Potentials, failed[0] = readVectors(o.init, int(net.Neurons))
	request.Inputs, failed[1] = readInputs(o.externalInput, net, o.first)
	request.TimeConstants, failed[2] = readVector(o.timeConstants, int(net.Neurons))
	request.Probes, failed[3] = o.probes(ctx, c, net, args[1:])
	if err := cmp.Or(failed[:]...); err != nil {
		return err
	}
	if len(request.Potentials)+len(request.Probes) == 0 && len(request.Inputs) > 1 && o.runs == len(request.Inputs) {
		request.Repeats = 1 // each input is then a random start of its own
	}
	return (&evolving{evolveOptions: o, client: c, net: net}).evolve(ctx, request)
}

func (o *evolveOptions) settings() *client.EvolveSettings {
	s := &client.EvolveSettings{
		Activation: o.activation, Gain: o.gain, FinalGain: o.finalGain, Tau: o.tau, Dt: o.dt, Steps: uint32(o.steps),
		Tolerance: &o.tolerance, Temperature: o.temperature, FinalTemperature: ifGiven(o.flags, "final-temperature", o.finalTemperature),
		Delay: ifGiven(o.flags, "delay", uint32(o.delay)), Fraction: o.fraction, Seed: o.seed,
	}
	if o.record != "" || o.plot != "" {
		s.RecordEvery = uint32(o.every)
	}
	if o.record == "" && o.plot != "" && !o.flags.Changed("every") {
		s.RecordEvery = max(1, s.Steps/10_000)
	}
	return s
}

// probes are damaged as recall would damage them.
func (o *evolveOptions) probes(ctx context.Context, c *client.Client, net *client.Net, files []string) (probes []client.State, err error) {
	if len(files) > 0 {
		if probes, _, err = wholeStates(o.readFor(net, files, readingOf(net, o.first))); err != nil {
			return nil, err
		}
	}
	if !o.stored && o.flip == 0 {
		return probes, nil
	}
	request := client.Recall{
		Net: net.Name, Probes: probes, Stored: o.stored, First: o.first, Flip: o.flip,
		Settings: &client.RecallSettings{Seed: o.seed}, Execution: o.execution(0),
	}
	probes = nil
	err = c.Measure(ctx, request, func(run client.Run) error {
		probes = append(probes, run.State)
		return nil
	})
	return probes, err
}
