package command

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

func (a *app) energyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "energy NAME STATE_FILE...",
		Short: "Compute the energy of states",
		Long:  "Compute E = -1/2 s.Ws - y.s + theta.s of each state, exactly and on the nodes.",
		Args:  arguments(2, -1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			net, err := c.Describe(ctx, args[0], 0)
			if err != nil {
				return err
			}
			states, names, err := wholeStates(a.readFor(net, args[1:], readingOf(net, 0)))
			if err != nil {
				return err
			}
			energies, err := c.Energies(ctx, net.Name, states, a.execution(0))
			if err != nil {
				return err
			}
			return a.print(map[string]any{"energies": energies}, func(w io.Writer) error {
				table := display.NewTable("state", "energy")
				for k, energy := range energies {
					table.Add(names[k], energy)
				}
				fmt.Fprintf(w, "Energies in %s, on %s.\n", net.Name, a.where())
				return table.Write(w)
			})
		}),
	}
}
