package main

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/format"
)

// eulerWorks hands each kind of dense Euler steps to take, which is done with one before the next is made.
func (t *trial) eulerWorks(take func(work, goal)) {
	neurons := t.size(8192, 512)
	kind := func(weights, file string, runs, steps int, g goal) {
		starts := t.saveNormal("starts.npy", runs, neurons, 1)
		take(work{
			name: fmt.Sprintf("%d steps on %s neurons, %s weights, runs: %d", steps, comma(neurons), weights, runs),
			args: []any{
				"evolve", "net", "--init", starts, "--activation", "tanh", "--gain", 1, "--tau", 1, "--dt", 0.01,
				"--steps", steps, "--tolerance", 0, "--out", outFile,
			},
			judge: func(r reply) { r.expectSteps(runs, steps) },
			baseline: func() time.Duration {
				took := t.baseline("euler", file, starts, steps)
				if took > 0 && weights == "float32" { // the glass has so high a gain that roundings grow
					ours, theirs := must(format.ReadArray(t.path(outFile))), must(format.ReadArray(t.path(baselineFile)))
					gap := floats.Distance(ours.Values, theirs.Values, math.Inf(1))
					expect(gap < 1e-3, "an activation differs from the baseline's by %g", gap)
				}
				return took
			},
		}, g)
	}
	file := t.saveNormal("normal.npy", neurons, neurons, 1/math.Sqrt(float64(neurons)))
	t.hopctl("create-net", "net", "--weights", file, "--replace")
	kind("float32", file, 1, 400, goal{floor: 0.8, aim: 1.1})
	kind("float32", file, 64, 60, goal{floor: 0.8, aim: 1.1})
	file = t.spinGlass(neurons).save(t)
	t.hopctl("create-net", "net", "--weights", file, "--replace")
	kind("int8", file, 1, 400, goal{floor: 2, aim: 4})
}

// expectSteps is for runs that must make all of their steps or sweeps.
func (r reply) expectSteps(runs, steps int) {
	expect(len(r.Runs) == runs, "there are %d runs, and not %d", len(r.Runs), runs)
	for k, run := range r.Runs {
		made := max(run.Steps, run.Sweeps)
		expect(made == steps, "run %d made %d of %d steps, and ended as %q", k, made, steps, run.Outcome)
	}
}

func eulerRow(t *trial) {
	t.eulerWorks(func(w work, g goal) { t.report(t.versus(w, "OpenBLAS", g)) })
}

func tspRow(t *trial) {
	cities, runs, steps := t.size(100, 20), 64, t.size(1000, 200)
	file := t.saveUniform("cities.txt", cities, 2)
	r := t.timed("solve", "tsp", file, "--method", "hopfield-tank", "--runs", runs, "--steps", steps, "--tolerance", 0)
	made := 0
	for _, run := range r.Runs {
		made += run.Steps
	}
	expect(len(r.Runs) == runs && made > 0, "%d runs made %d steps", len(r.Runs), made)
	share := float64(made) / float64(runs*steps) // a run ends early when it has found a tour
	t.report(figure{
		work: fmt.Sprintf("%d Hopfield-Tank runs of %s steps, %d cities", runs, comma(steps), cities),
		ours: seconds(r.took.Seconds() / share), baseline: "NumPy", theirs: t.baseline("tour", file, runs, steps),
		goal: goal{floor: 3, aim: 6}, notes: []string{fmt.Sprintf("%.0f%% of the steps were made", 100*share)},
	})
}
