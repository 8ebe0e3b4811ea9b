package conformance

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// terms is a quadratic model.
type terms struct {
	linear []float64
	pairs  []client.Entry
}

func randomTerms(r *rand.Rand, n int, density float64, draw func() float64) terms {
	m := terms{linear: make([]float64, n)}
	for i := range uint32(n) {
		m.linear[i] = draw()
		for j := range i {
			if r.Float64() < density {
				m.pairs = append(m.pairs, client.Entry{Row: i, Column: j, Weight: draw()})
			}
		}
	}
	return m
}

func (m terms) ising() client.Problem { return client.Ising(m.linear, m.pairs, false) }

func (m terms) sum(x []int32) (sum float64) {
	for i, term := range m.linear {
		sum += term * float64(x[i])
	}
	for _, p := range m.pairs {
		sum += p.Weight * float64(x[p.Row]*x[p.Column])
	}
	return sum
}

func (m terms) cut(x []int32) (sum float64) {
	for _, p := range m.pairs {
		sum += p.Weight * float64(x[p.Row]^x[p.Column])
	}
	return sum
}

// enumerate returns the least and the largest value over all states.
func enumerate(n int, off int32, value func([]int32) float64) (least, largest float64) {
	least, largest = math.Inf(1), math.Inf(-1)
	x := make([]int32, n)
	for state := range int32(1) << n {
		for i := range x {
			x[i] = off + (1-off)*(state>>i&1)
		}
		least, largest = min(least, value(x)), max(largest, value(x))
	}
	return least, largest
}

func anneal(t *testing.T, c *client.Client, p client.Problem, settings *client.SolveSettings, partitions uint32) *client.Solved {
	t.Helper()
	solved, err := c.Solve(ctx, client.Solve{Problem: p, Settings: settings, Execution: &client.Execution{Partitions: partitions}})
	require.NoError(t, err)
	require.NotNil(t, solved.Best)
	return solved
}

func objectivesOf(solved *client.Solved) (objectives []float64) {
	for _, run := range solved.Runs {
		objectives = append(objectives, run.Objective)
	}
	return objectives
}

// The smallest models have one variable, no couplings, or only zeros. The scales would overflow an int64 sum or
// vanish in a float32.
func TestAnnealFindsTheOptimumOfSmallModels(t *testing.T) {
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(1, 1))
	for name, draw := range map[string]func() float64{
		"zeros":   func() float64 { return 0 },
		"integer": func() float64 { return float64(r.IntN(7) - 3) },
		"wide":    func() float64 { return float64(r.IntN(2e6) - 1e6) },
		"past 64": func() float64 { return float64(r.Int64()) - 0x1p62 },
		"real":    r.NormFloat64,
		"tiny":    func() float64 { return 1e-300 * r.NormFloat64() },
		"huge":    func() float64 { return 1e148 * r.NormFloat64() },
		"mixed":   func() float64 { return r.NormFloat64() * math.Pow(1000, float64(r.IntN(4))) },
	} {
		for _, shape := range []struct{ n, density float64 }{{1, 0}, {4, 0}, {2, 1}, {10, 0.6}} {
			*r = *rand.New(rand.NewPCG(uint64(len(name)), uint64(shape.n)))
			n := int(shape.n)
			m := randomTerms(r, n, shape.density, draw)
			check := func(form string, p client.Problem, value func([]int32) float64, want float64) {
				solved := anneal(t, c, p, &client.SolveSettings{Runs: 64, Steps: 100}, 0)
				require.Len(t, solved.Solution, n)
				assert.Equal(t, want, value(solved.Solution), "%s %s of %d", name, form, n)
				assert.InDelta(t, want, solved.Best.Objective, 1e-13*math.Abs(want), "%s %s of %d", name, form, n)
			}
			least, largest := enumerate(n, 0, m.sum)
			check("least qubo", client.Qubo(m.linear, m.pairs, false), m.sum, least)
			check("largest qubo", client.Qubo(m.linear, m.pairs, true), m.sum, largest)
			least, _ = enumerate(n, -1, m.sum)
			check("ising", m.ising(), m.sum, least)
			_, largest = enumerate(n, 0, m.cut)
			check("cut", client.MaxCut(uint32(n), m.pairs), m.cut, largest)
		}
	}
}

func TestAnnealSettlesSmallTermsBesideLargeOnes(t *testing.T) {
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(2, 2))
	m := randomTerms(r, 14, 1, r.NormFloat64)
	want, _ := enumerate(14, -1, m.sum)
	both := terms{append(slices.Clone(m.linear), 0, 0), append(slices.Clone(m.pairs), client.Entry{Row: 14, Column: 15, Weight: 1e9})}
	solved := anneal(t, c, both.ising(), nil, 0)
	assert.Equal(t, want, m.sum(solved.Solution))
	assert.Zero(t, solved.Attempt.Cooling.LostCouplings)

	both.pairs[len(m.pairs)].Weight = 1e30
	assert.EqualValues(t, len(m.pairs), anneal(t, c, both.ising(), nil, 0).Attempt.Cooling.LostCouplings)
}

func TestAnnealFindsTheHeaviestIndependentSet(t *testing.T) {
	const n = 14
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(3, 3))
	for _, draw := range []func() float64{
		func() float64 { return 1 },
		func() float64 { return float64(r.IntN(9) - 2) },
		func() float64 { return 1e-9 * r.ExpFloat64() },
	} {
		for _, complement := range []bool{false, true} {
			m := randomTerms(r, n, 0.4, draw)
			worth := func(x []int32) float64 {
				size, within := 0, 0
				for _, on := range x {
					size += int(on)
				}
				for _, p := range m.pairs {
					within += int(x[p.Row] * x[p.Column])
				}
				if complement && within != size*(size-1)/2 || !complement && within != 0 {
					return math.Inf(-1)
				}
				return terms{linear: m.linear}.sum(x)
			}
			_, want := enumerate(n, 0, worth)
			solved := anneal(t, c, client.IndependentSet(&pb.IndependentSet{Vertices: n, Complement: complement}, m.pairs, m.linear), nil, 0)
			x := make([]int32, n)
			for _, vertex := range solved.Solution {
				x[vertex-1] = 1
			}
			assert.Equal(t, want, worth(x))
			assert.InDelta(t, want, solved.Best.Objective, 1e-13*want)
			assert.False(t, slices.ContainsFunc(solved.Runs, func(run *client.SolveRun) bool { return !run.Valid }))
		}
	}
}

// Each model takes another arithmetic or layout: int16, int32 and float64 lanes, and dense rows of both kinds.
func TestAnnealedRunsDependOnTheirNumberAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	small := func() float64 { return float64(r.IntN(7) - 3) }
	models := []terms{
		randomTerms(r, 301, 0.03, small), randomTerms(r, 301, 0.03, func() float64 { return float64(r.IntN(2e5) - 1e5) }),
		randomTerms(r, 301, 0.03, r.NormFloat64), randomTerms(r, 620, 1, small), randomTerms(r, 520, 1, r.NormFloat64),
	}
	one := start(t, embedded.Config{Threads: 1})
	var want []*client.Solved
	for _, m := range models {
		solved := anneal(t, one, m.ising(), &client.SolveSettings{Runs: 70, Steps: 10, Seed: 5}, 0)
		want = append(want, solved)
		objectives := objectivesOf(solved)
		assert.Equal(t, slices.Min(objectives), solved.Best.Objective)
		assert.InEpsilon(t, m.sum(solved.Solution), solved.Best.Objective, 1e-12)
		assert.Greater(t, len(slices.Compact(slices.Sorted(slices.Values(objectives)))), 20, "the runs differ")
		assert.NotEqual(t, objectives[:6], objectives[64:], "and so do the batches")
		assert.Equal(t, objectives[:9], objectivesOf(anneal(t, one, m.ising(), &client.SolveSettings{Runs: 9, Steps: 10, Seed: 5}, 0)))
		assert.NotEqual(t, objectives[:9], objectivesOf(anneal(t, one, m.ising(), &client.SolveSettings{Runs: 9, Steps: 10, Seed: 6}, 0)))
	}
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		for k, m := range models {
			for _, partitions := range []uint32{0, 3} {
				got := anneal(t, c, m.ising(), &client.SolveSettings{Runs: 70, Steps: 10, Seed: 5}, partitions)
				assert.Equal(t, objectivesOf(want[k]), objectivesOf(got), "model %d on %d partitions", k, partitions)
				assert.Equal(t, want[k].Solution, got.Solution)
			}
		}
	})
}

// The ground state of such a glass is near -0.76 n^1.5, and a quench ends near -0.66 n^1.5.
func TestDenseRowsAnneal(t *testing.T) {
	const n = 520
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(5, 5))
	for _, draw := range []func() float64{r.NormFloat64, func() float64 { return float64(2*r.IntN(2) - 1) }} {
		m := randomTerms(r, n, 1, draw)
		cooled := anneal(t, c, m.ising(), &client.SolveSettings{Runs: 4, Steps: 300}, 0)
		quenched := anneal(t, c, m.ising(), &client.SolveSettings{Runs: 4, Steps: 300, Temperature: new(0.0)}, 0)
		assert.Less(t, slices.Max(objectivesOf(cooled)), min(quenched.Best.Objective, -0.725*math.Pow(n, 1.5)))
	}
}

func TestALongRingIsCut(t *testing.T) {
	const n = 400
	var edges []client.Entry
	for i := range uint32(n) {
		edges = append(edges, client.Entry{Row: i, Column: (i + 1) % n, Weight: 1})
	}
	assert.EqualValues(t, n, anneal(t, start(t, embedded.Config{}), client.MaxCut(n, edges), nil, 0).Best.Objective)
}

// As a matrix of bytes, this graph of separate squares would take 17 GB.
func TestASparseModelStaysSparse(t *testing.T) {
	const n = 1 << 17
	var edges []client.Entry
	for i := range uint32(n) {
		for _, bit := range []uint32{1, 2} {
			if i&bit == 0 {
				edges = append(edges, client.Entry{Row: i, Column: i | bit, Weight: float64(bit)})
			}
		}
	}
	c := start(t, embedded.Config{Nodes: 2, Memory: 128 << 20})
	solved := anneal(t, c, client.MaxCut(n, edges), &client.SolveSettings{Runs: 2, Steps: 40}, 2)
	assert.Greater(t, solved.Best.Objective, 0.99*3*n/2)
	assert.Less(t, solved.Summary.Traffic.Bytes, uint64(16*n), "no edge crosses, so only the first states travel")
}

func TestATimedAnnealCanBeRepeated(t *testing.T) {
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(6, 6))
	m := randomTerms(r, 60, 0.1, r.NormFloat64)
	want := anneal(t, c, m.ising(), &client.SolveSettings{Steps: 1}, 0).Best.Objective
	timed := anneal(t, c, m.ising(), &client.SolveSettings{TimeLimit: durationpb.New(time.Hour), Target: &want}, 0)
	assert.LessOrEqual(t, timed.Best.Objective, want)
	assert.Zero(t, len(timed.Runs)%64, "the batch that reaches the target is reported whole")
	again := anneal(t, c, m.ising(), &client.SolveSettings{Runs: uint32(len(timed.Runs)), Steps: timed.Attempt.Steps}, 0)
	assert.Equal(t, objectivesOf(timed), objectivesOf(again))
	assert.Equal(t, timed.Solution, again.Solution)
}

func TestAnInterruptedAnnealHasAnAnswer(t *testing.T) {
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(7, 7))
	m := randomTerms(r, 30, 0.2, r.NormFloat64)
	interrupted, cancel := context.WithCancel(ctx)
	defer cancel()
	solved, err := c.Solve(interrupted, client.Solve{
		Problem: m.ising(), Settings: &client.SolveSettings{Steps: 1 << 26},
		Progress: func(now *client.Solved) {
			if now.Best != nil {
				cancel()
			}
		},
	})
	require.Error(t, err)
	require.NotNil(t, solved.Best)
	assert.True(t, solved.Attempt.Preview)
	assert.InEpsilon(t, m.sum(solved.Solution), solved.Best.Objective, 1e-12)
}

func TestBadModelsAreRefused(t *testing.T) {
	c, two := start(t, embedded.Config{}), []float64{1, 1}
	pair := func(i, j uint32, weight float64) []client.Entry {
		return []client.Entry{{Row: i, Column: j, Weight: weight}}
	}
	for _, bad := range []struct {
		problem  client.Problem
		settings *client.SolveSettings
		cause    string
	}{
		{client.Qubo(nil, nil, false), nil, "variables, not 0"},
		{client.MaxCut(1<<31, nil), nil, fmt.Sprint("variables, not ", 1<<31)},
		{client.Qubo(two, pair(0, 2, 1), false), nil, "does not join"},
		{client.Ising(two, pair(1, 1, 1), false), nil, "does not join"},
		{client.MaxCut(2, pair(0, 1, 1e308)), nil, "scale it down"},
		{client.MaxCut(2, pair(0, 1, math.NaN())), nil, "NaN"},
		{client.Qubo([]float64{math.Inf(1)}, nil, false), nil, "Inf"},
		{client.MaxCut(2, nil), &client.SolveSettings{Temperature: new(1.0), FinalTemperature: new(2.0)}, "annealing cools"},
		{client.MaxCut(2, nil), &client.SolveSettings{Temperature: new(math.NaN())}, "a temperature lies"},
		{client.MaxCut(2, nil), &client.SolveSettings{Coefficients: two}, "no coefficients"},
		{client.MaxCut(2, nil), &client.SolveSettings{Gain: 2}, "no tolerance, gain or dt"},
		{client.IndependentSet(&pb.IndependentSet{Vertices: 2}, nil, nil), &client.SolveSettings{Coefficients: []float64{0}}, "above 0"},
	} {
		_, err := c.Solve(ctx, client.Solve{Problem: bad.problem, Settings: bad.settings})
		assert.ErrorContains(t, err, bad.cause)
	}
}
