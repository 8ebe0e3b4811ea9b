package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAddBits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, words := range []int{0, 1, 2, 7, 1023, 1024, 1025} {
			bits, want := fenced(t, generate(words, r.Uint64)), integers[int32](r, 64*words, 1<<20)
			dst := fenced(t, want)
			for p := range want {
				want[p] -= 77 * int32(bitAt(bits, p))
			}
			AddBits(dst, bits, -77)
			require.True(t, slices.Equal(want, dst), "%d words", words)
		}
	})
}

func TestCountRows(t *testing.T) {
	type size struct{ rows, stride int }
	sizes := []size{{0, 1}, {8191, 1}, {8192, 1}, {17000, 2}, {40, 63}, {40, 64}, {40, 65}, {70, 157}}
	for _, rows := range []int{1, 15, 16, 17, 31, 32, 511, 530} {
		for _, stride := range []int{1, 4, 7, 8, 9} {
			sizes = append(sizes, size{rows, stride})
		}
	}
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, s := range sizes {
			// Bit 0 of every word is set, so some counts are as large as they can be.
			rows := fenced(t, generate(s.rows*s.stride+Slack, func() uint64 { return r.Uint64() | 1 }))
			for _, share := range []float64{0, 0.1, 0.5, 1} {
				chosen, want := fenced(t, randomBits(r, s.rows, share)), integers[int32](r, 64*s.stride, 1000)
				dst := fenced(t, want)
				for i := range s.rows {
					for p := range len(want) * bitAt(chosen, i) {
						want[p] -= 3 * int32(bitAt(rows[i*s.stride:], p))
					}
				}
				CountRows(dst, -3, rows, s.stride, chosen)
				require.Equal(t, want, dst, "%+v, share %v", s, share)
			}
		}
	})
}

func TestCountRowsRefusesRowsWithoutSlack(t *testing.T) {
	require.Panics(t, func() { CountRows(make([]int32, 64), 1, make([]uint64, 128)[:64], 1, []uint64{1<<64 - 1}) })
}

func BenchmarkCountRows(b *testing.B) {
	const tile = 4096
	for _, c := range []struct {
		rows, stride int
		share        float64
	}{{tile, 1, 0.5}, {4 * tile, 16, 0.5}, {4 * tile, 16, 0.1}, {1 << 20, 16, 0.5}, {1 << 17, 157, 0.5}} {
		b.Run(fmt.Sprintf("%dx%d/%v", c.rows, c.stride, c.share), func(b *testing.B) {
			atEachLevel(b, func(b *testing.B, r *rand.Rand) {
				rows, chosen := generate(c.rows*c.stride+Slack, r.Uint64), randomBits(r, c.rows, c.share)
				dst := make([]int32, 64*c.stride)
				for b.Loop() {
					for i := 0; i < c.rows; i += tile {
						CountRows(dst, 2, rows[i*c.stride:], c.stride, chosen[i/64:][:tile/64])
					}
				}
				reportEach(b, c.rows, "row")
			})
		})
	}
}
