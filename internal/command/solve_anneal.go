package command

import (
	"fmt"
	"io"
	"math"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
)

// annealJSON is how an instance was read and cooled, and how the runs fared against --target.
type annealJSON struct {
	Convention string       `json:"convention,omitempty"`
	Cooling    *coolingJSON `json:"cooling,omitempty"`
	Target     *targetJSON  `json:"target,omitempty"`
}

type coolingJSON struct {
	Sweeps           uint32  `json:"sweeps"`
	Temperature      float64 `json:"temperature"`
	FinalTemperature float64 `json:"final_temperature"`
}

type targetJSON struct {
	Value          float64  `json:"value"`
	Reached        bool     `json:"reached"`
	Successes      int      `json:"successes"`
	SuccessRate    float64  `json:"success_rate"`
	TimeToSolution *float64 `json:"time_to_solution"` // in seconds; null if no run succeeded
}

func (o *solveOptions) annotate(result *solveJSON, t task, solved *client.Solved) {
	result.Convention = t.convention
	if c := solved.Attempt.GetCooling(); c != nil {
		result.Cooling = &coolingJSON{solved.Attempt.Steps, c.Temperature, c.FinalTemperature}
		if c.LostCouplings > 0 {
			o.warn("beside the largest weights, %s cannot steer the search, being under 1e-16 of them; narrow the range of the weights",
				count(int(c.LostCouplings), "coupling"))
		}
	}
	if o.flags.Changed("target") {
		result.Target = targetOf(solved, o.target)
	}
}

// targetOf estimates the time to solution: that of as many runs as include a success 99 times in 100, which is
// ln 0.01 / ln(1 - rate). Runs go side by side, so it is never less than the time that these took.
func targetOf(solved *client.Solved, value float64) *targetJSON {
	t := &targetJSON{Value: value}
	for _, run := range solved.Runs {
		if run.Valid && solved.Attempt.Reaches(run.Objective, value) {
			t.Successes++
		}
	}
	if t.Reached = t.Successes > 0; t.Reached {
		runs := float64(len(solved.Runs))
		t.SuccessRate = float64(t.Successes) / runs
		t.TimeToSolution = new(solved.Seconds * max(math.Log(0.01)/math.Log1p(-t.SuccessRate)/runs, 1))
	}
	return t
}

func (a annealJSON) writeAnneal(w io.Writer, made repeatJSON) {
	if c := a.Cooling; c != nil {
		fmt.Fprintf(w, "Each run cools from %s to %s in %s.\n",
			display.Rounded(c.Temperature, 3), display.Rounded(c.FinalTemperature, 3), count(int(c.Sweeps), "sweep"))
	}
	if t := a.Target; t != nil && t.Reached {
		fmt.Fprintf(w, "The target was reached in %d of %s (%.3g%%). Time to solution, at 99%% confidence: %.3g s.\n",
			t.Successes, count(made.Runs, "run"), 100*t.SuccessRate, *t.TimeToSolution)
	} else if t != nil {
		fmt.Fprintf(w, "No run reached the target of %s.\n", display.Exact(t.Value))
	}
}
