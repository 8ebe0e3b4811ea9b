package rule

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// A generated net is stored as its recipe, so a change here would change stored nets.
func TestRecipesArePinned(t *testing.T) {
	require.Equal(t, "101000101110010010011110", RandomPattern(&pb.RandomPatterns{Seed: 1}, 2, 60, 24).String())
	require.Equal(t, "010100000010010000100000", RandomPattern(&pb.RandomPatterns{Seed: 1, Bias: -0.5}, 2, 60, 24).String())
	row := make([]float64, 4)
	Gaussian(4, 0.3, 1).Row(1, row)
	require.Equal(t, []float64{-0.46565601229667664, 0, 1.3058884143829346, -0.004234438296407461}, row)
}

func TestATableHoldsAnyRangeOfItsPatterns(t *testing.T) {
	recipe := &pb.RandomPatterns{Seed: 2}
	table := ReadTable([]*pb.Segment{{Count: 600, Random: recipe}}, 37, 4200, nil, round.Serially)
	for p := range 600 {
		require.Equal(t, RandomPattern(recipe, p, 0, 4237).Slice(37, 4200), table.Pattern(p))
	}
}

func TestGaussianWeightsHaveTheirVarianceAndCorrelation(t *testing.T) {
	const n = 300
	for _, symmetry := range []float64{-1, 0, 0.6, 1} {
		var into, from []float64
		weights, row, column := Gaussian(n, symmetry, 3), make([]float64, n), make([]float64, n)
		for i := range n {
			weights.Row(i, row)
			weights.Column(i, 0, column)
			require.Zero(t, row[i])
			into, from = append(into, row[:i]...), append(from, column[:i]...)
		}
		require.InEpsilon(t, 1.0/n, stat.Variance(into, nil), 0.03)
		require.InDelta(t, symmetry, stat.Correlation(into, from, nil), 0.02)
		weights.Row(5, row)
		require.Equal(t, row[n-1], column[5])
	}
}

func TestHebbWeightsAreSumsOfProducts(t *testing.T) {
	const n, j, first = 23, 9, 4
	for _, patterns := range []int{0, 1, 65, 256, 257} {
		table := ReadTable([]*pb.Segment{{Count: uint32(patterns), Random: &pb.RandomPatterns{Seed: 3}}}, 0, n, nil, round.Serially)
		want, got := make([]float64, n), make([]float64, n-first)
		for p := range patterns {
			pattern := table.Pattern(p)
			for i := range want {
				if pattern.On(i) == pattern.On(j) {
					want[i]++
				} else {
					want[i]--
				}
			}
		}
		want[j] = 0
		Hebb(table).Column(j, first, got)
		require.Equal(t, want[first:], got, patterns)
	}
}
