package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAddRows(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, largest := range []int{1, 7, 42, 127} {
			checkAddRows[int8, int16](t, r, largest)
			checkAddRows[int8, int32](t, r, largest)
		}
		checkAddRows[int16, int32](t, r, math.MaxInt16)
		checkAddRows[float32, float64](t, r, 1<<24)
		checkAddRows[float64, float64](t, r, 1<<40)
		checkAddRows[int32, float64](t, r, 1<<30) // no vector form
		checkAddRows[int16, int16](t, r, math.MaxInt16)
		require.Panics(t, func() { AddRows(make([]int16, 4), make([]int8, 7), 4, nil, []uint32{1}, 1) })
	})
}

func checkAddRows[W Weight, F Field](t *testing.T, r *rand.Rand, largest int) {
	const rows = 4
	for _, n := range []int{0, 1, 3, 4, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 255, 256, 511, 512, 513, 1023, 1100} {
		stride := n + r.IntN(3)
		weights := fenced(t, integers[W](r, (rows-1)*stride+n, largest))
		for j := range rows * min(n, 1) {
			weights[j*stride] = W(largest) // the largest sum
		}
		pick := func() uint32 { return r.Uint32N(rows) }
		for _, counts := range [][2]int{{0, 0}, {1, 0}, {0, 1}, {3, 0}, {0, 4}, {2, 5}, {19, 0}, {128, 0}} {
			plus, minus, want := generate(counts[0], pick), generate(counts[1], pick), integers[F](r, n, math.MaxInt16)
			dst := fenced(t, want)
			for i := range want {
				for _, j := range plus {
					want[i] += F(weights[int(j)*stride+i])
				}
				for _, j := range minus {
					want[i] -= F(weights[int(j)*stride+i])
				}
			}
			AddRows(dst, weights, stride, plus, minus, float64(largest))
			require.True(t, slices.Equal(want, dst), "%T to %T: %d fields, %v rows", weights, dst, n, counts)
		}
	}
}

func TestAddRowsSplitsLongCalls(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		const n = callSteps + 5
		weights, dst, want := integers[int8](r, n+2, 100), make([]int16, n), make([]int16, n)
		for i := range want {
			want[i] = int16(weights[i]) + int16(weights[i+2]) - int16(weights[i+1])
		}
		AddRows(dst, weights, 1, []uint32{0, 2}, []uint32{1}, 100)
		require.True(t, slices.Equal(want, dst))
	})
}

func TestAddRowsToEachEqualsAddRows(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, n := range []int{1, sharedWidth - 1, sharedWidth, slabWidth + sharedWidth + 37} {
			for _, rows := range []int{1, 64, sharedRows, sharedRows + 1} {
				for _, largest := range []int{1, 100} {
					checkAddRowsToEach[int16](t, r, n, rows, largest)
					checkAddRowsToEach[int32](t, r, n, rows, largest)
				}
			}
		}
	})
}

// checkAddRowsToEach has lists that are empty, and lists that are too long to sum in int8.
func checkAddRowsToEach[F Field](t *testing.T, r *rand.Rand, n, rows, largest int) {
	const first, runs = 5, 20
	stride := n + r.IntN(3)
	weights := fenced(t, integers[int8](r, (first+rows-1)*stride+n, largest))
	pick := func() uint32 { return first + r.Uint32N(uint32(rows)) }
	var sums []RowSum[F]
	var want [][]F
	for run := range runs {
		s := RowSum[F]{integers[F](r, n, 1000), generate(8*run, pick), generate(run%3*20, pick)}
		sums, want = append(sums, s), append(want, slices.Clone(s.Dst))
		addRowsPortable(want[run], weights, stride, s.Plus, s.Minus)
	}
	AddRowsToEach(sums, weights, stride, float64(largest))
	for run, s := range sums {
		require.True(t, slices.Equal(want[run], s.Dst), "%d fields, %d rows up to %d, run %d", n, rows, largest, run)
	}
}

func TestAtLeast(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		checkAtLeast(t, r, []int16{math.MinInt16, -1, 0, 1, math.MaxInt16})
		checkAtLeast(t, r, []int32{math.MinInt32, -1, 0, 1, math.MaxInt32})
		checkAtLeast(t, r, []float64{math.Inf(-1), -0.5, math.Copysign(0, -1), 0, 0.5, math.Inf(1)})
	})
}

func checkAtLeast[F Field](t *testing.T, r *rand.Rand, values []F) {
	pick := func() F { return values[r.IntN(len(values))] }
	for n := range 65 {
		fields, cuts, want := fenced(t, generate(n, pick)), fenced(t, generate(n, pick)), uint64(0)
		for k := range n {
			if fields[k] >= cuts[k] {
				want |= 1 << k
			}
		}
		require.Equal(t, want, AtLeast(fields, cuts), "%d of %T", n, fields)
	}
}

func BenchmarkAddRows(b *testing.B) {
	for _, c := range [][2]int{{64, 1}, {41, 1}, {8192, 1}, {8192, 4}, {8192, 16}} {
		benchmarkAddRows[int8, int16](b, c[0], c[1], 1)
	}
	benchmarkAddRows[int8, int32](b, 8192, 16, 127)
	benchmarkAddRows[float32, float64](b, 8192, 16, 127)
}

func benchmarkAddRows[W Weight, F Field](b *testing.B, n, rows, largest int) {
	b.Run(fmt.Sprintf("%T-%T-%dx%d", W(0), F(0), rows, n), func(b *testing.B) {
		atEachLevel(b, func(b *testing.B, r *rand.Rand) {
			dst, weights, all, first := integers[F](r, n, 9), integers[W](r, 64*n, largest), consecutive(0, 64), 0
			for b.Loop() {
				AddRows(dst, weights, n, all[first:][:rows/2], all[first:][rows/2:rows], float64(largest))
				first = (first + rows) % 64
			}
		})
	})
}

func BenchmarkAtLeast(b *testing.B) {
	atEachLevel(b, func(b *testing.B, r *rand.Rand) {
		fields, cuts := integers[int16](r, 64, 99), integers[int16](r, 64, 99)
		for b.Loop() {
			AtLeast(fields, cuts)
		}
	})
}
