// Package cluster wires coordinators and nodes together: within one process, or as a process of a real cluster with
// its servers, gossip and credentials.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hopnet-project/hopnet/coordinator"
	"github.com/hopnet-project/hopnet/internal/memory"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	"github.com/hopnet-project/hopnet/node"
)

// Embedding describes a cluster within this process.
type Embedding struct {
	DataDir string
	Nodes   int    // 0 means 1
	Threads int    // in all; 0 means one for each core
	Memory  uint64 // in all; 0 means what the machine or container has
	// Loopback makes the nodes find each other by gossip and talk gRPC on 127.0.0.1. Otherwise they pass the same
	// messages through queues.
	Loopback bool
}

// Embedded is a running cluster within this process.
type Embedded struct {
	Conn    *grpc.ClientConn // to its coordinator
	closers []func() error
}

// Embed starts a cluster, and returns when its nodes take work. The caller closes it.
func Embed(ctx context.Context, config Embedding) (_ *Embedded, err error) {
	if config.Threads < 0 {
		return nil, fmt.Errorf("an embedded cluster cannot have %d threads; give 0 for one on each core", config.Threads)
	}
	config.Nodes, config.Threads = max(config.Nodes, 1), cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
	if config.Memory == 0 {
		config.Memory = memory.Available()
	}
	e, start := &Embedded{}, (*Embedded).startQueued
	if config.Loopback {
		start = (*Embedded).startLoopback
	}
	c, err := start(e, config)
	if err == nil {
		err = c.AwaitNodes(ctx, config.Nodes)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

var quiet = slog.New(slog.DiscardHandler)

// share is node k's part of the threads, at least one.
func (config Embedding) share(k int) int {
	return max((k+1)*config.Threads/config.Nodes-k*config.Threads/config.Nodes, 1)
}

func (e *Embedded) startQueued(config Embedding) (_ *coordinator.Coordinator, err error) {
	var serving sync.WaitGroup
	nodes, threads := map[string]*node.Node{}, node.NewThreads(config.Threads)
	dial := func(ctx context.Context, address string) (wire.Stream, error) {
		serving.Add(1)
		return wire.Pipe(ctx, func(ctx context.Context, stream wire.Stream) error {
			defer serving.Done()
			return nodes[address].Serve(ctx, stream)
		}), nil
	}
	var found []coordinator.Node
	for k := range config.Nodes {
		name := fmt.Sprintf("node-%d", k)
		address := "embedded/" + name
		nodes[address] = node.New(node.Config{
			ID: name, Threads: threads, Share: config.share(k), Memory: config.Memory / uint64(config.Nodes), Dial: dial, Log: quiet,
		})
		found = append(found, coordinator.Node{ID: name, Name: name, Address: address, Protocol: version.Protocol})
	}
	data := store.Open(config.DataDir)
	c := coordinator.New(coordinator.Config{Store: data, Memory: config.Memory, Dial: dial, Log: quiet})
	c.Discover(found)

	listener, server := bufconn.Listen(wire.ChunkSize), newAPIServer(c, nil, quiet)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	e.closers = append(e.closers, func() error {
		server.Stop()
		c.Close()
		serving.Wait()
		return data.Close()
	})
	return c, e.connect("passthrough:///embedded", grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return listener.DialContext(ctx)
	}))
}

func (e *Embedded) startLoopback(config Embedding) (*coordinator.Coordinator, error) {
	const anyPort = "127.0.0.1:0"
	head, err := Start(Config{Coordinator: true, DataDir: config.DataDir, Listen: anyPort, Gossip: anyPort, Log: quiet})
	if err != nil {
		return nil, err
	}
	e.closers = append(e.closers, head.Close)
	for k := range config.Nodes {
		p, err := Start(Config{
			Name: fmt.Sprintf("node-%d", k), Join: head.GossipAddress(), Listen: anyPort, Gossip: anyPort,
			Threads: config.share(k), Memory: config.Memory / uint64(config.Nodes), Log: quiet,
		})
		if err != nil {
			return nil, err
		}
		e.closers = append(e.closers, p.Close)
	}
	return head.coordinator, e.connect("passthrough:///"+head.Address(), grpc.WithNoProxy())
}

func (e *Embedded) connect(target string, option grpc.DialOption) (err error) {
	e.Conn, err = grpc.NewClient(target, append(wire.DialOptions(insecure.NewCredentials()), option)...)
	return err
}

// Close stops the cluster and waits for its work to end.
func (e *Embedded) Close() error {
	if e.Conn != nil {
		_ = e.Conn.Close() // It fails only if the client has closed it.
	}
	var errs []error
	for _, closer := range e.closers {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
