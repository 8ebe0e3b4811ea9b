package conformance

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/combin"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func solveWith(t *testing.T, c *client.Client, p client.Problem, s *client.SolveSettings) *client.Solved {
	t.Helper()
	solved, err := c.Solve(ctx, client.Solve{Problem: p, Settings: s})
	require.NoError(t, err)
	return solved
}

func validRuns(solved *client.Solved) int {
	return len(slices.DeleteFunc(slices.Clone(solved.Runs), func(run *client.SolveRun) bool { return !run.Valid }))
}

// randomCities returns options with places in a square of the given side, and the distances.
func randomCities(seed uint64, n int, side float64, method pb.TspMethod) (*client.TspOptions, []float64) {
	r, options := rand.New(rand.NewPCG(seed, 0)), &client.TspOptions{Method: method}
	for range n {
		options.X, options.Y = append(options.X, side*r.Float64()), append(options.Y, side*r.Float64())
	}
	return options, slices.Concat(matrix(n, func(i, j int) float64 { return math.Hypot(options.X[i]-options.X[j], options.Y[i]-options.Y[j]) })...)
}

func cityProblem(seed uint64, n int, method pb.TspMethod) client.Problem {
	options, distances := randomCities(seed, n, 1, method)
	return client.Tsp(distances, options)
}

// leastOver is the least cost of an ordered choice of k out of n.
func leastOver(n, k int, cost func(chosen []int) float64) float64 {
	least := math.Inf(1)
	for _, chosen := range combin.Permutations(n, k) {
		least = min(least, cost(chosen))
	}
	return least
}

func indicesOf(solution []int32) (indices []int) {
	for _, number := range solution {
		indices = append(indices, int(number)-1)
	}
	return indices
}

func TestSmallAndOddToursAreWithinAPercentOfTheShortest(t *testing.T) {
	c := start(t, embedded.Config{})
	instances := map[string][]float64{"one": {0}, "two": {0, 3, 4, 0}, "all in one place": make([]float64, 25)}
	for name, side := range map[string]float64{"huge": 1e100, "tiny": 1e-100} {
		_, instances[name] = randomCities(1, 7, side, 0)
	}
	_, instances["three"] = randomCities(2, 3, 1, 0)
	instances["repeated"] = slices.Concat(matrix(6, func(i, j int) float64 { return instances["three"][i%3*3+j%3] })...)
	instances["asymmetric and negative"] = slices.Concat(normals(rand.New(rand.NewPCG(1, 1)), 6, 6, 10)...)
	for name, d := range instances {
		n := int(math.Sqrt(float64(len(d))))
		length := func(tour []int) (sum float64) {
			for i, city := range tour {
				sum += d[city*n+tour[(i+1)%n]]
			}
			return sum
		}
		solved, want := solveWith(t, c, client.Tsp(d, nil), &client.SolveSettings{Runs: 16}), leastOver(n, n, length)
		require.Equal(t, 16, validRuns(solved), name)
		require.InDelta(t, want, solved.Best.Objective, 0.01*math.Abs(want), name)
		require.InDelta(t, solved.Best.Objective, length(indicesOf(solved.Solution)), 1e-12*math.Abs(want), name)
	}
}

func TestParkFindsToursOfTwentyAndThirtyCities(t *testing.T) {
	c := start(t, embedded.Config{})
	for _, n := range []int{20, 30} {
		park := solveWith(t, c, cityProblem(3, n, pb.TspMethod_TSP_METHOD_PARK), &client.SolveSettings{Runs: 20, Coefficients: []float64{0.2}})
		auto := solveWith(t, c, cityProblem(3, n, 0), &client.SolveSettings{Runs: 2})
		require.GreaterOrEqual(t, validRuns(park), 15)
		require.Less(t, park.Best.Objective, 1.3*auto.Best.Objective)
		tuned := park.Attempt.Tuning[len(park.Attempt.Tuning)-1].Values
		require.InDelta(t, 1, tuned[0]+tuned[1]+tuned[2]+tuned[3], 1e-6)
		require.Less(t, tuned[0], tuned[2])
	}
}

func TestProblemsGiveTheSameRunsOnAnySplit(t *testing.T) {
	fixed, distances := randomCities(4, 8, 50, pb.TspMethod_TSP_METHOD_HOPFIELD_TANK)
	fixed.FixFirst, fixed.Willshaw = true, true
	path := []client.Entry{{Row: 0, Column: 1}, {Row: 2, Column: 1}, {Row: 2, Column: 3}, {Row: 3, Column: 4}}
	problems := map[string]client.Problem{
		"auto": cityProblem(4, 8, 0), "park": cityProblem(4, 8, pb.TspMethod_TSP_METHOD_PARK), "hopfield-tank": client.Tsp(distances, fixed),
		"queens": client.Queens(9), "one-hot": client.OneHot(5), "assign": client.Assignment(distances[:40], 8, true),
		"mis": client.IndependentSet(&pb.IndependentSet{Vertices: 5, Triangular: true}, path, nil),
	}
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		for name, p := range problems {
			s := &client.SolveSettings{Runs: 3, Steps: 300}
			want := solveWith(t, c, p, s)
			got, err := c.Solve(ctx, client.Solve{Problem: p, Settings: s, Execution: &client.Execution{Partitions: 3}})
			require.NoError(t, err)
			require.True(t, proto.Equal(&pb.SolveResponse{Runs: want.Runs, Attempt: want.Attempt}, &pb.SolveResponse{Runs: got.Runs, Attempt: got.Attempt}), name)
			require.Equal(t, want.Solution, got.Solution, name)
		}
		require.Equal(t, []int32{1, 3, 5}, solveWith(t, c, problems["mis"], &client.SolveSettings{Runs: 1}).Solution)
	})
}

func TestQueensDoNotAttack(t *testing.T) {
	c := start(t, embedded.Config{})
	for _, n := range []int{1, 2, 3, 4, 5, 70} {
		solved := solveWith(t, c, client.Queens(uint32(n)), nil)
		if n == 2 || n == 3 {
			require.Nil(t, solved.Best)
			continue
		}
		require.Len(t, solved.Solution, n)
		for row, column := range solved.Solution {
			for earlier, other := range solved.Solution[:row] {
				require.NotContains(t, []int{0, row - earlier, earlier - row}, int(column-other))
			}
		}
	}
}

func TestAssignmentsAreOptimal(t *testing.T) {
	c, r := start(t, embedded.Config{}), rand.New(rand.NewPCG(5, 5))
	for trial := range 12 {
		rows, sign := 1+trial%6, float64(1-trial/6*2)
		costs := normals(r, rows, 6, math.Pow(100, float64(trial-6)))
		if trial%2 == 1 {
			costs[0][0] = sign * 1e20 // forbidden
		}
		want := sign * leastOver(6, rows, func(columns []int) (sum float64) {
			for row, column := range columns {
				sum += sign * costs[row][column]
			}
			return sum
		})
		require.InEpsilon(t, want, solveWith(t, c, client.Assignment(slices.Concat(costs...), 6, sign < 0), nil).Best.Objective, 1e-12, trial)
	}
}

func TestOneHotNeedsItsSecondTerm(t *testing.T) {
	c := start(t, embedded.Config{})
	require.Equal(t, 100, validRuns(solveWith(t, c, client.OneHot(7), &client.SolveSettings{Runs: 100})))
	require.Nil(t, solveWith(t, c, client.OneHot(7), &client.SolveSettings{Coefficients: []float64{1, 0}}).Best)
}

func TestOnlyTheTriangularConverterIsExact(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 2})
	var whole, fine []float64
	for k := range 128 {
		whole, fine = append(whole, float64(k%16)), append(fine, float64(k)/8-0.5)
	}
	for _, values := range [][]float64{whole, fine, {7.4999999999, 7.5000000001}} {
		for k, run := range solveWith(t, c, client.Conversion(values, 4, false), nil).Runs {
			require.Equal(t, math.Floor(values[k]+0.5), run.Objective, values[k])
		}
	}
	require.InDelta(t, 0.58*128, validRuns(solveWith(t, c, client.Conversion(whole, 4, true), nil)), 25)
}

func TestASolveThatIsCutShortKeepsItsBest(t *testing.T) {
	c, p := start(t, embedded.Config{}), cityProblem(6, 12, 0)
	const endless = 1 << 24
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	solved, err := c.Solve(cancellable, client.Solve{Problem: p, Settings: &client.SolveSettings{Runs: endless, Steps: 100}, Progress: func(now *client.Solved) {
		if len(now.Runs) > 10 {
			cancel()
		}
	}})
	require.Error(t, err)
	again := solveWith(t, c, p, &client.SolveSettings{Runs: uint32(len(solved.Runs)), Steps: solved.Attempt.Steps})
	require.Equal(t, again.Solution, solved.Solution)

	onTarget := solveWith(t, c, p, &client.SolveSettings{Runs: endless, Steps: 100, Target: &solved.Best.Objective})
	require.Same(t, onTarget.Best, onTarget.Runs[len(onTarget.Runs)-1])

	late := solveWith(t, c, client.Queens(3), &client.SolveSettings{Steps: 1 << 30, TimeLimit: durationpb.New(20 * time.Millisecond)})
	require.True(t, late.OutOfTime)
	require.Empty(t, late.Runs)
}

func TestBadProblemsAreRefused(t *testing.T) {
	c := start(t, embedded.Config{})
	for cause, s := range map[string]client.Solve{
		"header with a problem": {},
		"1 to 4096 rows":        {Problem: client.Queens(1 << 31)},
		"do not fill a square":  {Problem: client.Tsp([]float64{1, 2}, nil)},
		"a value of NaN":        {Problem: client.Assignment([]float64{math.NaN()}, 1, false)},
		"transpose":             {Problem: client.Assignment([]float64{1, 2}, 1, false)},
		"more --bits":           {Problem: client.Conversion([]float64{16}, 4, false)},
		"does not join":         {Problem: client.IndependentSet(&pb.IndependentSet{Vertices: 1}, []client.Entry{{Column: 1}}, nil)},
		"cities' places":        {Problem: client.Tsp([]float64{0}, &pb.Tsp{Method: pb.TspMethod_TSP_METHOD_PARK, Willshaw: true})},
		"too many":              {Problem: client.OneHot(2), Settings: &client.SolveSettings{Coefficients: []float64{1, 2, 3}}},
		"dt lies between":       {Problem: client.Queens(4), Settings: &client.SolveSettings{Dt: -1}},
	} {
		_, err := c.Solve(ctx, s)
		require.True(t, client.IsBadInput(err), "%s: %v", cause, err)
		require.ErrorContains(t, err, cause)
	}
}
