package study

import (
	"context"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Perturbation asks how well a stored memory recalls on imperfect hardware. A trial spoils a copy of its weights, and
// probes that with some of its patterns; the next trial takes the next ones.
type Perturbation struct {
	Common
	Net           *client.Net // with patterns
	Perturbations []float64   // normal noise on each connection, as multiples of the root-mean-square weight
	Dilutions     []float64   // shares of connections to cut
	Flip          float64     // the share of each probe's neurons to turn over
	Probes        int         // of each copy
	Sweeps        int         // the limit
}

// Study has a point for each dilution and perturbation.
func (s Perturbation) Study() (study Study) {
	for _, dilution := range s.Dilutions {
		for _, perturbation := range s.Perturbations {
			derived := &pb.Derived{Source: s.Net.Name, Perturb: perturbation, Dilute: dilution}
			parameters := Fields{{"dilution", dilution}, {"perturbation", perturbation}, {"flip", s.Flip}}
			study.points = append(study.points, eachTrial(parameters, s.Trials, func(ctx context.Context, c *client.Client, trial int) (Fields, error) {
				return s.trial(ctx, c, derived, trial)
			}, recallMeans))
		}
	}
	return study
}

func (s Perturbation) trial(ctx context.Context, c *client.Client, derived *pb.Derived, trial int) (Fields, error) {
	probes, err := storedPatterns(ctx, c, s.Net, trial*s.Probes, s.Probes)
	if err != nil {
		return nil, err
	}
	seed := s.seed(trial)
	return recallTrial(ctx, c, client.Recall{
		Recipe: &client.NetSpec{Seed: seed, Weights: &pb.NetSpec_Derived{Derived: derived}},
		Probes: probes, Flip: s.Flip, Execution: s.execution(int(s.Net.Neurons)),
		Settings: &client.RecallSettings{Sweeps: uint32(s.Sweeps), Seed: seed},
	})
}
