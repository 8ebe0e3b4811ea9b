package command

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/picture"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type recallOptions struct {
	*app
	flags                            *pflag.FlagSet
	stored, explain                  bool
	first, runs, delay, sweeps       int
	window, span, every, maxDistance int
	flip, fraction, temperature      float64
	schedule                         pb.Schedule
	order                            []int
	known, externalInput             string
	out, outDir, trace, record, plot string
	plotCurves                       bool
}

func (a *app) recallCommand() *cobra.Command {
	o := &recallOptions{app: a, schedule: client.Sequential}
	command := &cobra.Command{
		Use:   "recall NAME [PROBE_FILE... | --stored]",
		Short: "Run a discrete net from probes until it settles",
		Long: `Run a discrete net from each probe until it reaches a fixed point, a cycle or the limit of sweeps.
Probes are read as the net's patterns were. In text, a ? marks a neuron to fill in, and the others are held.
With no probe, --runs starts from random states.`,
		Example: `  hopctl recall faces blurred.png --out-dir cleaned
  hopctl recall faces --stored --flip 0.2 --plot sheet.png
  hopctl recall glass --runs 100 --schedule random --temperature 2 --sweeps 500`,
		Args: arguments(1, -1), ValidArgsFunction: a.completeNets, RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	o.flags = flags
	flags.BoolVar(&o.stored, "stored", false, "probe with the stored patterns")
	positive(flags, &o.first, "first", 0, "take only so many probes")
	realFlag(flags, &o.flip, "flip", 0, 0, 1, "turn over this share of each probe's neurons")
	positive(flags, &o.runs, "runs", 0, "runs from each probe, each with orders and noise of its own (default 1)")
	flags.StringVar(&o.known, "known", "", "a `file` with one mask or one for each probe, in which on means held")
	enumFlag(command, &o.schedule, "schedule", "", "the order of updates")
	sequenceFlag(flags, &o.order, "order", wholeBetween(0, math.MaxInt32), "`neurons` to update first, such as 2,1")
	realFlag(flags, &o.fraction, "fraction", 0.5, 1e-9, 1, "under partial, the chance that a neuron updates")
	wholeFlag(flags, &o.delay, "delay", 0, 0, "under stale, how many sweeps before this one began the other partitions are seen")
	realFlag(flags, &o.temperature, "temperature", 0, 0, 1e150, "the temperature of the heat bath")
	positive(flags, &o.sweeps, "sweeps", 1000, "the limit, and at a temperature the length")
	flags.StringVar(&o.externalInput, "external-input", "", "a `file` with one held input or one for each probe, in place of the net's")
	wholeFlag(flags, &o.maxDistance, "max-distance", 0, 0, "reject a probe that differs from every pattern in more neurons")
	positive(flags, &o.window, "window", 0, "places of a random order that the token covers; 1 is the plain token")
	positive(flags, &o.span, "span", 0, "sweeps that the coordinator grants at a time")
	flags.StringVar(&o.out, "out", "", "write the final states to a .npy, .csv, .tsv or .txt `file`, or one to .png")
	flags.StringVar(&o.outDir, "out-dir", "", "write each final state as a picture in this `folder`")
	flags.StringVar(&o.trace, "trace", "", "write every flip to a CSV `file`")
	flags.StringVar(&o.record, "record", "", "write energy and overlap to a CSV `file`")
	positive(flags, &o.every, "every", 1, "the sweeps between records")
	flags.BoolVar(&o.explain, "explain", false, "show the weights, fields and each flip of a small net")
	flags.StringVar(&o.plot, "plot", "", "draw into a `file`: .png for a contact sheet, .gif for an animation, .svg for energy and overlap")
	flags.BoolVar(&o.plotCurves, "curves", false, "make a .png plot show energy and overlap")
	return command
}

func (o *recallOptions) check(files []string) error {
	switch {
	case o.stored && len(files) > 0:
		return usagef("give probe files or --stored, not both")
	case !o.stored && len(files) == 0 && o.runs == 0:
		return usagef("give probe files, or --stored, or --runs for random starts")
	case o.schedule == client.Free && (o.explain || o.plot != "" && (o.plotCurves || extension(o.plot) != ".png")):
		return usagef("the free schedule has no order of flips or sweeps to show; use stale")
	}
	return cmp.Or(
		onlyWith(o.flags, o.stored || len(files) > 0, "probes", "first"),
		onlyWith(o.flags, o.schedule == client.Partial, "--schedule partial", "fraction"),
		onlyWith(o.flags, o.schedule == client.Stale, "--schedule stale", "delay"),
		onlyWith(o.flags, o.record != "" || o.plot != "", "--record or --plot", "every"),
		onlyWith(o.flags, o.plot != "", "--plot", "curves"),
	)
}

// recalling is one recall command on its net.
type recalling struct {
	*recallOptions
	client  *client.Client
	net     *client.Net
	request client.Recall
	probes  []string // their names, if they come from files
	files   outputs
	result  recallJSON
	shown   []client.Run // the first runs, with their starts if pictures are wanted
}

func (o *recallOptions) run(ctx context.Context, c *client.Client, args []string) (err error) {
	if err := o.check(args[1:]); err != nil {
		return err
	}
	r := &recalling{recallOptions: o, client: c}
	if r.net, err = c.Describe(ctx, args[0], 0); err != nil {
		return err
	}
	if err := r.prepare(ctx, args[1:]); err != nil {
		return err
	}
	defer r.files.discard()
	finishPlot, err := r.startPlot()
	if err != nil {
		return err
	}
	if o.explain {
		if err := r.writeExplanation(ctx); err != nil {
			return err
		}
	}
	if err := r.recall(ctx); err != nil {
		return err
	}
	if err := finishPlot(ctx); err != nil {
		return err
	}
	if err := r.files.commit(); err != nil {
		return err
	}
	if (o.schedule == client.Stale || o.schedule == client.Free) && r.result.Partitions == 1 {
		o.warn("on one partition %s is just sequential; ask for several with --partitions", word(o.schedule))
	}
	return o.print(r.result, func(w io.Writer) error { return r.write(ctx, w) })
}

// recall makes the runs, and writes their files as they come.
func (r *recalling) recall(ctx context.Context) (err error) {
	request, watcher := r.request, client.Watcher{}
	if request.Settings, err = r.watchFlips(&watcher); err != nil {
		return err
	}
	distances, err := r.probeDistances(ctx)
	if err != nil {
		return err
	}
	total := r.probeCount() * max(r.runs, 1)
	save, err := r.startStates(total)
	if err != nil {
		return err
	}
	progress := display.NewProgress(r.stderr, "runs", int64(total))
	defer progress.Close()
	watcher.Begin = func(net *client.Net, _ int) error { return checkUnchanged(r.net, net) }
	watcher.Run = func(run client.Run) error {
		if progress.Add(1); len(r.shown) < picture.MaxRows {
			r.shown = append(r.shown, run)
		}
		r.result.Runs = append(r.result.Runs, r.runOf(run, distances))
		return save(run)
	}
	summary, err := r.client.Watch(ctx, request, watcher)
	r.result.costJSON, r.result.Summary = r.cost(summary), summarise(r.result.Runs)
	return err
}
