package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/coordinator"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	"github.com/hopnet-project/hopnet/node"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestMain(m *testing.M) {
	// A probe that is under way at memberlist's shutdown waits out its timeout.
	const list = "github.com/hashicorp/memberlist.(*Memberlist)."
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(list+"probeNode"))
}

const (
	anyPort = "127.0.0.1:0"
	head    = "coordinator"
)

// rig is a cluster in which a test sees every message, and can spoil any link at an exact moment.
type rig struct {
	*client.Client
	t           *testing.T
	dir         string
	memory      uint64 // of each node
	piped       bool   // and not over gRPC
	coordinator *coordinator.Coordinator
	listener    *bufconn.Listener
	running     sync.WaitGroup

	mu     sync.Mutex
	nodes  map[string]*rigNode
	frozen map[string]bool
	cut    map[[2]string]bool
	tap    func(from, to string, e *pb.Envelope) // called under the lock, before the message passes
}

type rigNode struct {
	*node.Node
	ctx           context.Context
	kill          context.CancelFunc
	name, address string
}

// simulate runs a test on a piped rig whose clock moves only while everything waits, so timeouts cost no time.
func simulate(t *testing.T, nodes int, memory uint64, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, nodes, memory, true)) })
}

func newRig(t *testing.T, nodes int, memory uint64, piped bool) *rig {
	r := &rig{
		t: t, dir: t.TempDir(), memory: cmp.Or(memory, 1<<30), piped: piped, listener: bufconn.Listen(1 << 16),
		nodes: map[string]*rigNode{}, frozen: map[string]bool{}, cut: map[[2]string]bool{},
	}
	data := store.Open(r.dir)
	r.coordinator = coordinator.New(coordinator.Config{Store: data, Memory: 8 << 20, Dial: r.dialer(head), Log: quiet, Silence: silence})
	server := newAPIServer(r.coordinator, nil, quiet)
	r.running.Go(func() { _ = server.Serve(r.listener) })
	t.Cleanup(func() {
		server.Stop()
		r.coordinator.Close()
		r.running.Wait()
		require.NoError(t, data.Close())
	})
	r.Client = client.New(r.connect())
	for k := range nodes {
		r.add(fmt.Sprint("n", k))
	}
	return r
}

func (r *rig) connect(options ...grpc.DialOption) *grpc.ClientConn {
	dial := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return r.listener.DialContext(ctx) })
	conn, err := grpc.NewClient("passthrough:///rig", slices.Concat(wire.DialOptions(transport(nil)), []grpc.DialOption{dial}, options)...)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// vanishing makes connections on which nothing more is sent once the channel is closed.
func (r *rig) vanishing(gone <-chan struct{}) grpc.DialOption {
	return grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		conn, err := r.listener.DialContext(ctx)
		return vanishingConn{conn, gone}, err
	})
}

type vanishingConn struct {
	net.Conn
	gone <-chan struct{}
}

func (c vanishingConn) Write(data []byte) (int, error) {
	select {
	case <-c.gone:
		return len(data), nil
	default:
		return c.Conn.Write(data)
	}
}

// add starts a node, and returns when it takes work.
func (r *rig) add(name string) {
	n := &rigNode{name: name, address: name, Node: node.New(node.Config{
		ID: name, Threads: node.NewThreads(1), Share: 1, Memory: r.memory, Dial: r.dialer(name), Log: quiet,
	})}
	n.ctx, n.kill = context.WithCancel(r.t.Context())
	if !r.piped {
		listener, err := net.Listen("tcp", anyPort)
		require.NoError(r.t, err)
		server := newServer(nil, quiet)
		wire.Register(server, n.Serve)
		n.address = listener.Addr().String()
		r.running.Go(func() { _ = server.Serve(listener) })
		context.AfterFunc(n.ctx, server.Stop)
	}
	r.locked(func() { r.nodes[n.address] = n })
	r.coordinator.Discover([]coordinator.Node{{ID: name, Name: name, Address: n.address, Protocol: version.Protocol}})
	r.until("the node joins", func(s *client.Status) bool { return slices.Contains(nodeNames(s), name) })
}

func (r *rig) locked(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// The faults. Their caller holds the lock.

func (r *rig) kill(name string)   { r.node(name).kill() }
func (r *rig) freeze(name string) { r.frozen[name] = true }
func (r *rig) sever(a, b string)  { r.cut[[2]string{a, b}], r.cut[[2]string{b, a}] = true, true }

func (r *rig) node(name string) *rigNode {
	for _, n := range r.nodes {
		if n.name == name {
			return n
		}
	}
	return nil
}

func (r *rig) dialer(from string) wire.Dialer {
	return func(ctx context.Context, address string) (stream wire.Stream, err error) {
		var to *rigNode
		if r.locked(func() { to = r.nodes[address] }); r.piped {
			r.running.Add(1)
			stream = wire.Pipe(ctx, func(ctx context.Context, stream wire.Stream) error {
				ended := make(chan error, 1)
				go func() {
					defer r.running.Done()
					ended <- to.Serve(ctx, stream)
				}()
				select {
				case err := <-ended:
					return err
				case <-to.ctx.Done():
					return errors.New("killed")
				}
			})
		} else if stream, err = wire.GRPCDialer(transport(nil))(ctx, address); err != nil {
			return nil, err
		}
		return link{stream, ctx, r, from, to.name}, nil
	}
}

// link is a stream as its dialer sees it.
type link struct {
	wire.Stream
	ctx      context.Context
	r        *rig
	from, to string
}

func (l link) Send(e *pb.Envelope) error {
	if err := l.pass(l.from, l.to, e); err != nil {
		return err
	}
	return l.Stream.Send(e)
}

func (l link) Recv() (*pb.Envelope, error) {
	e, err := l.Stream.Recv()
	if err != nil {
		return nil, err
	}
	return e, l.pass(l.to, l.from, e)
}

func (l link) pass(from, to string, e *pb.Envelope) (err error) {
	r, held := l.r, false
	r.locked(func() {
		if r.tap != nil {
			r.tap(from, to, e)
		}
		dead := func(name string) bool { return name != head && r.node(name).ctx.Err() != nil }
		if held = r.frozen[from] || r.frozen[to] || dead(l.from); r.cut[[2]string{from, to}] || dead(l.to) {
			err = errors.New("the link is broken")
		}
	})
	if held {
		<-l.ctx.Done()
		return l.ctx.Err()
	}
	return err
}

func (r *rig) status() *client.Status { return statusOf(r.t, r.Client) }

func (r *rig) until(what string, holds func(*client.Status) bool) { until(r.t, r.Client, what, holds) }

func statusOf(t *testing.T, c *client.Client) *client.Status {
	status, err := c.Status(t.Context())
	require.NoError(t, err)
	return status
}

func until(t *testing.T, c *client.Client, what string, holds func(*client.Status) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(statusOf(t, c)); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain until %s: %v", what, statusOf(t, c))
	}
}

func nodeNames(s *client.Status) (names []string) {
	for _, n := range s.Nodes {
		names = append(names, n.Name)
	}
	return names
}

// idle reports whether no call, job or memory for runs is left.
func idle(s *client.Status) bool {
	return len(s.Work) == 0 && !slices.ContainsFunc(s.Nodes, func(n *pb.NodeStatus) bool {
		for _, shard := range n.Shards {
			n.MemoryUsed -= shard.Partition.Bytes
		}
		return n.Jobs > 0 || n.MemoryUsed > 0
	})
}
