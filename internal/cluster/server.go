package cluster

import (
	"context"
	"crypto/tls"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	grpccredentials "google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/coordinator"
	"github.com/hopnet-project/hopnet/internal/credentials"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// transport is mutual TLS with the given settings, or plain text if they are nil.
func transport(settings *tls.Config) grpccredentials.TransportCredentials {
	if settings == nil {
		return insecure.NewCredentials()
	}
	return grpccredentials.NewTLS(settings)
}

// newServer returns a server that checks each caller's role, survives its handlers' panics, and gives their errors
// the API's codes.
func newServer(settings *tls.Config, log *slog.Logger, options ...grpc.ServerOption) *grpc.Server {
	serve := func(ctx context.Context, method string, handle func() error) error {
		if settings != nil && !permitted(roleOf(ctx), method) {
			return status.Errorf(codes.PermissionDenied, "a %s certificate may not call %s", roleOf(ctx), method)
		}
		return coordinator.Coded(handle())
	}
	survive := recovery.WithRecoveryHandler(func(value any) error {
		log.Error("call failed", "cause", value, "stack", string(debug.Stack()))
		return status.Errorf(codes.Internal, "internal error: %v", value)
	})
	return grpc.NewServer(slices.Concat(wire.ServerOptions(transport(settings)), []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(recovery.UnaryServerInterceptor(survive),
			func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
				err = serve(ctx, info.FullMethod, func() (err error) {
					reply, err = handler(ctx, request)
					return err
				})
				return reply, err
			}),
		grpc.ChainStreamInterceptor(recovery.StreamServerInterceptor(survive),
			func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
				return serve(stream.Context(), info.FullMethod, func() error { return handler(service, stream) })
			}),
	}, options)...)
}

// newAPIServer returns a server of the public API.
func newAPIServer(c *coordinator.Coordinator, settings *tls.Config, log *slog.Logger) *grpc.Server {
	server := newServer(settings, log, grpc.ChainStreamInterceptor(c.Intercept))
	pb.RegisterHopnetServiceServer(server, c)
	return server
}

func roleOf(ctx context.Context) (role credentials.Role) {
	if caller, ok := peer.FromContext(ctx); ok {
		if info, ok := caller.AuthInfo.(grpccredentials.TLSInfo); ok && len(info.State.VerifiedChains) > 0 {
			role = credentials.RoleOf(info.State.VerifiedChains[0][0])
		}
	}
	return role
}

func permitted(role credentials.Role, method string) bool {
	switch {
	case strings.HasPrefix(method, "/"+pb.NodeService_ServiceDesc.ServiceName+"/"):
		return role == credentials.Node
	case method == pb.HopnetService_PutNet_FullMethodName, method == pb.HopnetService_DeleteNet_FullMethodName:
		return role == credentials.Node || role == credentials.Client
	}
	return role != ""
}
