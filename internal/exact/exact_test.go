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
	var s Sum
	for _, x := range []float64{1e-300, 1, math.MaxFloat64, math.MaxFloat64, -1} {
		s.Add(x)
	}
	require.True(t, math.IsInf(s.Float64(), 1))
}
