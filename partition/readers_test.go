package partition

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func randomTable(neurons, patterns int) *rule.Table {
	segments := []*pb.Segment{{Count: uint32(patterns), Random: &pb.RandomPatterns{Seed: 1}}}
	return rule.ReadTable(segments, 0, neurons, nil, round.Serially)
}

func TestPullsThatAreNotKeptAreTheSame(t *testing.T) {
	const neurons, patterns, first, count = 300, 70, 37, 150
	r, table := rand.New(rand.NewPCG(1, 1)), randomTable(neurons, patterns)
	p := 0
	a := rule.ReadInverse(patterns, func(dst []byte) {
		for q := range patterns {
			raw.As[float64](dst)[q] = float64((p*q+p+q)%19 - 9)
		}
		p++
	})
	v := &factoredView{factored: &factored{
		neurons: neurons, first: first, count: count, table: table.Part(first, count), projection: &projection{Inverse: a},
	}}
	want, neuron := make([]float64, a.Width), 0
	for range 3000 {
		neuron = (neuron + r.IntN(12) - 4 + neurons) % neurons
		a.Pull(want, table.Row(neuron))
		require.True(t, slices.Equal(want, v.pull(neuron, table.Row(neuron))), "neuron %d", neuron)
	}
}

func TestNoNearPatternIsMissedBetweenScans(t *testing.T) {
	const neurons, patterns = 3000, 70
	table := randomTable(neurons, patterns)
	rows := &factored{off: -1, step: 2, table: table}
	reader := &exponentialReader{rows: rows, counter: newCounter(rows)}
	overlaps, state := make([]int32, patterns), table.Pattern(0)
	for p := range overlaps {
		for i, pattern := 0, table.Pattern(p); i < neurons; i++ {
			if overlaps[p]--; pattern.On(i) == state.On(i) {
				overlaps[p] += 2
			}
		}
	}
	reader.set(overlaps)
	for _, p := range []int{69, 3, 64, 0} { // walking straight to another pattern closes a gap as fast as can be
		for i, goal := 0, table.Pattern(p); i < neurons; i++ {
			if goal.On(i) == state.On(i) {
				continue
			}
			state.Set(i, goal.On(i))
			reader.turn(i, table.Row(i), goal.On(i))
			reader.refresh()
			reader.get(overlaps)
			var want []nearPattern
			top := slices.Max(overlaps)
			for q, m := range overlaps {
				if top-m <= termReach {
					want = append(want, nearPattern{int32(q), term(top - m + 2), term(top - m)})
				}
			}
			require.True(t, slices.Equal(want, reader.near), "neuron %d on the way to pattern %d", i, p)
		}
	}
}
