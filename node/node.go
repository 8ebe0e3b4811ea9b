// Package node is the actor that owns partitions. It takes jobs from the coordinator, runs them on its threads, and
// exchanges their deltas with other nodes. It is only a cache: all that it holds is dropped with the coordinator's
// stream, and can be loaded again.
package node

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	"github.com/hopnet-project/hopnet/partition"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const heartbeatEvery = 250 * time.Millisecond

// Config is what a node needs.
type Config struct {
	ID      string   // names this incarnation
	Threads *Threads // may be shared with other nodes of the process
	Share   int      // the threads that the coordinator should count on
	Memory  uint64   // the bytes that it may use
	Dial    wire.Dialer
	Log     *slog.Logger
	Metrics prometheus.Registerer // may be nil
}

// Node serves the node protocol.
type Node struct {
	config  Config
	metrics *metrics

	mu       sync.Mutex
	session  *session // nil while no coordinator is connected
	draining bool
}

// session is all that lives as long as one stream from the coordinator.
type session struct {
	node    *Node
	ctx     context.Context
	end     context.CancelCauseFunc
	boot    uint64
	reports *queue.Queue[*pb.Envelope]
	running sync.WaitGroup

	mu      sync.Mutex
	shards  map[uint64]*partition.Shard
	jobs    map[uint64]map[uint32]*job // by job and partition
	latest  seat                       // the last Start
	early   []*pb.Envelope             // deltas that overtook their Start
	peers   map[string]*peer
	stopped bool
}

// New returns a node that waits for its coordinator.
func New(config Config) *Node { return &Node{config: config, metrics: newMetrics(config.Metrics)} }

// Connected reports whether a coordinator is using the node.
func (n *Node) Connected() bool { return n.current() != nil }

func (n *Node) current() *session {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.session
}

// Drain asks for no new work, and returns when the coordinator has let the node go or the context ends.
func (n *Node) Drain(ctx context.Context) {
	n.mu.Lock()
	n.draining = true
	s := n.session
	n.mu.Unlock()
	if s != nil {
		s.beat()
		select {
		case <-s.ctx.Done():
		case <-ctx.Done():
		}
	}
}

// Serve is the wire.Handler of streams from the coordinator and from other nodes.
func (n *Node) Serve(ctx context.Context, stream wire.Stream) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	switch hello := first.GetHello(); {
	case hello.GetProtocol() != version.Protocol:
		return status.Errorf(codes.FailedPrecondition, "%q speaks protocol version %d, and this node (%s) version %d",
			hello.GetName(), hello.GetProtocol(), version.String(), version.Protocol)
	case hello.Target != n.config.ID:
		return status.Error(codes.NotFound, "another process now has this address")
	case hello.Coordinator:
		return n.serveCoordinator(ctx, stream, first.Epoch.GetBoot())
	}
	for {
		envelope, err := stream.Recv()
		if err != nil {
			return err
		}
		if s := n.current(); s != nil && envelope.GetDelta() != nil {
			s.deliver(envelope)
		}
	}
}

func (n *Node) serveCoordinator(ctx context.Context, stream wire.Stream, boot uint64) error {
	s := &session{
		node: n, boot: boot, reports: queue.New[*pb.Envelope](),
		shards: map[uint64]*partition.Shard{}, jobs: map[uint64]map[uint32]*job{}, peers: map[string]*peer{},
	}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.close()
	if err := n.adopt(s); err != nil {
		return err
	}
	n.config.Log.Info("coordinator connected", "boot", boot)
	// These two end with the stream, which is after this function has returned.
	go func() { s.end(wire.Pump(s.ctx, s.reports, stream)) }()
	go func() { s.end(s.obey(stream)) }()

	ticker := time.NewTicker(heartbeatEvery)
	defer ticker.Stop()
	for {
		s.beat()
		select {
		case <-ticker.C:
		case <-s.ctx.Done():
			n.config.Log.Info("coordinator disconnected", "cause", context.Cause(s.ctx))
			return context.Cause(s.ctx)
		}
	}
}

// adopt makes a session the current one. A later boot of the coordinator ends the session of an earlier one.
func (n *Node) adopt(s *session) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.draining {
		return status.Error(codes.Unavailable, "this node is shutting down")
	}
	if old := n.session; old != nil && old.ctx.Err() == nil && old.boot >= s.boot {
		return status.Error(codes.Unavailable, "this node already serves a coordinator")
	} else if old != nil {
		old.end(status.Error(codes.Aborted, "the coordinator has restarted"))
	}
	n.session = s
	return nil
}

func (s *session) close() {
	s.end(nil)
	s.mu.Lock()
	s.stopped = true
	s.mu.Unlock()
	s.running.Wait()
	var held uint64
	s.mu.Lock()
	for _, shard := range s.shards {
		held += shard.Bytes()
	}
	clear(s.shards)
	s.mu.Unlock()
	collect(held)
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.session == s {
		s.node.session = nil
		s.node.metrics.shards.Set(0)
	}
}

func (s *session) beat() {
	config := s.node.config
	beat := &pb.Heartbeat{
		Threads: uint32(config.Share), Memory: config.Memory, Kernel: string(kernel.Current()), Version: version.String(),
	}
	s.node.mu.Lock()
	beat.Draining = s.node.draining
	s.node.mu.Unlock()
	s.mu.Lock()
	for _, partitions := range s.jobs {
		beat.Jobs += uint32(len(partitions))
	}
	s.node.metrics.shards.Set(float64(len(s.shards)))
	s.mu.Unlock()
	s.reports.Push(&pb.Envelope{Body: &pb.Envelope_Heartbeat{Heartbeat: beat}})
}

func (s *session) obey(stream wire.Stream) error {
	for {
		envelope, err := stream.Recv()
		if err != nil {
			return err
		}
		switch {
		case envelope.GetStart() != nil:
			s.start(envelope)
		case envelope.GetDrop() != nil:
			s.drop(envelope)
		default:
			s.deliver(envelope)
		}
	}
}
