package kernel

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTranspose64(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for range 10 {
			block := (*[64]uint64)(fenced(t, generate(64, r.Uint64)))
			var want [64]uint64
			for p := range 64 * 64 {
				want[p%64] |= uint64(bitAt(block[:], p)) << (p / 64)
			}
			Transpose64(block)
			require.Equal(t, want, *block)
		}
	})
}

func TestXorCount(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		check := func(count, words int) {
			stride := words + r.IntN(3)
			rows, x := fenced(t, generate(max(count-1, 0)*stride+words, r.Uint64)), fenced(t, generate(words, r.Uint64))
			for w := range x {
				rows[w] = ^x[w] // the largest count
			}
			want := integers[int32](r, count, 100)
			dst := fenced(t, want)
			for i := range want {
				for w := range x {
					want[i] += int32(bits.OnesCount64(rows[i*stride+w] ^ x[w]))
				}
			}
			XorCount(dst, rows, stride, x)
			require.True(t, slices.Equal(want, dst), "%d rows of %d words", count, words)
		}
		for words := range 35 {
			for count := range 6 {
				check(count, words)
			}
		}
		check(200, 5000)
		check(2, callSteps+3)
		require.Panics(t, func() { XorCount(make([]int32, 2), make([]uint64, 5), 3, make([]uint64, 3)) })
	})
}

func TestDotBits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		check := func(count, words, bitStride, valueStride int) {
			rows := fenced(t, generate((count-1)*bitStride+words, r.Uint64))
			values := fenced(t, integers[float64](r, (count-1)*valueStride+64*words, 1<<30))
			want, dst := make([]float64, count), fenced(t, integers[float64](r, count, 9))
			for k := range want {
				for p := range 64 * words {
					want[k] += float64(bitAt(rows[k*bitStride:], p)) * values[k*valueStride+p]
				}
			}
			DotBits(dst, rows, bitStride, values, valueStride, words)
			require.Equal(t, want, dst, "%d sums of %d words", count, words)
		}
		for words := range 5 {
			for count := 1; count < 10; count++ {
				check(count, words, words+1, 64*words+3)
				check(count, words, 0, 64*words)
				check(count, words, words, 0)
			}
		}
		check(300, 40, 40, 0)
		check(2, callSteps/64+1, 1, 1)
		require.Panics(t, func() { DotBits(make([]float64, 2), make([]uint64, 2), 1, make([]float64, 64), 1, 1) })
	})
}

func BenchmarkTranspose64(b *testing.B) {
	atEachLevel(b, func(b *testing.B, r *rand.Rand) {
		block := (*[64]uint64)(generate(64, r.Uint64))
		for b.Loop() {
			Transpose64(block)
		}
	})
}

func BenchmarkXorCount(b *testing.B) {
	for _, words := range []int{1, 13, 256} {
		b.Run(fmt.Sprint(words), func(b *testing.B) {
			atEachLevel(b, func(b *testing.B, r *rand.Rand) {
				dst, rows, x := make([]int32, 256), generate(256*words, r.Uint64), generate(words, r.Uint64)
				for b.Loop() {
					XorCount(dst, rows, words, x)
				}
				reportEach(b, len(dst), "row")
			})
		})
	}
}

func BenchmarkDotBits(b *testing.B) {
	for _, c := range []struct{ count, words int }{{1, 2}, {64, 2}, {64, 16}} {
		b.Run(fmt.Sprintf("%dx%d", c.count, c.words), func(b *testing.B) {
			atEachLevel(b, func(b *testing.B, r *rand.Rand) {
				dst, rows, values := make([]float64, c.count), generate(c.count*c.words, r.Uint64), integers[float64](r, 64*c.words, 99)
				for b.Loop() {
					DotBits(dst, rows, c.words, values, 0, c.words)
				}
				reportEach(b, c.count*c.words, "word")
			})
		})
	}
}
