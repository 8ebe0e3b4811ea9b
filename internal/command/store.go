package command

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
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
			if addition.Patterns, err = toStore(patterns, labels, first > 0); err != nil {
				return err
			}
			return a.change("Stored in", func() (*client.Change, error) { return c.Store(ctx, net.Name, addition) })
		}),
	}
	positive(command.Flags(), &first, "first", 0, "take only so many patterns")
	command.Flags().StringVar(&labels, "labels", "", "a `file` with a label for each new pattern")
	return command
}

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
