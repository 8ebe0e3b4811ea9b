package command

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
)

// sized reads the size that is a problem's one argument.
func sized(taskOf func(n uint32) task) func([]string) (task, error) {
	return func(args []string) (task, error) {
		n, err := strconv.ParseUint(args[0], 10, 32)
		if err != nil {
			return task{}, usagef("N is a whole number such as 8, not %q", args[0])
		}
		return taskOf(uint32(n)), nil
	}
}

func (o *solveOptions) queensCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "queens N",
		Short:   "Place N queens so that none attacks another",
		Long:    "Place N queens on a board of that side so that none attacks another. The --coefficients are C1 to C6.",
		Example: "  hopctl solve queens 8 --plot board.svg",
		Args:    arguments(1, 1), RunE: o.solves(sized(queensTask)),
	}
}

func queensTask(n uint32) task {
	return task{problem: client.Queens(n), solution: "Columns", panels: func(solved *client.Solved) []chart.Panel {
		if solved.Best == nil {
			return nil
		}
		return []chart.Panel{chart.Board{Title: count(int(n), "queen"), Columns: fromZero(solved.Solution)}}
	}}
}

func (o *solveOptions) oneHotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "one-hot N",
		Short: "Let one of N neurons win",
		Long:  "Let one of N neurons win. The --coefficients weigh (1 - sum v)^2 and sum v (1 - v); with 1,0 none wins.",
		Args:  arguments(1, 1), RunE: o.solves(sized(func(n uint32) task { return task{problem: client.OneHot(n), solution: "Winner"} })),
	}
}

func (o *solveOptions) assignCommand() *cobra.Command {
	var maximize bool
	command := &cobra.Command{
		Use:   "assign COST_FILE",
		Short: "Give each row of a matrix its own column, at the least cost",
		Long:  "Give each row of a matrix its own column, at the least total cost. There may be more columns than rows.",
		Args:  arguments(1, 1),
		RunE: o.solves(func(args []string) (task, error) {
			costs, err := format.ReadArray(args[0])
			return task{problem: client.Assignment(costs.Values, uint32(costs.Columns), maximize), objective: "total", solution: "Columns"}, err
		}),
	}
	command.Flags().BoolVar(&maximize, "maximize", false, "seek the largest total")
	return command
}

func (o *solveOptions) adcCommand() *cobra.Command {
	var bits int
	var method string
	command := &cobra.Command{
		Use:     "adc VALUE... --bits B",
		Short:   "Convert values to binary codes",
		Long:    "Convert each value to the nearest binary code. The triangular net has one equilibrium, and the symmetric one spurious states.",
		Example: "  hopctl solve adc 3 7.2 12 --bits 4",
		Args:    arguments(1, -1),
		RunE: o.solves(func(args []string) (_ task, err error) {
			if bits == 0 {
				return task{}, usagef("give the length of a code with --bits")
			}
			values := make([]float64, len(args))
			for k, text := range args {
				if values[k], err = strconv.ParseFloat(text, 64); err != nil {
					return task{}, usagef("%q is not a number such as 7 or 7.25", text)
				}
			}
			return adcTask(values, bits, method == "symmetric"), nil
		}),
	}
	positive(command.Flags(), &bits, "bits", 0, "the bits in a code")
	choiceFlag(command, &method, "method", "triangular", "the weights", "triangular", "symmetric")
	return command
}

func adcTask(values []float64, bits int, symmetric bool) task {
	codes := func(solved *client.Solved) (codes []int32) {
		for _, run := range solved.Runs {
			codes = append(codes, int32(run.Objective))
		}
		return codes
	}
	return task{
		problem: client.Conversion(values, uint32(bits), symmetric),
		amend:   func(result *solveJSON, solved *client.Solved) { result.Codes = codes(solved) },
		startOut: func(files *outputs, path string) (func(*client.Solved) error, error) {
			return startRow(files, path, codes)
		},
		panels: func(solved *client.Solved) []chart.Panel {
			series := chart.Series{X: values[:len(solved.Runs)], Style: chart.Points}
			for _, run := range solved.Runs {
				series.Y = append(series.Y, run.Objective)
			}
			return []chart.Panel{chart.XY{
				Title: "Codes", X: chart.Axis{Label: "value"}, Y: chart.Axis{Label: "code"}, Series: []chart.Series{series},
				Guides: []chart.Guide{chart.Curve("exact", func(x float64) float64 { return math.Floor(x + 0.5) })},
			}}
		},
		write: func(w io.Writer, solved *client.Solved) error {
			table := display.NewTable("value", "code", "bits", "check")
			for k, code := range codes(solved) {
				check := "wrong"
				if solved.Runs[k].Valid {
					check = "right"
				}
				table.Add(values[k], code, fmt.Sprintf("%0*b", bits, code), check)
			}
			return table.Write(w)
		},
	}
}
