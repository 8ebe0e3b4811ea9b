package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// patternRows are random rows in which a share alike of the words are all zeros or all ones.
func patternRows(r *rand.Rand, neurons, patterns int, alike float64) []uint64 {
	stride := (patterns + 63) / 64
	rows := generate(neurons*stride+Slack, r.Uint64)
	for i := range neurons {
		row, common := rows[i*stride:][:stride], -r.Uint64N(2)
		for w := range row {
			if r.Float64() < alike {
				row[w] = common
			}
		}
		if patterns%64 != 0 {
			row[stride-1] &= 1<<(patterns%64) - 1
		}
	}
	return rows
}

func plainField(m []int32, row []uint64, s int) int64 {
	h := -int64(len(m) * s)
	for p, overlap := range m {
		h += int64(2*bitAt(row, p)-1) * int64(overlap)
	}
	return h
}

func plainAdd(m []int32, row []uint64, change int) {
	for p := range m {
		m[p] += int32(change * (2*bitAt(row, p) - 1))
	}
}

// checkSweep compares a sweep with the formula. Its cuts are at every distance from the fields, ties included.
func checkSweep(t *testing.T, r *rand.Rand, o *Overlaps, m []int32, rows []uint64, visits []uint32) {
	on, commit, step, reach := r.Uint64(), r.IntN(4) > 0, int(o.step), 1+r.IntN(40)
	cuts, want := fenced(t, make([]int64, len(visits))), uint64(0)
	for k, i := range visits {
		row, was := rows[int(i)*o.stride():], int(on>>k&1)
		h := plainField(m, row, 1-step*(1-was))
		distance := int64(1) << r.IntN(reach)
		cuts[k] = h + r.Int64N(2*distance+1) - distance
		if r.IntN(20) == 0 {
			cuts[k] = (2*r.Int64N(2) - 1) << 60
		}
		if (h >= cuts[k]) != (was == 1) {
			want |= 1 << k
			if commit {
				plainAdd(m, row, step*(1-2*was))
			}
		}
	}
	require.Equal(t, want, o.Sweep(rows, fenced(t, visits), on, cuts, commit))
	checkOverlaps(t, o, m)
}

func checkOverlaps(t *testing.T, o *Overlaps, want []int32) {
	got := make([]int32, len(want))
	o.Get(got)
	require.True(t, slices.Equal(want, got), "the overlaps differ")
}

func TestOverlapsFollowTheFormula(t *testing.T) {
	const neurons, largest = 100, 1<<28 - 2000
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, patterns := range []int{0, 1, 3, 10, 63, 64, 65, 130, 512, 513, 1024, 1100} {
			for trial := range 40 {
				step := 1 + trial%2
				o, m := NewOverlaps(patterns, step), make([]int32, patterns)
				rows := fenced(t, patternRows(r, neurons, patterns, float64(trial%3)/2))
				for turn := range 3 {
					if turn > 0 {
						m = integers[int32](r, patterns, min(1<<r.IntN(29), largest))
						for range min(patterns, r.IntN(6)) {
							m[r.IntN(patterns)] = integers[int32](r, 1, largest)[0] >> r.IntN(20)
						}
						for p, parity := 0, r.Int32N(2); p < patterns && step == 2; p++ {
							m[p] = m[p]&^1 | parity
						}
						o.Set(m)
					}
					checkSweep(t, r, o, m, rows, consecutive(neurons-64, 64))
					visits := consecutive(0, neurons)
					r.Shuffle(neurons, func(i, j int) { visits[i], visits[j] = visits[j], visits[i] })
					checkSweep(t, r, o, m, rows, visits[:r.IntN(65)])
					sign := r.IntN(2)
					o.Add(fenced(t, rows[:o.stride()]), sign == 1)
					plainAdd(m, rows, step*(2*sign-1))
				}
			}
		}
	})
}

// Adding one row again and again takes every overlap through the limit of its digit, at different times.
func TestOverlapsOutgrowTheirScale(t *testing.T) {
	const patterns = 70
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		rows, m, o := patternRows(r, 8, patterns, 0), integers[int32](r, patterns, 100), NewOverlaps(patterns, 1)
		o.Set(m)
		for range 1200 {
			o.Add(rows[:2], true)
			plainAdd(m, rows, 1)
			checkSweep(t, r, o, m, rows, consecutive(1, 3))
		}
	})
}

func TestOverlapsAtTheirLimits(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		rows, o := patternRows(r, 3, MaxPatterns, 0), NewOverlaps(MaxPatterns, 1)
		copy(rows, slices.Repeat([]uint64{math.MaxUint64}, MaxPatterns/64))
		for _, bulk := range []int32{-126, 126, 10 - 1<<28} {
			m := slices.Repeat([]int32{bulk}, MaxPatterns)
			m[0], m[63], m[MaxPatterns-1] = 1<<28-10, 1<<28-10, 1<<28-10
			o.Set(m)
			h := plainField(m, rows, 1)
			require.Zero(t, o.Sweep(rows, []uint32{0}, 1, []int64{h}, false))
			require.EqualValues(t, 1, o.Sweep(rows, []uint32{0}, 1, []int64{h + 1}, false))
			checkSweep(t, r, o, m, rows, consecutive(0, 3))
		}
		require.Panics(t, func() { o.Sweep(rows, []uint32{3}, 0, []int64{0}, false) })
		require.Panics(t, func() { NewOverlaps(MaxPatterns+1, 2) })
	})
}

// BenchmarkRecall takes a batch of probes with 10% noise through three sweeps, in turns on each tile.
func BenchmarkRecall(b *testing.B) {
	for _, c := range []struct{ neurons, patterns, runs int }{
		{16384, 1024, 32}, {16384, 50, 32}, {1024, 200, 32}, {4096, 1024, 32}, {1 << 20, 1024, 1}, {1 << 18, 10000, 1},
	} {
		b.Run(fmt.Sprintf("%dx%d", c.neurons, c.patterns), func(b *testing.B) {
			atEachLevel(b, func(b *testing.B, r *rand.Rand) { benchmarkRecall(b, r, c.neurons, c.patterns, c.runs) })
		})
	}
}

func benchmarkRecall(b *testing.B, r *rand.Rand, neurons, patterns, runs int) {
	const sweeps = 3
	rows, stride := patternRows(r, neurons, patterns, 0), (patterns+63)/64
	probes, states := make([][]uint64, runs), make([][]uint64, runs)
	first, overlaps := make([][]int32, runs), make([]*Overlaps, runs)
	for run := range runs {
		probes[run], first[run], overlaps[run] = randomBits(r, neurons, 0.1), make([]int32, patterns), NewOverlaps(patterns, 2)
		for i := range neurons {
			probes[run][i/64] ^= uint64(bitAt(rows[i*stride:], run)) << (i % 64)
			overlaps[run].Add(rows[i*stride:][:stride], bitAt(probes[run], i) == 1)
		}
		overlaps[run].Get(first[run])
		for p := range first[run] {
			first[run][p] /= 2
		}
	}
	visits, cuts := consecutive(0, neurons), make([]int64, 64)
	for b.Loop() {
		for run, o := range overlaps {
			o.Set(first[run])
			states[run] = append(states[run][:0], probes[run]...)
		}
		for range sweeps {
			for tile := range neurons / 64 {
				for run, o := range overlaps {
					states[run][tile] ^= o.Sweep(rows, visits[64*tile:][:64], states[run][tile], cuts, true)
				}
			}
		}
	}
	reportEach(b, runs*sweeps*neurons, "visit")
}

func BenchmarkOverlapsSetAndGet(b *testing.B) {
	o, m := NewOverlaps(1024, 2), integers[int32](rand.New(rand.NewPCG(1, 2)), 1024, 500)
	for b.Loop() {
		o.Set(m)
		o.Get(m)
	}
}
