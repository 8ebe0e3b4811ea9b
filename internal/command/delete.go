package command

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
)

func (a *app) deleteCommand() *cobra.Command {
	return &cobra.Command{
		Use: "delete-net NAME", Short: "Delete a net", Args: arguments(1, 1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			if err := c.Delete(ctx, args[0]); err != nil {
				return err
			}
			return a.print(map[string]string{"deleted": args[0]}, func(w io.Writer) error {
				_, err := fmt.Fprintf(w, "Deleted %s from %s.\n", args[0], a.home())
				return err
			})
		}),
	}
}
