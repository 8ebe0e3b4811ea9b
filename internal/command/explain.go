package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	explainNeurons = 32
	explainRuns    = 4
	explainFlips   = 200
)

func (r *recalling) writeExplanation(ctx context.Context) error {
	w := r.stdout
	if r.json {
		w = r.stderr
	}
	e, err := newExplainer(ctx, r.client, r.net)
	if err != nil {
		return err
	}
	if err := e.writeWeights(w); err != nil {
		return err
	}
	_, err = e.writeRuns(ctx, w, r.firstRuns(explainRuns))
	return err
}

// explainer shows what the cluster did, beside the fields that follow from the net's exported weights.
type explainer struct {
	client            *client.Client
	net               *client.Net
	weights           [][]float64 // nil under the exponential rule
	input, thresholds []float64
}

func newExplainer(ctx context.Context, c *client.Client, net *client.Net) (e *explainer, err error) {
	if net.Neurons > explainNeurons {
		return nil, usagef("--explain is for nets of up to %d neurons, and %q has %d; --trace lists the flips of any", explainNeurons, net.Name, net.Neurons)
	}
	e = &explainer{client: c, net: net}
	if e.input, e.thresholds, err = c.Biases(ctx, net); err != nil || net.Rule == client.Exponential {
		return e, err
	}
	return e, c.ExportWeights(ctx, net, func(row []float64) error {
		e.weights = append(e.weights, slices.Clone(row))
		return nil
	})
}

func (e *explainer) writeWeights(w io.Writer) error {
	if e.weights == nil {
		_, err := fmt.Fprint(w, "The exponential rule has no weights: a neuron takes the value with the lower energy.\n\n")
		return err
	}
	columns := []string{"into \\ from"}
	for j := range e.weights {
		columns = append(columns, fmt.Sprint(j))
	}
	table := display.NewTable(columns...)
	for i, row := range e.weights {
		cells := []any{i}
		for _, weight := range row {
			cells = append(cells, e.shown(weight))
		}
		table.Add(cells...)
	}
	fmt.Fprintln(w, "Weights. A neuron turns on if its field, input + weights . state - threshold, is 0 or more.")
	defer fmt.Fprintln(w)
	return table.Write(w)
}

// shown spells a weight as the user gave it, if the user did.
func (e *explainer) shown(weight float64) any {
	switch given := e.net.Spec.GetGiven(); {
	case given == nil || e.net.Spec.Normalize:
		return weight
	case given.Element == pb.Element_ELEMENT_FLOAT32:
		return display.Exact(float32(weight))
	}
	return display.Rounded(weight, 9) // nodes round weights to a fine grid, which spoils the last digits
}

func (e *explainer) fields(state client.State, input []float64) string {
	var fields []string
	for i, row := range e.weights {
		field := 0.0
		for j, weight := range row {
			field += weight * float64(valueOf(e.net, state.On(j)))
		}
		if input != nil {
			field += input[i]
		}
		if e.thresholds != nil {
			field -= e.thresholds[i]
		}
		fields = append(fields, string(display.Rounded(field, 4)))
	}
	return strings.Join(fields, " ")
}

type tracedFlip struct {
	sweep, neuron uint32
	energy        float64
}

// writeRuns makes a few runs, shows each flip, and returns the runs.
func (e *explainer) writeRuns(ctx context.Context, w io.Writer, request client.Recall) (runs []client.Run, err error) {
	request.Starts = true
	var starts []float64
	if err := e.client.Measure(ctx, request, func(run client.Run) error {
		starts = append(starts, run.Energy)
		return nil
	}); err != nil {
		return nil, err
	}
	request.Settings.Trace = true
	flips := map[uint64][]tracedFlip{}
	_, err = e.client.Watch(ctx, request, client.Watcher{
		Trace: func(t *client.Trace) error {
			for k, run := range t.Runs {
				if len(flips[run]) < explainFlips {
					flips[run] = append(flips[run], tracedFlip{t.Sweep, t.Neurons[k], t.Energies[k]})
				}
			}
			return nil
		},
		Run: func(run client.Run) error {
			input := e.input
			if inputs := request.Inputs; len(inputs) > 0 {
				input = inputs[len(runs)/max(request.Repeats, 1)%len(inputs)]
			}
			runs = append(runs, run)
			return e.writeRun(w, run, starts[run.Run.Run], flips[run.Run.Run], input)
		},
	})
	return runs, err
}

func (e *explainer) writeRun(w io.Writer, run client.Run, energy float64, flips []tracedFlip, input []float64) error {
	state, table := run.Start.Clone(), display.NewTable("sweep", "update", "state", "energy", "fields")
	table.Add(0, "start", state.String(), energy, e.fields(state, input))
	for _, f := range flips {
		state.Flip(int(f.neuron))
		turn := "off"
		if state.On(int(f.neuron)) {
			turn = "on"
		}
		table.Add(f.sweep, fmt.Sprintf("%d turns %s", f.neuron, turn), state.String(), f.energy, e.fields(state, input))
	}
	err := table.Write(w)
	if more := int(run.Flips) - len(flips); more > 0 {
		fmt.Fprintf(w, "... and %d more flips.\n", more)
	}
	ending := "the limit"
	switch run.Outcome {
	case client.FixedPoint:
		ending = "a fixed point"
	case client.Cycle:
		ending = fmt.Sprintf("in a cycle of %d", run.Period)
	}
	_, failed := fmt.Fprintf(w, "It ends at %s, %s, after %s.\n\n", run.State, ending, count(int(run.Sweeps), "sweep"))
	return cmp.Or(err, failed)
}
