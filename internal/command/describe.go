package command

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

func (a *app) describeCommand() *cobra.Command {
	var patterns bool
	command := &cobra.Command{
		Use: "describe-net NAME", Short: "Describe a net and its partitions",
		Args: arguments(1, 1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			net, err := c.Describe(ctx, args[0], a.partitions)
			if err != nil {
				return err
			}
			n, table := netOf(net), display.NewTable("node", "first", "neurons", "memory")
			for _, p := range n.Partitions {
				table.Add(p.Node, p.First, p.Count, humanize.IBytes(p.Bytes))
			}
			if patterns {
				if n.Stored, err = c.Names(ctx, net); err != nil {
					return err
				}
				table = display.NewTable("pattern", "name", "label")
				for index, p := range n.Stored {
					table.Add(index, p.Name, p.Label)
				}
			}
			return a.printNet("Net", net, n, table.Write)
		}),
	}
	command.Flags().BoolVar(&patterns, "patterns", false, "list the patterns' names and labels")
	return command
}
