package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomLanes has 5 other neurons before and after its own, and noise and cuts up to loudest.
func randomLanes[F Field](r *rand.Rand, neurons int, degree func() int, loudest int) *Lanes[F] {
	l := &Lanes[F]{Starts: make([]int, neurons+1), On: generate(neurons+10, r.Uint64), First: 5}
	for i := range neurons {
		l.Starts[i+1] = l.Starts[i] + degree()
	}
	l.Sources = generate(l.Starts[neurons], func() uint32 { return r.Uint32N(uint32(len(l.On))) })
	l.Weights, l.Rest, l.Noise = integers[F](r, len(l.Sources), 3), integers[F](r, neurons, loudest), integers[F](r, 4096, loudest)
	return l
}

func plainLaneSweep[F Field](l *Lanes[F], visits, offsets []uint32, lanes uint64, commit bool) []uint64 {
	changed := make([]uint64, len(visits))
	for r := range 64 {
		for k, i := range visits[:len(visits)*int(lanes>>r&1)] {
			field, state, noise := 0.0, &l.On[l.First+int(i)], float64(l.Noise[int(offsets[k])+r])
			for e := l.Starts[i]; e < l.Starts[i+1]; e++ {
				field += float64(l.Weights[e]) * float64(l.On[l.Sources[e]]>>r&1)
			}
			on := *state>>r&1 == 1
			if l.Mirror && !on {
				noise = -noise
			}
			// No field is near the ends of int16, so a saturated cut decides as the true one does.
			if (field >= float64(l.Rest[i])+noise) != on {
				changed[k] |= 1 << r
				if commit {
					*state ^= 1 << r
				}
			}
		}
	}
	return changed
}

func TestLanesSweep(t *testing.T) {
	atEachLevel(t, func(t *testing.T, r *rand.Rand) {
		checkLanes[int16](t, r)
		checkLanes[int32](t, r)
		checkLanes[float64](t, r)
	})
}

func checkLanes[F Field](t *testing.T, r *rand.Rand) {
	const neurons = 20
	check := func(l *Lanes[F], count int, lanes uint64, commit bool) {
		visits := fenced(t, generate(count, func() uint32 { return r.Uint32N(neurons) }))
		offsets := fenced(t, generate(count, func() uint32 { return uint32(len(l.Noise) - 64 - r.IntN(100)) }))
		plain, changed := *l, fenced(t, generate(count, r.Uint64))
		plain.On = slices.Clone(l.On)
		l.Sources, l.Weights, l.On = fenced(t, l.Sources), fenced(t, l.Weights), fenced(t, l.On)
		l.Rest, l.Noise = fenced(t, l.Rest), fenced(t, l.Noise)
		l.Sweep(visits, offsets, lanes, commit, changed)
		require.True(t, slices.Equal(plainLaneSweep(&plain, visits, offsets, lanes, commit), changed), "%T, lanes %x", l, lanes)
		require.Equal(t, plain.On, l.On)
	}
	for _, width := range []int{0, 1, 8, 9, 16, 17, 32, 33, 64} {
		for trial := range 8 {
			l := randomLanes[F](r, neurons, func() int { return r.IntN(10) }, []int{4, math.MaxInt16}[trial/4])
			l.Mirror = trial&1 == 1
			check(l, 40, 1<<width-1, trial&2 == 0)
			check(l, r.IntN(4), r.Uint64()>>(64-width), true)
		}
	}
	check(randomLanes[F](r, neurons, func() int { return 0 }, 4), 9, math.MaxUint64, true)
	l := randomLanes[F](r, neurons, func() int { return 600 }, 4)
	check(l, 120, 1|1<<63, true)
	require.Panics(t, func() { l.Sweep([]uint32{neurons}, []uint32{0}, 1, true, []uint64{0}) })
	require.Panics(t, func() { l.Sweep([]uint32{0}, []uint32{uint32(len(l.Noise) - 63)}, 1, true, []uint64{0}) })
}

func BenchmarkLanes(b *testing.B) {
	benchmarkLanes[int16](b, 4, 0, 64)
	benchmarkLanes[int16](b, 20, 6, 64)
	benchmarkLanes[int16](b, 20, 6, 32)
	benchmarkLanes[int16](b, 600, 0, 64)
	benchmarkLanes[int32](b, 20, 6, 64)
	benchmarkLanes[float64](b, 20, 6, 64)
}

func benchmarkLanes[F Field](b *testing.B, degree, spread, width int) {
	const neurons, tile = 2000, 250
	b.Run(fmt.Sprintf("%T-degree%d-lanes%d", F(0), degree, width), func(b *testing.B) {
		atEachLevel(b, func(b *testing.B, r *rand.Rand) {
			l := randomLanes[F](r, neurons, func() int { return degree - spread + r.IntN(2*spread+1) }, 9)
			visits, changed := consecutive(0, neurons), make([]uint64, tile)
			offsets := generate(neurons, func() uint32 { return r.Uint32N(uint32(len(l.Noise) - 63)) })
			for b.Loop() {
				for i := 0; i < neurons; i += tile {
					l.Sweep(visits[i:][:tile], offsets[i:], 1<<width-1, true, changed)
				}
			}
			reportEach(b, neurons*width, "update")
		})
	})
}
