package main

import (
	"fmt"
	"math"
	"time"

	"github.com/hopnet-project/hopnet/internal/format/instance"
)

// graph is a Max-Cut instance in a file.
type graph struct {
	*instance.Graph
	name, file string
}

func readGraph(name, file string) graph { return graph{must(instance.ReadGraph(file, "")), name, file} }

// cut is the weight between the sides.
func (g graph) cut(side func(vertex int) bool) (sum float64) {
	for _, edge := range g.Edges {
		if side(int(edge.Row)) != side(int(edge.Column)) {
			sum += edge.Weight
		}
	}
	return sum
}

// randomGraph is written as the G-set is.
func (t *trial) randomGraph(name string, vertices, edges int, weight func() float64) graph {
	const file = "graph.txt"
	t.write(file, edgeLists["gset"].draw(t, vertices, edges, weight))
	return readGraph(fmt.Sprintf("%s, %s vertices, %s edges", name, comma(vertices), comma(edges)), t.path(file))
}

func one() float64 { return 1 }

func (t *trial) sign() float64 { return float64(2*t.random.IntN(2) - 1) }

// gSet is G22 or G27, or else a graph that is drawn as they were.
func (t *trial) gSet(name string, weight func() float64) graph {
	if file := t.published("maxcut/" + name + ".txt"); file != "" {
		return readGraph(name, file)
	}
	return t.randomGraph("generated like "+name, 2000, 19_990, weight)
}

func (t *trial) annealWork(g graph, runs, sweeps int) work {
	return work{
		name: fmt.Sprintf("%s: %d runs of %s sweeps", g.name, runs, comma(sweeps)),
		args: []any{"solve", "maxcut", g.file, "--runs", runs, "--sweeps", sweeps},
		judge: func(r reply) {
			r.expectSteps(runs, sweeps)
			expect(len(r.Best.Solution) == g.Vertices, "the best cut has %d vertices, and not %d", len(r.Best.Solution), g.Vertices)
			cut := g.cut(func(vertex int) bool { return r.Best.Solution[vertex] == 1 })
			expect(math.Abs(cut-r.Best.Objective) < 1e-6, "the best cut is %g, and is given as %g", cut, r.Best.Objective)
		},
		baseline: func() time.Duration {
			edges := save(t, "edges.npy", len(g.Edges), 3, func(k int, row []float64) {
				row[0], row[1], row[2] = float64(g.Edges[k].Row), float64(g.Edges[k].Column), g.Edges[k].Weight
			})
			return t.baseline("anneal", edges, g.Vertices, runs, sweeps)
		},
	}
}

func (r reply) meanObjective() (mean float64) {
	for _, run := range r.Runs {
		mean += run.Objective / float64(len(r.Runs))
	}
	return mean
}

// anneal gives both annealers equal runs and sweeps. Speed counts only if the mean cut is no worse.
func (t *trial) anneal(g graph, sweeps int, target goal) {
	const runs = 128
	w := t.annealWork(g, runs, sweeps)
	r := t.measure(w)
	f := figure{work: w.name, ours: r.took, baseline: "Numba", theirs: w.baseline(), goal: target}
	note := fmt.Sprintf("mean cut %.1f", r.meanObjective())
	if f.theirs > 0 {
		var mean float64
		for _, end := range t.loadStates(baselineFile, runs) {
			mean += g.cut(end.On) / runs
		}
		f.worse, note = r.meanObjective() < mean, fmt.Sprintf("%s against %.1f", note, mean)
	}
	f.notes = []string{note}
	t.report(f)
}

func (t *trial) gSetSweeps() int { return t.size(4000, 100) }

func annealRow(t *trial) {
	t.anneal(t.gSet("G22", one), t.gSetSweeps(), goal{floor: 15, aim: 50})
	t.anneal(t.gSet("G27", t.sign), t.gSetSweeps(), goal{floor: 15, aim: 50})
}

func otherAnnealRow(t *trial) {
	spins := t.size(2000, 200)
	complete := readGraph(fmt.Sprintf("dense ±1 weights, %s spins", comma(spins)), t.path(t.spinGlass(spins).save(t)))
	t.anneal(complete, 200, goal{floor: 5})
	t.anneal(t.randomGraph("normal weights", spins, 10*spins, t.random.NormFloat64), t.gSetSweeps(), goal{floor: 5})
}
