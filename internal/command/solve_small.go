package command

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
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
