package command

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func (a *app) forgetCommand() *cobra.Command {
	which := &pb.Forget{}
	command := &cobra.Command{
		Use:   "forget NAME (INDEX... | PATTERN_NAME... | --all)",
		Short: "Remove patterns from a net",
		Long:  "Remove patterns from a net, by index (from 0) or by name. The later ones move down.",
		Args:  arguments(1, -1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			if which.All == (len(args) > 1) {
				return usagef("give either the indices or names of the patterns to forget, or --all")
			}
			for _, arg := range args[1:] {
				if index, err := strconv.ParseUint(arg, 10, 32); err == nil {
					which.Indices = append(which.Indices, uint32(index))
				} else {
					which.Names = append(which.Names, arg)
				}
			}
			return a.change("Changed", func() (*client.Change, error) { return c.Forget(ctx, args[0], which, a.partitions) })
		}),
	}
	command.Flags().BoolVar(&which.All, "all", false, "forget every pattern")
	return command
}
