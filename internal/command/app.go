package command

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	"github.com/hopnet-project/hopnet/internal/display"
)

const maxEmbeddedNodes = 256

// app is the streams and the flags of every command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	server, dataDir, tlsDir    string
	nodes, threads, partitions int
	seed                       uint64
	json                       bool
	loopback                   bool // whether embedded nodes talk gRPC
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.server, "server", "", "the coordinator's `address` (default $HOPNET_SERVER, or else an embedded cluster)")
	flags.StringVar(&a.tlsDir, "tls-dir", "", "the client or reader `folder` that hopctl certs wrote (default $HOPNET_TLS_DIR)")
	flags.StringVar(&a.dataDir, "data-dir", "", "the `folder` where the embedded cluster keeps nets (default $HOPNET_DATA_DIR, or else yours for data)")
	positive(flags, &a.nodes, "nodes", 0, "embedded nodes (default 1)")
	positive(flags, &a.threads, "threads", 0, "embedded threads in all (default one for each core)")
	positive(flags, &a.partitions, "partitions", 0, "partitions of the net (default one for each node)")
	flags.Uint64Var(&a.seed, "seed", 1, "the seed of all that is random")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
}

// action is a command's work on a cluster.
type action func(ctx context.Context, c *client.Client, args []string) error

// onCluster makes a command's RunE.
func (a *app) onCluster(act action) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c, disconnect, err := a.connect(command.Context())
		if err == nil {
			err = act(command.Context(), c, args)
			err = cmp.Or(err, disconnect())
		}
		return ran(err)
	}
}

func (a *app) connect(ctx context.Context) (c *client.Client, disconnect func() error, err error) {
	if !a.loopback { // the demo keeps to its own cluster
		a.server = cmp.Or(a.server, os.Getenv("HOPNET_SERVER"))
	}
	if a.server != "" {
		if a.nodes != 0 || a.threads != 0 || a.dataDir != "" {
			return nil, nil, usagef("--nodes, --threads and --data-dir are for the embedded cluster, and the server is %s; --partitions splits a net there", a.server)
		}
		if c, err = client.Dial(a.server, cmp.Or(a.tlsDir, os.Getenv("HOPNET_TLS_DIR"))); err != nil {
			return nil, nil, usagef("%v", err)
		}
		return c, c.Close, nil
	}
	if a.tlsDir != "" {
		return nil, nil, usagef("--tls-dir is for a server; name one with --server")
	}
	if a.nodes > maxEmbeddedNodes || a.threads > 4096 {
		return nil, nil, usagef("an embedded cluster has up to %d nodes and 4096 threads", maxEmbeddedNodes)
	}
	if a.dataDir = cmp.Or(a.dataDir, os.Getenv("HOPNET_DATA_DIR")); a.dataDir == "" {
		if a.dataDir, err = userDataDir(); err != nil {
			return nil, nil, usagef("there is no folder for nets (%v); name one with --data-dir", err)
		}
	}
	cluster, err := embedded.Start(ctx, embedded.Config{DataDir: a.dataDir, Nodes: a.nodes, Threads: a.threads, Loopback: a.loopback})
	if err != nil {
		return nil, nil, err
	}
	return cluster.Client, cluster.Close, nil
}

func userDataDir() (string, error) {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "hopnet"), err
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "hopnet"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "hopnet"), err
}

// where names the cluster, for people.
func (a *app) where() string {
	if a.server != "" {
		return "the cluster at " + display.Plain(a.server)
	}
	return "an embedded cluster of " + count(max(a.nodes, 1), "node")
}

// home names where nets are kept.
func (a *app) home() string {
	if a.server != "" {
		return a.where()
	}
	return display.Plain(a.dataDir) + " (embedded)"
}

func (a *app) execution(span int) *client.Execution {
	return &client.Execution{Partitions: uint32(a.partitions), Span: uint32(span)}
}

// completeNets completes a command's first argument with the names of nets, and the others with files.
func (a *app) completeNets(command *cobra.Command, args []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ctx, cancel := context.WithTimeout(command.Context(), 2*time.Second)
	defer cancel()
	c, disconnect, err := a.connect(ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	nets, err := c.List(ctx)
	if errors.Join(err, disconnect()) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, net := range nets {
		if strings.HasPrefix(net.Name, prefix) {
			names = append(names, net.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
