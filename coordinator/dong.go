package coordinator

import (
	"cmp"
	"context"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// learnDong stores the weights that adapt while a continuous net is shown the patterns in turn.
func (b *builder) learnDong(ctx context.Context, n *net) error {
	const (
		dt      = 0.1
		samples = 100
		largest = 1e9
	)
	given := n.Spec.GetMemory().GetDong()
	dong := &pb.Dong{
		Strength: cmp.Or(given.GetStrength(), 2), G: cmp.Or(given.GetG(), 20), H: cmp.Or(given.GetH(), 1.5),
		B: cmp.Or(given.GetB(), 100), Hold: cmp.Or(given.GetHold(), 100),
	}
	shown := cmp.Or(int(given.GetSteps()), max(10_000, int(dong.Hold)*n.patterns()))
	steps := shown + int(given.GetRest())
	switch {
	case !(min(dong.Strength, dong.G, dong.H) > 0 && max(dong.Strength, dong.G, dong.H, dong.B) <= largest):
		return invalid("the strength, g, h and b of Dong's rule lie above 0 and up to %g", largest)
	case dong.B < dt:
		return invalid("b is %g, and must be at least the step of %g", dong.B, dt)
	case steps > maxSweeps:
		return invalid("%d steps are too many; the limit is %d", steps, maxSweeps)
	}
	dong.Steps, b.history = uint32(shown), nil
	job := &pb.EulerJob{Runs: 1, Adapter: &pb.EulerJob_Dong{Dong: dong}, Settings: &pb.EvolveSettings{
		Activation: pb.Activation_ACTIVATION_CLIP, Gain: dong.G, Tau: 1, Dt: dt,
		Steps: uint32(steps), RecordEvery: uint32((steps + samples - 1) / samples),
	}}
	return b.adapt(ctx, n, &pb.Job{Kind: &pb.Job_Euler{Euler: job}}, 8)
}
