package coordinator

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/weights"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	defaultSweeps = 1000
	maxSweeps     = 1 << 30
	maxRuns       = 1 << 31
	maxDelay      = 256
	maxUnary      = 2 << 20 // neurons in all runs of a unary recall, each run counting for 256 more
)

// recallSettings checks the settings, and returns them with their defaults.
func recallSettings(given *pb.RecallSettings, n *net) (*pb.RecallSettings, error) {
	s := &pb.RecallSettings{}
	proto.Merge(s, given)
	if s.Sweeps == 0 {
		s.Sweeps = defaultSweeps
	}
	if s.Fraction == 0 {
		s.Fraction = 0.5
	}
	if s.Schedule != pb.Schedule_SCHEDULE_STALE {
		s.Delay = 0
	}
	outside := slices.IndexFunc(s.Order, func(neuron uint32) bool { return int(neuron) >= n.neurons() })
	switch {
	case pb.Schedule_name[int32(s.Schedule)] == "":
		return nil, invalid("schedule %d is not one that this release knows", s.Schedule)
	case outside >= 0:
		return nil, invalid("the order names neuron %d, and the net has neurons 0 to %d", s.Order[outside], n.neurons()-1)
	case !(s.Fraction > 0 && s.Fraction <= 1):
		return nil, invalid("the fraction lies above 0 and up to 1, and is %g", s.Fraction)
	case !(s.Temperature >= 0 && s.Temperature <= weights.MaxValue):
		return nil, invalid("the temperature lies between 0 and %g, and is %g", weights.MaxValue, s.Temperature)
	case s.Sweeps > maxSweeps:
		return nil, invalid("%d sweeps are too many; the limit is %d", s.Sweeps, maxSweeps)
	case s.Delay > maxDelay:
		return nil, invalid("a delay of %d sweeps is too long; the limit is %d", s.Delay, maxDelay)
	case s.Schedule == pb.Schedule_SCHEDULE_FREE && (s.Trace || s.Record.GetEnergy() || s.Record != nil && s.Temperature == 0):
		return nil, invalid("under the free schedule partitions share no order of flips or sweeps to trace or record; use stale")
	}
	return s, nil
}

// Recall runs a few probes.
func (c *Coordinator) Recall(ctx context.Context, request *pb.RecallRequest) (*pb.RecallResponse, error) {
	scope := c.config.Store.Scope()
	defer scope.Close()
	n, err := openNet(scope, request.Net)
	if err != nil {
		return nil, err
	}
	r := &discreteRuns{kind: "recall", net: n, execution: request.Execution, end: len(request.Probes), repeats: 1}
	if r.settings, err = recallSettings(request.Settings, n); err != nil {
		return nil, err
	}
	if r.end == 0 || r.end*(n.neurons()+256) > maxUnary || r.settings.Trace || r.settings.Record != nil {
		return nil, invalid("Recall takes at least one probe, up to 2 MiB of results, and no trace or record; RecallStream takes more")
	}
	states := make([]bitvec.Vector, r.end)
	for k, text := range request.Probes {
		if states[k], err = bitvec.Parse(text); err != nil {
			return nil, invalid("in probe %d, %v", k, err)
		} else if err := n.checkProbe(len(text)); err != nil {
			return nil, err
		}
	}
	r.probes = func() probeReader { return func(k int) (probe, error) { return probe{state: states[k]}, nil } }
	response := &pb.RecallResponse{}
	response.Summary, err = c.runDiscrete(ctx, r, func(out discreteOutput) error {
		for k, run := range out.runs {
			run.State = out.states[k].String()
		}
		response.Runs = append(response.Runs, out.runs...)
		return nil
	})
	return response, err
}

func (n *net) checkProbe(neurons int) error {
	if neurons != n.neurons() {
		return invalid("a probe, mask or input has %d neurons, and the net has %d", neurons, n.neurons())
	}
	return nil
}

// RecallStream runs any number of probes.
func (c *Coordinator) RecallStream(stream pb.HopnetService_RecallStreamServer) error {
	scope := c.config.Store.Scope()
	defer scope.Close()
	header, n, files, err := openRuns(stream.Context(), c, scope, stream.Recv, pb.Part_PART_STATES, pb.Part_PART_KNOWN, pb.Part_PART_INPUT)
	if err != nil {
		return err
	}
	r, err := recallOf(header, n, files)
	if err != nil {
		return err
	}
	// The net goes with the first output and the summary with the last, so that a small call takes one message.
	next := &pb.RecallStreamResponse{Net: n.describe(), Total: uint64(r.end)}
	send := func(states []byte) error {
		message := next
		message.States, next = states, &pb.RecallStreamResponse{}
		return stream.Send(message)
	}
	states := chunker[byte]{size: wire.ChunkSize, send: send}
	summary, err := c.runDiscrete(stream.Context(), r, func(out discreteOutput) error {
		states.expect(len(out.states) * bitvec.ByteCount(n.neurons()))
		for k, state := range out.states {
			if header.Starts && out.starts != nil {
				if err := states.add(out.starts[k].Bytes()); err != nil {
					return err
				}
			}
			if err := states.add(state.Bytes()); err != nil {
				return err
			}
		}
		next.Runs, next.Samples, next.Trace = out.runs, out.samples, out.trace
		if len(out.runs) > 0 && int(out.runs[len(out.runs)-1].Run) == r.end-1 {
			return nil
		}
		return send(states.rest())
	})
	if err != nil {
		return err
	}
	next.Summary = summary
	return send(states.rest())
}

// recallOf checks a header against its net and upload.
func recallOf(header *pb.RecallHeader, n *net, files upload) (*discreteRuns, error) {
	r := &discreteRuns{kind: "recall", net: n, execution: header.Execution, repeats: int(max(header.Repeats, 1)), flip: header.Flip}
	var err error
	if r.settings, err = recallSettings(header.Settings, n); err != nil {
		return nil, err
	}
	if header.Measure {
		r.kind, r.settings.Sweeps = "measure", 0
	}
	if !(r.flip >= 0 && r.flip <= 1) {
		return nil, invalid("the share to flip lies between 0 and 1, and is %g", r.flip)
	}
	if len(files) > 0 {
		if err := n.checkProbe(int(header.Neurons)); err != nil {
			return nil, err
		}
	}
	count, err := countProbes(header, n, files)
	if err != nil {
		return nil, err
	}
	if r.end = count * r.repeats; r.end > maxRuns || header.Resume > uint64(r.end) {
		return nil, invalid("%d runs from run %d are outside the limit of %d", r.end, header.Resume, maxRuns)
	}
	r.begin = int(header.Resume)
	masks, err := files.count(pb.Part_PART_KNOWN, bitvec.ByteCount(n.neurons()), "mask")
	if err != nil {
		return nil, err
	}
	inputs, err := files.vectors(n.scope, pb.Part_PART_INPUT, n.neurons(), "input")
	if err != nil {
		return nil, err
	}
	if masks > 1 && masks != count || inputs > 1 && inputs != count {
		return nil, invalid("there are %d probes, with %d masks and %d inputs; give one for all or one for each", count, masks, inputs)
	}
	r.inputs, r.probes = inputs, func() probeReader { return newProbeReader(header.Source, n, files, masks, inputs) }
	return r, nil
}

func countProbes(header *pb.RecallHeader, n *net, files upload) (int, error) {
	switch {
	case header.Source != pb.Source_SOURCE_UNSPECIFIED && files[pb.Part_PART_STATES] != nil:
		return 0, invalid("give probes or %v, not both", header.Source)
	case header.Source == pb.Source_SOURCE_RANDOM:
		return 1, nil
	case header.Source == pb.Source_SOURCE_STORED && n.patterns() == 0:
		return 0, invalid("the net has no stored patterns to probe with; give a probe file, or --runs for random starts")
	case header.Source == pb.Source_SOURCE_STORED && header.First > 0:
		return min(int(header.First), n.patterns()), nil
	case header.Source == pb.Source_SOURCE_STORED:
		return n.patterns(), nil
	case files[pb.Part_PART_STATES] == nil:
		return 0, invalid("there is no probe")
	}
	return files.count(pb.Part_PART_STATES, bitvec.ByteCount(n.neurons()), "probe")
}

func newProbeReader(source pb.Source, n *net, files upload, masks, inputs int) probeReader {
	size, patterns := n.neurons(), n.patternReader()
	states, known, input := n.scope.Reader(files[pb.Part_PART_STATES]), n.scope.Reader(files[pb.Part_PART_KNOWN]), n.scope.Reader(files[pb.Part_PART_INPUT])
	p, last := probe{}, -1
	return func(index int) (_ probe, err error) {
		if index == last {
			return p, nil
		}
		switch source {
		case pb.Source_SOURCE_STORED:
			p.state, err = patterns.whole(index)
		case pb.Source_SOURCE_UNSPECIFIED:
			p.state, err = readBits(states, size, index, 0, size)
		}
		if err == nil && (masks > 1 || masks == 1 && last < 0) {
			p.known, err = readBits(known, size, index%masks, 0, size)
		}
		if err == nil && (inputs > 1 || inputs == 1 && last < 0) {
			p.input, err = readValues(input, index%inputs*size, size)
		}
		last = index
		return p, err
	}
}
