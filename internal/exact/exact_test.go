package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestATotalIsTheNearestFloatHoweverItIsSplit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		want, parts := new(big.Float).SetPrec(4000), make([]Sum, 1+r.IntN(5))
		for range r.IntN(40) {
			x, y := math.Ldexp(r.NormFloat64(), r.IntN(120)-60), r.NormFloat64()
			parts[r.IntN(len(parts))].AddProduct(x, y)
			want.Add(want, new(big.Float).SetPrec(200).Mul(big.NewFloat(x), big.NewFloat(y)))
		}
		values := make([]float64, r.IntN(40))
		for k := range values {
			values[k] = math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
			want.Add(want, big.NewFloat(values[k]))
		}
		parts[0].AddAll(values)
		var lists []*pb.Sums
		for _, part := range parts {
			lists = append(lists, &pb.Sums{})
			part.AppendTo(lists[len(lists)-1])
		}
		nearest, _ := want.Float64()
		require.Equal(t, []float64{nearest}, Totals(lists))
	}
}

func TestWhatIsNotFiniteStaysSo(t *testing.T) {
	var single, all Sum
	values := []float64{1e-300, 1, math.MaxFloat64, math.MaxFloat64, -1}
	for _, x := range values {
		single.Add(x)
	}
	all.AddAll(values)
	require.True(t, math.IsInf(single.Float64(), 1))
	require.True(t, math.IsInf(all.Float64(), 1))
}

func TestAddAllLosesNothingToCancellation(t *testing.T) {
	var s Sum
	s.AddAll([]float64{1e200, 1e100, 1, 1e-100, -1e200, -1, -1e100})
	require.Equal(t, 1e-100, s.Float64())
}
