package command

import (
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/chart"
)

// startFiles starts --out and --plot, and returns what finishes them. With no answer, an old --out stays as it is.
func (o *solveOptions) startFiles(t task, files *outputs) (func(*client.Solved) error, error) {
	draw, err := files.createChart(o.plot)
	if err != nil {
		return nil, err
	}
	var write func(*client.Solved) error
	if o.out != "" && t.startOut != nil {
		write, err = t.startOut(files, o.out)
	}
	if o.out != "" && write == nil && err == nil {
		write, err = startRow(files, o.out, func(s *client.Solved) []int32 { return s.Solution })
	}
	return func(solved *client.Solved) (err error) {
		if write != nil && solved.Best != nil {
			err = write(solved)
		} else if write != nil {
			files.withdraw(o.out).Discard()
		}
		if draw != nil && err == nil {
			err = draw(solveFigure(t, solved))
		}
		if err != nil {
			return err
		}
		return files.commit()
	}, err
}

// startRow tries the path at once, and returns what writes a row of whole numbers to it, whose length is known only then.
func startRow(files *outputs, path string, row func(*client.Solved) []int32) (func(*client.Solved) error, error) {
	if _, err := createArray[float64](files, path, 1, 1); err != nil {
		return nil, err
	}
	return func(solved *client.Solved) error {
		var values []float64
		for _, value := range row(solved) {
			values = append(values, float64(value))
		}
		defer files.withdraw(path).Discard() // a pipe must not be left without a writer in between
		file, err := createArray[float64](files, path, 1, len(values))
		if err != nil {
			return err
		}
		return file.WriteRow(values)
	}, nil
}

// solveFigure draws the answer, and the best run or else the first.
func solveFigure(t task, solved *client.Solved) chart.Figure {
	var panels []chart.Panel
	if t.panels != nil {
		panels = t.panels(solved)
	}
	portrait := solved.Portrait
	if v := portrait.GetActivations(); len(v) > 0 && portrait.Columns > 0 {
		panels = append(panels, activationPanel(slices.Collect(slices.Chunk(v, int(portrait.Columns))), "column", "row", false))
	}
	if portrait != nil {
		panels = append(panels, energyPanel(portrait.Samples))
	}
	if history := solved.Attempt.GetTuning(); len(history) > 0 {
		panels = append(panels, historyPanel("Coefficients", history, func(k int) string { return fmt.Sprint("C", k+1) }))
	}
	if len(panels) == 0 {
		objectives := chart.Series{Style: chart.Points, X: []float64{}}
		for number, run := range solved.Runs {
			if run.Valid {
				objectives.X, objectives.Y = append(objectives.X, float64(number)), append(objectives.Y, run.Objective)
			}
		}
		panels = append(panels, chart.XY{Title: "Valid runs", X: chart.Axis{Label: "run"}, Y: chart.Axis{Label: t.objective}, Series: []chart.Series{objectives}})
	}
	return chart.Figure{Panels: panels}
}
