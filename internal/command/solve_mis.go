package command

import (
	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format/instance"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func (o *solveOptions) misCommand() *cobra.Command {
	var method, fileFormat string
	spec := &pb.IndependentSet{}
	command := &cobra.Command{
		Use:   "mis FILE",
		Short: "Find many vertices of a graph with no edge between them",
		Long: `Find an independent set of a graph: many vertices, or heavy ones, with no edge between them.
By default a symmetric net is annealed. An edge within the set costs 33/32 of its lighter end, or as --coefficients says.
The triangular net has one fixed point for each order of the vertices: a set that cannot grow, not always the largest.`,
		Example: "  hopctl solve mis keller4.clq --complement --time-limit 1s\n  hopctl solve mis karate.gph --method triangular",
		Args:    arguments(1, 1),
		RunE: o.solves(func(args []string) (task, error) {
			graph, err := instance.ReadGraph(args[0], fileFormat)
			if err != nil {
				return task{}, err
			}
			spec.Vertices, spec.Triangular = uint32(graph.Vertices), method == "triangular"
			t := task{problem: client.IndependentSet(spec, entriesOf(graph.Edges), graph.VertexWeights), objective: "size", solution: "Vertices"}
			if t.convention = graph.Convention; graph.VertexWeights != nil {
				t.objective = "weight"
			}
			return t, nil
		}),
	}
	choiceFlag(command, &method, "method", "auto", "the net", "auto", "triangular")
	command.Flags().BoolVar(&spec.Complement, "complement", false, "use the complement of the graph, and so find a clique")
	formatFlag(command, &fileFormat, instance.GraphFormats)
	return command
}

func entriesOf(pairs []instance.Pair) []client.Entry {
	entries := make([]client.Entry, len(pairs))
	for k, pair := range pairs {
		entries[k] = client.Entry(pair)
	}
	return entries
}
