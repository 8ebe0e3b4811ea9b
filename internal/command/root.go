// Package command is hopctl. Each command has a file, with its options and what it prints.
package command

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/memory"
	"github.com/hopnet-project/hopnet/internal/version"
)

// Main runs hopctl on the process's arguments and streams, and returns its exit status.
func Main() int {
	memory.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	if err := kernel.UseEnvironment(); err != nil {
		return a.report(ctx, err)
	}
	return a.report(ctx, a.root().ExecuteContext(ctx))
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "hopctl",
		Short: "Store and recall patterns, solve problems and run studies on Hopfield networks",
		Long: `Store and recall patterns, solve problems and run studies on Hopfield networks.
Without --server, hopctl runs a cluster within itself. Start with "hopctl demo".`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addFlags(root.PersistentFlags())
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Run", []*cobra.Command{
			a.demoCommand(),
			a.recallCommand(),
			a.evolveCommand(),
			a.stabilityCommand(),
			a.solveCommand(),
			a.energyCommand(),
			a.studyCommand(),
		}},
		{"Nets", []*cobra.Command{
			a.createCommand(), a.storeCommand(), a.forgetCommand(),
			a.listCommand(), a.describeCommand(), a.exportCommand(), a.deleteCommand(),
		}},
		{"Cluster", []*cobra.Command{a.statusCommand(), a.certsCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID, command.Flags().SortFlags = group.title, false
			root.AddCommand(command)
		}
	}
	return root
}
