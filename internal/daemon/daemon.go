// Package daemon is hopnode's command line.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hopnet-project/hopnet/internal/cluster"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/memory"
	"github.com/hopnet-project/hopnet/internal/version"
)

const drainTime = 25 * time.Second // within Kubernetes' default grace period

// failure is an error that is not the user's.
type failure struct{ error }

// Main runs hopnode, and returns its exit status.
func Main() int {
	err := Command().Execute()
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "hopnode:", err)
	if _, failed := errors.AsType[failure](err); failed {
		return 1
	}
	return 2
}

type options struct {
	cluster.Config
	memory, logLevel string
	logJSON          bool
}

// Command is hopnode.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "hopnode",
		Short: "Run a node of a hopnet cluster, or its coordinator",
		Long: `Run a node of a hopnet cluster, or its coordinator. Processes may start in any order.
They listen on loopback unless told otherwise; any other address needs --tls-dir or --insecure.
SIGTERM lets running work end, for up to 25 seconds.`,
		Example: "  hopnode --coordinator --data-dir nets\n  hopnode --join 127.0.0.1:7946",
		Version: version.String(), Args: cobra.NoArgs, SilenceErrors: true, SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.Coordinator, "coordinator", false, "be the coordinator")
	flags.StringVar(&o.DataDir, "data-dir", "", "the `folder` where the coordinator keeps nets")
	flags.StringVar(&o.Join, "join", "", "the coordinator's gossip `address`")
	flags.StringVar(&o.Listen, "listen", "", "the gRPC `address` (default 127.0.0.1:7400 for the coordinator, any port for a node)")
	flags.StringVar(&o.Gossip, "gossip", "", "the gossip `address` (default 127.0.0.1:7946 for the coordinator, any port for a node)")
	flags.StringVar(&o.Advertise, "advertise", "", "the `IP` address at which others reach this process")
	flags.StringVar(&o.Name, "name", "", "the `name` in status and logs")
	flags.IntVar(&o.Threads, "threads", 0, "a node's threads (default one for each core)")
	flags.StringVar(&o.memory, "memory", "", "the `size` that the process may use, such as 4GiB (default the container's or machine's)")
	flags.StringVar(&o.TLSDir, "tls-dir", "", "the node `folder` that hopctl certs wrote")
	flags.BoolVar(&o.Insecure, "insecure", false, "allow addresses other than loopback without TLS")
	flags.StringVar(&o.Health, "health", "", "serve /healthz, /readyz and gRPC health in plain text at this `address`")
	flags.StringVar(&o.Metrics, "metrics", "", "serve Prometheus /metrics in plain text at this `address`")
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.BoolVar(&o.logJSON, "log-json", false, "write logs as JSON")
	return command
}

func (o *options) complete() (err error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(o.logLevel)); err != nil {
		return fmt.Errorf("--log-level takes debug, info, warn or error, not %q", o.logLevel)
	}
	settings := &slog.HandlerOptions{Level: level}
	if o.Log = slog.New(slog.NewTextHandler(os.Stderr, settings)); o.logJSON {
		o.Log = slog.New(slog.NewJSONHandler(os.Stderr, settings))
	}
	if o.Memory = memory.Available(); o.memory != "" {
		if o.Memory, err = humanize.ParseBytes(o.memory); err != nil || o.Memory < 1<<20 || o.Memory > 1<<60 {
			return fmt.Errorf("--memory takes a size such as 512MiB or 4GiB, not %q", o.memory)
		}
	}
	if o.Coordinator {
		o.Listen, o.Gossip = cmp.Or(o.Listen, "127.0.0.1:7400"), cmp.Or(o.Gossip, "127.0.0.1:7946")
	}
	o.Listen, o.Gossip = cmp.Or(o.Listen, "127.0.0.1:0"), cmp.Or(o.Gossip, "127.0.0.1:0")
	return kernel.UseEnvironment()
}

func (o *options) run(ctx context.Context) error {
	if err := o.complete(); err != nil {
		return err
	}
	slog.SetDefault(o.Log) // for what is given no logger, such as a renewal of the certificate
	memory.Pace()
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(max(o.Memory/20*19, 64<<20)))
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	process, err := cluster.Start(o.Config)
	if _, usage := errors.AsType[*cluster.ConfigError](err); usage {
		return err
	} else if err != nil {
		return failure{err}
	}
	<-ctx.Done()
	stop() // a second signal ends the process at once
	o.Log.Info("draining")
	ctx, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	process.Drain(ctx)
	if err := process.Close(); err != nil {
		return failure{err}
	}
	return nil
}
