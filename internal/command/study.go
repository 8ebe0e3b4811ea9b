package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
	"github.com/hopnet-project/hopnet/internal/study"
)

const (
	maxTrials = 100_000 // at a point, and runs within a trial
	maxPoints = 100_000
)

func (a *app) studyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "study",
		Short: "Measure how nets behave over ranges of parameters",
		Long: `Measure how nets behave over ranges of parameters.
A study prints a row for each point, with standard errors, and writes its CSV files as it goes. Lists are
comma-separated. The nets that a study makes are normalised, new in each trial, and never saved.`,
		Args: noOtherCommand, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	for _, kind := range []*cobra.Command{a.capacityCommand(), a.parallelCommand(), a.phaseCommand(), a.asymmetryCommand()} {
		kind.Flags().SortFlags = false
		command.AddCommand(kind)
	}
	return command
}

// studyOptions is the flags of every study.
type studyOptions struct {
	*app
	flags                *pflag.FlagSet
	trials               int
	out, trialsOut, plot string
}

func (o *studyOptions) addFlags(flags *pflag.FlagSet, trials int) {
	o.flags = flags
	countFlag(flags, &o.trials, "trials", trials, "trials at each point")
	flags.StringVar(&o.out, "out", "", "write each point to a CSV `file`")
	flags.StringVar(&o.trialsOut, "trials-out", "", "write each trial to a CSV `file`")
	flags.StringVar(&o.plot, "plot", "", "draw into a .svg or .png `file`")
}

func (o *studyOptions) common() study.Common {
	return study.Common{Trials: o.trials, Seed: o.seed, Partitions: o.partitions}
}

// checkPoints refuses lists of these lengths if they have too many combinations.
func checkPoints(lengths ...int) error {
	points := 1.0
	for _, length := range lengths {
		points *= float64(max(length, 1))
	}
	if points > maxPoints {
		return usagef("these lists make %.0f points, and a study has up to %d; split it", points, maxPoints)
	}
	return nil
}

type studyJSON struct {
	Seed    uint64    `json:"seed"`
	Seconds float64   `json:"seconds"`
	Rows    studyRows `json:"rows"`
}

// conduct runs a study, writes its files and prints it.
func (o *studyOptions) conduct(ctx context.Context, c *client.Client, s study.Study, figure func(studyRows) chart.Figure) error {
	var files outputs
	defer files.discard()
	addPoint, err := startRows(&files, o.out)
	if err != nil {
		return err
	}
	addTrial, err := startRows(&files, o.trialsOut)
	if err != nil {
		return err
	}
	draw, err := files.createChart(o.plot)
	if err != nil {
		return err
	}

	result, began := studyJSON{Seed: o.seed}, time.Now()
	progress := display.NewProgress(o.stderr, "study", int64(s.Steps()))
	err = s.Run(ctx, c, study.Watcher{Step: func() { progress.Add(1) }, Trial: addTrial, Point: func(row study.Row) error {
		result.Rows = append(result.Rows, row)
		return addPoint(row)
	}})
	progress.Close()
	result.Seconds = time.Since(began).Seconds()
	if err == nil && draw != nil {
		err = draw(figure(result.Rows))
	}
	if err == nil {
		err = files.commit()
	}
	if err != nil {
		if len(result.Rows) > 0 && !o.json { // what was found is worth seeing
			return cmp.Or(result.Rows.write(o.stdout, display.Width(o.stdout)), err)
		}
		return err
	}
	return o.print(result, func(w io.Writer) error {
		err := result.Rows.write(w, display.Width(o.stdout))
		fmt.Fprintln(w)
		files.write(w)
		o.writeCost(w, costJSON{Seed: o.seed, Seconds: result.Seconds})
		return err
	})
}

// startRows returns what adds a row to a CSV file. An old file stays until there is a first row, and from then on each
// row is in its place at once.
func startRows(files *outputs, path string) (func(study.Row) error, error) {
	if path == "" {
		return func(study.Row) error { return nil }, nil
	}
	if kind := extension(path); kind != ".csv" && kind != ".txt" && kind != "" {
		return nil, usagef("%s: a study writes its rows as CSV, so name a .csv file", path)
	}
	file, err := files.create(path)
	return (&rowFile{file: file}).add, err
}

type rowFile struct {
	file *format.File
	csv  *display.CSV
}

func (f *rowFile) add(row study.Row) (err error) {
	names, cells := flatten(row)
	if f.csv == nil {
		if f.csv, err = display.NewCSV(f.file, names...); err != nil {
			return err
		}
	}
	return cmp.Or(f.csv.Add(cells...), f.file.Publish())
}
