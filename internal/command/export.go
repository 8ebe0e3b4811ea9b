package command

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

func (a *app) exportCommand() *cobra.Command {
	var weightsOut, patternsOut string
	command := &cobra.Command{
		Use:   "export-net NAME",
		Short: "Write a net's weights or patterns to files",
		Long: `Write a net's weights or patterns to .npy, .csv, .tsv or .txt files.
Row i of the weights goes into neuron i. Patterns are -1 and +1, a row each.`,
		Args: arguments(1, 1), ValidArgsFunction: a.completeNets,
		RunE: a.onCluster(func(ctx context.Context, c *client.Client, args []string) error {
			if weightsOut == patternsOut {
				return usagef("name a file with --weights-out or --patterns-out, or one with each")
			}
			net, err := c.Describe(ctx, args[0], 0)
			if err != nil {
				return err
			}
			var files outputs
			defer files.discard()
			if weightsOut != "" {
				err = a.exportWeights(ctx, c, net, &files, weightsOut)
			}
			if patternsOut != "" && err == nil {
				err = exportPatterns(ctx, c, net, &files, patternsOut)
			}
			if err == nil {
				err = files.commit()
			}
			if err != nil {
				return err
			}
			return a.print(map[string]any{"name": net.Name, "revision": net.Revision, "files": files.paths}, func(w io.Writer) error {
				files.write(w)
				_, err := fmt.Fprintf(w, "Exported revision %d of %s from %s.\n", net.Revision, net.Name, a.home())
				return err
			})
		}),
	}
	command.Flags().StringVar(&weightsOut, "weights-out", "", "the `file` for the weights, as float64")
	command.Flags().StringVar(&patternsOut, "patterns-out", "", "the `file` for the patterns, as int8")
	return command
}

func (a *app) exportWeights(ctx context.Context, c *client.Client, net *client.Net, files *outputs, path string) error {
	out, err := createArray[float64](files, path, int(net.Neurons), int(net.Neurons))
	if err != nil {
		return err
	}
	progress := display.NewProgress(a.stderr, "rows", int64(net.Neurons))
	defer progress.Close()
	return c.ExportWeights(ctx, net, func(row []float64) error {
		progress.Add(1)
		return out.WriteRow(row)
	})
}

func exportPatterns(ctx context.Context, c *client.Client, net *client.Net, files *outputs, path string) error {
	if net.Patterns == 0 && net.Spec.GetMemory() == nil {
		return usagef("net %q has weights and no patterns", net.Name)
	}
	write, err := createStates(files, path, int(net.Patterns), int(net.Neurons), -1)
	if err != nil {
		return err
	}
	return c.ExportPatterns(ctx, net, nil, write)
}
