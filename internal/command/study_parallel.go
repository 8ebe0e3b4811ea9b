package command

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/study"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

type parallelOptions struct {
	studyOptions
	study.Parallel
}

func (a *app) parallelCommand() *cobra.Command {
	o := &parallelOptions{app: a}
	command := &cobra.Command{
		Use:   "parallel NAME",
		Short: "Compare the schedules on one net, from the same starts",
		Long: `Compare the schedules on one net, from the same starts.
A trial is a run from a damaged pattern, or from a random state if the net has no patterns. Rounds, messages, bytes
and seconds are the cost of all of a point's trials together.`,
		Example: `  hopctl study parallel glass --plot parallel.svg
  hopctl study parallel faces --schedules shuffled,stale,free --delays 0,2 --partitions 2,8 --link-delay 1ms`,
		Args: arguments(1, 1), ValidArgsFunction: a.completeNets, RunE: a.onCluster(o.run),
	}
	flags := command.Flags()
	schedulesFlags(command, &o.Schedules, study.Schedules{
		Kinds:     []pb.Schedule{client.Sequential, client.Shuffled, client.Random, client.Synchronous, client.Partial, client.Stale, client.Free},
		Fractions: []float64{0.1, 0.5, 0.9}, Delays: []int{0, 1, 4},
	})
	listFlag(flags, &o.Partitions, "partitions", nil, wholeBetween(1, math.MaxInt32), "numbers of partitions (default 4, or one for each node if that is more)")
	realFlag(flags, &o.Flip, "flip", 0.2, 0, 1, "turn over this share of each pattern's neurons")
	flags.BoolVar(&o.RandomStarts, "random-starts", false, "start from random states even if the net has patterns")
	positive(flags, &o.Sweeps, "sweeps", 1000, "the limit of a run")
	flags.DurationVar(&o.LinkDelay, "link-delay", 0, "delay each message between partitions by so long, such as 1ms")
	flags.DurationVar(&o.LinkJitter, "link-jitter", 0, "delay each one further by a random share of this")
	countFlag(flags, &o.Timings, "timings", 3, "how often the cost of a point is measured")
	o.addFlags(flags, 50)
	return command
}

func (o *parallelOptions) run(ctx context.Context, c *client.Client, args []string) (err error) {
	if o.Net, err = c.Describe(ctx, args[0], 0); err != nil {
		return err
	}
	if err := cmp.Or(
		onlyWith(o.flags, o.Net.Patterns > 0 && !o.RandomStarts, "starts from stored patterns", "flip"),
		checkPoints(o.Count(), len(o.Partitions)), o.checkSchedules(o.Schedules, o.Partitions...),
	); err != nil {
		return err
	}
	if o.Partitions == nil {
		several, err := study.Several(ctx, c)
		if err != nil {
			return err
		}
		o.Partitions = []int{several}
	}
	o.Trials, o.Seed = o.trials, o.seed
	s, err := o.Study(ctx, c)
	if err != nil {
		return err
	}
	return o.conduct(ctx, c, s, o.figure)
}

// figure has the schedules side by side, and a series for each number of partitions.
func (o *parallelOptions) figure(rows studyRows) chart.Figure {
	splits := rows.groups("partitions")
	var schedules []string
	for _, row := range splits[0].rows {
		parts := []any{plainValue(row.Parameters.Get("schedule"))}
		if own := cmp.Or(row.Parameters.Get("fraction"), row.Parameters.Get("delay")); own != nil {
			parts = append(parts, own)
		}
		schedules = append(schedules, strings.TrimSpace(fmt.Sprintln(parts...)))
	}
	figure := chart.Figure{Title: fmt.Sprintf("Schedules on net %s, of %s", o.Net.Name, count(int(o.Net.Neurons), "neuron")), Columns: 3}
	add := func(result string, y chart.Axis) {
		panel := chart.XY{Y: y, Categories: schedules}
		for _, split := range splits {
			series := split.rows.series(split.name, result)
			series.Style = chart.Points
			panel.Series, panel.Y.Log = append(panel.Series, series), panel.Y.Log && !slices.Contains(series.Y, 0)
		}
		if rows.has(result) {
			figure.Panels = append(figure.Panels, panel)
		}
	}
	add("fixed_point", shareAxis("share that ends at a fixed point"))
	add("cycle", shareAxis("share that ends in a cycle"))
	add("sweeps", chart.Axis{Label: "sweeps", Log: true})
	add("energy", chart.Axis{Label: "final energy"})
	add("energy_rose", chart.Axis{Label: "share of sweeps that raised the energy", Include: []float64{0, 0.1}})
	if add("retrieved", shareAxis("share retrieved (overlap above 0.95)")); !rows.has("retrieved") {
		add("limit", shareAxis("share that reaches the limit"))
	}
	add("rounds", chart.Axis{Label: "rounds", Log: true})
	add("bytes", chart.Axis{Label: "bytes", Log: true})
	add("seconds", chart.Axis{Label: "seconds", Log: true})
	return figure
}
