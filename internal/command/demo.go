package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/client"
)

// example is one thing that hopctl demo shows. It writes for people, and returns its results for --json.
type example struct {
	name, about string
	show        func(ctx context.Context, c *client.Client, w io.Writer) (any, error)
}

func (a *app) examples() []example {
	return []example{
		{"letters", "damaged letters come back", a.showLetters},
		{"three", "Hebb's weights for one pattern of three neurons", a.worked(showThree)},
		{"five", "three patterns of five neurons, where the order of updates decides", a.worked(showFive)},
		{"four", "two patterns of four neurons, in bipolar and binary units", a.worked(showFour)},
		{"one", "one pattern of five neurons, from a damaged copy", a.worked(showOne)},
		{"cities", "Hopfield and Tank's ten cities, under four methods", a.showCities},
		{"queens", "five queens on a Gaussian machine", a.showQueens},
		{"dong", "two neurons whose weight adapts", a.showDong},
	}
}

func (a *app) demoCommand() *cobra.Command {
	examples := a.examples()
	command := &cobra.Command{
		Use:   "demo [EXAMPLE]",
		Short: "Show hopnet at work, with no file or server",
		Long:  "Show hopnet at work on a cluster of its own, whose nodes talk gRPC over loopback. Nothing is kept.\n\nThe examples:",
		Args:  arguments(0, 1),
	}
	for _, e := range examples {
		command.Long += fmt.Sprintf("\n  %-9s %s", e.name, e.about)
		command.ValidArgs = append(command.ValidArgs, e.name)
	}
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		at := slices.IndexFunc(examples, func(e example) bool { return len(args) == 0 || e.name == args[0] })
		if at < 0 {
			return usagef("there is no example %q; there are %s", args[0], strings.Join(command.ValidArgs, ", "))
		}
		if a.server != "" {
			return usagef("the demo runs on a cluster of its own, and takes no --server")
		}
		if a.dataDir, err = os.MkdirTemp("", "hopnet-demo-"); err != nil {
			return ran(err)
		}
		defer os.RemoveAll(a.dataDir)
		a.nodes, a.loopback = cmp.Or(a.nodes, 3), true
		return a.onCluster(func(ctx context.Context, c *client.Client, _ []string) error {
			var text strings.Builder
			result, err := examples[at].show(ctx, c, &text)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"example": examples[at].name, "seed": a.seed, "result": result}, func(w io.Writer) error {
				_, err := io.WriteString(w, text.String())
				return err
			})
		})(command, args)
	}
	return command
}
