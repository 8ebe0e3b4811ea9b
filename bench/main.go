// Command bench builds hopctl and hopnode, measures them beside their baselines in one run, and prints a Markdown table.
// docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// row is some figures that are measured together.
type row struct {
	name    string
	measure func(*trial)
}

var rows = []row{
	{"batch", batchRow},
	{"one-probe", oneProbeRow},
	{"dense", denseRow},
	{"euler", eulerRow},
	{"tsp", tspRow},
	{"anneal", annealRow},
	{"anneal-other", otherAnnealRow},
	{"scaling", scalingRow},
	{"barrier", barrierRow},
	{"digits", digitsRow},
	{"projection", projectionRow},
	{"million", millionRow},
	{"stability", stabilityRow},
	{"graph", graphRow},
	{"avx2", avx2Row},
	{"small", smallRow},
	{"limits", limitsRow},
}

func main() {
	s := suite{python: os.Getenv("HOPNET_PYTHON"), data: os.Getenv("HOPNET_DATA")}
	root := &cobra.Command{
		Use:   "bench [ROW...]",
		Short: "Measure hopnet beside its baselines",
		Long: `Measure hopnet beside its baselines. Run it in the repository, on a quiet machine.
HOPNET_PYTHON names an interpreter with NumPy and Numba, and HOPNET_DATA a folder with MNIST and the G-set.`,
		Args: cobra.OnlyValidArgs, SilenceUsage: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, names []string) error {
			chosen := slices.DeleteFunc(rows, func(r row) bool { return len(names) > 0 && !slices.Contains(names, r.name) })
			return s.run(command.Context(), figureColumns, chosen, (*trial).libraries)
		},
	}
	for _, r := range rows {
		root.ValidArgs = append(root.ValidArgs, r.name)
	}
	root.Long += fmt.Sprintf("\nThe rows are %v.", root.ValidArgs)
	root.PersistentFlags().BoolVar(&s.quick, "quick", false, "use small sizes, which try the harness and say nothing of speed")
	root.AddCommand(&cobra.Command{
		Use: "scaling-model", Short: "Count rounds and bytes on 2 to 64 nodes, and check the cost model", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return s.try(command.Context(), "", scalingModel) },
	}, &cobra.Command{
		Use: "survey [FILTER...]", Short: "Time every command at three sizes, or the cases whose names contain a filter",
		RunE: func(command *cobra.Command, filters []string) error {
			return s.run(command.Context(), surveyColumns, surveyRows(filters))
		},
	}, &cobra.Command{
		Use: echoCommand, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return serveEcho(command.Context(), args[0]) },
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	if stop(); err != nil {
		os.Exit(1)
	}
}

// suite is what all rows share.
type suite struct {
	quick    bool
	python   string // the baselines' interpreter, if there is one
	data     string // the folder of published data, if there is one
	binaries string
}

// size chooses between the real size of something and the one for --quick.
func (s suite) size(full, quick int) int {
	if s.quick {
		return quick
	}
	return full
}

// run builds the product, and prints a table of the rows. The notes are the lines above it.
func (s suite) run(ctx context.Context, columns []string, rows []row, notes ...func(*trial) string) (err error) {
	if len(rows) == 0 {
		return errors.New("no case matches; docs/survey.md has their names")
	}
	began := time.Now()
	if s.binaries, err = os.MkdirTemp("", "hopnet-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(s.binaries)
	build := exec.CommandContext(ctx, "go", "build", "-o", s.binaries, "github.com/hopnet-project/hopnet/cmd/...")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building hopctl and hopnode: %w", err)
	}
	fmt.Println(s.describe())
	for _, note := range notes {
		if err := s.try(ctx, "", func(t *trial) { fmt.Println(note(t)) }); err != nil {
			return err
		}
	}
	fmt.Println()
	printHeader(columns...)
	for _, r := range rows { // one that fails does not stop the others
		if ctx.Err() != nil {
			break
		}
		if failure := s.try(ctx, r.name, r.measure); failure != nil {
			printCells(append([]string{r.name, "**failed**"}, make([]string, len(columns)-2)...)...)
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failure))
		}
	}
	fmt.Printf("\nThe run took %.0f s.\n", time.Since(began).Seconds())
	return errors.Join(err, ctx.Err())
}
