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
)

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
				table.Add(display.Exact(values[k]), code, fmt.Sprintf("%0*b", bits, code), check)
			}
			return table.Write(w)
		},
	}
}
