package main

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"time"
)

func (t *trial) randomMemory(neurons, patterns int) reply {
	return t.hopctl("create-net", "net", "--neurons", neurons, "--random", patterns, "--rule", "hebb")
}

func scalingRow(t *trial) {
	neurons, patterns, runs := t.size(131_072, 8192), t.size(2048, 128), t.size(512, 64)
	measure := func(flags ...any) time.Duration {
		t.randomMemory(neurons, patterns)
		return t.measure(storedRecall(runs, neurons, 1e-3), flags...).took
	}
	embedded, took := measure("--threads", min(4, runtime.GOMAXPROCS(0))), map[int]time.Duration{}
	for _, nodes := range []int{1, 2, 4} {
		t.cluster(nodes, 1)
		took[nodes] = measure()
	}
	t.report(figure{
		work: fmt.Sprintf("%s neurons, %s patterns, %d probes, on two node processes", comma(neurons), comma(patterns), runs),
		ours: took[2], baseline: "one node", theirs: took[1], goal: goal{floor: 1.6, aim: 1.9},
	})
	t.report(figure{work: "the same on four", ours: took[4], baseline: "embedded", theirs: embedded, goal: goal{floor: 0.7, aim: 0.9}})
}

func barrierRow(t *trial) {
	steps, roundTrip := t.size(10_000, 500), t.roundTrip(0)
	t.cluster(2, 1)
	t.randomMemory(128, 4)
	step := func(kind string, args ...any) {
		r := t.measure(work{args: args, judge: func(r reply) { r.expectSteps(1, steps) }})
		t.report(figure{
			work: kind + " of 128 neurons on two node processes", ours: r.took / time.Duration(steps),
			baseline: "gRPC round trip", theirs: roundTrip, goal: goal{floor: 1.0 / 3},
		})
	}
	step("a synchronous sweep", "recall", "net", "--runs", 1, "--schedule", "synchronous", "--temperature", 100, "--sweeps", steps)
	step("an Euler step", "evolve", "net", "--runs", 1, "--dt", 1e-5, "--tolerance", 0, "--steps", steps)
}

// share is the bytes of one node's rows of a net.
func (r reply) share() uint64 {
	var partitions []struct{ Bytes uint64 }
	check(json.Unmarshal(r.Partitions, &partitions))
	return partitions[0].Bytes
}

func shareNote(net reply) string { return "a node's rows are " + formatBytes(net.share()) }

func millionRow(t *trial) {
	neurons, patterns := t.size(1_000_000, 20_000), t.size(10_000, 200)
	nodes := t.cluster(2, 1)
	net := t.randomMemory(neurons, patterns)
	t.report(figure{
		work: fmt.Sprintf("%s neurons, %s patterns, one probe, on two node processes", comma(neurons), comma(patterns)),
		ours: t.measure(storedRecall(1, neurons, 0)).took, peak: peakMemory(nodes...),
		notes: []string{shareNote(net), "creating " + formatTime(net.took)},
	})
}

func stabilityRow(t *trial) {
	neurons := t.size(20_000, 1000)
	nodes := t.cluster(4, 1)
	net := t.hopctl("create-net", "net", "--neurons", neurons, "--gaussian", "--symmetry", 0)
	r := t.hopctl("stability", "net", "--activation", "tanh", "--gain", 1, "--tau", 1)
	// W + W^T has entries of variance 2/N, so its spectrum ends at 2 sqrt 2.
	expect(math.Abs(r.LambdaMax/(2*math.Sqrt2)-1) < 0.03, "the largest eigenvalue is %g, far from the semicircle's edge", r.LambdaMax)
	expect(math.Abs(r.SumSquares/float64(2*neurons)-1) < 0.01, "the sum of squares is %g, far from 2N", r.SumSquares)
	t.report(figure{
		work: fmt.Sprintf("a dense Gaussian net of %s neurons on four node processes", comma(neurons)),
		ours: r.took, peak: peakMemory(nodes...), goal: goal{time: time.Minute, memory: net.share() * 5 / 2},
		notes: []string{shareNote(net), "creating " + formatTime(net.took), fmt.Sprintf("largest eigenvalue %.3f", r.LambdaMax)},
	})
}

func graphRow(t *trial) {
	vertices := t.size(1_000_000, 10_000)
	g := t.randomGraph("a random graph", vertices, 3*vertices, one)
	w, nodes := t.annealWork(g, 64, 100), t.cluster(2, 1)
	r := t.hopctl(w.args...)
	w.judge(r)
	t.report(figure{
		work: w.name + ", on two node processes", ours: r.took, peak: peakMemory(nodes...), goal: goal{memory: 1e9},
		notes: []string{fmt.Sprintf("%.1f%% of the edges are cut", 100*r.Best.Objective/float64(len(g.Edges)))},
	})
}
