package conformance

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func requireClose(t *testing.T, want, got [][]float64) {
	t.Helper()
	require.InDeltaSlice(t, slices.Concat(want...), slices.Concat(got...), 1e-7)
}

func TestRulesMatchTheirFormulasThroughStoreAndForget(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		x := randomStates(rand.New(rand.NewPCG(1, 1)), 14, 70, 0.4)
		x[9] = x[2]
		for rule, formula := range map[client.Rule]func([]client.State) [][]float64{client.Hebb: hebb, client.Storkey: storkey, client.Projection: projection} {
			requireClose(t, formula(x[:6]), weightsOf(t, c, create(t, c, memory(rule, x[:6]))))
			change, err := c.Store(ctx, "n", client.Addition{Neurons: 70, Patterns: memory(rule, x[6:]).Patterns})
			require.NoError(t, err)
			require.Equal(t, []uint32{1, 9, 2}, []uint32{change.DuplicateCount, change.Duplicates[0].Index, change.Duplicates[0].Original})
			requireClose(t, formula(x), weightsOf(t, c, change.Net))
			change, err = c.Forget(ctx, "n", &pb.Forget{Indices: []uint32{4}}, 0)
			require.NoError(t, err)
			requireClose(t, formula(slices.Delete(slices.Clone(x), 4, 5)), weightsOf(t, c, change.Net))
			change, err = c.Forget(ctx, "n", &pb.Forget{All: true}, 0)
			require.NoError(t, err)
			require.Equal(t, matrix(70, func(int, int) float64 { return 0 }), weightsOf(t, c, change.Net))
			require.Equal(t, 70, recall(t, c, client.Recall{})[0].State.Count(), "every field is a tie")
		}
	})
}

func TestLearntWeightsDoNotDependOnTheSplit(t *testing.T) {
	c := start(t, embedded.Config{})
	net := memory(client.Storkey, randomStates(rand.New(rand.NewPCG(2, 2)), 37, 203, 0.5))
	whole := weightsOf(t, c, create(t, c, net))
	net.Partitions = 5
	split := create(t, c, net)
	require.Equal(t, whole, weightsOf(t, c, split))
	require.True(t, split.Symmetric)
}

func TestNormalisingScalesWeightsEnergyAndTemperature(t *testing.T) {
	const n = 64
	c := start(t, embedded.Config{Nodes: 2})
	net := memory(client.Hebb, randomStates(rand.New(rand.NewPCG(3, 3)), 5, n, 0.5))
	plain := weightsOf(t, c, create(t, c, net))
	hot := recall(t, c, client.Recall{Settings: &client.RecallSettings{Temperature: 0.8 * n, Sweeps: 9}})[0]
	net.Spec.Normalize = true
	require.Equal(t, matrix(n, func(i, j int) float64 { return plain[i][j] / n }), weightsOf(t, c, create(t, c, net)))
	normal := recall(t, c, client.Recall{Settings: &client.RecallSettings{Temperature: 0.8, Sweeps: 9}})[0]
	require.Equal(t, []any{hot.State.String(), hot.Energy / n}, []any{normal.State.String(), normal.Energy})
}

func TestAutoTakesTheFirstRuleThatRecalls(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		r := rand.New(rand.NewPCG(4, 4))
		require.Equal(t, client.Hebb, create(t, c, memory(client.Auto, randomStates(r, 8, 400, 0.5))).Rule)
		require.Equal(t, client.Projection, create(t, c, memory(client.Auto, randomStates(r, 12, 400, 0.2))).Rule)
		change, err := c.Store(ctx, "n", client.Addition{Neurons: 400, Patterns: memory(client.Auto, randomStates(r, 300, 400, 0.2)).Patterns})
		require.NoError(t, err)
		require.Equal(t, client.Exponential, change.Net.Rule)
		for run, got := range recall(t, c, client.Recall{Stored: true, Flip: 0.1}) {
			require.Equal(t, []uint32{uint32(run), 0}, []uint32{got.Nearest.Index, got.Nearest.Distance})
		}
		require.Equal(t, "0 of 30 patterns are stable under hebb; --rule projection holds them all",
			create(t, c, memory(client.Hebb, randomStates(r, 30, 400, 0.1))).Advice)
	})
}

func TestNamesFollowTheirPatterns(t *testing.T) {
	c := start(t, embedded.Config{})
	create(t, c, client.NewNet{Spec: &client.NetSpec{Neurons: 200, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Exponential, Random: 2}}}})
	x := randomStates(rand.New(rand.NewPCG(5, 5)), 70, 200, 0.5)
	for k, bits := range x { // more stores than a net keeps files
		_, err := c.Store(ctx, "n", client.Addition{Neurons: 200, Patterns: client.PatternsOf(client.Pattern{Bits: bits, Name: string(rune('A' + k)), Label: "a\n\"b\""})})
		require.NoError(t, err)
	}
	_, err := c.Forget(ctx, "n", &pb.Forget{Indices: []uint32{0}, Names: []string{"B"}}, 0)
	require.NoError(t, err)
	nearest := recall(t, c, client.Recall{Probes: x[2:3]})[0].Nearest
	require.Equal(t, []any{uint32(2), uint32(0), "C", "a\n\"b\""}, []any{nearest.Index, nearest.Distance, nearest.Name, nearest.Label})
	_, err = c.Forget(ctx, "n", &pb.Forget{Names: []string{"A", "B"}}, 0)
	require.Equal(t, codes.InvalidArgument, status.Code(err))
	net, err := c.Describe(ctx, "n", 0)
	require.NoError(t, err)
	require.EqualValues(t, 70, net.Patterns)
}
