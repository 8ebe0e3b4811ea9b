package study

import (
	"context"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Cycles asks where a discrete net with Gaussian weights ends as they lose their symmetry. A trial makes a net, and runs
// it from random states.
type Cycles struct {
	Common
	Neurons    []int
	Symmetries []float64 // correlations between w_ij and w_ji
	Schedules
	Runs   int // of each net
	Sweeps int // the limit
}

func gaussian(neurons int, symmetry float64, seed uint64) *client.NetSpec {
	return &client.NetSpec{Neurons: uint32(neurons), Seed: seed, Weights: &pb.NetSpec_Gaussian{Gaussian: &pb.Gaussian{Symmetry: symmetry}}}
}

// Study has a point for each schedule, size and symmetry.
func (s Cycles) Study() (study Study) {
	for _, u := range s.all() {
		for _, neurons := range s.Neurons {
			placement, execution := s.placed(u, neurons)
			request := func(symmetry float64, seed uint64) client.Recall {
				return client.Recall{Recipe: gaussian(neurons, symmetry, seed), Repeats: s.Runs, Settings: u.settings(s.Sweeps, seed), Execution: execution}
			}
			if neurons == slices.Max(s.Neurons) {
				study.hardest = append(study.hardest, request(0, s.Seed))
			}
			for _, symmetry := range s.Symmetries {
				parameters := slices.Concat(placement, Fields{{"neurons", neurons}, {"symmetry", symmetry}})
				study.points = append(study.points, eachTrial(parameters, s.Trials, func(ctx context.Context, c *client.Client, trial int) (Fields, error) {
					return endings(ctx, c, request(symmetry, s.seed(neurons, trial)))
				}, func(trials sample) Fields {
					return append(trials.means(endingNames...), Field{"longest_period", trials.largest("longest_period")})
				}))
			}
		}
	}
	return study
}

func endings(ctx context.Context, c *client.Client, request client.Recall) (Fields, error) {
	var runs sample
	_, err := c.Watch(ctx, request, client.Watcher{Run: func(run client.Run) error {
		runs = append(runs, ending(run))
		return nil
	}})
	return slices.Concat(Fields{{"seed", request.Settings.Seed}}, runs.averages(endingNames...), Fields{{"longest_period", runs.largest("period")}}), err
}
