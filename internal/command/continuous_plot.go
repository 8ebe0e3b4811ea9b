package command

import (
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// namedSeries is the most lines that get a legend.
const namedSeries = 8

func activationPanel(rows [][]float32, across, down string, signed bool) chart.Panel {
	panel := chart.HeatMap{Title: "Final activations", XLabel: across, YLabel: down, ValueLabel: "v", Include: []float64{0, 1}, Diverging: signed}
	for _, row := range rows {
		values := make([]float64, len(row))
		for i, v := range row {
			values[i] = float64(v)
		}
		panel.Values = append(panel.Values, values)
	}
	return panel
}

// energyPanel has a line for each run.
func energyPanel(samples []*client.EnergySample) chart.Panel {
	panel := chart.XY{Title: "Energy", X: chart.Axis{Label: "step"}, Y: chart.Axis{Label: "energy"}}
	var runs []uint64
	for _, sample := range samples {
		k := slices.Index(runs, sample.Run)
		if k < 0 {
			k, runs, panel.Series = len(runs), append(runs, sample.Run), append(panel.Series, chart.Series{Style: chart.Line})
		}
		series := &panel.Series[k]
		series.X, series.Y = append(series.X, float64(sample.Step)), append(series.Y, sample.Energy)
	}
	for k := 0; k < len(runs) && len(runs) > 1 && len(runs) <= namedSeries; k++ {
		panel.Series[k].Name = fmt.Sprint("run ", runs[k])
	}
	return panel
}

// historyPanel has a line for each value that adapts.
func historyPanel(title string, history []*pb.Adapted, name func(k int) string) chart.Panel {
	panel := chart.XY{Title: title, X: chart.Axis{Label: "step"}, Y: chart.Axis{Include: []float64{0}}}
	for k := range history[0].Values {
		series := chart.Series{Style: chart.Line}
		if len(history[0].Values) <= namedSeries {
			series.Name = name(k)
		}
		for _, adapted := range history {
			series.X, series.Y = append(series.X, float64(adapted.Step)), append(series.Y, float64(adapted.Values[k]))
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}
