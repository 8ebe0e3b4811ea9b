package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/random"
)

func TestAddLogistic(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		check := func(key random.Key, places []uint32) {
			heat, want := r.ExpFloat64(), integers[float64](r, len(places), 1)
			dst := fenced(t, want)
			for k, place := range places {
				want[k] += float64(heat * key.Logistic(uint64(place)))
			}
			AddLogistic(dst, heat, key, fenced(t, places))
			require.True(t, slices.Equal(want, dst), "%d places", len(places))
		}
		for n := range 66 {
			check(random.Key(r.Uint64()), generate(n, r.Uint32))
		}
		check(random.Key(r.Uint64()), generate(1<<17, r.Uint32))
		const least = random.Key(1<<64 - 0x9e3779b97f4a7c15) // its first number is zero
		require.Equal(t, 0x1p-53, least.Uniform(0))
		check(least, make([]uint32, 8))
		require.Panics(t, func() { AddLogistic(make([]float64, 7, 8), 1, 0, make([]uint32, 8)) })
	})
}

func TestAdaptRow(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, n := range []int{8, 16, 24, 1000, callSteps + 8} {
			next := func() []float64 { return fenced(t, generate(n, r.NormFloat64)) }
			row, a, b, x, i := next(), next(), next(), next(), r.IntN(n)
			want, product := make([]float64, n), 0.0
			for j := range want {
				if j != i {
					want[j] = float64(1.1*row[j]) + (float64(a[i]*b[j]) + float64(b[i]*a[j]))
					product += want[j] * x[j]
				}
			}
			tested := level
			level = Portable
			portable := AdaptRow(slices.Clone(row), i, 1.1, a, b, x)
			level = tested
			require.Equal(t, portable, AdaptRow(row, i, 1.1, a, b, x))
			require.InDelta(t, product, portable, 1e-9)
			require.True(t, slices.Equal(want, row), "%d weights", n)
			require.Panics(t, func() { AdaptRow(row, i, 1, a, b, x[1:]) })
		}
	})
}

func BenchmarkAddLogistic(b *testing.B) {
	atEachLevel(b, func(b *testing.B, _ *rand.Rand) {
		dst, places, key := make([]float64, 64), consecutive(0, 64), random.Key(0)
		for ; b.Loop(); key++ {
			AddLogistic(dst, 0.5, key, places)
		}
		reportEach(b, len(dst), "place")
	})
}

func BenchmarkAdaptRow(b *testing.B) {
	atEachLevel(b, func(b *testing.B, r *rand.Rand) {
		row, x := generate(2000, r.NormFloat64), generate(2000, r.NormFloat64)
		for b.Loop() {
			AdaptRow(row, 0, 0.5, x, x, x)
		}
		reportEach(b, len(row), "weight")
	})
}
