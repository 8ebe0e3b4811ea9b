package coordinator

import (
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// stallLimit is how long a client may leave its results unread while another call waits.
const stallLimit = 5 * time.Second

// Intercept guards every stream of the public API against a client that does not do its part.
func (c *Coordinator) Intercept(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return handler(service, &watchedStream{ServerStream: stream, c: c})
}

type watchedStream struct {
	grpc.ServerStream
	c           *Coordinator
	heard, used bool
	stalled     error
}

func (s *watchedStream) RecvMsg(message any) error {
	err := s.ServerStream.RecvMsg(message)
	if !s.heard && errors.Is(err, io.EOF) {
		return invalid("the stream ended before its header")
	}
	s.heard = true
	return err
}

// SendMsg ends the call of a client that has stopped reading, if another call is waiting for what it may hold. The
// client can resume it.
func (s *watchedStream) SendMsg(message any) error {
	if !s.used { // gRPC takes a stream's first message without waiting
		s.used = true
		return s.ServerStream.SendMsg(message)
	}
	sent := make(chan error, 1)
	if s.stalled == nil {
		go func() { sent <- s.ServerStream.SendMsg(message) }() // at the latest, it ends with the call
	}
	for s.stalled == nil {
		select {
		case err := <-sent:
			return err
		case <-time.After(stallLimit):
		}
		s.c.mu.Lock()
		if len(s.c.waiting) > 0 || s.c.blocked.Load() > 0 {
			s.stalled = status.Errorf(codes.Unavailable, "the client read nothing for %v while other calls were waiting; resume the call", stallLimit)
		}
		s.c.mu.Unlock()
	}
	return s.stalled
}
