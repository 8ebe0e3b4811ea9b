package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	shown, refuted                                  = pb.Finding_FINDING_SHOWN, pb.Finding_FINDING_REFUTED
	matsuoka, corollary, triangular, absoluteValues = 0, 1, 2, 3
)

// netOfRows has the given weights, in dense or sparse rows.
func netOfRows(w [][]float64, layout pb.Layout) client.NewNet {
	net := client.Matrix(w)
	net.Spec.Layout = layout
	return net
}

func stabilityOf(t require.TestingT, c *client.Client, s client.Stability) *client.StabilityReport {
	s.Net = "n"
	report, err := c.Stability(ctx, s)
	require.NoError(t, err)
	return report
}

// randomWeights has some structure that a test treats apart: loops or none, one sign or both, symmetry, small integers.
func randomWeights(r *rand.Rand, n int) [][]float64 {
	kind, density, order := r.IntN(7), []float64{0.1, 0.4, 1}[r.IntN(3)], r.Perm(n)
	w := make([][]float64, n)
	for i := range w {
		w[i] = make([]float64, n)
		for j := range w[i] {
			if r.Float64() < density {
				w[i][j] = r.NormFloat64()
			}
		}
	}
	for i := range n {
		for j := range n {
			switch {
			case kind == 0 && order[i] <= order[j]:
				w[i][j] = 0
			case kind == 1:
				w[i][j] = math.Abs(w[i][j])
			case kind == 2 && j < i:
				w[i][j] = w[j][i]
			case kind == 3 && j < i:
				w[i][j] = -w[j][i]
			case kind == 4:
				w[i][j] = math.Round(3 * w[i][j])
			}
		}
	}
	return w
}

func spectralRadius(t *testing.T, m mat.Matrix) (radius float64) {
	var eigen mat.Eigen
	require.True(t, eigen.Factorize(m, mat.EigenNone))
	for _, value := range eigen.Values(nil) {
		radius = max(radius, math.Hypot(real(value), imag(value)))
	}
	return radius
}

// loopedNeurons counts those at the end of a path that is longer than any without a loop.
func loopedNeurons(w [][]float64) (count int) {
	reached := slices.Repeat([]bool{true}, len(w))
	for range w {
		next := make([]bool, len(w))
		count = 0
		for i, row := range w {
			for j, weight := range row {
				next[i] = next[i] || weight != 0 && reached[j]
			}
			if next[i] {
				count++
			}
		}
		reached = next
	}
	return count
}

// requireWithin checks that an interval holds a value that is known to within slack, and is no wider than width.
func requireWithin(t *testing.T, want float64, got *pb.Interval, slack, width float64, name string) {
	t.Helper()
	require.True(t, got.Low <= want+slack && want-slack <= got.High && got.High-got.Low <= width, "%s is %v, not %v", name, want, got)
}

func requireMatchesLapack(t *testing.T, rows [][]float64, report *client.StabilityReport) {
	n := len(rows)
	w, sum, absolute := mat.NewDense(n, n, slices.Concat(rows...)), &mat.Dense{}, &mat.Dense{}
	sum.Add(w, w.T())
	absolute.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) }, w)
	var eigen mat.EigenSym
	var svd mat.SVD
	require.True(t, eigen.Factorize(mat.NewSymDense(n, sum.RawMatrix().Data), false) && svd.Factorize(w, mat.SVDNone))
	size := svd.Values(nil)[0]
	requireWithin(t, eigen.Values(nil)[n-1], report.LambdaMax, 1e-12*size, 1e-5*size, "lambda_max")
	requireWithin(t, size, report.Norm, 1e-12*size, 1e-4*size, "the norm")
	requireWithin(t, math.Pow(mat.Norm(sum, 2), 2), report.SumSquares, 1e-11*size*size, 0, "the sum of squares")
	requireWithin(t, float64(loopedNeurons(rows)), report.Tests[triangular].Value, 0, 0, "the looped neurons")
	if report.Tests[triangular].Finding != shown { // LAPACK is far off for a nilpotent matrix
		requireWithin(t, spectralRadius(t, absolute), report.Tests[absoluteValues].Value, 1e-6*size, math.Inf(1), "the absolute radius")
		assert.InEpsilon(t, spectralRadius(t, absolute), report.Tests[absoluteValues].Value.High, 0.01)
	}
	if size > 0 {
		sum.Sub(w, w.T())
		assert.InDelta(t, mat.Norm(sum, 2)/2/mat.Norm(w, 2), report.Asymmetry, 1e-9)
	}
	if n <= 6 {
		radius := 0.0
		for signs := range 1 << n {
			absolute.Apply(func(_, j int, v float64) float64 { return v * float64(1-2*(signs>>j&1)) }, w)
			radius = max(radius, spectralRadius(t, absolute))
		}
		requireWithin(t, radius, report.DStability.Value, 1e-3*size, math.Inf(1), "the signed radius")
		assert.GreaterOrEqual(t, report.DStability.Value.Low, 0.95*radius-1e-2*size)
	}
}

func requireSameReports(t *testing.T, want, got *client.StabilityReport) {
	want.Summary, got.Summary, want.Net, got.Net = nil, nil, nil, nil
	require.True(t, proto.Equal(want, got), "%v\n%v", want, got)
}

func TestStabilityMatchesLapackOnAnySplit(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		r := rand.New(rand.NewPCG(1, 7))
		for trial := range 24 {
			n := []int{1, 2, 3, 4, 6, 9, 40, 150}[trial%8]
			net := create(t, c, netOfRows(randomWeights(r, n), pb.Layout(1+r.IntN(2))))
			whole := stabilityOf(t, c, client.Stability{Seed: uint64(trial), Execution: &client.Execution{Partitions: 1}})
			requireMatchesLapack(t, weightsOf(t, c, net), whole)
			split := &client.Execution{Partitions: uint32(2 + r.IntN(3)), Span: uint32(r.IntN(2) * 7)}
			requireSameReports(t, whole, stabilityOf(t, c, client.Stability{Seed: uint64(trial), Execution: split}))
		}
	})
}

func TestStabilityOfFactoredRows(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 3, Loopback: true})
	report := func(neurons, patterns uint32, rule client.Rule, layout pb.Layout, partitions uint32) *client.StabilityReport {
		recipe := &client.NetSpec{
			Neurons: neurons, Layout: layout, Normalize: rule == client.Hebb,
			Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: rule, Random: patterns, Bias: 0.1}},
		}
		return stabilityOf(t, c, client.Stability{Recipe: recipe, Gain: 0.3, Execution: &client.Execution{Partitions: partitions}})
	}
	for _, net := range []struct {
		neurons, patterns uint32
		rule              client.Rule
	}{{100, 9, client.Hebb}, {2050, 0, client.Hebb}, {2050, 70, client.Hebb}, {2050, 5, client.Projection}, {2050, 2049, client.Hebb}} {
		dense := report(net.neurons, net.patterns, net.rule, pb.Layout_LAYOUT_DENSE, 2)
		factored := report(net.neurons, net.patterns, net.rule, pb.Layout_LAYOUT_FACTORED, 1)
		assert.InDelta(t, dense.LambdaMax.Low, factored.LambdaMax.Low, 1e-8)
		assert.Equal(t, dense.Stable, factored.Stable)
		assert.Equal(t, net.patterns <= 2048, factored.SumSquares.Low == factored.SumSquares.High)
		for k, test := range dense.Tests {
			requireWithin(t, test.Value.Low, factored.Tests[k].Value, 1e-7*test.Value.High, math.Inf(1), test.Name)
		}
		if net.neurons == 100 {
			requireSameReports(t, dense, factored)
		}
		requireSameReports(t, factored, report(net.neurons, net.patterns, net.rule, pb.Layout_LAYOUT_FACTORED, 3))
	}
}

// A chain's eigenvalues crowd at its ends, so that Lanczos ends well short of the largest.
func TestAnEstimateBelowTheBoundIsNoProof(t *testing.T) {
	const n = 5000
	c := start(t, embedded.Config{Nodes: 2})
	net := client.NewNet{Spec: &client.NetSpec{Neurons: n, Weights: &pb.NetSpec_Given{Given: &pb.Given{}}}}
	net.Entries = func(yield func(client.Entry) bool) {
		for i := range uint32(n) {
			if i > 0 && !yield(client.Entry{Row: i, Column: i - 1, Weight: 1}) || i < n-1 && !yield(client.Entry{Row: i, Column: i + 1, Weight: 1}) {
				return
			}
		}
	}
	create(t, c, net)
	top := 4 * math.Cos(math.Pi/(n+1))
	report := stabilityOf(t, c, client.Stability{Gain: 2 / top * (1 + 1e-9)})
	require.Less(t, report.LambdaMax.Low, report.Tests[matsuoka].Bound)
	requireWithin(t, top, report.LambdaMax, 0, 0.01, "lambda_max")
	assert.False(t, report.Stable)
	assert.Equal(t, pb.Finding_FINDING_UNSPECIFIED, report.Tests[matsuoka].Finding)
}

func TestStabilityAtAnyScale(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 2})
	for _, size := range []float64{1e-300, 1e-20, 1e20, 3e149} {
		create(t, c, netOfRows([][]float64{{0, 3 * size}, {-size, 0}}, pb.Layout_LAYOUT_DENSE))
		report := stabilityOf(t, c, client.Stability{})
		requireWithin(t, 2*size, report.LambdaMax, 1e-12*size, 1e-6*size, "lambda_max")
		requireWithin(t, math.Sqrt(3)*size, report.Tests[absoluteValues].Value, 1e-12*size, 1e-6*size, "the absolute radius")
		assert.Equal(t, size < 1, report.Stable)
		assert.Positive(t, report.SafeDt)
	}
}

func TestStabilityRefusals(t *testing.T) {
	c := start(t, embedded.Config{})
	create(t, c, netOfRows([][]float64{{0, 1}, {2, 0}}, pb.Layout_LAYOUT_DENSE))
	exponential := &client.NetSpec{Neurons: 9, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Exponential, Random: 2}}}
	for cause, request := range map[string]client.Stability{
		"the gain lies between":        {Gain: math.NaN()},
		"without decay":                {Tau: math.Inf(1)},
		"go from -1 to 2":              {TimeConstants: []float64{2, -1}},
		"go from NaN":                  {Tau: math.NaN()},
		"3 time constants for 2":       {TimeConstants: []float64{1, 1, 1}},
		"up to 500000 time constants":  {TimeConstants: make([]float64, 500_001)},
		"activation 9":                 {Activation: 9},
		"exponential rule":             {Recipe: exponential},
		"up to 4096 runs":              {Simulate: &client.SimulationSettings{Runs: 5000}},
		"dt lies between":              {Simulate: &client.SimulationSettings{Dt: -1}},
		"steps are too many":           {Simulate: &client.SimulationSettings{Steps: math.MaxUint32}},
		"is too short to simulate":     {Gain: 1e30, Simulate: &client.SimulationSettings{}},
		"5000 partitions are too many": {Execution: &client.Execution{Partitions: 5000}},
	} {
		request.Net = "n"
		_, err := c.Stability(ctx, request)
		require.ErrorContains(t, err, cause)
		assert.True(t, client.IsBadInput(err), cause)
	}
}
