package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, config embedded.Config) *client.Client {
	t.Helper()
	config.DataDir = t.TempDir()
	cluster, err := embedded.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, cluster.Close()) })
	return cluster.Client
}

type output struct {
	steps          int
	points, trials []Row
}

func (o *output) watcher() Watcher {
	into := func(rows *[]Row) func(Row) error {
		return func(row Row) error {
			*rows = append(*rows, row)
			return nil
		}
	}
	return Watcher{Step: func() { o.steps++ }, Trial: into(&o.trials), Point: into(&o.points)}
}

func run(t *testing.T, c *client.Client, s Study) (out output) {
	t.Helper()
	require.NoError(t, s.Run(t.Context(), c, out.watcher()))
	require.Equal(t, s.Steps(), out.steps)
	return out
}

// results has one result of each point.
func (o output) results(name string) (values []float64) {
	for _, row := range o.points {
		values = append(values, row.Results.Number(name))
	}
	return values
}

func numbered(points, trials int, trial func(ctx context.Context, point, trial int) error) (s Study) {
	for p := range points {
		s.points = append(s.points, eachTrial(Fields{{"point", p}}, trials, func(ctx context.Context, _ *client.Client, k int) (Fields, error) {
			return Fields{{"x", 10*p + k}}, trial(ctx, p, k)
		}, func(trials sample) Fields { return trials.means("x") }))
	}
	return s
}

func TestTrialsOverlapAndComeOutInOrder(t *testing.T) {
	second := make(chan struct{})
	out := run(t, start(t, embedded.Config{}), numbered(2, 3, func(_ context.Context, point, trial int) error {
		if point == 0 && trial == 0 {
			<-second
		} else if point == 0 && trial == 1 {
			close(second)
		}
		return nil
	}))
	assert.Equal(t, Row{Fields{{"point", 0}, {"trial", 0}}, Fields{{"x", 0}}}, out.trials[0])
	assert.Equal(t, Row{Fields{{"point", 1}, {"trials", 3}}, Fields{{"x", Estimate{11, 1 / math.Sqrt(3)}}}}, out.points[1])
	assert.Equal(t, []float64{1, 11}, out.results("x"))
}

func TestAStudyThatIsCutShortHasGivenItsRows(t *testing.T) {
	c := start(t, embedded.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out output
	w := out.watcher()
	w.Point = func(Row) error {
		cancel()
		return nil
	}
	s := numbered(100, 2, func(ctx context.Context, point, _ int) error {
		if point > 0 {
			<-ctx.Done()
		}
		return ctx.Err()
	})
	assert.ErrorIs(t, s.Run(ctx, c, w), context.Canceled)
	assert.Len(t, out.trials, 2)
}

func TestAFailedTrialEndsTheStudy(t *testing.T) {
	broken := errors.New("broken")
	var out output
	s := numbered(100, 2, func(context.Context, int, int) error { return broken })
	assert.ErrorIs(t, s.Run(t.Context(), start(t, embedded.Config{}), out.watcher()), broken)
	assert.Empty(t, out.trials)
}

func TestAnImpossiblePointIsRefusedBeforeTheOthersRun(t *testing.T) {
	var out output
	s := Capacity{Trials: 1, Rules: []client.Rule{client.Hebb}, Neurons: []int{10, 1 << 27}, Loads: []float64{0.5}, Probes: 1}
	assert.True(t, client.IsBadInput(s.Study().Run(t.Context(), start(t, embedded.Config{}), out.watcher())))
	assert.Zero(t, out.steps)
}

func TestRowsDependOnTheSeedAndNotOnTheClusterOrOtherPoints(t *testing.T) {
	one, three := start(t, embedded.Config{Threads: 1}), start(t, embedded.Config{Nodes: 3, Threads: 6, Loopback: true})
	for name, study := range map[string]func(Common, ...int) Study{
		"capacity": func(common Common, neurons ...int) Study {
			rules := []client.Rule{client.Storkey}
			return Capacity{Common: common, Rules: rules, Neurons: neurons, Loads: []float64{0.5}, Flip: 0.1, Probes: 3}.Study()
		},
		"phase": func(common Common, neurons ...int) Study {
			return Phase{common, neurons, []float64{0.1}, []float64{0.8}, schedules(client.Shuffled), 2, 5}.Study()
		},
		"cycles": func(common Common, neurons ...int) Study {
			return Cycles{common, neurons, []float64{0.3}, schedules(client.Synchronous), 3, 200}.Study()
		},
	} {
		want := fmt.Sprint(run(t, one, study(Common{Trials: 3, Seed: 5}, 40)).points[0])
		assert.Equal(t, want, fmt.Sprint(run(t, three, study(Common{Trials: 3, Seed: 5, Partitions: 3}, 20, 40)).points[1]), name)
		assert.NotEqual(t, want, fmt.Sprint(run(t, one, study(Common{Trials: 3, Seed: 6}, 40)).points[0]), name)
	}
	nets, err := one.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, nets)
}

func TestMeansSkipWhatHasNoValue(t *testing.T) {
	s := sample{{{"x", 2.0}, {"y", 0.1}}, {{"x", math.NaN()}, {"y", 0.1}}, {{"x", nil}, {"y", 0.1}}}
	assert.Equal(t, "[{x {2 NaN}} {y {0.1 0}} {z {NaN NaN}}]", fmt.Sprint(s.means("x", "y", "z")))
}

func TestBinderHasTheJackknifeError(t *testing.T) {
	var trials sample
	for _, x := range []float64{0.2, 0.5, 0.6, 0.9} {
		trials = append(trials, Fields{{"x2", x * x}, {"x4", x * x * x * x}})
	}
	var sum, squares float64
	for k := range trials {
		u := binder(slices.Delete(slices.Clone(trials), k, k+1), "x").Value
		sum, squares = sum+u, squares+u*u
	}
	got := binder(trials, "x")
	assert.InDelta(t, 1-0.21245/(3*0.365*0.365), got.Value, 1e-12)
	assert.InDelta(t, math.Sqrt(3.0/4*(squares-sum*sum/4)), got.Error, 1e-12)
	assert.True(t, math.IsNaN(binder(trials[:1], "x").Error))
}
