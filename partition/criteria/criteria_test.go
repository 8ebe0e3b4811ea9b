package criteria

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/kernel"
)

func TestTraceRadiusNearsTheRadiusFromBelow(t *testing.T) {
	radius := func(a, b, c, d float64) float64 {
		m := kernel.NewMatrix(make([]float64, 8*8), 8)
		copy(m.Row(0), []float64{a, b})
		copy(m.Row(1), []float64{c, d})
		return place{neurons: 2}.traceRadius(m, kernel.NewMatrix(make([]float64, 8*8), 8))
	}
	require.Zero(t, radius(1, -1, 1, -1))
	for want, got := range map[float64]float64{2: radius(1, 1, 1, 1), 3: radius(0, 3, -3, 0), 5: radius(-5, 7, 0, 1)} {
		require.LessOrEqual(t, got, want)
		require.InEpsilon(t, want, got, 1e-5)
	}
}
