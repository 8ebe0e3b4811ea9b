package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func randomStates(r *rand.Rand, count, neurons int, share float64) []client.State {
	drawn := make([]client.State, count)
	for k := range drawn {
		drawn[k] = client.NewState(neurons)
		for i := range neurons {
			drawn[k].Set(i, r.Float64() < share)
		}
	}
	return drawn
}

func randomVector(r *rand.Rand, neurons int, size float64) []float64 {
	vector := make([]float64, neurons)
	for i := range vector {
		vector[i] = size * float64(r.IntN(9)-4) / 2
	}
	return vector
}

// randomMatrix is asymmetric unless sign says how w_ji follows w_ij.
func randomMatrix(r *rand.Rand, n int, density, sign float64, weight func() float64) [][]float64 {
	w := matrix(n, func(int, int) float64 {
		if r.Float64() >= density {
			return 0
		}
		return weight()
	})
	for i := 0; i < n && sign != 0; i++ {
		for j := range i {
			w[i][j] = sign * w[j][i]
		}
		w[i][i] = 0
	}
	return w
}

// drawNet makes the net "n" of any kind, and returns its model and the size of a typical weight.
func drawNet(t *rapid.T, c *client.Client, r *rand.Rand, n int) (m model, thresholds []float64, size float64) {
	var net client.NewNet
	layouts, size := []pb.Layout{pb.Layout_LAYOUT_DENSE, pb.Layout_LAYOUT_SPARSE}, 1.0
	if rule := rapid.SampledFrom([]client.Rule{client.Auto, client.Auto, client.Hebb, client.Projection}).Draw(t, "rule"); rule != client.Auto {
		m.patterns = randomStates(r, rapid.SampledFrom([]int{1, 4, 9, 70, 130}).Draw(t, "patterns"), n, 0.4)
		net, layouts = memory(rule, m.patterns), append(layouts, pb.Layout_LAYOUT_FACTORED, pb.Layout_LAYOUT_FACTORED)
	} else {
		size = rapid.SampledFrom([]float64{1, 40, 9000, 2e9 + 1, 0x1p-20}).Draw(t, "size")
		weight := rapid.SampledFrom([]func() float64{
			func() float64 { return size * float64(r.IntN(7)-3) },
			func() float64 { return size * r.NormFloat64() },
			func() float64 { return float64(float32(size * r.NormFloat64())) },
		}).Draw(t, "weight")
		density, sign := rapid.SampledFrom([]float64{1, 0.1}).Draw(t, "density"), rapid.SampledFrom([]float64{1, 0, -1}).Draw(t, "symmetry")
		net = client.Matrix(randomMatrix(r, n, density, sign, weight))
	}
	net.Spec.Layout, m.off, m.bias = rapid.SampledFrom(layouts).Draw(t, "layout"), -1, make([]float64, n)
	if rapid.Bool().Draw(t, "binary") {
		net.Spec.Units, m.off = pb.Units_UNITS_BINARY, 0
	}
	thresholds = make([]float64, n)
	if rapid.Bool().Draw(t, "biased") {
		net.Input, thresholds = randomVector(r, n, size), randomVector(r, n, size)
		net.Thresholds = thresholds
		for i := range m.bias {
			m.bias[i] = net.Input[i] - thresholds[i]
		}
	}
	m.weights = weightsOf(t, c, create(t, c, net))
	return m, thresholds, size
}

func drawRecall(t *rapid.T, r *rand.Rand, n int, size float64) client.Recall {
	probes := rapid.SampledFrom([]int{1, 3, 23}).Draw(t, "probes")
	request := client.Recall{
		Net: "n", Probes: randomStates(r, probes, n, 0.5), Repeats: rapid.IntRange(1, 3).Draw(t, "repeats"),
		Flip: rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "flip"), Starts: true,
		Known: randomStates(r, rapid.SampledFrom([]int{0, 0, 1, probes}).Draw(t, "masks"), n, 0.3),
		Settings: &client.RecallSettings{
			Schedule: pb.Schedule(rapid.Int32Range(int32(client.Sequential), int32(client.Stale)).Draw(t, "schedule")),
			Fraction: 0.4, Delay: rapid.Uint32Range(0, 3).Draw(t, "delay"), Seed: r.Uint64(),
			Temperature: size * rapid.SampledFrom([]float64{0, 0, 0, 1.5}).Draw(t, "temperature"),
			Sweeps:      rapid.SampledFrom([]uint32{24, 2}).Draw(t, "sweeps"),
			Window:      rapid.SampledFrom([]uint32{0, 0, 7, 40}).Draw(t, "window"),
			Order:       rapid.SliceOfN(rapid.Uint32Range(0, uint32(n-1)), 0, 4).Draw(t, "order"),
			Trace:       probes < 4 && rapid.Bool().Draw(t, "trace"),
		},
		Execution: &client.Execution{
			Partitions: rapid.Uint32Range(1, 7).Draw(t, "partitions"), Span: rapid.SampledFrom([]uint32{0, 1, 3}).Draw(t, "span"),
		},
	}
	if n < 10 && request.Settings.Window == 7 {
		request.Settings.Window = 1
	}
	for range rapid.SampledFrom([]int{0, 0, 1, probes}).Draw(t, "inputs") {
		request.Inputs = append(request.Inputs, randomVector(r, n, size))
	}
	if probes < 4 && rapid.Bool().Draw(t, "record") {
		request.Settings.Record = &pb.Record{Every: rapid.Uint32Range(1, 3).Draw(t, "every"), Energy: true, States: true}
	}
	return request
}

// watched is all that the cluster said of one run.
type watched struct {
	client.Run
	flips    []flip
	energies []float64
	samples  []client.Sample
}

func watch(t require.TestingT, c *client.Client, request client.Recall) []watched {
	runs := make([]watched, len(request.Probes)*max(request.Repeats, 1))
	_, err := c.Watch(ctx, request, client.Watcher{
		Trace: func(trace *client.Trace) error {
			for k, run := range trace.Runs {
				runs[run].flips = append(runs[run].flips, flip{int(trace.Sweep), int(trace.Neurons[k]), trace.On[k]})
				runs[run].energies = append(runs[run].energies, trace.Energies[k])
			}
			return nil
		},
		Sample: func(sample client.Sample) error {
			runs[sample.Run].samples = append(runs[sample.Run].samples, sample)
			return nil
		},
		Run: func(run client.Run) error {
			runs[run.Run.Run].Run = run
			return nil
		},
	})
	require.NoError(t, err)
	return runs
}

func TestEveryRunEqualsThePlainLoop(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		rapid.Check(t, func(t *rapid.T) {
			r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			n := rapid.SampledFrom([]int{67, 5, 1, 2, 30, 141}).Draw(t, "neurons")
			m, thresholds, size := drawNet(t, c, r, n)
			request := drawRecall(t, r, n, size)
			for run, got := range watch(t, c, request) {
				l := &loop{model: m, settings: request.Settings, run: run, repeat: run % request.Repeats, state: got.Start.Clone()}
				for p, parts := 0, min(int(request.Execution.Partitions), n); p <= parts; p++ {
					l.bounds = append(l.bounds, p*n/parts)
				}
				probe := run / request.Repeats
				if len(request.Known) > 0 {
					l.held = request.Known[probe%len(request.Known)]
				} else {
					require.Equal(t, int(math.RoundToEven(request.Flip*float64(n))), got.Start.Distance(request.Probes[probe]))
				}
				if len(request.Inputs) > 0 {
					l.bias = make([]float64, n)
					for i, input := range request.Inputs[probe%len(request.Inputs)] {
						l.bias[i] = input - thresholds[i]
					}
				}
				requireSameRun(t, l, got)
			}
		})
	})
}

func requireSameRun(t require.TestingT, l *loop, got watched) {
	l.begin()
	for range got.Sweeps {
		require.False(t, len(l.history) > 1 && l.settled(), "the run went on after a fixed point")
		l.sweep()
	}
	require.Equal(t, l.state.String(), got.State.String())
	require.EqualValues(t, len(l.flips), got.Flips)
	require.Equal(t, l.energy(l.state), got.Energy)
	require.Equal(t, l.settled(), got.Outcome == client.FixedPoint)
	switch got.Outcome {
	case client.Cycle:
		require.Greater(t, l.period(), 1)
		require.EqualValues(t, l.period(), got.Period)
		require.Contains(t, []pb.Schedule{client.Sequential, client.Synchronous, client.Stale}, l.settings.Schedule)
		require.Zero(t, l.settings.Temperature)
	case client.Limit:
		require.Equal(t, l.settings.Sweeps, got.Sweeps)
	}
	requireNearest(t, l.patterns, l.state, got.Nearest)
	if l.settings.Trace {
		require.Equal(t, l.flips, got.flips)
		state := got.Start.Clone()
		for k, f := range got.flips {
			if state.Flip(f.Neuron); k%max(len(got.flips)/16, 1) == 0 {
				require.Equal(t, l.energy(state), got.energies[k])
			}
		}
	}
	if record := l.settings.Record; record != nil {
		require.Len(t, got.samples, int(1+(got.Sweeps+record.Every-1)/record.Every))
		l.history[0] = got.Start
		for k, sample := range got.samples {
			require.Equal(t, min(uint32(k)*record.Every, got.Sweeps), sample.Sweep)
			require.Equal(t, l.history[sample.Sweep].String(), sample.State.String())
			require.Equal(t, l.energy(sample.State), sample.Energy)
			requireNearest(t, l.patterns, sample.State, sample.Nearest)
		}
	}
}

func requireNearest(t require.TestingT, patterns []client.State, state client.State, got *pb.Nearest) {
	require.Equal(t, len(patterns) > 0, got != nil)
	closest := state.Len()
	for index, pattern := range patterns {
		distance := state.Distance(pattern)
		require.GreaterOrEqual(t, state.Len()-distance, int(got.InverseDistance))
		if index == int(got.Index) {
			require.EqualValues(t, distance, got.Distance)
		} else {
			closest = min(closest, distance)
			require.True(t, distance > int(got.Distance) || distance == int(got.Distance) && index > int(got.Index))
		}
	}
	if len(patterns) > 1 {
		require.EqualValues(t, closest, got.GetRunnerUp())
	}
}

// The rule's terms are held to 2^-40, so the plain loop follows it where no decision is that close.
func TestTheExponentialRuleFollowsItsEnergy(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		r := rand.New(rand.NewPCG(1, 2))
		for trial := range 12 {
			const n = 90
			m := model{patterns: randomStates(r, 150, n, 0.15), bias: make([]float64, n), off: -float64(trial % 2)}
			net := memory(client.Exponential, m.patterns)
			for i := range m.bias {
				m.bias[i] = 0.3 * r.NormFloat64()
			}
			net.Input, net.Spec.Units = m.bias, pb.Units(2-trial%2)
			create(t, c, net)
			settings := &client.RecallSettings{Schedule: pb.Schedule(1 + trial%4), Sweeps: 6, Temperature: float64(trial / 8)}
			for run, got := range watch(t, c, client.Recall{Net: "n", Probes: randomStates(r, 2, n, 0.4), Starts: true, Settings: settings}) {
				l := &loop{model: m, settings: settings, run: run, state: got.Start}
				for l.begin(); len(l.history) <= int(got.Sweeps); {
					l.sweep()
				}
				require.Equal(t, l.state.String(), got.State.String())
				require.EqualValues(t, len(l.flips), got.Flips)
				require.InDelta(t, l.energy(l.state), got.Energy, 1e-9)
			}
		}
	})
}

func TestFreeRunsEndWhereTheySay(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		rapid.Check(t, func(t *rapid.T) {
			r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			n := rapid.SampledFrom([]int{67, 5}).Draw(t, "neurons")
			m, _, size := drawNet(t, c, r, n)
			settings := &client.RecallSettings{Schedule: client.Free, Sweeps: 30, Temperature: size * float64(r.IntN(4)/3)}
			for _, run := range recall(t, c, client.Recall{Repeats: 5, Settings: settings}) {
				l := &loop{model: m, settings: settings, state: run.State}
				require.Equal(t, settings.Temperature == 0 && l.stable(), run.Outcome == client.FixedPoint)
				require.True(t, run.Outcome == client.FixedPoint || run.Sweeps == settings.Sweeps)
				require.Equal(t, m.energy(run.State), run.Energy)
				require.NotZero(t, run.Staleness.Count)
			}
		})
	})
}

// A partition publishes a long range in several deltas, and a long order takes several windows.
func TestLargeNetsGiveTheSameBitsOnAnySplit(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 2})
	r := rand.New(rand.NewPCG(3, 4))
	ring := client.NewNet{Spec: &client.NetSpec{Neurons: 40_000, Weights: &pb.NetSpec_Given{Given: &pb.Given{}}}}
	var entries []client.Entry
	for i := range ring.Spec.Neurons {
		entries = append(entries, client.Entry{Row: i, Column: (i*7919 + 1) % 20_000, Weight: r.NormFloat64()},
			client.Entry{Row: i, Column: 20_000 + (i*31)%20_000, Weight: r.NormFloat64()})
	}
	ring.Entries = slices.Values(entries)
	patterns := func(neurons uint32, layout pb.Layout) client.NewNet {
		return client.NewNet{Spec: &client.NetSpec{Neurons: neurons, Layout: layout, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Hebb, Random: 9}}}}
	}
	for _, net := range []client.NewNet{ring, patterns(4200, pb.Layout_LAYOUT_DENSE), patterns(530_001, pb.Layout_LAYOUT_FACTORED)} {
		create(t, c, net)
		for _, schedule := range []pb.Schedule{client.Sequential, client.Shuffled, client.Synchronous} {
			request := client.Recall{Settings: &client.RecallSettings{Schedule: schedule, Sweeps: 2}, Execution: &client.Execution{Partitions: 1}}
			if net.Spec.GetMemory() != nil {
				request.Stored, request.First, request.Flip = true, 1, 0.1
			}
			whole := recall(t, c, request)[0]
			request.Execution.Partitions = 2
			split := recall(t, c, request)[0]
			require.Zero(t, whole.State.Distance(split.State))
			require.Equal(t, []any{whole.Flips, whole.Energy}, []any{split.Flips, split.Energy})
			require.NotZero(t, whole.Flips)
		}
	}
}

func TestContestedWindowsShrinkAndKeepTheBits(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 3, Threads: 1})
	create(t, c, client.NewNet{Spec: &client.NetSpec{Neurons: 900, Weights: &pb.NetSpec_Gaussian{Gaussian: &pb.Gaussian{Symmetry: 1}}}})
	probes := randomStates(rand.New(rand.NewPCG(5, 6)), 32, 900, 0.5)
	for _, request := range []client.Recall{{Probes: probes}, {Repeats: 32}, {Probes: probes[:8], Repeats: 4}} {
		for _, schedule := range []pb.Schedule{client.Shuffled, client.Random} {
			run := func(partitions, window uint32) (ends []string, rounds uint64) {
				request.Net, request.Execution = "n", &client.Execution{Partitions: partitions}
				// A record keeps all runs in one batch.
				request.Settings = &client.RecallSettings{Schedule: schedule, Sweeps: 3, Window: window, Record: &pb.Record{Every: 9}}
				summary, err := c.Watch(ctx, request, client.Watcher{Run: func(run client.Run) error {
					ends = append(ends, fmt.Sprint(run.State, run.Flips, run.Energy))
					return nil
				}})
				require.NoError(t, err)
				return ends, summary.Traffic.Rounds
			}
			whole, _ := run(1, 0)
			adapted, rounds := run(3, 0)
			fixed, fewest := run(3, 900)
			require.Equal(t, whole, adapted)
			require.Equal(t, whole, fixed)
			require.Greater(t, rounds, fewest)
		}
	}
}
