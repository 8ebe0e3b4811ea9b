package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/raw"
)

func testCombine[W Weight](t *testing.T, r *rand.Rand) {
	for range 100 {
		rows, columns, absolute := 1+r.IntN(27), 1+r.IntN(19), r.IntN(2) == 0
		stride := columns + r.IntN(3)
		b := Matrix[W]{fenced(t, integers[W](r, (rows-1)*stride+columns, 100)), rows, columns, stride}
		x, got := fenced(t, generate(rows, r.NormFloat64)), fenced(t, generate(columns, r.NormFloat64))
		want := slices.Clone(got)
		for k := range rows {
			for i := range columns {
				w := float64(b.Row(k)[i])
				if absolute {
					w = math.Abs(w)
				}
				want[i] += float64(x[k] * w)
			}
		}
		Combine(got, x, b, absolute)
		require.Equal(t, want, got)
	}
}

func TestCombineHasThePlainLoopsBits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		testCombine[int8](t, r)
		testCombine[int16](t, r)
		testCombine[int32](t, r)
		testCombine[float32](t, r)
		testCombine[float64](t, r)
	})
}

func BenchmarkCombine(b *testing.B) {
	const rows, columns = 20000, 2500
	weights, x, dst := raw.Make[float32](rows*columns), make([]float64, rows), make([]float64, columns)
	for k := range weights {
		weights[k] = 1
	}
	b.SetBytes(4 * rows * columns)
	for b.Loop() {
		Combine(dst, x, NewMatrix(weights, columns), false)
	}
}
