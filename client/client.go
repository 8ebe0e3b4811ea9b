// Package client is the Go library for a hopnet cluster, which hopctl itself uses. Package embedded gives a Client of
// a cluster within the process.
//
// A call that loses its coordinator waits up to a minute for it to come back, and goes on where it was: a change
// applies once, and no result is given twice. Errors from the cluster are gRPC statuses.
package client

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	grpccredentials "google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/credentials"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	patience  = time.Minute // how long a call waits for a coordinator that it has lost
	maxLosses = 8           // how often that wait starts afresh, so that a call that ends every coordinator ends too
)

// Client talks to one coordinator. It is safe for concurrent use.
type Client struct {
	conn    *grpc.ClientConn
	api     pb.HopnetServiceClient
	reached atomic.Bool // whether the coordinator was ever there
}

// Dial returns a client of the coordinator at an address. It connects with the first call. tlsDir is a client or
// reader folder that `hopctl certs` wrote, or empty for a cluster without TLS.
func Dial(address, tlsDir string) (*Client, error) {
	security := insecure.NewCredentials()
	if tlsDir != "" {
		loaded, err := credentials.Load(tlsDir)
		if err != nil {
			return nil, err
		}
		security = grpccredentials.NewTLS(loaded.Client())
	}
	conn, err := grpc.NewClient(address, wire.DialOptions(security)...)
	if err != nil {
		return nil, err
	}
	return New(conn), nil
}

// New returns a client that takes over a connection.
func New(conn *grpc.ClientConn) *Client {
	return &Client{conn: conn, api: pb.NewHopnetServiceClient(conn)}
}

// Close ends the client's calls and its connection.
func (c *Client) Close() error { return c.conn.Close() }

// IsBadInput reports whether the cluster refused a call for what it asked.
func IsBadInput(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition:
		return true
	}
	return false
}

// final is an error of the caller's own, which ends a call whatever its code.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// retry makes a call, and makes it again while a coordinator that was once there is unavailable. Each try has a context
// of its own, which ends with it.
func (c *Client) retry(ctx context.Context, call func(ctx context.Context) error) error {
	if !c.reached.Load() && c.connect(ctx) {
		c.reached.Store(true)
	}
	var lost time.Time
	for losses := 0; ; {
		began := time.Now()
		try, cancel := context.WithCancel(ctx)
		err := call(try)
		cancel()
		if own, ok := errors.AsType[final](err); ok {
			return own.error
		} else if status.Code(err) != codes.Unavailable || !c.reached.Load() {
			return err
		}
		if losses == 0 || time.Since(began) > patience/4 { // it had got through again
			lost, losses = time.Now(), losses+1
		}
		if time.Since(lost) > patience || losses > maxLosses {
			return err
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
}

// connect reports whether the coordinator can be reached.
func (c *Client) connect(ctx context.Context) bool {
	for {
		state := c.conn.GetState()
		if state == connectivity.Idle {
			c.conn.Connect()
		} else if state != connectivity.Connecting {
			return state == connectivity.Ready
		}
		if !c.conn.WaitForStateChange(ctx, state) {
			return false
		}
	}
}

// unary retries a call with one request and one reply.
func unary[Request, Reply any](ctx context.Context, c *Client, call func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request) (reply Reply, err error) {
	err = c.retry(ctx, func(ctx context.Context) (err error) {
		reply, err = call(ctx, request)
		return err
	})
	return reply, err
}

// Status describes the cluster.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	return unary(ctx, c, c.api.Status, &pb.StatusRequest{})
}
