// Command load measures how many small calls a cluster answers. It starts a coordinator and nodes as processes on
// loopback, and has each client send one damaged pattern after another over a connection of its own.
//
//	go run ./bench/load --duration 1m
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/daemon"
	"github.com/hopnet-project/hopnet/internal/memory"
)

const (
	netName  = "load"
	neurons  = 784
	patterns = 20
	damaged  = neurons / 10
)

type options struct {
	clients, nodes   int
	warmUp, duration time.Duration
}

func main() {
	if os.Getenv(asHopnode) != "" {
		os.Exit(daemon.Main())
	}
	log.SetFlags(0)
	var o options
	flag.IntVar(&o.clients, "clients", 32, "clients that send at once")
	flag.IntVar(&o.nodes, "nodes", 2, "node processes")
	flag.DurationVar(&o.warmUp, "warm-up", 3*time.Second, "how long to send before measuring")
	flag.DurationVar(&o.duration, "duration", 10*time.Second, "how long to measure")
	if flag.Parse(); flag.NArg() > 0 || o.clients < 1 || o.nodes < 1 || o.duration <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	memory.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx, os.Stdout)
	if stop(); err != nil {
		log.Fatal("load: ", err)
	}
}

func (o options) run(ctx context.Context, out io.Writer) (err error) {
	cluster, err := startCluster(ctx, o.nodes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.close()) }()
	senders := make([]*sender, o.clients)
	stored := randomPatterns()
	for k := range senders {
		c, err := client.Dial(cluster.address, "")
		if err != nil {
			return err
		}
		defer c.Close()
		senders[k] = &sender{c, stored, rand.New(rand.NewPCG(2, uint64(k)))}
	}
	if err := senders[0].prepare(ctx, o.nodes); err != nil {
		return err
	}
	if _, err := sendFor(ctx, senders, o.warmUp); err != nil {
		return err
	}
	before, err := cluster.usage()
	if err != nil {
		return err
	}
	began := time.Now()
	latencies, err := sendFor(ctx, senders, o.duration)
	if err != nil {
		return err
	}
	seconds := time.Since(began).Seconds()
	after, err := cluster.usage()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d clients, %d nodes, %d neurons, %d patterns, on %d cores of %s/%s\n",
		o.clients, o.nodes, neurons, patterns, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	return report(out, latencies, seconds, before, after)
}

func randomPatterns() []client.Pattern {
	random, stored := rand.New(rand.NewPCG(1, 0)), make([]client.Pattern, patterns)
	for p := range stored {
		stored[p].Bits = client.NewState(neurons)
		for i := range neurons {
			stored[p].Bits.Set(i, random.IntN(2) == 1)
		}
	}
	return stored
}

type sender struct {
	*client.Client
	stored []client.Pattern
	random *rand.Rand
}

// prepare waits for the nodes, and creates the net.
func (s *sender) prepare(ctx context.Context, nodes int) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for ; ; time.Sleep(20 * time.Millisecond) {
		if status, err := s.Status(ctx); err != nil {
			return err
		} else if len(status.Nodes) == nodes {
			_, err := s.Create(ctx, netName, client.Memory(neurons, client.Hebb, client.PatternsOf(s.stored...)))
			return err
		}
	}
}

// send makes one call, checks its answer, and returns its time.
func (s *sender) send(ctx context.Context) (time.Duration, error) {
	index := s.random.IntN(patterns)
	want := s.stored[index].Bits
	probe := want.Clone()
	for range damaged {
		i := s.random.IntN(neurons)
		probe.Set(i, !want.On(i))
	}
	began := time.Now()
	runs, err := s.Recall(ctx, client.Recall{Net: netName, Probes: []client.State{probe}})
	if err == nil && (len(runs) != 1 || runs[0].State.Distance(want) != 0 || int(runs[0].Nearest.GetIndex()) != index) {
		err = fmt.Errorf("a probe of pattern %d had a wrong answer: %v", index, runs)
	}
	return time.Since(began), err
}

// sendFor returns the time of every call, of which each sender makes at least one.
func sendFor(ctx context.Context, senders []*sender, length time.Duration) ([]time.Duration, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies, end := make([][]time.Duration, len(senders)), time.Now().Add(length)
	for k, s := range senders {
		group.Go(func() error {
			for more := true; more; more = time.Now().Before(end) {
				took, err := s.send(ctx)
				if err != nil {
					return err
				}
				latencies[k] = append(latencies[k], took)
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(latencies...), err
}
