// Package wire carries the node protocol's envelopes, over gRPC or within one process.
package wire

import (
	"context"

	"github.com/hopnet-project/hopnet/internal/queue"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Stream carries envelopes of any size both ways, until its context ends. It has one sender and one receiver, and an
// envelope must not change once it is sent.
type Stream interface {
	Send(*pb.Envelope) error
	Recv() (*pb.Envelope, error)
}

// Dialer opens a stream to the node at an address. The caller ends ctx when it is done with the stream.
type Dialer func(ctx context.Context, address string) (Stream, error)

// Handler serves a stream, which ends when it returns.
type Handler func(ctx context.Context, stream Stream) error

// Pump sends what is pushed on the queue, until the context or the stream ends.
func Pump(ctx context.Context, out *queue.Queue[*pb.Envelope], stream Stream) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-out.Ready():
		}
		for _, envelope := range out.Take() {
			if err := stream.Send(envelope); err != nil {
				return err
			}
		}
	}
}

// Pipe opens a stream to a handler in this process. Envelopes pass as they are, without being encoded.
func Pipe(ctx context.Context, handler Handler) Stream {
	ctx, cancel := context.WithCancelCause(ctx)
	there, back := make(chan *pb.Envelope, 64), make(chan *pb.Envelope, 64)
	go func() { cancel(handler(ctx, pipe{ctx, back, there})) }()
	return pipe{ctx, there, back}
}

type pipe struct {
	ctx context.Context
	out chan<- *pb.Envelope
	in  <-chan *pb.Envelope
}

func (p pipe) Send(envelope *pb.Envelope) error {
	select {
	case p.out <- envelope:
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

func (p pipe) Recv() (*pb.Envelope, error) {
	select {
	case envelope := <-p.in:
		return envelope, nil
	case <-p.ctx.Done():
		return nil, context.Cause(p.ctx)
	}
}
