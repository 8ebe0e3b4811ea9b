package node

import (
	"context"

	"github.com/hopnet-project/hopnet/internal/queue"
	"github.com/hopnet-project/hopnet/internal/version"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// peer is the long-lived stream that carries this node's deltas to another.
type peer struct {
	to  *pb.Peer
	out *queue.Queue[*pb.Envelope]
}

// run sends until the stream breaks or the context ends.
func (p *peer) run(ctx context.Context, config Config) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stream, err := config.Dial(ctx, p.to.Address)
	if err != nil {
		return err
	}
	hello := &pb.Hello{Protocol: version.Protocol, Name: config.ID, Target: p.to.Id}
	if err := stream.Send(&pb.Envelope{Body: &pb.Envelope_Hello{Hello: hello}}); err != nil {
		return err
	}
	go func() {
		_, err := stream.Recv() // nothing comes back but the reason for the end
		end(err)
	}()
	return wire.Pump(ctx, p.out, stream)
}

// lose tells the coordinator that some deltas for a peer may be missing. Jobs that have ended here can be affected too,
// so it is the coordinator that ends them.
func (s *session) lose(p *peer, cause error) {
	if s.ctx.Err() != nil {
		return
	}
	s.node.config.Log.Info("peer stream ended", "peer", p.to.Id, "cause", cause)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p.to.Id)
	s.reports.Push(&pb.Envelope{Body: &pb.Envelope_Report{Report: &pb.Report{Event: &pb.Report_Unreachable{Unreachable: p.to.Id}}}})
}
