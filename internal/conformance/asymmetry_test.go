package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func fewRuns(runs, steps uint32) *client.SimulationSettings {
	return &client.SimulationSettings{Runs: runs, Steps: steps}
}

func TestTheTestsNeedTheSlopeAndTau(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		net := netOfRows([][]float64{{0, 0.5}, {0.5, 0}}, pb.Layout_LAYOUT_DENSE)
		net.Input = []float64{-0.25, -0.25}
		create(t, c, net)
		report := stabilityOf(t, c, client.Stability{Activation: client.Sigmoid, Gain: 50, Simulate: fewRuns(16, 400)})
		require.Less(t, report.LambdaMax.High, 2.0, "Matsuoka's test as it is often quoted")
		require.Less(t, report.SumSquares.High, 4.0, "its corollary as it is often quoted")
		assert.False(t, report.Stable)
		assert.InEpsilon(t, 4, report.MaxGain, 1e-9)
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_SEVERAL_EQUILIBRIA, report.Simulation.Behaviour)
		assert.EqualValues(t, 2, report.Simulation.Equilibria)

		assert.True(t, stabilityOf(t, c, client.Stability{Activation: client.Sigmoid, Gain: 3.99}).Stable)
		assert.True(t, stabilityOf(t, c, client.Stability{Gain: 1.99}).Stable)
		assert.False(t, stabilityOf(t, c, client.Stability{Gain: 2}).Stable, "a tie")
		assert.False(t, stabilityOf(t, c, client.Stability{Tau: 3}).Stable)
		assert.False(t, stabilityOf(t, c, client.Stability{TimeConstants: []float64{1.5, 3}}).Stable)
	})
}

func TestEulerStepsCircleWhereTheFlowConverges(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		create(t, c, netOfRows([][]float64{{0, 5}, {-5, 0}}, pb.Layout_LAYOUT_DENSE))
		report := stabilityOf(t, c, client.Stability{Simulate: &client.SimulationSettings{Runs: 4, Dt: 1.0 / 26, Steps: 800}})
		assert.Equal(t, shown, report.Tests[matsuoka].Finding)
		assert.Equal(t, shown, report.Tests[corollary].Finding)
		assert.True(t, math.IsInf(report.MaxGain, 1))
		assert.InEpsilon(t, 1.0/26, report.SafeDt, 1e-6)
		assert.Equal(t, []float64{1, -1}, []float64{report.Asymmetry, report.Symmetry})
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM, report.Simulation.Behaviour)

		circling := stabilityOf(t, c, client.Stability{Simulate: &client.SimulationSettings{Runs: 4, Dt: 2.5 / 26, Steps: 800}}).Simulation
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_CYCLE, circling.Behaviour)
		assert.Zero(t, circling.Converged)
		wild := stabilityOf(t, c, client.Stability{Simulate: &client.SimulationSettings{Runs: 2, Dt: 9, Steps: 100}}).Simulation
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_DIVERGED, wild.Behaviour)
	})
}

func TestTriangularWeightsAreStableAtAnyGain(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		create(t, c, netOfRows([][]float64{{0, 0, 50}, {-7, 0, 9}, {0, 0, 0}}, pb.Layout_LAYOUT_SPARSE))
		report := stabilityOf(t, c, client.Stability{Gain: 9})
		assert.Equal(t, refuted, report.Tests[matsuoka].Finding)
		assert.Equal(t, []pb.Finding{shown, shown, shown}, []pb.Finding{report.Tests[triangular].Finding, report.DStability.Finding, report.TakedaGoodman.Finding})
		assert.True(t, report.Stable && math.IsInf(report.MaxGain, 1))
	})
}

func TestOneSignMatrixRefutesDStability(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		// Both matrices are nilpotent. In the second no pair of neurons gives the answer away.
		for _, w := range [][][]float64{{{1, -1}, {1, -1}}, {{0.4, 0.4, -0.8}, {0.4, 0.4, -0.8}, {0.4, 0.4, -0.8}}} {
			create(t, c, netOfRows(w, pb.Layout_LAYOUT_DENSE))
			assert.Equal(t, refuted, stabilityOf(t, c, client.Stability{}).DStability.Finding)
		}
	})
}

func TestDStabilityDoesNotSurviveDelays(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		create(t, c, netOfRows([][]float64{{0.6, 0.6}, {0.6, -0.6}}, pb.Layout_LAYOUT_DENSE))
		restless := func(gain float64, delay uint32) (count int) {
			settings := &client.EvolveSettings{Gain: gain, Delay: &delay, Steps: 400}
			runs, err := c.Evolve(ctx, client.Evolve{Net: "n", Potentials: [][]float64{{0.1, 0.2}}, Repeats: 48, Settings: settings})
			require.NoError(t, err)
			for _, run := range runs {
				if run.Outcome != client.FixedPoint {
					count++
				}
			}
			return count
		}
		report := stabilityOf(t, c, client.Stability{})
		assert.Equal(t, []pb.Finding{shown, refuted}, []pb.Finding{report.DStability.Finding, report.TakedaGoodman.Finding})
		assert.Zero(t, restless(1, 0))
		assert.Positive(t, restless(1, 1))

		assert.Equal(t, shown, stabilityOf(t, c, client.Stability{Gain: 0.7}).TakedaGoodman.Finding)
		assert.Zero(t, restless(0.7, 1))
		leaky := stabilityOf(t, c, client.Stability{Gain: 0.5, TimeConstants: []float64{0.6, 1}}).TakedaGoodman
		assert.InDelta(t, 2.0/3+0.6, leaky.Value.High, 1e-9)
		assert.Equal(t, pb.Finding_FINDING_UNSPECIFIED, leaky.Finding)
	})
}

// restingState follows the flow with a plain float64 loop, and returns nil if it does not come to rest.
func restingState(w [][]float64, input, u []float64, s client.Stability, report *client.StabilityReport) []float64 {
	v, dt, steps := make([]float64, len(u)), report.SafeDt, 20_000
	if report.Stable { // near its limit the safe step is very short
		steps = int(5000 * s.Tau / dt)
	}
	for range steps {
		for j := range v {
			switch v[j] = math.Tanh(s.Gain * u[j]); s.Activation {
			case client.Sigmoid:
				v[j] = (1 + v[j]) / 2
			case client.Clip:
				v[j] = max(-1, min(s.Gain*u[j], 1))
			}
		}
		fastest := 0.0
		for i, row := range w {
			drift := input[i] - u[i]/s.Tau
			for j, weight := range row {
				drift += weight * v[j]
			}
			u[i], fastest = u[i]+dt*drift, max(fastest, math.Abs(drift))
		}
		if fastest < 1e-9 {
			return v
		}
	}
	return nil
}

func TestNoStableNetHasTwoAttractors(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		r, several := rand.New(rand.NewPCG(2, 7)), 0
		for range 40 {
			n := 2 + r.IntN(6)
			w := randomWeights(r, n)
			s := client.Stability{Activation: pb.Activation(1 + r.IntN(3)), Tau: math.Exp(r.NormFloat64()), Seed: r.Uint64()}
			net := netOfRows(w, pb.Layout(1+r.IntN(2)))
			net.Input = make([]float64, n)
			for i, row := range w { // near the input that centres the activation, where a second attractor comes first
				net.Input[i] = 0.01 * r.NormFloat64()
				for _, weight := range row {
					if s.Activation == client.Sigmoid {
						net.Input[i] -= weight / 2
					}
				}
			}
			create(t, c, net)
			limit := stabilityOf(t, c, s).MaxGain
			attractors := func(gain float64) (report *client.StabilityReport, one bool) {
				s.Gain = gain
				report, one = stabilityOf(t, c, s), true
				var first []float64
				for run := 0; run < 8 && one; run++ {
					u := make([]float64, n)
					for i := range u {
						u[i] = 3 * s.Tau * r.NormFloat64()
					}
					v := restingState(w, net.Input, u, s, report)
					if one = v != nil; run == 0 {
						first = v
					}
					for i := 0; i < n && one; i++ {
						one = math.Abs(v[i]-first[i]) < 1e-4
					}
				}
				return report, one
			}
			report, one := attractors(min(0.98*limit, 10))
			require.True(t, report.Stable && one, "%v with %+v", w, s)
			if limit < 10 {
				report, one = attractors(1.5 * limit)
				require.False(t, report.Stable, "%v with %+v", w, s)
				if !one {
					several++
				}
			}
		}
		assert.Greater(t, several, 5, "past the limit the search does find nets without one attractor")
	})
}

func gaussian(neurons uint32, symmetry float64) *client.NetSpec {
	return &client.NetSpec{Neurons: neurons, Seed: 3, Weights: &pb.NetSpec_Gaussian{Gaussian: &pb.Gaussian{Symmetry: symmetry}}}
}

func TestOnsetOfChaos(t *testing.T) {
	c := start(t, embedded.Config{})
	simulate := func(symmetry, gain float64) *pb.Simulation {
		return stabilityOf(t, c, client.Stability{Recipe: gaussian(200, symmetry), Gain: gain, Simulate: fewRuns(2, 0)}).Simulation
	}
	calm, wild, glass := simulate(0, 0.5), simulate(0, 3), simulate(1, 3)
	assert.Equal(t, pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM, calm.Behaviour)
	assert.InDelta(t, -0.5, calm.Lyapunov, 0.08)
	assert.Equal(t, pb.Behaviour_BEHAVIOUR_CHAOS, wild.Behaviour)
	assert.Greater(t, wild.Lyapunov, 0.05)
	assert.Equal(t, []float64{1, 0}, []float64{calm.Converged, wild.Converged})
	assert.Equal(t, pb.Behaviour_BEHAVIOUR_SEVERAL_EQUILIBRIA, glass.Behaviour)
	assert.Negative(t, glass.Lyapunov)
	assert.InDelta(t, -1, simulate(-1, 3).Lyapunov, 0.1, "antisymmetric weights only turn, and leave the decay")
}

func TestSimulatedExponents(t *testing.T) {
	c := start(t, embedded.Config{})
	// At the origin each neuron closes in at 1/tau - gain w, and the slowest sets the exponent of the Euler steps.
	create(t, c, netOfRows([][]float64{{0.2, 0}, {0, -3}}, pb.Layout_LAYOUT_DENSE))
	for rate, s := range map[float64]client.Stability{0.8: {}, 9.6: {Tau: 0.1, Gain: 2}, 0.3: {TimeConstants: []float64{2, 1}}} {
		s.Simulate = fewRuns(40, 0)
		got := stabilityOf(t, c, s).Simulation
		assert.InEpsilon(t, math.Log(1-rate*got.Settings.Dt)/got.Settings.Dt, got.Lyapunov, 1e-3)
		assert.Len(t, got.Runs, 40)
	}
	// Time and potentials may be in any unit.
	held := netOfRows([][]float64{{0.3, 1}, {-0.7, 0.1}}, pb.Layout_LAYOUT_DENSE)
	held.Input = []float64{0.37, -0.21}
	create(t, c, held)
	for _, tau := range []float64{1e-6, 1e6} {
		got := stabilityOf(t, c, client.Stability{Tau: tau, Gain: 1 / tau, Simulate: fewRuns(4, 0)}).Simulation
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_ONE_EQUILIBRIUM, got.Behaviour)
	}
	// The origin is an unstable focus, so the flow itself has a limit cycle.
	create(t, c, netOfRows([][]float64{{1.5, 1}, {-1, 1.5}}, pb.Layout_LAYOUT_DENSE))
	got := stabilityOf(t, c, client.Stability{Simulate: fewRuns(4, 0)}).Simulation
	assert.Equal(t, pb.Behaviour_BEHAVIOUR_CYCLE, got.Behaviour)
	assert.InDelta(t, 0, got.Lyapunov, 0.01)
	for _, steps := range []uint32{1, 2, 3, 50} {
		got = stabilityOf(t, c, client.Stability{Simulate: fewRuns(1, steps)}).Simulation
		assert.Equal(t, pb.Behaviour_BEHAVIOUR_UNSPECIFIED, got.Behaviour, "too short to tell")
	}
}

func TestSimulationIgnoresTheSplit(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		on := func(partitions uint32) *client.StabilityReport {
			execution := &client.Execution{Partitions: partitions}
			return stabilityOf(t, c, client.Stability{Recipe: gaussian(131, 0.2), Gain: 3, Simulate: fewRuns(3, 200), Execution: execution})
		}
		requireSameReports(t, on(1), on(5))
	})
}

func TestAsymmetricNetsAreAsAsked(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		const n = 160
		for _, symmetry := range []float64{-1, -0.5, 0, 0.7, 1} {
			report := stabilityOf(t, c, client.Stability{Recipe: gaussian(n, symmetry)})
			assert.InDelta(t, symmetry, report.Symmetry, 0.03)
			assert.InDelta(t, 2*(1+symmetry), report.SumSquares.High/n, 0.15)
			assert.InDelta(t, 2*math.Sqrt(2*(1+symmetry)), report.LambdaMax.Low, 0.2, "the edge of the semicircle")
		}
		// Noise of size p leaves w_ij and w_ji a correlation of 1/(1 + p^2), and cutting a share d leaves 1 - d.
		create(t, c, client.NewNet{Spec: &client.NetSpec{Neurons: n, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Hebb, Random: 9}}}})
		for _, flaws := range [][2]float64{{0, 0}, {0.5, 0}, {0, 0.3}, {1, 0.5}} {
			recipe := &client.NetSpec{Weights: &pb.NetSpec_Derived{Derived: &pb.Derived{Source: "n", Perturb: flaws[0], Dilute: flaws[1]}}}
			report := stabilityOf(t, c, client.Stability{Recipe: recipe})
			assert.InDelta(t, (1-flaws[1])/(1+flaws[0]*flaws[0]), report.Symmetry, 0.03)
			assert.Equal(t, flaws == [2]float64{}, report.Net.Symmetric)
		}
	})
}
