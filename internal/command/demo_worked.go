package command

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// worked is a textbook example, which the cluster works out. After an error its methods do nothing.
type worked struct {
	*app
	ctx    context.Context
	client *client.Client
	w      io.Writer
	net    *explainer
	ends   []string
	err    error
}

func (e *worked) parse(texts ...string) (states []client.State) {
	for _, text := range texts {
		state, err := client.ParseState(text)
		if states = append(states, state); err != nil {
			e.err = err
		}
	}
	return states
}

// store makes a Hebbian net, and shows its weights and its patterns' energies.
func (e *worked) store(units pb.Units, texts ...string) {
	states := e.parse(texts...)
	var patterns []client.Pattern
	for _, state := range states {
		patterns = append(patterns, client.Pattern{Bits: state})
	}
	net := client.Memory(len(texts[0]), client.Hebb, client.PatternsOf(patterns...))
	net.Spec.Units, net.Replace = units, true
	var made *client.Change
	var energies []float64
	e.do(
		func() (err error) { made, err = e.client.Create(e.ctx, "example", net); return err },
		func() (err error) { e.net, err = newExplainer(e.ctx, e.client, made.Net); return err },
		func() (err error) { energies, err = e.client.Energies(e.ctx, "example", states, nil); return err },
		func() error {
			fmt.Fprintf(e.w, "Hebb's rule stores %s in %s units, with energies %v.\n", strings.Join(texts, ", "), word(units), energies)
			return e.net.writeWeights(e.w)
		},
	)
}

func (e *worked) do(steps ...func() error) {
	for _, step := range steps {
		if e.err == nil {
			e.err = step()
		}
	}
}

// recall shows one run.
func (e *worked) recall(title, probe string, settings *client.RecallSettings) {
	request := client.Recall{Net: "example", Probes: e.parse(probe), Settings: settings, Execution: e.execution(0)}
	e.do(func() error {
		fmt.Fprintln(e.w, title)
		runs, err := e.net.writeRuns(e.ctx, e.w, request)
		for _, run := range runs {
			e.ends = append(e.ends, run.State.String())
		}
		return err
	})
}

// many makes runs without showing their flips.
func (e *worked) many(request client.Recall, show func([]client.Run)) {
	request.Net, request.Execution = "example", e.execution(0)
	e.do(func() error {
		runs, err := e.client.Recall(e.ctx, request)
		show(runs)
		return err
	})
}

func (a *app) worked(show func(e *worked)) func(context.Context, *client.Client, io.Writer) (any, error) {
	return func(ctx context.Context, c *client.Client, w io.Writer) (any, error) {
		e := &worked{app: a, ctx: ctx, client: c, w: w}
		show(e)
		return e.ends, e.err
	}
}

func showThree(e *worked) {
	e.store(pb.Units_UNITS_BIPOLAR, "101")
	e.recall("From 001:", "001", &client.RecallSettings{})
}

func showFive(e *worked) {
	const probe = "10011"
	e.store(pb.Units_UNITS_BIPOLAR, "11111", "10010", "01000")
	e.recall("Neuron 2 first, then neuron 1, which turns on by a tie:", probe, &client.RecallSettings{Order: []uint32{2, 1}})
	e.recall("Neuron 4 first:", probe, &client.RecallSettings{Order: []uint32{4}})
	e.recall("All at once:", probe, &client.RecallSettings{Schedule: client.Synchronous})
	random := &client.RecallSettings{Schedule: client.Random, Seed: e.seed}
	e.many(client.Recall{Probes: e.parse(probe), Repeats: 200, Settings: random}, func(runs []client.Run) {
		ends := map[string]int{}
		for _, run := range runs {
			ends["end at "+run.State.String()]++
		}
		fmt.Fprintf(e.w, "Of %d runs in random order, %s.\n", len(runs), tallies(ends))
	})
	var every []string
	for state := range 1 << len(probe) {
		every = append(every, fmt.Sprintf("%05b", state))
	}
	e.many(client.Recall{Probes: e.parse(every...)}, func(runs []client.Run) {
		var fixed []string
		for _, run := range runs {
			if run.Flips == 0 {
				fixed = append(fixed, run.State.String())
			}
		}
		fmt.Fprintf(e.w, "Of all %d states, the fixed points are %s.\n", len(runs), strings.Join(fixed, ", "))
	})
}

func showFour(e *worked) {
	e.store(pb.Units_UNITS_BIPOLAR, "1100", "0011")
	e.recall("From 0010, one neuron at a time:", "0010", &client.RecallSettings{})
	e.store(pb.Units_UNITS_BINARY, "1100", "0011")
	e.recall("From 0010, all at once:", "0010", &client.RecallSettings{Schedule: client.Synchronous})
}

func showOne(e *worked) {
	e.store(pb.Units_UNITS_BIPOLAR, "10101")
	e.recall("From 10001:", "10001", &client.RecallSettings{})
}
