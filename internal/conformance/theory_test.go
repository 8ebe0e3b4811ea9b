package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestWorkedExamples(t *testing.T) {
	onEachCluster(t, func(t *testing.T, c *client.Client) {
		end := func(probe string, settings *client.RecallSettings) client.Run {
			return recall(t, c, client.Recall{Probes: states(probe), Settings: settings})[0]
		}
		require.Equal(t, [][]float64{{0, -1, 1}, {-1, 0, -1}, {1, -1, 0}}, weightsOf(t, c, create(t, c, memory(client.Hebb, states("101")))))

		five := create(t, c, memory(client.Hebb, states("11111", "10010", "01000")))
		require.Equal(t, [][]float64{{0, -1, 1, 3, 1}, {-1, 0, 1, -1, 1}, {1, 1, 0, 1, 3}, {3, -1, 1, 0, 1}, {1, 1, 3, 1, 0}}, weightsOf(t, c, five))
		energies, err := c.Energies(ctx, "n", states("11111", "10010", "01000", "10011"), nil)
		require.NoError(t, err)
		require.Equal(t, []float64{-10, -6, -10, -2}, energies)
		require.Equal(t, "11111", end("10011", &client.RecallSettings{Order: []uint32{2, 1}}).State.String())
		require.Equal(t, "10010", end("10011", &client.RecallSettings{Order: []uint32{4}}).State.String())
		cycle := end("10011", &client.RecallSettings{Schedule: client.Synchronous})
		require.Equal(t, []any{client.Cycle, uint32(2), uint32(2)}, []any{cycle.Outcome, cycle.Period, cycle.Sweeps})
		ends := map[string]int{}
		for _, run := range recall(t, c, client.Recall{Probes: states("10011"), Repeats: 400, Settings: &client.RecallSettings{Schedule: client.Random}}) {
			ends[run.State.String()]++
		}
		require.Equal(t, 400, ends["11111"]+ends["10010"])
		require.InDelta(t, 200, ends["11111"], 40)
		var fixed []string
		for state := range 32 {
			if run := end(fmt.Sprintf("%05b", state), nil); run.Flips == 0 {
				fixed = append(fixed, run.State.String())
			}
		}
		require.Equal(t, []string{"01000", "01101", "10010", "11111"}, fixed)

		four := memory(client.Hebb, states("1100", "0011"))
		create(t, c, four)
		for schedule := client.Sequential; schedule <= client.Free; schedule++ {
			require.Equal(t, "0011", end("0010", &client.RecallSettings{Schedule: schedule}).State.String(), schedule)
		}
		four.Spec.Units = pb.Units_UNITS_BINARY
		create(t, c, four)
		require.Equal(t, "0011", end("0010", &client.RecallSettings{Schedule: client.Synchronous, Sweeps: 1}).State.String())
		create(t, c, memory(client.Hebb, states("10101")))
		require.Equal(t, "10101", end("10001", nil).State.String())
	})
}

func spinGlass(n int, sign float64) client.NewNet {
	r := rand.New(rand.NewPCG(5, 6))
	return client.Matrix(randomMatrix(r, n, 1, sign, func() float64 { return bipolar(r.IntN(2) == 0) }))
}

func TestTheEnergyNeverRisesUnderTheToken(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 3})
	create(t, c, spinGlass(150, 1))
	for _, schedule := range []pb.Schedule{client.Sequential, client.Shuffled, client.Random} {
		probes := randomStates(rand.New(rand.NewPCG(7, 8)), 4, 150, 0.5)
		for _, run := range watch(t, c, client.Recall{Net: "n", Probes: probes, Settings: &client.RecallSettings{Schedule: schedule, Trace: true}}) {
			require.Equal(t, client.FixedPoint, run.Outcome)
			require.IsDecreasing(t, run.energies) // 149 weights of 1 or -1 leave no tie
		}
	}
}

func TestSynchronousCyclesHavePeriodsTwoAndFour(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 3})
	for sign, period := range map[float64]uint32{1: 2, -1: 4} {
		create(t, c, spinGlass(120, sign))
		for _, run := range recall(t, c, client.Recall{Repeats: 20, Settings: &client.RecallSettings{Schedule: client.Synchronous}}) {
			require.Equal(t, []any{client.Cycle, period}, []any{run.Outcome, run.Period})
		}
	}
}

// A ring that hands its state on has the length of the ring as its period.
func TestALongCycleHasItsExactPeriod(t *testing.T) {
	const n = 97
	c := start(t, embedded.Config{Nodes: 3})
	create(t, c, client.Matrix(matrix(n, func(i, j int) float64 { return max(bipolar((j+1)%n == i), 0) })))
	run := recall(t, c, client.Recall{Settings: &client.RecallSettings{Schedule: client.Synchronous}})[0]
	require.Equal(t, []any{client.Cycle, uint32(n)}, []any{run.Outcome, run.Period})
}

func TestHeatGivesBoltzmannsDistribution(t *testing.T) {
	const runs, temperature = 6000, 2.5
	c := start(t, embedded.Config{Nodes: 2})
	for units, off := range map[pb.Units]float64{pb.Units_UNITS_BIPOLAR: -1, pb.Units_UNITS_BINARY: 0} {
		m := model{weights: [][]float64{{0, 0.9, -1.3}, {0.9, 0, 0.4}, {-1.3, 0.4, 0}}, bias: []float64{0.5, -1, 0.2}, off: off}
		net := client.Matrix(m.weights)
		net.Input, net.Spec.Units = m.bias, units
		create(t, c, net)
		counts := map[string]float64{}
		for _, run := range recall(t, c, client.Recall{Repeats: runs, Settings: &client.RecallSettings{Temperature: temperature, Sweeps: 12}}) {
			counts[run.State.String()]++
		}
		chance := func(state string) float64 { return math.Exp(-m.energy(states(state)[0]) / temperature) }
		var total, chiSquared float64
		for state := range counts {
			total += chance(state)
		}
		for state, count := range counts {
			expected := runs * chance(state) / total
			chiSquared += (count - expected) * (count - expected) / expected
		}
		require.Len(t, counts, 8)
		require.Less(t, chiSquared, 25.0, "on 7 degrees of freedom")
	}
}

func TestRandomOrderTakesFewRounds(t *testing.T) {
	c := start(t, embedded.Config{Nodes: 4})
	recipe := &client.NetSpec{Neurons: 4096, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Hebb, Random: 300}}}
	request, sweeps := client.Recall{Recipe: recipe, Stored: true, First: 1, Flip: 0.2, Settings: &client.RecallSettings{Schedule: client.Shuffled}}, 0
	summary, err := c.Watch(ctx, request, client.Watcher{Run: func(run client.Run) error {
		sweeps = int(run.Sweeps)
		return nil
	}})
	require.NoError(t, err)
	require.LessOrEqual(t, int(summary.Traffic.Rounds), 12*sweeps)
	require.Greater(t, int(summary.Traffic.Rounds), sweeps)
}
