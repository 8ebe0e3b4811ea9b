package command

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	"github.com/hopnet-project/hopnet/internal/picture"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const gifFrames = 48

// startPlot starts --plot, and returns what draws it after the runs.
func (r *recalling) startPlot() (func(context.Context) error, error) {
	var draw func(context.Context, io.Writer) error
	switch kind := extension(r.plot); {
	case r.plot == "":
		return func(context.Context) error { return nil }, nil
	case kind == ".gif" && !r.plotCurves:
		draw = r.animate
	case kind == ".png" && !r.plotCurves:
		draw = r.drawSheet
	case kind != ".png" && kind != ".svg":
		return nil, usagef("%s: a plot is .png or .svg, or without --curves .gif", r.plot)
	default:
		write, err := r.files.createChart(r.plot)
		return func(ctx context.Context) error {
			figure, err := r.curves(ctx)
			if err != nil {
				return err
			}
			return write(figure)
		}, err
	}
	file, err := r.files.create(r.plot)
	return func(ctx context.Context) error { return draw(ctx, file) }, err
}

// sheet has a row for each of the first runs: its nearest pattern if there is one, its probe and its result.
func (r *recalling) sheet(ctx context.Context) ([][]picture.Picture, error) {
	rows := make([][]picture.Picture, len(r.shown))
	var indices []uint32
	for k, run := range r.shown {
		ended := r.result.Runs[k]
		rows[k] = []picture.Picture{pictureOf(r.net, run.Start, "probe "+ended.Probe), pictureOf(r.net, run.State, ended.reached())}
		if ended.Nearest != nil {
			indices = append(indices, ended.Nearest.Index)
		}
	}
	if indices == nil {
		return rows, nil
	}
	k := 0
	err := r.client.ExportPatterns(ctx, r.net, indices, func(pattern client.State) error {
		rows[k] = append([]picture.Picture{pictureOf(r.net, pattern, "stored "+r.result.Runs[k].Nearest.pattern())}, rows[k]...)
		k++
		return nil
	})
	return rows, err
}

func (r *recalling) drawSheet(ctx context.Context, w io.Writer) error {
	rows, err := r.sheet(ctx)
	if err != nil {
		return err
	}
	return picture.WriteSheet(w, rows, len(r.result.Runs))
}

// animate shows the first run at evenly many flips apart.
func (r *recalling) animate(ctx context.Context, w io.Writer) error {
	request, first := r.firstRuns(1), r.shown[0]
	request.Settings.Trace = true
	state, flips, apart := first.Start.Clone(), uint64(0), first.Flips/gifFrames+1
	frames := []picture.Picture{pictureOf(r.net, first.Start, "probe")}
	_, err := r.client.Watch(ctx, request, client.Watcher{Trace: func(t *client.Trace) error {
		for _, neuron := range t.Neurons {
			state.Flip(int(neuron))
			if flips++; flips%apart == 0 && flips < first.Flips {
				frames = append(frames, pictureOf(r.net, state.Clone(), fmt.Sprintf("sweep %d", t.Sweep)))
			}
		}
		return nil
	}})
	if err != nil {
		return err
	}
	return picture.WriteGIF(w, append(frames, pictureOf(r.net, first.State, r.result.Runs[0].reached())), 60*time.Millisecond)
}

// curves is the energy and overlap of the first runs over their sweeps.
func (r *recalling) curves(ctx context.Context) (chart.Figure, error) {
	request := r.firstRuns(namedSeries)
	request.Settings.Record = &pb.Record{Every: uint32(r.every), Energy: true}
	energy := chart.XY{X: chart.Axis{Label: "sweep"}, Y: chart.Axis{Label: "energy"}}
	overlap := chart.XY{X: energy.X, Y: chart.Axis{Label: "overlap with the nearest pattern", Include: []float64{0, 1}}}
	add := func(panel *chart.XY, s client.Sample, y float64) {
		if int(s.Run) == len(panel.Series) {
			panel.Series = append(panel.Series, chart.Series{Name: fmt.Sprintf("%d: %s", s.Run, r.probeName(s.Run))})
		}
		series := &panel.Series[s.Run]
		series.X, series.Y = append(series.X, float64(s.Sweep)), append(series.Y, y)
	}
	_, err := r.client.Watch(ctx, request, client.Watcher{Sample: func(s client.Sample) error {
		if add(&energy, s, s.Energy); s.Nearest != nil {
			add(&overlap, s, overlapOf(s.Nearest, r.net))
		}
		return nil
	}})
	figure := chart.Figure{Title: fmt.Sprintf("%s, %s", r.net.Name, word(r.schedule)), Panels: []chart.Panel{energy}}
	if len(overlap.Series) > 0 {
		figure.Panels = append(figure.Panels, overlap)
	}
	return figure, err
}
