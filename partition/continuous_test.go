package partition

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func TestEulerRunsSurviveLossesAndAnyOrderOfMessages(t *testing.T) {
	job := &pb.Job{Kind: &pb.Job_Euler{Euler: &pb.EulerJob{
		Runs: 3, Spread: 1, Grid: &pb.GridRows{Lines: 5, Columns: 5, Line: 1, Column: 1, Bias: 2, Diagonal: 0.5, Goal: &pb.Goal{}},
		Adapter: &pb.EulerJob_Multipliers{Multipliers: &pb.Multipliers{Rate: 0.1, Sharpening: 0.05}},
		Settings: &pb.EvolveSettings{
			Activation: pb.Activation_ACTIVATION_SIGMOID, Gain: 1, Tau: 10, Dt: 0.5, Temperature: 0.3, Steps: 40, RecordEvery: 3,
		},
	}}}
	simulate := func(seed uint64, span, losses int) *pb.EulerResult {
		s := &simulation{
			rand: rand.New(rand.NewPCG(seed, 0)), shards: make([]*Shard, 3), conductor: round.NewConductor(span), epoch: &pb.Epoch{Boot: 1},
			starts: func() (starts []*pb.Start) {
				for range 3 {
					starts = append(starts, &pb.Start{Peers: make([]*pb.Peer, 3), Bounds: []uint32{0, 5, 15, 25}, Job: job})
				}
				return starts
			},
		}
		results, err := s.run(losses)
		require.NoError(t, err)
		all := &pb.EulerResult{}
		for _, result := range results {
			proto.Merge(all, result.GetEuler())
		}
		for _, frame := range s.frames {
			proto.Merge(all.Energies, frame.GetEuler().Energies)
		}
		return all
	}
	want := simulate(0, 1000, 0)
	for seed := range 20 {
		require.True(t, proto.Equal(want, simulate(uint64(seed), 1+seed%4, 3)), "seed %d", seed)
	}
}
