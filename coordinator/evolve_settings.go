package coordinator

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	defaultSteps     = 10_000
	defaultTolerance = 1e-4
	probeGain        = 10   // high enough that stored patterns hold under every rule
	maxSetting       = 1e30 // and its inverse the least, so that float32 holds settings with room to spare
)

// checkSteps refuses settings, with their defaults filled in, that no Euler step can take.
func checkSteps(s *pb.EvolveSettings) error {
	for _, setting := range []struct {
		name         string
		value, least float64
	}{
		{"the gain", s.Gain, 1 / maxSetting}, {"the final gain", cmp.Or(s.FinalGain, 1), 1 / maxSetting},
		{"tau", min(s.Tau, maxSetting), 1 / maxSetting}, {"dt", s.Dt, 1 / maxSetting}, {"the tolerance", s.GetTolerance(), 0},
		{"the temperature", s.Temperature, 0}, {"the final temperature", s.GetFinalTemperature(), 0},
	} {
		if !(setting.value >= setting.least && setting.value <= maxSetting) {
			return invalid("%s lies between %g and %g, and is %g", setting.name, setting.least, maxSetting, setting.value)
		}
	}
	switch {
	case pb.Activation_name[int32(s.Activation)] == "":
		return invalid("activation %d is not one that this release knows", s.Activation)
	case !(s.Fraction >= 0 && s.Fraction <= 1):
		return invalid("the fraction lies above 0 and up to 1, and is %g", s.Fraction)
	case s.Steps > maxSweeps:
		return invalid("%d steps are too many; the limit is %d", s.Steps, maxSweeps)
	case s.GetDelay() > maxDelay:
		return invalid("a delay of %d steps is too long; the limit is %d", s.GetDelay(), maxDelay)
	}
	return nil
}

// evolveSettings checks the settings, and returns them with their defaults. decay, if not zero, is the largest 1/tau.
func evolveSettings(given *pb.EvolveSettings, n *net, probes bool, decay float64) (*pb.EvolveSettings, error) {
	s := &pb.EvolveSettings{}
	proto.Merge(s, given)
	activation, gain := pb.Activation_ACTIVATION_TANH, 1.0
	if n.Spec.Units == pb.Units_UNITS_BINARY {
		activation = pb.Activation_ACTIVATION_SIGMOID
	}
	if probes {
		gain = probeGain
	}
	s.Activation, s.Gain, s.Tau, s.Steps = cmp.Or(s.Activation, activation), cmp.Or(s.Gain, gain), cmp.Or(s.Tau, 1), cmp.Or(s.Steps, defaultSteps)
	s.Tolerance = cmp.Or(s.Tolerance, new(defaultTolerance))
	if n.Rule == pb.Rule_RULE_EXPONENTIAL {
		return nil, invalid("the exponential rule has no weights for a continuous net; create the net with another --rule")
	}
	chosen := s.Dt == 0 && s.Delay == nil
	s.Dt = cmp.Or(s.Dt, 1)
	if err := checkSteps(s); err != nil || !chosen {
		return s, err
	}
	decay = cmp.Or(decay, 1/s.Tau)
	if s.Dt = safeStep(s, n, decay); s.Dt >= 1/maxSetting {
		return s, nil
	}
	cause := "the weights times the gain are too large; scale the weights down or lower the gain"
	if decay*s.Dt > 0.5 {
		cause = "tau is too short; raise it"
	}
	return nil, invalid("no Euler step of %g or more is safe, since %s", 1/maxSetting, cause)
}

// safeStep is a dt at which the energy of symmetric weights falls. With x the largest slope times a bound on the
// eigenvalues, antisymmetric weights spiral inward at decay/(decay^2 + x^2), which is taken down to a tenth of that.
func safeStep(s *pb.EvolveSettings, n *net, decay float64) float64 {
	bound := n.Arithmetic.GetBound()
	switch {
	case n.Rule == pb.Rule_RULE_PROJECTION:
		bound = 1 // a projection less its diagonal
	case n.Rule == pb.Rule_RULE_HEBB: // only negative eigenvalues can make the energy rise, and none is below -P
		bound = min(bound, float64(n.neurons()+n.patterns()))
	case n.Spec.GetGaussian() != nil && n.neurons() >= 16:
		bound = min(bound, 3) // the norm tends to 2
	}
	x := max(s.Gain, s.FinalGain) * bound / n.Divisor
	if s.Activation == pb.Activation_ACTIVATION_SIGMOID {
		x /= 2
	}
	if decay+x <= 1/maxSetting { // every step is safe
		return 1
	}
	dt := 1 / (decay + x)
	if !n.Arithmetic.GetSymmetric() {
		dt = min(dt, max(decay/(decay*decay+x*x), dt/10))
	}
	return dt
}
