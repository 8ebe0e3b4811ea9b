package command

import (
	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format/instance"
)

const annealHelp = `
Temperatures come from the instance. Longer anneals find better answers: give --sweeps, or a --time-limit to fill.`

func (o *solveOptions) maxCutCommand() *cobra.Command {
	var fileFormat string
	command := &cobra.Command{
		Use:   "maxcut FILE",
		Short: "Split a graph's vertices with the most weight between the two sides",
		Long: `Give each vertex of a graph a side, 0 or 1, with the most weight on the edges between the sides.
The file is a G-set, Biq Mac or DIMACS graph, or a matrix as CSV, .npy or Matrix Market.` + annealHelp,
		Example: `  hopctl solve maxcut G22.txt --time-limit 3s --out sides.csv
  hopctl solve maxcut G1.txt --sweeps 2000 --runs 1024 --target 11624`,
		Args: arguments(1, 1),
		RunE: o.solves(func(args []string) (task, error) {
			graph, err := instance.ReadGraph(args[0], fileFormat)
			if err != nil {
				return task{}, err
			}
			if graph.VertexWeights != nil {
				graph.Convention += " The weights of vertices play no part in a cut."
			}
			cut := client.MaxCut(uint32(graph.Vertices), entriesOf(graph.Edges))
			return task{problem: cut, objective: "cut", solution: "Sides", convention: graph.Convention}, nil
		}),
	}
	formatFlag(command, &fileFormat, instance.GraphFormats)
	return command
}

// quadraticKinds is what the qubo and ising commands differ in.
var quadraticKinds = map[instance.Kind]struct {
	values, objective, solution, example string
	problem                              func([]float64, []client.Entry, bool) client.Problem
}{
	instance.QUBO:  {"0 or 1", "value", "Variables", "bqp250-1.sparse --time-limit 1s", client.Qubo},
	instance.Ising: {"-1 or +1", "energy", "Spins", "glass.txt --sweeps 10000 --out spins.npy", client.Ising},
}

func (o *solveOptions) quadraticCommand(kind instance.Kind) *cobra.Command {
	var (
		fileFormat         string
		number             int
		maximize, minimize bool
	)
	k := quadraticKinds[kind]
	command := &cobra.Command{
		Use:   string(kind) + " FILE",
		Short: "Minimise a quadratic function of variables that are " + k.values,
		Long: "Minimise a sum of linear terms and products of pairs, over variables that are " + k.values + `.
The file is dimod's "i j bias" text, qbsolv, Biq Mac .sparse, OR-Library, G-set, or a matrix as CSV, .npy or Matrix
Market. They count pairs differently, and the result says how the file was read.` + annealHelp,
		Example: "  hopctl solve " + string(kind) + " " + k.example,
		Args:    arguments(1, 1),
		RunE: o.solves(func(args []string) (task, error) {
			if maximize && minimize {
				return task{}, usagef("give --maximize or --minimize, not both")
			}
			model, err := instance.ReadQuadratic(args[0], fileFormat, kind, number)
			if err != nil {
				return task{}, err
			}
			switch {
			case maximize && !model.Maximize:
				model.Maximize, model.Convention = true, model.Convention+" It is maximised, as asked."
			case minimize && model.Maximize:
				model.Maximize, model.Convention = false, model.Convention+" It is minimised, as asked."
			}
			return task{
				problem:   k.problem(model.Linear, entriesOf(model.Pairs), model.Maximize),
				objective: k.objective, solution: k.solution, convention: model.Convention,
			}, nil
		}),
	}
	command.Flags().BoolVar(&maximize, "maximize", false, "seek the largest sum (the default for OR-Library)")
	command.Flags().BoolVar(&minimize, "minimize", false, "seek the least sum (the default for the other formats)")
	positive(command.Flags(), &number, "problem", 0, "which of an OR-Library file's problems, from 1")
	formatFlag(command, &fileFormat, instance.QuadraticFormats)
	return command
}
