package coordinator

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestTheDefaultStepIsNotBlamed(t *testing.T) {
	settle := func(bound float64, given *pb.EvolveSettings) (*pb.EvolveSettings, error) {
		n := &net{Manifest: &pb.Manifest{Spec: &pb.NetSpec{Neurons: 2}, Divisor: 1, Arithmetic: &pb.Arithmetic{Bound: bound}}}
		return evolveSettings(given, n, false, 0)
	}
	_, err := settle(1e40, nil)
	require.ErrorContains(t, err, "scale the weights down")
	_, err = settle(1e29, &pb.EvolveSettings{Tau: 1e-30})
	require.ErrorContains(t, err, "tau is too short")
	_, err = settle(1e40, &pb.EvolveSettings{Gain: -1})
	require.ErrorContains(t, err, "the gain lies between")
	_, err = settle(1, &pb.EvolveSettings{Dt: 1e-40})
	require.ErrorContains(t, err, "dt lies between")
	for _, bound := range []float64{0, 1e-40, 1e-200} {
		s, err := settle(bound, &pb.EvolveSettings{Tau: math.Inf(1)})
		require.NoError(t, err)
		require.Equal(t, 1.0, s.Dt)
	}
}

func TestAdviceIsAboutEveryPatternOfASmallNet(t *testing.T) {
	for _, c := range []struct{ neurons, patterns, sample int }{
		{784, 0, 0}, {784, 26, 26}, {16_384, 1024, 1024}, {1009, 5003, 2229}, {101, 200_003, 79}, {1_000_000, 10_000, 6},
	} {
		segments := []*pb.StoredSegment{{Segment: &pb.Segment{Count: uint32(c.patterns)}}}
		n := &net{Manifest: &pb.Manifest{Spec: &pb.NetSpec{Neurons: uint32(c.neurons)}, Segments: segments}}
		require.Equal(t, c.sample, sampleSize(n), c)
	}
}
