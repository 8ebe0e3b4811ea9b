package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func evolve(t *testing.T, c *client.Client, e client.Evolve) []client.ContinuousRun {
	t.Helper()
	e.Net = "n"
	runs, err := c.Evolve(ctx, e)
	require.NoError(t, err)
	return runs
}

func normals(r *rand.Rand, rows, columns int, size float64) (values [][]float64) {
	for range rows {
		row := make([]float64, columns)
		for i := range row {
			row[i] = size * r.NormFloat64()
		}
		values = append(values, row)
	}
	return values
}

// plainEuler is the reference: it returns the final v and its energy, whose integral it takes numerically.
func plainEuler(w [][]float64, start, bias, taus []float64, s *client.EvolveSettings) (v []float64, energy float64) {
	f := map[pb.Activation]func(float64) float64{
		client.Sigmoid: func(u float64) float64 { return (1 + math.Tanh(s.Gain*u)) / 2 },
		client.Tanh:    func(u float64) float64 { return math.Tanh(s.Gain * u) },
		client.Clip:    func(u float64) float64 { return min(max(s.Gain*u, -1), 1) },
	}[s.Activation]
	u, v := slices.Clone(start), make([]float64, len(start))
	for step := range s.Steps + 1 {
		for i := range u {
			v[i] = f(u[i])
		}
		for i := 0; i < len(u) && step < s.Steps; i++ {
			u[i] += s.Dt * (floats.Dot(w[i], v) + bias[i] - u[i]/taus[i])
		}
	}
	const pieces = 2000
	for i := range u {
		integral := 0.0
		if s.Activation == client.Sigmoid { // from v = 0 to a half
			integral = -math.Ln2 / (2 * s.Gain)
		}
		for k := range pieces {
			integral += u[i] * (float64(k) + 0.5) / pieces * (f(u[i]*float64(k+1)/pieces) - f(u[i]*float64(k)/pieces))
		}
		energy += integral/taus[i] - v[i]*(floats.Dot(w[i], v)/2+bias[i])
	}
	return v, energy
}

// continuousNets has a net of every layout and type of weight.
func continuousNets(r *rand.Rand, n int) map[string]client.NewNet {
	signs, whole := normals(r, n, n, 0.3), make([][]float64, n)
	for i, row := range signs {
		for j := range row {
			row[j] = min(max(math.Round(row[j]), -1), 1)
		}
		whole[i] = slices.Clone(row)
	}
	whole[1][0] = 2
	patterns := randomStates(r, 70, n, 0.5)
	nets := map[string]client.NewNet{
		"real": client.Matrix(normals(r, n, n, 0.1)), "signs": client.Matrix(signs), "whole": client.Matrix(whole),
		"sparse": client.Matrix(whole), "hebb": memory(client.Hebb, patterns), "projection": memory(client.Projection, patterns),
	}
	nets["signs"].Spec.Layout, nets["whole"].Spec.Layout = pb.Layout_LAYOUT_DENSE, pb.Layout_LAYOUT_DENSE
	nets["sparse"].Spec.Layout, nets["hebb"].Spec.Normalize = pb.Layout_LAYOUT_SPARSE, true
	return nets
}

func TestEulerStepsEqualThePlainLoopOnAnySplit(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		const n = 131
		r := rand.New(rand.NewPCG(1, 2))
		starts, inputs, thresholds, taus := normals(r, 4, n, 1), normals(r, 4, n, 1), normals(r, 1, n, 1)[0], make([]float64, n)
		for i := range taus {
			taus[i] = []float64{0.5, 2, math.Inf(1)}[i%3]
		}
		for name, net := range continuousNets(r, n) {
			net.Thresholds = thresholds
			w := weightsOf(t, c, create(t, c, net))
			for _, activation := range []pb.Activation{client.Sigmoid, client.Tanh, client.Clip} {
				s := &client.EvolveSettings{Activation: activation, Gain: 1.3, Tau: 0.8, Dt: 0.03, Steps: 12, Tolerance: new(0.0)}
				e, own := client.Evolve{Potentials: starts, Inputs: inputs, Settings: s}, slices.Repeat([]float64{s.Tau}, n)
				if activation == client.Tanh {
					e.TimeConstants, own = taus, taus
				}
				runs := evolve(t, c, e)
				for k, run := range runs {
					v, energy := plainEuler(w, starts[k], floats.SubTo(make([]float64, n), inputs[k], thresholds), own, s)
					require.InDeltaSlice(t, v, run.V, 1e-5, "%s, %v", name, activation)
					require.InDelta(t, energy, run.GetEnergy(), 1e-3, "%s, %v", name, activation)
				}
				// A lone run streams dense rows, where a batch multiplies them in tiles.
				e.Potentials, e.Inputs, e.Execution = starts[:1], inputs[:1], &client.Execution{Partitions: 1}
				require.Equal(t, runs[0].V, evolve(t, c, e)[0].V, "%s, %v", name, activation)
			}

			noisy := &client.EvolveSettings{Dt: 0.1, Steps: 9, Temperature: 0.3, FinalTemperature: new(0.1), FinalGain: 3, Delay: new(uint32(2)), Fraction: 0.7}
			want := evolve(t, c, client.Evolve{Repeats: 3, Settings: noisy, Execution: &client.Execution{Partitions: 1}})
			for k, run := range evolve(t, c, client.Evolve{Repeats: 9, Settings: noisy, Execution: &client.Execution{Span: 1}})[:3] {
				require.Equal(t, want[k].V, run.V, name)
				require.Equal(t, want[k].GetEnergy(), run.GetEnergy(), name)
			}
		}
	})
}

func TestTheContinuousEnergyFallsAtTheDefaultStep(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 3})
	w := normals(rand.New(rand.NewPCG(3, 4)), 30, 30, 1)
	create(t, c, client.Matrix(matrix(30, func(i, j int) float64 { return w[i][j] + w[j][i] })))
	for _, activation := range []pb.Activation{client.Sigmoid, client.Tanh, client.Clip} {
		last, ends := map[uint64]float64{}, map[uint32]bool{}
		s := &client.EvolveSettings{Activation: activation, Gain: 2, RecordEvery: 1}
		_, err := c.WatchEvolve(ctx, client.Evolve{Net: "n", Repeats: 4, Settings: s}, client.EvolveWatcher{
			Sample: func(sample *client.EnergySample) error {
				if before, seen := last[sample.Run]; seen {
					require.LessOrEqual(t, sample.Energy, before+1e-4)
				}
				last[sample.Run] = sample.Energy
				return nil
			},
			Run: func(run client.ContinuousRun) error {
				require.Equal(t, client.FixedPoint, run.Outcome)
				require.Equal(t, last[run.Run], run.GetEnergy())
				ends[run.Steps] = true
				return nil
			},
		})
		require.NoError(t, err)
		require.Greater(t, len(ends), 1, "each run ends at a step of its own")
	}
}

func TestContinuousOutcomes(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 2})
	outcome := func(u []float64, s *client.EvolveSettings) pb.Outcome {
		run := evolve(t, c, client.Evolve{Potentials: [][]float64{u}, Settings: s})[0]
		require.False(t, slices.ContainsFunc(run.V, func(v float32) bool { return math.IsNaN(float64(v)) }))
		return run.Outcome
	}
	create(t, c, client.Matrix([][]float64{{0, 5}, {-5, 0}}))
	require.Equal(t, client.FixedPoint, outcome([]float64{1, 0}, nil))
	require.Equal(t, client.Limit, outcome([]float64{1, 0}, &client.EvolveSettings{Dt: 0.1, Steps: 2000}), "steps circle where the flow converges")
	require.Equal(t, client.Diverged, outcome([]float64{1, 0}, &client.EvolveSettings{Dt: 3}))
	require.Equal(t, client.Diverged, outcome([]float64{1e100, 0}, nil))

	create(t, c, client.Matrix([][]float64{{0, 0}, {0, 0}}))
	run := evolve(t, c, client.Evolve{Potentials: [][]float64{{50, -50}}, Settings: &client.EvolveSettings{Activation: client.Clip, Dt: 0.1}})[0]
	require.InDeltaSlice(t, []float32{0, 0}, run.V, 1e-3, "a saturated neuron that is on its way back is not at rest")
}

func TestADelayCanUndoConvergence(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 2})
	unsettled := func(w [][]float64, delay uint32, fraction float64) (n int) {
		create(t, c, client.Matrix(w))
		s := &client.EvolveSettings{Delay: &delay, Fraction: fraction, Steps: 1000}
		for _, run := range evolve(t, c, client.Evolve{Potentials: [][]float64{{0.1, 0.2}}, Repeats: 48, Settings: s}) {
			if run.Outcome != client.FixedPoint {
				n++
			}
		}
		return n
	}
	w := [][]float64{{0.6, 0.6}, {0.6, -0.6}}
	require.Zero(t, unsettled(w, 0, 1))
	require.Positive(t, unsettled(w, 1, 1))
	require.Zero(t, unsettled([][]float64{{0.4, 0.4}, {0.4, -0.4}}, 3, 0.5), "the spectral radius of |T| is below 1")
}

func TestTheGaussianMachineIsCloseToBoltzmanns(t *testing.T) {
	c := start(t, embedded.Config{})
	const n, input, temperature = 20_000, 0.5, 1.0
	net := client.Memory(n, client.Hebb, nil)
	net.Input = slices.Repeat([]float64{input}, n)
	create(t, c, net)
	s := &client.EvolveSettings{Activation: client.Sigmoid, Gain: 1e6, Dt: 1, Steps: 2, Temperature: temperature}
	on := 0.0
	for _, v := range evolve(t, c, client.Evolve{Settings: s})[0].V {
		on += float64(v) / n
	}
	require.InDelta(t, 1/(1+math.Exp(-input/temperature)), on, 0.015)
}

func TestDongsWeightsAreSymmetricOnAnySplit(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		net := memory(client.Dong, states("1100110011", "1010101010"))
		net.Spec.GetMemory().Dong = &pb.Dong{Steps: 400, B: 20}
		w := weightsOf(t, c, create(t, c, net))
		require.Equal(t, w, matrix(10, func(i, j int) float64 { return w[j][i] }))
		require.Equal(t, []float64{0, -1, 1}, []float64{w[0][0], w[0][3], w[0][4]})
		net.Partitions = 1
		require.Equal(t, w, weightsOf(t, c, create(t, c, net)))
	})
}
