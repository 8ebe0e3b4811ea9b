package client

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// StabilityReport is what the tests show, and what runs did.
type StabilityReport = pb.StabilityResponse

// SimulationSettings asks for runs from random starts.
type SimulationSettings = pb.SimulationSettings

// maxTimeConstants fit in one request.
const maxTimeConstants = 500_000

// Stability asks whether a continuous net has one globally attracting equilibrium.
type Stability struct {
	Net    string   // a stored net, unless there is a recipe
	Recipe *NetSpec // a net that is made for this call and never saved

	Activation    pb.Activation // by default the sigmoid for binary units, and otherwise tanh
	Gain, Tau     float64       // 0 means 1
	TimeConstants []float64     // each neuron's tau, in place of Tau

	Simulate  *SimulationSettings // nil makes no runs, and an empty value the usual ones
	Seed      uint64
	Execution *Execution
}

// Stability makes the tests on the nodes, and the runs if they are asked for.
func (c *Client) Stability(ctx context.Context, s Stability) (*StabilityReport, error) {
	if len(s.TimeConstants) > maxTimeConstants {
		return nil, status.Errorf(codes.InvalidArgument, "stability takes up to %d time constants; the longest, as tau, gives the same verdict", maxTimeConstants)
	}
	return unary(ctx, c, c.api.Stability, &pb.StabilityRequest{
		Net: netRef(s.Net, s.Recipe), Activation: s.Activation, Gain: s.Gain, Tau: s.Tau, TimeConstants: s.TimeConstants,
		Simulate: s.Simulate, Seed: s.Seed, Execution: s.Execution,
	})
}
