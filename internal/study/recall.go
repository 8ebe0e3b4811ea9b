package study

import (
	"context"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// retrievedOverlap is the overlap above which a pattern counts as retrieved.
const retrievedOverlap = 0.95

// The names of the fields that ending and accuracy give.
var (
	endingNames   = []string{"fixed_point", "cycle", "limit", "period", "sweeps"}
	accuracyNames = []string{"overlap", "retrieved", "exact"}
	recallNames   = slices.Concat(accuracyNames, []string{"fixed_point", "sweeps"})
)

// ending is how a run ended. Only a cycle has a period.
func ending(run client.Run) Fields {
	period := math.NaN()
	if run.Outcome == client.Cycle {
		period = float64(run.Period)
	}
	return Fields{
		{"fixed_point", share(run.Outcome == client.FixedPoint)}, {"cycle", share(run.Outcome == client.Cycle)},
		{"limit", share(run.Outcome == client.Limit)}, {"period", period}, {"sweeps", int(run.Sweeps)},
	}
}

// overlap is the mean product of two states, as bipolar values.
func overlap(a, b client.State) float64 { return overlapAt(a.Distance(b), a.Len()) }

func overlapAt(distance, neurons int) float64 { return float64(neurons-2*distance) / float64(neurons) }

// accuracy judges a run by its final overlap with a pattern, which is NaN if there is none.
func accuracy(m float64) Fields {
	if math.IsNaN(m) {
		return Fields{{"overlap", m}, {"retrieved", m}, {"exact", m}}
	}
	return Fields{{"overlap", m}, {"retrieved", share(m > retrievedOverlap)}, {"exact", share(m == 1)}}
}

// recallTrial probes one net with patterns, damaged as the request says, and averages over them. A run is compared
// with its own pattern, which need not be the nearest any more.
func recallTrial(ctx context.Context, c *client.Client, request client.Recall) (Fields, error) {
	var runs sample
	_, err := c.Watch(ctx, request, client.Watcher{Run: func(run client.Run) error {
		runs = append(runs, append(ending(run), accuracy(overlap(run.State, request.Probes[len(runs)]))...))
		return nil
	}})
	return append(Fields{{"seed", request.Settings.Seed}}, runs.averages(recallNames...)...), err
}

func recallMeans(trials sample) Fields { return trials.means(recallNames...) }

// storedPatterns returns up to count different patterns of a net, going round from the first.
func storedPatterns(ctx context.Context, c *client.Client, net *client.Net, first, count int) (patterns []client.State, err error) {
	indices := make([]uint32, min(count, int(net.Patterns)))
	for k := range indices {
		indices[k] = uint32((first + k) % int(net.Patterns))
	}
	err = c.ExportPatterns(ctx, net, indices, func(pattern client.State) error {
		patterns = append(patterns, pattern)
		return nil
	})
	return patterns, err
}

// memory is a kind of net with random patterns.
type memory struct {
	rule              client.Rule
	neurons, patterns int
	bias              float64
}

// patternsAt is how many patterns a net stores at a load: the nearest whole number, and at least one.
func patternsAt(neurons int, load float64) int {
	return int(max(1, min(math.Round(load*float64(neurons)), math.MaxInt32)))
}

func (m memory) recipe(seed uint64) *client.NetSpec {
	weights := &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: m.rule, Random: uint32(m.patterns), Bias: m.bias}}
	return &client.NetSpec{Neurons: uint32(m.neurons), Normalize: true, Seed: seed, Weights: weights}
}
