package coordinator

import (
	"cmp"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/wire"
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
	if s.Dt == 0 && s.Delay != nil {
		s.Dt = 1
	} else if s.Dt == 0 {
		s.Dt = safeStep(s, n, cmp.Or(decay, 1/s.Tau))
	}
	if n.Rule == pb.Rule_RULE_EXPONENTIAL {
		return nil, invalid("the exponential rule has no weights for a continuous net; create the net with another --rule")
	}
	return s, checkSteps(s)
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
	if decay+x == 0 {
		return 1
	}
	dt := 1 / (decay + x)
	if !n.Arithmetic.GetSymmetric() {
		dt = min(dt, max(decay/(decay*decay+x*x), dt/10))
	}
	return dt
}

// Evolve runs continuous dynamics.
func (c *Coordinator) Evolve(stream pb.HopnetService_EvolveServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	header, scope := first.GetHeader(), c.config.Store.Scope()
	defer scope.Close()
	if header == nil {
		return invalid("the first message is the header")
	}
	n, err := c.open(stream.Context(), scope, header.Net, header.Execution.GetPartitions())
	if err != nil {
		return err
	}
	files, err := receive(c, scope, stream.Recv, pb.Part_PART_POTENTIALS, pb.Part_PART_STATES, pb.Part_PART_INPUT, pb.Part_PART_TIME_CONSTANTS)
	if err != nil {
		return err
	}
	r, err := evolveOf(header, n, files)
	if err != nil {
		return err
	}
	if err := stream.Send(&pb.EvolveResponse{Net: n.describe(), Total: uint64(r.end), Settings: r.job.Settings}); err != nil {
		return err
	}
	summary, err := c.runContinuous(stream.Context(), r, func(out continuousOutput) error {
		var data []byte
		for _, v := range out.activations {
			for data = append(data, raw.Bytes(v)...); len(data) > wire.ChunkSize; data = data[wire.ChunkSize:] {
				if err := stream.Send(&pb.EvolveResponse{Activations: data[:wire.ChunkSize]}); err != nil {
					return err
				}
			}
		}
		return stream.Send(&pb.EvolveResponse{Activations: data, Runs: out.runs, Samples: out.samples})
	})
	if err != nil {
		return err
	}
	return stream.Send(&pb.EvolveResponse{Summary: summary})
}

// evolveOf checks a header against its net and upload.
func evolveOf(header *pb.EvolveHeader, n *net, files upload) (*continuousRuns, error) {
	if len(files) > 0 && int(header.Neurons) != n.neurons() {
		return nil, invalid("a start, input or list of time constants has %d neurons, and the net has %d", header.Neurons, n.neurons())
	}
	count, err := countStarts(header.Origin, n, files)
	if err != nil {
		return nil, err
	}
	inputs, err := files.vectors(n.scope, pb.Part_PART_INPUT, n.neurons(), "input")
	if err != nil {
		return nil, err
	}
	if header.Origin == pb.Origin_ORIGIN_UNSPECIFIED {
		count = max(inputs, 1)
	}
	if inputs > 1 && inputs != count {
		return nil, invalid("there are %d starts and %d inputs; give one input for all or one for each", count, inputs)
	}
	repeats := int(max(header.Repeats, 1))
	r := &continuousRuns{kind: "evolve", net: n, execution: header.Execution, job: &pb.EulerJob{}, begin: int(header.Resume), end: count * repeats}
	if r.end > maxRuns || header.Resume > uint64(r.end) {
		return nil, invalid("%d runs from run %d are outside the limit of %d", r.end, header.Resume, maxRuns)
	}
	var decay float64
	if r.job.Decays, decay, err = readDecays(n, files); err != nil {
		return nil, err
	}
	if r.job.Settings, err = evolveSettings(header.Settings, n, header.Origin == pb.Origin_ORIGIN_PROBES, decay); err != nil {
		return nil, err
	}
	size := 1 / r.job.Settings.Gain
	if header.Origin == pb.Origin_ORIGIN_UNSPECIFIED {
		r.job.Spread = size
	}
	r.rows = func() func(int) ([]float32, []float32, error) {
		return newStartReader(n, files, repeats, inputs, float32(size))
	}
	return r, nil
}

func countStarts(origin pb.Origin, n *net, files upload) (int, error) {
	potentials, probes := files[pb.Part_PART_POTENTIALS] != nil, files[pb.Part_PART_STATES] != nil
	switch {
	case potentials != (origin == pb.Origin_ORIGIN_POTENTIALS) || probes != (origin == pb.Origin_ORIGIN_PROBES):
		return 0, invalid("give potentials, or probes, or neither for random starts, and the origin that says which")
	case probes:
		return files.count(pb.Part_PART_STATES, bitvec.ByteCount(n.neurons()), "probe")
	}
	return files.vectors(n.scope, pb.Part_PART_POTENTIALS, n.neurons(), "potential")
}

// readDecays returns each neuron's 1/tau, if they were given, and the largest.
func readDecays(n *net, files upload) (data []byte, largest float64, err error) {
	file := files[pb.Part_PART_TIME_CONSTANTS]
	if file == nil {
		return nil, 0, nil
	} else if file.Size != 8*uint64(n.neurons()) {
		return nil, 0, invalid("there are %d time constants for %d neurons", file.Size/8, n.neurons())
	}
	values, err := readValues(n.scope.Reader(file), 0, n.neurons())
	for i := 0; i < len(values) && err == nil; i++ {
		if !(values[i] >= 1/maxSetting) {
			err = invalid("the time constant of neuron %d is %g, and must be at least %g", i, values[i], 1/maxSetting)
		}
		values[i] = 1 / values[i]
		largest = math.Max(largest, values[i])
	}
	return raw.Bytes(raw.Narrow(values)), largest, err
}

// newStartReader reads a run's start and input. A probe's potentials have the given size.
func newStartReader(n *net, files upload, repeats, inputs int, size float32) func(run int) (start, input []float32, err error) {
	neurons := n.neurons()
	potentials, probes := n.scope.Reader(files[pb.Part_PART_POTENTIALS]), n.scope.Reader(files[pb.Part_PART_STATES])
	held := n.scope.Reader(files[pb.Part_PART_INPUT])
	return func(run int) (start, input []float32, err error) {
		var values []float64
		if potentials.Size() > 0 {
			values, err = readValues(potentials, run/repeats*neurons, neurons)
			start = raw.Narrow(values)
		} else if probes.Size() > 0 {
			var probe bitvec.Vector
			probe, err = readBits(probes, neurons, run/repeats, 0, neurons)
			start = make([]float32, neurons)
			for i := range start {
				if start[i] = -size; probe.On(i) {
					start[i] = size
				}
			}
		}
		if inputs > 0 && err == nil {
			values, err = readValues(held, run/repeats%inputs*neurons, neurons)
			input = raw.Narrow(values)
		}
		return start, input, err
	}
}
