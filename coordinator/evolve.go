package coordinator

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Evolve runs continuous dynamics.
func (c *Coordinator) Evolve(stream pb.HopnetService_EvolveServer) error {
	scope := c.config.Store.Scope()
	defer scope.Close()
	header, n, files, err := openRuns(stream.Context(), c, scope, stream.Recv,
		pb.Part_PART_POTENTIALS, pb.Part_PART_STATES, pb.Part_PART_INPUT, pb.Part_PART_TIME_CONSTANTS)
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
	activations := chunker[byte]{size: wire.ChunkSize, send: func(chunk []byte) error {
		return stream.Send(&pb.EvolveResponse{Activations: chunk})
	}}
	summary, err := c.runContinuous(stream.Context(), r, func(out continuousOutput) error {
		for _, v := range out.activations {
			if err := activations.add(raw.Bytes(v)); err != nil {
				return err
			}
		}
		return stream.Send(&pb.EvolveResponse{Activations: activations.rest(), Runs: out.runs, Samples: out.samples})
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
	case pb.Origin_name[int32(origin)] == "":
		return 0, invalid("origin %d is not one that this release knows", origin)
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
