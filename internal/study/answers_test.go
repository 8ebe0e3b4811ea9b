package study

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func schedules(kinds ...pb.Schedule) Schedules {
	return Schedules{Kinds: kinds, Fractions: []float64{0.5}, Delays: []int{0}}
}

func create(t *testing.T, c *client.Client, net client.NewNet) *client.Net {
	t.Helper()
	net.Replace = true
	change, err := c.Create(t.Context(), "net", net)
	require.NoError(t, err)
	return change.Net
}

func TestTheory(t *testing.T) {
	assert.InDelta(t, 0.9575, ThermalOverlap(0.5), 1e-4)
	assert.Equal(t, []float64{1, 0}, []float64{ThermalOverlap(0), ThermalOverlap(1)})
	assert.InDelta(t, 0.97, HebbOverlap(0.1379), 0.005)
	assert.True(t, math.IsNaN(HebbOverlap(0.139)))
}

func TestCapacityOfEachRule(t *testing.T) {
	c := start(t, embedded.Config{})
	s := Capacity{
		Trials: 4, Seed: 1, Rules: []client.Rule{client.Hebb, client.Storkey, client.Projection, client.Exponential},
		Neurons: []int{200}, Loads: []float64{0.03, 0.25, 0.8}, Probes: 8,
	}
	exact := run(t, c, s.Study()).results("exact")
	assert.InDeltaSlice(t, []float64{1, 0, 0, 1, 1, 0, 1, 1, 1, 1, 1, 1}, exact, 0.15)

	s.Rules, s.Loads, s.Bias = []client.Rule{client.Hebb, client.Projection}, []float64{0.05}, 0.6
	assert.Equal(t, []float64{0, 1}, run(t, c, s.Study()).results("retrieved"), "correlated patterns")

	s.Loads, s.Bias, s.Flip = []float64{0.02}, 0, 1
	assert.Equal(t, []float64{-1, -1}, run(t, c, s.Study()).results("overlap"), "a probe is compared with its own pattern")
}

func runParallel(t *testing.T, c *client.Client, s Parallel) output {
	t.Helper()
	study, err := s.Study(t.Context(), c)
	require.NoError(t, err)
	return run(t, c, study)
}

// Two neurons that copy each other agree after taking turns. If they start apart and move together, they swap for ever.
func TestParallelOnTwoNeurons(t *testing.T) {
	c := start(t, embedded.Config{})
	out := runParallel(t, c, Parallel{
		Trials: 200, Seed: 1, Net: create(t, c, client.Matrix([][]float64{{0, 1}, {1, 0}})), Partitions: []int{2, 3}, Timings: 2,
		Schedules: schedules(client.Sequential, client.Synchronous, client.Stale),
	})
	require.Len(t, out.points, 3, "three partitions of two neurons are two")
	require.Len(t, out.trials, 600)
	apart := out.results("sweeps")[0] - 1
	assert.InDelta(t, 0.5, apart, 0.15)
	assert.InDeltaSlice(t, []float64{0, apart, apart}, out.results("cycle"), 1e-12)
	assert.InDeltaSlice(t, []float64{-1, 2*apart - 1, 2*apart - 1}, out.results("energy"), 1e-12)
	assert.Equal(t, []float64{2, 2}, out.results("period")[1:])
	assert.True(t, math.IsNaN(out.results("overlap")[0]))
}

func TestParallelOnASpinGlass(t *testing.T) {
	c := start(t, embedded.Config{})
	s := Parallel{
		Trials: 20, Seed: 1, Net: create(t, c, client.NewNet{Spec: gaussian(100, 1, 1)}), Partitions: []int{3}, Timings: 2,
		Schedules: schedules(client.Random, client.Synchronous, client.Free),
	}
	out := runParallel(t, c, s)
	rose := out.results("energy_rose")
	assert.Zero(t, rose[0])
	assert.Greater(t, rose[1], 0.3)
	assert.True(t, math.IsNaN(rose[2]))
	assert.GreaterOrEqual(t, out.results("staleness")[2], 0.0)

	plain, err := c.Watch(t.Context(), client.Recall{
		Net: "net", Repeats: 20, Settings: &client.RecallSettings{Schedule: client.Synchronous, Seed: 1}, Execution: &client.Execution{Partitions: 3},
	}, client.Watcher{})
	require.NoError(t, err)
	assert.Equal(t, Estimate{float64(plain.Traffic.Rounds), 0}, out.points[1].Results.Get("rounds"), "the record's exchanges are no part of the cost")

	study, err := s.Study(t.Context(), c)
	require.NoError(t, err)
	create(t, c, client.NewNet{Spec: gaussian(100, 1, 2)})
	assert.ErrorContains(t, study.Run(t.Context(), c, out.watcher()), "was changed")
}

func TestParallelOnAMemory(t *testing.T) {
	c := start(t, embedded.Config{})
	s := Parallel{
		Trials: 7, Seed: 1, Net: create(t, c, client.NewNet{Spec: memory{client.Hebb, 300, 3, 0}.recipe(1)}), Partitions: []int{2}, Timings: 1,
		Schedules: schedules(client.Shuffled, client.Partial, client.Stale, client.Free), Flip: 0.2,
	}
	out := runParallel(t, c, s)
	assert.Len(t, out.trials, 4*7)
	assert.Equal(t, []float64{1, 1, 1, 1}, out.results("exact"))
	s.Flip = 0.8
	assert.Equal(t, []float64{-1, -1, -1, -1}, runParallel(t, c, s).results("overlap"))

	s.Net, s.RandomStarts = create(t, c, client.NewNet{Spec: memory{client.Hebb, 300, 1, 0}.recipe(1)}), true
	assert.Equal(t, 1.0, runParallel(t, c, s).results("exact")[0], "a random start ends at the pattern or its inverse")
}

// With one pattern E = -(N m^2 - 1)/2, so Boltzmann's distribution of m is a sum over the number of wrong neurons.
func TestPhaseOfOnePatternIsBoltzmanns(t *testing.T) {
	const neurons = 20
	temperatures := []float64{0.6, 1, 1.6}
	s := Phase{Common{Trials: 16, Seed: 1}, []int{neurons}, []float64{0}, temperatures, schedules(client.Sequential), 20, 500}
	for k, row := range run(t, start(t, embedded.Config{}), s.Study()).points {
		var z, first, second, fourth float64
		for wrong := range neurons + 1 {
			m := math.Abs(overlapAt(wrong, neurons))
			weight := float64(combin.Binomial(neurons, wrong)) * math.Exp(neurons*m*m/2/temperatures[k])
			z, first, second, fourth = z+weight, first+weight*m, second+weight*m*m, fourth+weight*m*m*m*m
		}
		for name, want := range map[string]float64{"overlap": first / z, "binder": 1 - fourth*z/(3*second*second)} {
			got := row.Results.Get(name).(Estimate)
			assert.InDelta(t, want, got.Value, 4*got.Error, "%s at %g", name, temperatures[k])
			assert.Less(t, got.Error, 0.02)
		}
	}
}

func TestPhaseRetrievalEndsAtOne(t *testing.T) {
	temperatures := []float64{0, 0.5, 0.8, 1.5}
	s := Phase{Common{Trials: 2, Seed: 1}, []int{2000}, []float64{0}, temperatures, schedules(client.Sequential, client.Synchronous, client.Stale), 20, 30}
	for k, row := range run(t, start(t, embedded.Config{}), s.Study()).points {
		m := ThermalOverlap(temperatures[k%len(temperatures)])
		assert.InDelta(t, m, row.Results.Number("overlap"), 0.05, row.Parameters)
		assert.InDelta(t, m*m, row.Results.Number("q"), 0.05, row.Parameters)
	}
}

func TestCyclesHaveThePeriodsOfTheirSymmetry(t *testing.T) {
	s := Cycles{Common{Trials: 5, Seed: 1}, []int{16}, []float64{-1, 0, 1}, schedules(client.Synchronous, client.Sequential), 4, 10_000}
	out := run(t, start(t, embedded.Config{}), s.Study())
	period, longest := out.results("period"), out.results("longest_period")
	assert.Equal(t, []float64{4, 4, 2, 2}, []float64{period[0], longest[0], period[2], longest[2]})
	assert.Greater(t, period[1], 4.0)
	assert.Equal(t, []float64{1, 1}, []float64{out.results("cycle")[0], out.results("fixed_point")[5]})
}

// Noise of p times the root-mean-square weight adds to the crosstalk as a load (1 + p^2) times as high would.
func TestPerturbationActsLikeLoad(t *testing.T) {
	c := start(t, embedded.Config{})
	s := Perturbation{
		Trials: 3, Seed: 1, Net: create(t, c, client.NewNet{Spec: memory{client.Hebb, 200, 4, 0}.recipe(1)}),
		Perturbations: []float64{0, 1, 10}, Dilutions: []float64{0, 1}, Flip: 0.1, Probes: 3, Sweeps: 20,
	}
	assert.Equal(t, []float64{1, 1, 0, 0, 0, 0}, run(t, c, s.Study()).results("retrieved"))
}

// In a large net the origin's exponent is gain (1 + symmetry) - 1, and Matsuoka's test passes below a gain of
// 1/sqrt(2 (1 + symmetry)).
func TestChaosBeginsBeyondTheProvenRegion(t *testing.T) {
	s := Chaos{Common{Trials: 2, Seed: 1}, []int{200}, []float64{0, 1}, []float64{0.3, 4}, &client.SimulationSettings{Runs: 2, Dt: 0.1, Steps: 1000}}
	out := run(t, start(t, embedded.Config{}), s.Study())
	for k, verdict := range []string{"stable", "unknown", "stable", "unknown"} {
		assert.Equal(t, verdict, out.points[k].Results.Get("verdict"))
	}
	assert.InDeltaSlice(t, []float64{math.Sqrt(0.5), math.Sqrt(0.5), 0.5, 0.5}, out.results("max_gain"), 0.04)
	lyapunov := out.results("lyapunov")
	assert.InDeltaSlice(t, []float64{-0.7, -0.4}, []float64{lyapunov[0], lyapunov[2]}, 0.06)
	assert.Greater(t, lyapunov[1], 0.05)
	assert.Less(t, lyapunov[3], 0.02)
	assert.Equal(t, []float64{1, 0, 1}, out.results("converged")[:3])
	assert.Equal(t, []float64{0, 1, 0, 0}, out.results("chaos"))
}
