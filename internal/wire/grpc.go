package wire

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// ChunkSize is the most bulk data that any sender puts in one message.
const ChunkSize = 512 << 10

const (
	// Fixed windows: tuning them costs a ping for nearly every small message.
	streamWindow     = 4 << 20
	connectionWindow = 16 << 20
	maxReply         = 256 << 20        // lists of nets and patterns' names are not cut into chunks
	pingAfter        = 10 * time.Second // the least that gRPC allows a client
	pingTimeout      = 10 * time.Second
)

// DialOptions are those of every connection to a hopnet process. They match ServerOptions.
func DialOptions(security credentials.TransportCredentials) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithStaticStreamWindowSize(streamWindow), grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
	}
}

// ServerOptions are those of every hopnet server.
func ServerOptions(security credentials.TransportCredentials) []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(security),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: pingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2, PermitWithoutStream: true}),
		grpc.WaitForHandlers(true),
	}
}

// GRPCDialer opens each stream on a connection of its own, straight to the address.
func GRPCDialer(security credentials.TransportCredentials) Dialer {
	return func(ctx context.Context, address string) (Stream, error) {
		conn, err := grpc.NewClient("passthrough:///"+address, append(DialOptions(security), grpc.WithNoProxy())...)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		stream, err := pb.NewNodeServiceClient(conn).Exchange(ctx)
		if err != nil {
			return nil, err
		}
		return pieces{
			send: func(envelope *pb.Envelope) error { return stream.Send(&pb.ExchangeRequest{Envelope: envelope}) },
			recv: func() (*pb.Envelope, error) {
				message, err := stream.Recv()
				return message.GetEnvelope(), err
			},
		}, nil
	}
}

// Register serves the node protocol with a handler.
func Register(server grpc.ServiceRegistrar, handler Handler) {
	pb.RegisterNodeServiceServer(server, service{handler: handler})
}

type service struct {
	pb.UnimplementedNodeServiceServer
	handler Handler
}

func (s service) Exchange(stream pb.NodeService_ExchangeServer) error {
	return s.handler(stream.Context(), pieces{
		send: func(envelope *pb.Envelope) error { return stream.Send(&pb.ExchangeResponse{Envelope: envelope}) },
		recv: func() (*pb.Envelope, error) {
			message, err := stream.Recv()
			return message.GetEnvelope(), err
		},
	})
}

// pieces is a Stream that cuts large envelopes up for a transport with a limit.
type pieces struct {
	send func(*pb.Envelope) error
	recv func() (*pb.Envelope, error)
}

func (p pieces) Send(envelope *pb.Envelope) error {
	if proto.Size(envelope) <= ChunkSize+1024 {
		return p.send(envelope)
	}
	data, err := proto.Marshal(envelope)
	for err == nil && len(data) > 0 {
		n := min(len(data), ChunkSize)
		err = p.send(&pb.Envelope{Body: &pb.Envelope_Piece{Piece: &pb.Piece{Data: data[:n], Last: n == len(data)}}})
		data = data[n:]
	}
	return err
}

func (p pieces) Recv() (*pb.Envelope, error) {
	var data []byte
	for {
		envelope, err := p.recv()
		piece := envelope.GetPiece()
		if piece == nil {
			return envelope, err
		}
		if data = append(data, piece.Data...); piece.Last {
			envelope = &pb.Envelope{}
			return envelope, proto.Unmarshal(data, envelope)
		}
	}
}
