package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// EvolveSettings is the dynamics of continuous runs.
type EvolveSettings = pb.EvolveSettings

// EnergySample is a continuous run after some steps.
type EnergySample = pb.EnergySample

// The activations.
const (
	Sigmoid = pb.Activation_ACTIVATION_SIGMOID
	Tanh    = pb.Activation_ACTIVATION_TANH
	Clip    = pb.Activation_ACTIVATION_CLIP
)

// Evolve is some continuous runs. They start from potentials, from probes, or with neither at random. Run r is repeat
// r % Repeats of start r / Repeats.
type Evolve struct {
	Net    string   // a stored net, unless there is a recipe
	Recipe *NetSpec // a net that is made for this call and never saved

	Potentials [][]float64 // u(0)
	Probes     []State
	Repeats    int // runs from each start, each with noise and delays of its own; 0 means 1

	Inputs        [][]float64 // held inputs in place of the net's: none, one, or one for each start
	TimeConstants []float64   // each neuron's tau, in place of the settings'

	Settings  *EvolveSettings
	Execution *Execution
}

// ContinuousRun is the end of a continuous run.
type ContinuousRun struct {
	*pb.ContinuousRun
	V []float32
}

// EvolveWatcher takes the output of continuous runs as it comes, on the caller's goroutine. Any function may be nil,
// and an error ends the call.
type EvolveWatcher struct {
	Begin  func(net *Net, runs int, settings *EvolveSettings) error // the settings have their defaults
	Sample func(*EnergySample) error
	Run    func(ContinuousRun) error // in order, and after the run's samples
}

// Evolve makes the runs and returns them all.
func (c *Client) Evolve(ctx context.Context, e Evolve) ([]ContinuousRun, error) {
	var runs []ContinuousRun
	_, err := c.WatchEvolve(ctx, e, EvolveWatcher{Run: func(run ContinuousRun) error {
		runs = append(runs, run)
		return nil
	}})
	return runs, err
}

// WatchEvolve makes the runs and hands their output to a watcher, so that it need not fit in memory.
func (c *Client) WatchEvolve(ctx context.Context, e Evolve, w EvolveWatcher) (*Summary, error) {
	call := &evolving{EvolveWatcher: w, header: e.header()}
	err := c.retry(ctx, func(ctx context.Context) error {
		call.activations, call.skip = nil, call.taken
		header := &pb.EvolveRequest{Message: &pb.EvolveRequest_Header{Header: call.header}}
		return exchange(ctx, c.api.Evolve, header, evolveChunk, e.upload, call.take)
	})
	return call.summary, err
}

func evolveChunk(chunk *pb.Chunk) *pb.EvolveRequest {
	return &pb.EvolveRequest{Message: &pb.EvolveRequest_Chunk{Chunk: chunk}}
}

func (e Evolve) header() *pb.EvolveHeader {
	header := &pb.EvolveHeader{
		Net: netRef(e.Net, e.Recipe), Settings: e.Settings, Execution: e.Execution, Repeats: uint32(e.Repeats),
		Neurons: uint32(len(e.TimeConstants)),
	}
	switch {
	case len(e.Potentials) > 0:
		header.Origin, header.Neurons = pb.Origin_ORIGIN_POTENTIALS, uint32(len(e.Potentials[0]))
	case len(e.Probes) > 0:
		header.Origin, header.Neurons = pb.Origin_ORIGIN_PROBES, uint32(e.Probes[0].Len())
	case len(e.Inputs) > 0:
		header.Neurons = uint32(len(e.Inputs[0]))
	}
	return header
}

func (e Evolve) upload(u *uploader) error {
	neurons := int(e.header().Neurons)
	for _, potentials := range e.Potentials {
		if err := checkLength("row of potentials", len(potentials), neurons); err != nil {
			return err
		}
		u.write(pb.Part_PART_POTENTIALS, raw.Bytes(potentials))
	}
	u.write(pb.Part_PART_TIME_CONSTANTS, raw.Bytes(e.TimeConstants))
	return cmp.Or(u.writeStates(pb.Part_PART_STATES, e.Probes, neurons), u.writeInputs(e.Inputs, neurons))
}

// evolving is what a call remembers across retries. A retry resumes at the first run that has not ended.
type evolving struct {
	EvolveWatcher
	header      *pb.EvolveHeader
	net         *Net
	activations []byte
	taken       int // samples since the last runs
	skip        int // those of them that a retry has yet to repeat
	summary     *Summary
}

func (e *evolving) take(message *pb.EvolveResponse) (err error) {
	if e.net == nil {
		if e.net, e.header.Net.Fingerprint = message.Net, message.Net.GetFingerprint(); e.Begin != nil {
			return e.Begin(e.net, int(message.Total), message.Settings)
		}
	}
	e.activations, e.summary = append(e.activations, message.Activations...), message.Summary
	for k := 0; k < len(message.Samples) && err == nil; k++ {
		if e.skip > 0 {
			e.skip--
		} else if e.taken++; e.Sample != nil {
			err = e.Sample(message.Samples[k])
		}
	}
	for k := 0; k < len(message.Runs) && err == nil; k++ {
		size := 4 * int(e.net.Neurons)
		run := ContinuousRun{message.Runs[k], slices.Clone(raw.As[float32](e.activations[:size]))}
		if e.activations, e.header.Resume, e.taken = e.activations[size:], run.Run+1, 0; e.Run != nil {
			err = e.Run(run)
		}
	}
	return err
}
