package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
)

func (a *app) storeCommand() *cobra.Command {
	var first int
	var labels string
	command := &cobra.Command{
		Use:   "store NAME PATTERN_FILE...",
		Short: "Add patterns to a net",
		Long: `Add patterns to a net: all of them, or none. Pictures are treated as the net's first ones were.
A net under the auto rule chooses its rule again.`,
		Args: arguments(2, -1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			net, err := c.Describe(ctx, args[0], 0)
			if err != nil {
				return err
			}
			r := readingOf(net, first)
			patterns := a.readFor(net, args[1:], r)
			sample, err := firstOf(patterns)
			if err != nil {
				return err
			}
			addition := client.Addition{Neurons: sample.Bits.Len(), Picture: r.picture(sample), Partitions: a.partitions}
			if addition.Patterns, err = a.toStore(patterns, labels, first > 0); err != nil {
				return err
			}
			return a.change("Stored in", func() (*client.Change, error) { return c.Store(ctx, net.Name, addition) })
		}),
	}
	positive(command.Flags(), &first, "first", 0, "take only so many patterns")
	command.Flags().StringVar(&labels, "labels", "", "a `file` with a label for each new pattern (default a table's own column of labels)")
	return command
}
