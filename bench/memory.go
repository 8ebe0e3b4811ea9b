package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/hopnet-project/hopnet/client"
)

// work is a hopctl command whose inputs are ready.
type work struct {
	name     string
	args     []any
	judge    func(r reply) // fails the row if the command's answer is wrong
	baseline func() time.Duration
}

// outFile is where a work's command leaves its final states.
const outFile = "out.npy"

func (t *trial) measure(w work, flags ...any) reply {
	r := t.timed(slices.Concat(w.args, flags)...)
	w.judge(r)
	return r
}

// versus measures a work and its baseline.
func (t *trial) versus(w work, baseline string, g goal) figure {
	return figure{work: w.name, ours: t.measure(w).took, baseline: baseline, theirs: w.baseline(), goal: g}
}

// recallWork is a recall of net "net" and a baseline, whose final states face the same judge.
func (t *trial) recallWork(name, function, net string, probes []client.State, judge func(ends []client.State)) work {
	file := t.saveStates("probes.npy", probes)
	return work{
		name: name, args: []any{"recall", "net", file, "--out", outFile},
		judge: func(reply) { judge(t.loadStates(outFile, len(probes))) },
		baseline: func() time.Duration {
			took := t.baseline(function, net, file)
			if took > 0 {
				judge(t.loadStates(baselineFile, len(probes)))
			}
			return took
		},
	}
}

func (t *trial) hebbWork(neurons, count, runs int) work {
	patterns, probes := t.randomStates(count, neurons), make([]client.State, runs)
	for k := range probes {
		probes[k] = t.noisy(patterns[k%count])
	}
	file := t.saveStates("patterns.npy", patterns)
	t.hopctl("create-net", "net", file, "--rule", "hebb", "--replace")
	name := fmt.Sprintf("%s neurons, %s patterns, probes: %s", comma(neurons), comma(count), comma(runs))
	return t.recallWork(name, "recall", file, probes, func(ends []client.State) {
		wrong := 0
		for k, end := range ends {
			wrong += end.Distance(patterns[k%count])
		}
		expect(wrong < neurons*runs/1000, "%d neurons of %d runs differ from their patterns", wrong, runs)
	})
}

func (t *trial) batchWork() work {
	return t.hebbWork(t.size(16_384, 2048), t.size(1024, 128), t.size(2048, 256))
}

func batchRow(t *trial) {
	w := t.batchWork()
	sequential := t.versus(w, "NumPy", goal{floor: 2, aim: 6})
	t.report(sequential)
	t.report(figure{
		work: "the same, synchronous", ours: t.measure(w, "--schedule", "synchronous").took,
		baseline: sequential.baseline, theirs: sequential.theirs, goal: goal{floor: 1},
	})
	t.report(figure{
		work: "the same, shuffled", ours: t.measure(w, "--schedule", "shuffled").took,
		baseline: "sequential", theirs: sequential.ours, goal: goal{floor: 0.5},
	})
}

func oneProbeRow(t *trial) {
	t.cluster(1, runtime.GOMAXPROCS(0))
	f := t.versus(t.hebbWork(t.size(1_000_000, 20_000), t.size(1024, 128), 1), "NumPy", goal{floor: 3, aim: 10})
	f.notes = []string{"on a running node process"}
	t.report(f)
}

func (t *trial) denseWork() work {
	neurons, runs := t.size(8192, 1024), t.size(256, 64)
	glass := t.spinGlass(neurons)
	file := glass.save(t)
	t.hopctl("create-net", "net", "--weights", file, "--replace")
	name := fmt.Sprintf("%d quenches of a spin glass of %s neurons", runs, comma(neurons))
	return t.recallWork(name, "quench", file, t.randomStates(runs, neurons), func(ends []client.State) {
		distinct := map[string]bool{}
		for k, end := range ends {
			expect(glass.rests(end), "quench %d has not ended at a fixed point", k)
			distinct[string(end.Bytes())] = true
		}
		expect(len(distinct) == runs, "%d quenches have only %d different ends", runs, len(distinct))
	})
}

func denseRow(t *trial) { t.report(t.versus(t.denseWork(), "Numba", goal{floor: 1.5, aim: 3})) }

// storedRecall probes net "net" with its first patterns. A run may miss its own by a share of the neurons.
func storedRecall(runs, neurons int, share float64) work {
	return work{
		args: []any{"recall", "net", "--stored", "--first", runs, "--flip", noise, "--out", outFile},
		judge: func(r reply) {
			back := r.recalled(int(share * float64(neurons)))
			expect(back == runs, "%d of %d patterns came back", back, runs)
		},
	}
}

// recalled counts the runs that ended within a distance of the pattern that has their number.
func (r reply) recalled(distance int) (count int) {
	for k, run := range r.Runs {
		if run.Nearest.Index == k && run.Nearest.Distance <= distance {
			count++
		}
	}
	return count
}

func digitsRow(t *trial) {
	count, runs := t.size(10_000, 500), t.size(1000, 100)
	kind, file := "MNIST digits", t.published("pictures/mnist-t10k-images-idx3-ubyte.gz")
	if file == "" {
		kind, file = "generated scribbles", t.saveStates("scribbles.npy", t.scribbles(count))
	}
	created := t.timed("create-net", "net", file, "--first", count, "--replace")
	recalled := t.timed(storedRecall(runs, 0, 0).args...)
	back := recalled.recalled(0)
	expect(back >= runs*95/100, "%d of %d patterns came back", back, runs)
	t.report(figure{
		work: fmt.Sprintf("store %s %s and recall %s", comma(count), kind, comma(runs)),
		ours: created.took + recalled.took, goal: goal{time: 5 * time.Second},
		notes: []string{"storing " + formatTime(created.took), "the auto rule chose " + created.Rule, comma(back) + " came back exactly"},
	})
}

func projectionRow(t *trial) {
	neurons, count := t.size(65_536, 4096), t.size(500, 100)
	create := []any{"create-net", "net", t.saveStates("patterns.npy", t.randomStates(count, neurons)), "--rule", "projection", "--replace"}
	f := figure{
		work: fmt.Sprintf("create a net of %d patterns on %s neurons", count, comma(neurons)),
		ours: t.timed(create...).took, peak: costOf(t.hopctlCommand(create...)).peak, goal: goal{time: 5 * time.Second, memory: 500e6},
	}
	w := storedRecall(8, neurons, 0)
	w.judge(t.hopctl(w.args...))
	t.report(f)
}

func smallRow(t *trial) {
	const neurons = 100
	t.randomMemory(neurons, 5)
	t.report(figure{
		work: "recall one probe on 100 neurons", ours: t.measure(storedRecall(1, neurons, 0)).took,
		goal: goal{time: 50 * time.Millisecond},
	})
}
