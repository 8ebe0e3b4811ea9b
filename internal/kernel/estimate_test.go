package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEstimateIsWithinItsDoubt(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, patterns := range []int{1, 5, 64, 100, 1000} {
			words := (patterns + 63) / 64
			var rows []uint64
			for range 64 {
				rows = append(rows, randomBits(r, patterns, 0.5)...)
			}
			rows = fenced(t, append(rows, make([]uint64, Slack)...))
			e, g, sums := NewEstimate(patterns, 3), fenced(t, make([]float64, 64*words)), make([]float64, 64)
			for round := range 100 {
				size := math.Ldexp(1, -r.IntN(30))
				for p := range patterns {
					g[p] = size * (2*r.Float64() - 1)
				}
				for range r.IntN(10) {
					g[r.IntN(patterns)] = float64(6*r.IntN(2) - 3)
				}
				if round%4 == 0 {
					e.Set(g)
				} else {
					e.Follow(g)
				}
				visits := generate(1+r.IntN(64), func() uint32 { return r.Uint32N(64) })
				doubt := e.Sums(sums, rows, visits)
				require.Less(t, doubt, float64(patterns)*3/64)
				for k, i := range visits {
					want := 0.0
					for p := range patterns {
						want += float64(2*bitAt(rows[int(i)*words:], p)-1) * g[p]
					}
					require.InDelta(t, want, sums[k], doubt)
				}
			}
		}
	})
}

func TestSignedSums(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, count := range []int{1, 7, stripRows + 3} {
			for words := 1; words < 4; words++ {
				stride := StripWidth + r.IntN(5)
				rows := fenced(t, generate(count*words, r.Uint64))
				values := fenced(t, integers[float64](r, (64*words-1)*stride+StripWidth, 1<<30))
				want := integers[float64](r, (count-1)*stride+StripWidth, 9)
				dst := fenced(t, want)
				for i := range count {
					for c := range StripWidth {
						want[i*stride+c] = 0
						for p := range 64 * words {
							want[i*stride+c] += float64(2*bitAt(rows[i*words:], p)-1) * values[p*stride+c]
						}
					}
				}
				SignedSums(dst, count, rows, words, values, stride)
				require.True(t, slices.Equal(want, dst), "%d rows of %d words", count, words)
				require.Panics(t, func() { SignedSums(dst, count, rows, words, values[1:], stride) })
			}
		}
	})
}
