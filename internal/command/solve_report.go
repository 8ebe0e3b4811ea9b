package command

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

type solveJSON struct {
	costJSON
	annealJSON
	Best         *bestJSON      `json:"best"`
	Codes        []int32        `json:"codes,omitempty"`
	Coefficients []float32      `json:"coefficients,omitempty"` // that adapted
	Counts       countsJSON     `json:"counts"`
	Repeat       repeatJSON     `json:"repeat"`
	OutOfTime    bool           `json:"out_of_time"`
	Interrupted  bool           `json:"interrupted"`
	Runs         []solveRunJSON `json:"runs"`
}

type bestJSON struct {
	Objective float64 `json:"objective"`
	Solution  []int32 `json:"solution"`
}

// countsJSON is how the runs ended.
type countsJSON struct {
	Valid       int `json:"valid"`
	Frozen      int `json:"frozen"`
	Unconverged int `json:"unconverged"`
}

// repeatJSON is the flags that give the same runs again.
type repeatJSON struct {
	Runs  int    `json:"runs"`
	Steps uint32 `json:"steps"`
}

type solveRunJSON struct {
	Valid     bool     `json:"valid"`
	Objective *float64 `json:"objective"`
	Steps     uint32   `json:"steps"`
	Outcome   string   `json:"outcome"`
}

func (a *app) resultOf(t task, solved *client.Solved, interrupted bool) solveJSON {
	result := solveJSON{
		costJSON: a.cost(solved.Summary), Repeat: repeatJSON{len(solved.Runs), solved.Attempt.GetSteps()},
		OutOfTime: solved.OutOfTime, Interrupted: interrupted, Runs: []solveRunJSON{},
	}
	if solved.Best != nil {
		result.Best = &bestJSON{solved.Best.Objective, append([]int32{}, solved.Solution...)}
	}
	if history := solved.Attempt.GetTuning(); len(history) > 0 {
		result.Coefficients = history[len(history)-1].Values
	}
	for _, run := range solved.Runs {
		shown := solveRunJSON{Valid: run.Valid, Steps: run.Steps, Outcome: word(run.Outcome)}
		switch {
		case run.Valid:
			shown.Objective = &run.Objective
			result.Counts.Valid++
		case run.Outcome == client.FixedPoint:
			result.Counts.Frozen++
		default:
			result.Counts.Unconverged++
		}
		result.Runs = append(result.Runs, shown)
	}
	if t.amend != nil {
		t.amend(&result, solved)
	}
	return result
}

func (o *solveOptions) write(w io.Writer, t task, solved *client.Solved, result solveJSON) (err error) {
	if t.convention != "" {
		fmt.Fprintln(w, t.convention)
	}
	if t.write != nil {
		err = t.write(w, solved)
	} else {
		t.writeAnswer(w, solved, result)
	}
	result.writeAnneal(w, result.Repeat)
	if solved.Attempt != nil && (o.timeLimit > 0 || result.Interrupted) && t.write == nil && len(solved.Runs) > 0 {
		fmt.Fprintf(w, "To repeat this, give --runs %d --steps %d and no time limit.\n", result.Repeat.Runs, result.Repeat.Steps)
	}
	o.writeCost(w, result.costJSON)
	return err
}

func (t task) writeAnswer(w io.Writer, solved *client.Solved, result solveJSON) {
	const longest = 1000
	if len(result.Coefficients) > 0 {
		fmt.Fprintf(w, "The coefficients adapted to %s.\n", strings.Trim(fmt.Sprintf("%.3f", result.Coefficients), "[]"))
	}
	if solved.Best != nil && t.objective != "" {
		fmt.Fprintf(w, "Best %s: %s\n", t.objective, display.Rounded(solved.Best.Objective, 12))
	}
	if shown := solved.Solution[:min(len(solved.Solution), longest)]; solved.Best != nil {
		fmt.Fprintf(w, "%s: %s", t.solution, strings.Trim(fmt.Sprint(shown), "[]"))
		if len(shown) < len(solved.Solution) {
			fmt.Fprintf(w, " and %d more, which --out or --json gives", len(solved.Solution)-len(shown))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "Of %s: %d valid", count(len(solved.Runs), "run"), result.Counts.Valid)
	if result.Counts.Valid > 1 && t.objective != "" {
		mean := 0.0
		for _, run := range result.Runs {
			if run.Valid {
				mean += *run.Objective / float64(result.Counts.Valid)
			}
		}
		fmt.Fprintf(w, " (mean %s %s)", t.objective, display.Rounded(mean, 7))
	}
	if result.Counts.Valid < len(solved.Runs) {
		fmt.Fprintf(w, ", %d frozen, %d unconverged", result.Counts.Frozen, result.Counts.Unconverged)
	}
	fmt.Fprintln(w, ".")
}

// fromZero turns a solution's numbers into indices.
func fromZero(solution []int32) (indices []int) {
	for _, number := range solution {
		indices = append(indices, int(number)-1)
	}
	return indices
}

// noAnswer is the error of a call that has no valid run.
func noAnswer(solved *client.Solved, result solveJSON) error {
	var cause string
	switch {
	case solved.Best != nil:
		return nil
	case result.Interrupted:
		cause = "interrupted before any run was valid; --time-limit gives an answer in a known time"
	case solved.OutOfTime && len(solved.Runs) == 0:
		cause = "no run ended within the time limit; allow more time, or fewer --steps"
	default:
		cause = fmt.Sprintf("no valid answer in %s: %s", count(len(solved.Runs), "run"), solved.Attempt.GetAdvice())
	}
	return &exitError{errors.New(cause), exitNoAnswer}
}
