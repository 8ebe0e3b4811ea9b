package command

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/display"
	"github.com/hopnet-project/hopnet/internal/format"
)

type evolveJSON struct {
	costJSON
	Activation string          `json:"activation"`
	Gain       float64         `json:"gain"`
	Dt         float64         `json:"dt"`
	Runs       []evolveRunJSON `json:"runs"`
}

type evolveRunJSON struct {
	Outcome string       `json:"outcome"`
	Steps   uint32       `json:"steps"`
	Energy  *float64     `json:"energy"`
	Nearest *nearestJSON `json:"nearest,omitempty"` // to the signs of the run's end
}

// evolving is one evolve command on its net.
type evolving struct {
	*evolveOptions
	client *client.Client
	net    *client.Net
	files  outputs
	result evolveJSON

	finals  *format.ArrayWriter[float32] // or nil
	middle  float32                      // above which a neuron counts as on
	ends    []client.State               // if the net has patterns
	samples []*client.EnergySample       // of the runs that are drawn
	shown   [][]float32
}

func (e *evolving) evolve(ctx context.Context, request client.Evolve) error {
	defer e.files.discard()
	draw, err := e.files.createChart(e.plot)
	if err != nil {
		return err
	}
	if err := e.watch(ctx, request); err != nil {
		return err
	}
	if err := e.findNearest(ctx); err != nil {
		return err
	}
	if draw != nil {
		if err := draw(e.figure()); err != nil {
			return err
		}
	}
	if err := e.files.commit(); err != nil {
		return err
	}
	if slices.ContainsFunc(e.result.Runs, func(run evolveRunJSON) bool { return run.Outcome == word(client.Diverged) }) {
		e.warn("u left the range of float32; try a --dt below tau, or smaller weights and inputs")
	}
	return e.print(e.result, e.write)
}

// watch makes the runs, and writes their files as they come.
func (e *evolving) watch(ctx context.Context, request client.Evolve) error {
	record, err := e.files.createCSV(e.record, "run", "step", "energy")
	if err != nil {
		return err
	}
	progress := display.NewProgress(e.stderr, "runs", 0)
	defer progress.Close()
	summary, err := e.client.WatchEvolve(ctx, request, client.EvolveWatcher{
		Begin: e.begin,
		Sample: func(sample *client.EnergySample) error {
			if e.plot != "" && sample.Run < namedSeries {
				e.samples = append(e.samples, sample)
			}
			if record == nil {
				return nil
			}
			return record.Add(sample.Run, sample.Step, sample.Energy)
		},
		Run: func(run client.ContinuousRun) error {
			progress.Add(1)
			return e.take(run)
		},
	})
	e.result.costJSON = e.cost(summary)
	return err
}

func (e *evolving) begin(net *client.Net, runs int, settings *client.EvolveSettings) (err error) {
	if err := checkUnchanged(e.net, net); err != nil {
		return err
	}
	e.result.Activation, e.result.Gain, e.result.Dt = word(settings.Activation), settings.Gain, settings.Dt
	if settings.Activation == client.Sigmoid {
		e.middle = 0.5
	}
	if e.out != "" {
		e.finals, err = createArray[float32](&e.files, e.out, runs, int(net.Neurons))
	}
	return err
}

func (e *evolving) take(run client.ContinuousRun) error {
	e.result.Runs = append(e.result.Runs, evolveRunJSON{Outcome: word(run.Outcome), Steps: run.Steps, Energy: run.Energy})
	if len(e.shown) < namedSeries {
		e.shown = append(e.shown, run.V)
	}
	if e.net.Patterns > 0 {
		end := client.NewState(len(run.V))
		for i, v := range run.V {
			end.Set(i, v >= e.middle)
		}
		e.ends = append(e.ends, end)
	}
	if e.finals == nil {
		return nil
	}
	return e.finals.WriteRow(run.V)
}

func (e *evolving) findNearest(ctx context.Context) error {
	if len(e.ends) == 0 {
		return nil
	}
	return e.client.Measure(ctx, client.Recall{Net: e.net.Name, Probes: e.ends, Execution: e.execution(0)}, func(run client.Run) error {
		if n := run.Nearest; n != nil {
			e.result.Runs[run.Run.Run].Nearest = &nearestJSON{Index: n.Index, Distance: n.Distance, Name: n.Name, Label: n.Label}
		}
		return nil
	})
}

// figure shows the first run's v in the net's shape, if it has one, and otherwise each run's first neurons.
func (e *evolving) figure() chart.Figure {
	const mostNeurons = 1 << 16
	if width := int(e.net.Spec.GetPicture().GetWidth()); width > 0 && e.net.Neurons <= mostNeurons {
		rows := slices.Collect(slices.Chunk(e.shown[0], width))
		return chart.Figure{Panels: []chart.Panel{energyPanel(e.samples), activationPanel(rows, "", "", e.middle == 0)}}
	}
	var rows [][]float32
	for _, v := range e.shown {
		rows = append(rows, v[:min(len(v), 256)])
	}
	return chart.Figure{Panels: []chart.Panel{energyPanel(e.samples), activationPanel(rows, "neuron + 1", "run + 1", e.middle == 0)}}
}

func (e *evolving) write(w io.Writer) error {
	const mostRows, mostValues = 50, 8
	small := int(e.net.Neurons) <= mostValues && len(e.result.Runs) <= len(e.shown)
	columns := []string{"run", "outcome", "steps", "energy"}
	if e.net.Patterns > 0 {
		columns = append(columns, "nearest", "distance")
	}
	if small {
		columns = append(columns, "v")
	}
	table := display.NewTable(columns...)
	for k, run := range e.result.Runs[:min(len(e.result.Runs), mostRows)] {
		cells := []any{k, run.Outcome, run.Steps, nil}
		if run.Energy != nil {
			cells[3] = *run.Energy
		}
		if n := run.Nearest; n != nil {
			cells = append(cells, fmt.Sprint(n.Index, " ", n.Name), n.Distance)
		}
		if small {
			cells = append(cells, fmt.Sprintf("%.4f", e.shown[k]))
		}
		table.Add(cells...)
	}
	err := table.Write(w)
	if rest := len(e.result.Runs) - mostRows; rest > 0 {
		fmt.Fprintf(w, "and %d more, which --json gives.\n", rest)
	}
	fmt.Fprintf(w, "The activation was %s at gain %g, in steps of %s.\n", e.result.Activation, e.result.Gain, display.Rounded(e.result.Dt, 3))
	e.writeCost(w, e.result.costJSON)
	e.files.write(w)
	return err
}
