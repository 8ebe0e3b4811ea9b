package coordinator

import (
	"context"
	"errors"
	"syscall"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/weights"
)

// invalid is an error in what the caller asked for.
func invalid(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

// Coded gives a handler's error the code that the public API promises.
func Coded(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	_, badWeights := errors.AsType[*weights.InputError](err)
	switch {
	case badWeights, errors.Is(err, store.ErrName):
		return status.Error(codes.InvalidArgument, err.Error())
	case errors.Is(err, store.ErrNotFound):
		return status.Error(codes.NotFound, err.Error())
	case errors.Is(err, store.ErrDamaged):
		return status.Error(codes.DataLoss, err.Error())
	case errors.Is(err, syscall.ENOSPC):
		return status.Error(codes.ResourceExhausted, "the disk of the data directory is full, and nothing was changed; free some space or delete a net")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	}
	return status.Error(codes.Internal, err.Error())
}

// guarded turns a panic into an error, for goroutines that the server's recovery does not cover.
func guarded(work func() error) func() error {
	return func() (err error) {
		defer func() {
			if value := recover(); value != nil {
				err = status.Errorf(codes.Internal, "internal error: %v", value)
			}
		}()
		return work()
	}
}
