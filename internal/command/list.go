package command

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list-nets", Short: "List the nets", Args: arguments(0, 0),
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, _ []string) error {
			nets, err := c.List(ctx)
			if err != nil {
				return err
			}
			list, table := []netJSON{}, display.NewTable("name", "neurons", "patterns", "rule", "layout", "revision")
			for _, net := range nets {
				n := netOf(net)
				list = append(list, n)
				if table.Add(n.Name, n.Neurons, n.Patterns, n.Rule, n.Layout, n.Revision); n.Advice != "" {
					a.warn("%s", n.Advice)
				}
			}
			return a.print(map[string]any{"nets": list}, func(w io.Writer) error {
				if fmt.Fprintf(w, "%s in %s.\n", count(len(list), "net"), a.home()); len(list) == 0 {
					return nil
				}
				return table.Write(w)
			})
		}),
	}
}
