package client

import (
	"cmp"
	"context"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Recall is some discrete runs. They start from the probes, from the stored patterns, or with neither from random
// states. Run r is repeat r % Repeats of probe r / Repeats.
type Recall struct {
	Net    string   // a stored net, unless there is a recipe
	Recipe *NetSpec // a net that is made for this call and never saved

	Probes  []State
	Stored  bool
	First   int     // with Stored, how many patterns to probe with; 0 means all
	Repeats int     // runs from each probe, each with orders and noise of its own; 0 means 1
	Flip    float64 // the share of each probe's neurons to turn over

	Known  []State     // masks of held neurons: none, one, or one for each probe
	Inputs [][]float64 // held inputs in place of the net's: none, one, or one for each probe

	Settings  *RecallSettings
	Execution *Execution
	Starts    bool // whether each Run has its Start
}

// Run is the end of a discrete run.
type Run struct {
	*pb.Run
	State State
	Start State // after any damage, if it was asked for
}

// Sample is a run at the end of a sweep.
type Sample struct {
	*pb.Sample
	State State // if states are recorded
}

// Watcher takes a recall's output as it comes, on the caller's goroutine. Any function may be nil, and an error ends
// the call.
type Watcher struct {
	Begin  func(net *Net, runs int) error
	Trace  func(*Trace) error
	Sample func(Sample) error
	Run    func(Run) error // in order, and after the run's trace and samples
}

// Recall makes the runs and returns them all.
func (c *Client) Recall(ctx context.Context, r Recall) ([]Run, error) {
	var runs []Run
	_, err := c.Watch(ctx, r, Watcher{Run: func(run Run) error {
		runs = append(runs, run)
		return nil
	}})
	return runs, err
}

// Watch makes the runs and hands their output to a watcher, so that it need not fit in memory.
func (c *Client) Watch(ctx context.Context, r Recall, w Watcher) (*Summary, error) {
	return c.recall(ctx, r, r.header(), w)
}

// Measure gives the energy and the nearest pattern of each run's starting state, and makes no sweep.
func (c *Client) Measure(ctx context.Context, r Recall, take func(Run) error) error {
	header := r.header()
	header.Measure = true
	_, err := c.recall(ctx, r, header, Watcher{Run: take})
	return err
}

// Energies returns the energy of each state in a stored net.
func (c *Client) Energies(ctx context.Context, net string, states []State, execution *Execution) (energies []float64, err error) {
	if len(states) == 0 {
		return nil, nil
	}
	err = c.Measure(ctx, Recall{Net: net, Probes: states, Execution: execution}, func(run Run) error {
		energies = append(energies, run.Energy)
		return nil
	})
	return energies, err
}

func netRef(name string, recipe *NetSpec) *pb.NetRef {
	if recipe != nil {
		return &pb.NetRef{Net: &pb.NetRef_Recipe{Recipe: recipe}}
	}
	return &pb.NetRef{Net: &pb.NetRef_Name{Name: name}}
}

func (r Recall) header() *pb.RecallHeader {
	header := &pb.RecallHeader{
		Net: netRef(r.Net, r.Recipe), Settings: r.Settings, Execution: r.Execution,
		First: uint32(r.First), Repeats: uint32(r.Repeats), Flip: r.Flip, Starts: r.Starts,
	}
	if r.Stored {
		header.Source = pb.Source_SOURCE_STORED
	} else if len(r.Probes) == 0 {
		header.Source = pb.Source_SOURCE_RANDOM
	}
	switch {
	case len(r.Probes) > 0:
		header.Neurons = uint32(r.Probes[0].Len())
	case len(r.Known) > 0:
		header.Neurons = uint32(r.Known[0].Len())
	case len(r.Inputs) > 0:
		header.Neurons = uint32(len(r.Inputs[0]))
	}
	return header
}

func (r Recall) upload(u *uploader) error {
	neurons := int(r.header().Neurons)
	return cmp.Or(
		u.writeStates(pb.Part_PART_STATES, r.Probes, neurons), u.writeStates(pb.Part_PART_KNOWN, r.Known, neurons),
		u.writeInputs(r.Inputs, neurons),
	)
}

func recallChunk(chunk *pb.Chunk) *pb.RecallStreamRequest {
	return &pb.RecallStreamRequest{Message: &pb.RecallStreamRequest_Chunk{Chunk: chunk}}
}

// recalling is what a recall remembers across retries. A retry resumes at the first run that has not ended, which
// starts a batch, and repeats the messages of that batch.
type recalling struct {
	Watcher
	header  *pb.RecallHeader
	net     *Net
	states  []byte
	taken   int // messages with a trace or samples since the last runs
	skip    int // those of them that a retry has yet to repeat
	summary *Summary
}

func (c *Client) recall(ctx context.Context, r Recall, header *pb.RecallHeader, w Watcher) (*Summary, error) {
	call := &recalling{Watcher: w, header: header}
	err := c.retry(ctx, func(ctx context.Context) error {
		call.states, call.skip = nil, call.taken
		first := &pb.RecallStreamRequest{Message: &pb.RecallStreamRequest_Header{Header: header}}
		return exchange(ctx, c.api.RecallStream, first, recallChunk, r.upload, call.take)
	})
	return call.summary, err
}

func (r *recalling) nextState() State {
	state := bitvec.FromBytes(int(r.net.Neurons), r.states)
	r.states = r.states[len(state.Bytes()):]
	return state
}

func (r *recalling) take(message *pb.RecallStreamResponse) error {
	if r.net == nil {
		r.net, r.header.Net.Fingerprint = message.Net, message.Net.GetFingerprint()
		if r.Begin != nil {
			if err := r.Begin(r.net, int(message.Total)); err != nil {
				return err
			}
		}
	}
	r.states, r.summary = append(r.states, message.States...), message.Summary
	if message.Trace != nil || len(message.Samples) > 0 {
		return r.takeProgress(message)
	}
	for _, ended := range message.Runs {
		run := Run{Run: ended}
		if r.header.Starts {
			run.Start = r.nextState()
		}
		run.State, r.header.Resume, r.taken = r.nextState(), ended.Run+1, 0
		if r.Run != nil {
			if err := r.Run(run); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recalling) takeProgress(message *pb.RecallStreamResponse) error {
	if r.skip > 0 {
		r.skip, r.states = r.skip-1, nil
		return nil
	}
	if r.taken++; message.Trace != nil && r.Trace != nil {
		return r.Trace(message.Trace)
	}
	for _, sampled := range message.Samples {
		sample := Sample{Sample: sampled}
		if r.header.Settings.GetRecord().GetStates() {
			sample.State = r.nextState()
		}
		if r.Sample != nil {
			if err := r.Sample(sample); err != nil {
				return err
			}
		}
	}
	return nil
}
