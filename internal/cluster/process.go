package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/hopnet-project/hopnet/coordinator"
	"github.com/hopnet-project/hopnet/internal/membership"
	"github.com/hopnet-project/hopnet/internal/memory"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	"github.com/hopnet-project/hopnet/node"
)

const (
	silence = 4 * time.Second // after which a node counts as lost
	settle  = 5 * time.Second // in which nodes find a coordinator that has started
)

// Process is a coordinator or a node, with its servers.
type Process struct {
	config      Config
	listener    net.Listener
	server      *grpc.Server
	health      *health.Server
	gossip      *membership.Gossip
	coordinator *coordinator.Coordinator // one of these two is nil
	node        *node.Node

	ctx     context.Context // ends when the process begins to stop
	stop    context.CancelFunc
	running sync.WaitGroup
	closers []func() error
}

// Start runs a process in the background. The caller closes it.
func Start(config Config) (*Process, error) {
	settings, err := config.check()
	if err != nil {
		return nil, &ConfigError{err}
	}
	p := &Process{config: config, health: health.NewServer()}
	p.ctx, p.stop = context.WithCancel(context.Background())
	if err := p.start(settings); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Process) start(settings checked) (err error) {
	config, registry := p.config, prometheus.NewRegistry()
	var serverTLS, clientTLS *tls.Config
	gossip := membership.Config{Bind: settings.gossip, Advertise: config.Advertise, Log: config.Log}
	if c := settings.credentials; c != nil {
		serverTLS, clientTLS, gossip.Key = c.Server(), c.Client(), c.GossipKey
	}
	if p.listener, err = net.Listen("tcp", settings.listen.String()); err != nil {
		return cannotListen("--listen", err)
	}
	p.closers = append(p.closers, func() error {
		_ = p.listener.Close() // The server has done so, if it got as far as serving.
		return nil
	})
	gossip.Self = p.self(settings.listen)

	dial, look := wire.GRPCDialer(transport(clientTLS)), p.lookForCoordinator
	budget := cmp.Or(config.Memory, memory.Available())
	if config.Coordinator {
		data := store.Open(config.DataDir)
		p.closers = append(p.closers, data.Close)
		boot, err := data.Boot()
		if err != nil {
			return err
		}
		p.coordinator, look = coordinator.New(coordinator.Config{
			Store: data, Boot: boot, Memory: budget, Dial: dial, Log: config.Log, Metrics: registry, Silence: silence, Settle: settle,
		}), p.lookForNodes
		p.server = newAPIServer(p.coordinator, serverTLS, config.Log)
	} else {
		threads := cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
		p.node = node.New(node.Config{
			ID: gossip.Self.ID, Threads: node.NewThreads(threads), Share: threads, Memory: budget,
			Dial: dial, Log: config.Log, Metrics: registry,
		})
		p.server = newServer(serverTLS, config.Log)
		wire.Register(p.server, p.node.Serve)
		p.health.SetServingStatus("", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(p.server, p.health)
	reflection.Register(p.server)
	if err := p.serveHTTP(registry); err != nil {
		return err
	}
	started, err := membership.Start(gossip)
	if err != nil {
		return cannotListen("--gossip", err)
	}
	p.gossip, p.closers = started, append(p.closers, started.Close)
	p.running.Go(func() { _ = p.server.Serve(p.listener) }) // it ends with Stop
	p.running.Go(look)
	config.Log.Info("started", "name", gossip.Self.Name, "coordinator", config.Coordinator, "version", version.String(),
		"listen", p.Address(), "gossip", p.GossipAddress(), "tls", serverTLS != nil)
	return nil
}

func cannotListen(flag string, err error) error {
	return fmt.Errorf("cannot use the address of %s: %w", flag, err)
}

func (p *Process) self(listen *net.TCPAddr) membership.Member {
	boot := strings.ToLower(rand.Text()[:12])
	self := membership.Member{
		Name: cmp.Or(p.config.Name, "node-"+boot[:6]), Coordinator: p.config.Coordinator, Protocol: version.Protocol,
		Host: p.config.Advertise, Port: p.listener.Addr().(*net.TCPAddr).Port,
	}
	if self.Coordinator {
		self.Name = cmp.Or(p.config.Name, "coordinator")
	}
	if self.ID = self.Name + "/" + boot; self.Host == "" && listen.IP != nil && !listen.IP.IsUnspecified() {
		self.Host = listen.IP.String()
	}
	return self
}

// Address is where the process serves gRPC.
func (p *Process) Address() string { return p.listener.Addr().String() }

// GossipAddress is where nodes join it.
func (p *Process) GossipAddress() string { return p.gossip.Address() }

// Drain takes no new work, and returns when the running work has ended or the context does.
func (p *Process) Drain(ctx context.Context) {
	p.health.Shutdown()
	if p.stop(); p.node != nil {
		p.node.Drain(ctx)
	} else {
		drained := make(chan struct{})
		p.running.Go(func() {
			p.server.GracefulStop()
			close(drained)
		})
		select {
		case <-drained:
		case <-ctx.Done():
		}
	}
	_ = p.gossip.Leave() // If nobody hears it, they find out soon.
}

// Close stops the process at once. Further calls do nothing.
func (p *Process) Close() error {
	if p.stop(); p.server != nil {
		p.server.Stop()
	}
	if p.coordinator != nil {
		p.coordinator.Close()
	}
	var errs []error
	for _, closer := range slices.Backward(p.closers) {
		errs = append(errs, closer())
	}
	p.closers = nil
	p.running.Wait()
	return errors.Join(errs...)
}
