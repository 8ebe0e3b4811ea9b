package command

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format/instance"
)

// solveOptions is the flags that all problems share.
type solveOptions struct {
	*app
	flags                         *pflag.FlagSet
	runs, steps, span             int
	timeLimit                     time.Duration
	target, tolerance             float64
	temperature, finalTemperature float64
	gain, finalGain, dt           float64
	coefficients                  []float64
	out, plot                     string
}

// task is an instance that was read, and how to show its answers. Each function may be nil.
type task struct {
	problem client.Problem
	// objective and solution name those for people. With no name, the objective says nothing and is not shown.
	objective, solution string
	// convention says how the file was read, where formats differ.
	convention string
	// panels draws the answer, beside a continuous run's activations and energy. It is also called if there is none.
	panels func(*client.Solved) []chart.Panel
	// startOut starts --out if the problem has a format of its own for that path, and otherwise returns nil.
	startOut func(files *outputs, path string) (func(*client.Solved) error, error)
	// amend adds to the JSON result, and write replaces the answer in the text for people.
	amend func(*solveJSON, *client.Solved)
	write func(io.Writer, *client.Solved) error
}

func (a *app) solveCommand() *cobra.Command {
	o := &solveOptions{app: a}
	command := &cobra.Command{
		Use:   "solve PROBLEM",
		Short: "Solve an optimisation problem with a net",
		Long: `Turn a problem into a net, run it several times, and print the best answer.
Each answer is read from the net's state as it is, and checked against the instance. The status is 3 if none is valid.
Ctrl-C prints the best so far.`,
		Args: noOtherCommand, RunE: func(*cobra.Command, []string) error {
			return errors.New("name a problem, such as: hopctl solve queens 8")
		},
	}
	flags := command.PersistentFlags()
	o.flags = flags
	positive(flags, &o.runs, "runs", 0, "runs, each with a start and noise of its own (default by the problem)")
	positive(flags, &o.steps, "steps", 0, "the length of a run (default by the problem)")
	positive(flags, &o.steps, "sweeps", 0, "the same as --steps")
	flags.DurationVar(&o.timeLimit, "time-limit", 0, "stop after so long, such as 10s; without --steps, annealing fills the time")
	flags.Var(parsed[float64]{value: &o.target, kind: "float", parse: parseFinite}, "target", "stop at the first answer this good")
	sequenceFlag(flags, &o.coefficients, "coefficients", parseFinite, "a classic method's first `coefficients`, such as 500,500,200,500")
	realFlag(flags, &o.temperature, "temperature", 0, 0, 1e150, "the temperature of the noise, or where annealing starts")
	realFlag(flags, &o.finalTemperature, "final-temperature", 0, 0, 1e150, "the temperature at the end")
	realFlag(flags, &o.tolerance, "tolerance", 0, 0, maxSetting, "the |du/dt| below which a classic net is frozen; 0 is never")
	realFlag(flags, &o.gain, "gain", 0, 1/maxSetting, maxSetting, "a classic net's gain")
	realFlag(flags, &o.finalGain, "final-gain", 0, 1/maxSetting, maxSetting, "its gain at the end")
	realFlag(flags, &o.dt, "dt", 0, 1/maxSetting, maxSetting, "its Euler step")
	positive(flags, &o.span, "span", 0, "steps that the coordinator grants at a time")
	flags.StringVar(&o.out, "out", "", "write the best answer to a .npy, .csv, .tsv or .txt `file`, or a tour to .tour")
	flags.StringVar(&o.plot, "plot", "", "draw the best run into a .svg or .png `file`")
	command.AddCommand(
		o.tspCommand(), o.queensCommand(), o.oneHotCommand(), o.assignCommand(), o.adcCommand(), o.misCommand(),
		o.maxCutCommand(), o.quadraticCommand(instance.QUBO), o.quadraticCommand(instance.Ising),
	)
	return command
}

// formatFlag adds the --format of a problem's file.
func formatFlag(command *cobra.Command, to *string, formats []string) {
	choiceFlag(command, to, "format", "", "the file's format, where that cannot be told", formats...)
}

func (o *solveOptions) settings(spent time.Duration) *client.SolveSettings {
	s := &client.SolveSettings{
		Runs: uint32(o.runs), Steps: uint32(o.steps), Target: ifGiven(o.flags, "target", o.target), Coefficients: o.coefficients,
		Temperature: ifGiven(o.flags, "temperature", o.temperature), FinalTemperature: ifGiven(o.flags, "final-temperature", o.finalTemperature),
		Tolerance: ifGiven(o.flags, "tolerance", o.tolerance), Gain: o.gain, FinalGain: o.finalGain, Dt: o.dt,
		Seed: o.seed, Portrait: o.plot != "",
	}
	if o.timeLimit > 0 {
		s.TimeLimit = durationpb.New(max(o.timeLimit-spent, 1))
	}
	return s
}

// solves makes the RunE of a problem's command from what reads its arguments.
func (o *solveOptions) solves(read func(args []string) (task, error)) func(*cobra.Command, []string) error {
	return o.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
		began := time.Now()
		if o.flags.Changed("time-limit") && o.timeLimit <= 0 {
			return usagef("--time-limit takes a time above zero, such as 10s")
		} else if o.flags.Changed("steps") && o.flags.Changed("sweeps") {
			return usagef("give --steps or --sweeps, not both")
		}
		t, err := read(args)
		if err != nil {
			return err
		}
		var files outputs
		defer files.discard()
		save, err := o.startFiles(t, &files)
		if err != nil {
			return err
		}
		solved, err := o.solve(ctx, c, t, began)
		if err != nil && ctx.Err() == nil {
			return err
		}
		result := o.resultOf(t, solved, err != nil)
		o.annotate(&result, t, solved)
		if err := save(solved); err != nil {
			return err
		}
		err = o.print(result, func(w io.Writer) error {
			err := o.write(w, t, solved, result)
			files.write(w)
			return err
		})
		return cmp.Or(err, noAnswer(solved, result))
	})
}

func (o *solveOptions) solve(ctx context.Context, c *client.Client, t task, began time.Time) (*client.Solved, error) {
	progress := display.NewProgress(o.stderr, "runs", 0)
	defer progress.Close()
	solved, err := c.Solve(ctx, client.Solve{
		Problem: t.problem, Settings: o.settings(time.Since(began)), Execution: o.execution(o.span),
		Progress: func(now *client.Solved) { progress.Set(int64(len(now.Runs))) },
	})
	solved.Summary = cmp.Or(solved.Summary, &client.Summary{Seconds: time.Since(began).Seconds()})
	return solved, err
}
