package random

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// Published seeds repeat only while these hold.
func TestOrdersAndNoiseArePinned(t *testing.T) {
	require.Equal(t, uint64(0xe220a8397b1dcdaf), Key(0).Uint64(0), "SplitMix64's first number from 0")
	order := make([]uint32, 8)
	New(1, Order).With(2).With(3).Shuffle(order)
	require.Equal(t, []uint32{6, 2, 5, 0, 1, 3, 4, 7}, order)
	noise := New(1, Noise).With(2).With(3)
	require.Equal(t, 0.037778331541654775, noise.Uniform(4))
	require.InDelta(t, -3.237509150092791, noise.Logistic(4), 1e-14)
	require.InDelta(t, -1.7770703664758056, noise.Normal(4), 1e-14)
}

func TestLogisticIsTheLogOfTheOdds(t *testing.T) {
	key, worst := New(1, Noise), 0.0
	for n := range uint64(1 << 20) {
		u := key.Uniform(n)
		want := math.Copysign(math.Log1p(math.Abs(2*u-1)/min(u, 1-u)), u-0.5)
		worst = max(worst, math.Abs(key.Logistic(n)/want-1))
	}
	require.Less(t, worst, 4*0x1p-52)
}

func TestEveryOrderIsEquallyLikely(t *testing.T) {
	counts, order := map[string]int{}, make([]uint32, 4)
	for sweep := range 24_000 {
		New(1, Order).With(0).With(sweep).Shuffle(order)
		counts[fmt.Sprint(order)]++
	}
	require.Len(t, counts, 24)
	for _, count := range counts {
		require.InDelta(t, 1000, count, 130)
	}
}
