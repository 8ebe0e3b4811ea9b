package command

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
)

// The exit statuses.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitNoAnswer = 3
)

// exitError is an error with its exit status. An error without one comes from parsing the command line.
type exitError struct {
	error
	status int
}

func usagef(format string, args ...any) error {
	return &exitError{fmt.Errorf(format, args...), exitUsage}
}

// ran gives its exit status to the error of a command that has started.
func ran(err error) error {
	_, badFile := errors.AsType[*format.Error](err)
	switch _, known := errors.AsType[*exitError](err); {
	case err == nil || known:
		return err
	case badFile || client.IsBadInput(err):
		return &exitError{err, exitUsage}
	}
	return &exitError{err, exitFailed}
}

// report prints a command's error, and returns the exit status.
func (a *app) report(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	exit, started := errors.AsType[*exitError](err)
	if !started {
		a.warn("%s", strings.Join(strings.Fields(err.Error()), " "))
		fmt.Fprintln(a.stderr, "Add --help to see how it is used.")
		return exitUsage
	}
	switch s, remote := status.FromError(exit.error); {
	case ctx.Err() != nil && exit.status == exitFailed:
		a.warn("interrupted")
	case s.Code() == codes.Unavailable:
		a.warn("cannot reach the coordinator at %s: %s", a.server, s.Message())
		fmt.Fprintln(a.stderr, reachAdvice(a.server))
	case remote:
		a.warn("%s", s.Message())
	default:
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(a.stderr, "hopctl:", display.Plain(strings.TrimSuffix(line, "\n")))
		}
	}
	return exit.status
}

// reachAdvice is the way out when the coordinator at an address does not answer.
func reachAdvice(address string) string {
	if _, port, err := net.SplitHostPort(strings.TrimPrefix(address, "dns:///")); err != nil || strings.Contains(port, "/") {
		return "Give its address as HOST:PORT, such as 127.0.0.1:7400."
	}
	return "Check that it is running, and that --tls-dir is given if and only if it uses TLS."
}
