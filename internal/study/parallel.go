package study

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Parallel runs one stored net from the same starts under each schedule. A trial is a run. All trials of a point are one
// call, and its cost is taken from further calls that record nothing, since a record adds exchanges.
type Parallel struct {
	Trials int
	Seed   uint64
	Net    *client.Net
	Schedules
	Partitions []int

	RandomStarts bool    // else the stored patterns in turn, damaged by Flip; a net with none always starts at random
	Flip         float64 // the share of a pattern's neurons to turn over
	Sweeps       int     // the limit
	Timings      int     // calls that measure the cost

	LinkDelay, LinkJitter time.Duration
}

// Study has a point for each schedule and number of partitions.
func (s Parallel) Study(ctx context.Context, c *client.Client) (Study, error) {
	starts, err := s.starts(ctx, c)
	most := &client.Execution{Partitions: uint32(slices.Max(s.Partitions))}
	study := Study{timed: true, hardest: []client.Recall{{Net: s.Net.Name, Execution: most}}}
	for _, u := range s.all() {
		for _, partitions := range s.splits() {
			request := starts
			request.Settings = u.settings(s.Sweeps, s.Seed)
			request.Execution = &client.Execution{
				Partitions: uint32(partitions), LinkDelay: durationpb.New(s.LinkDelay), LinkJitter: durationpb.New(s.LinkJitter),
			}
			study.hardest = append(study.hardest, client.Recall{Net: request.Net, Settings: request.Settings, Execution: request.Execution})
			study.points = append(study.points, s.point(append(u.parameters(), Field{"partitions", partitions}), request))
		}
	}
	return study, err
}

// splits is the numbers of partitions that the net really gets, which has no more than neurons.
func (s Parallel) splits() (counts []int) {
	for _, count := range s.Partitions {
		if count = min(count, int(s.Net.Neurons)); !slices.Contains(counts, count) {
			counts = append(counts, count)
		}
	}
	return counts
}

func (s Parallel) starts(ctx context.Context, c *client.Client) (client.Recall, error) {
	if s.RandomStarts || s.Net.Patterns == 0 {
		return client.Recall{Net: s.Net.Name, Repeats: s.Trials}, nil
	}
	probes, err := storedPatterns(ctx, c, s.Net, 0, s.Trials)
	for k := 0; err == nil && len(probes) < s.Trials; k++ {
		probes = append(probes, probes[k])
	}
	return client.Recall{Net: s.Net.Name, Probes: probes, Flip: s.Flip}, err
}

// point's first call gives the trials, and the others the costs.
func (s Parallel) point(parameters Fields, request client.Recall) point {
	costs := make(sample, s.Timings)
	call := func(ctx context.Context, c *client.Client, k int) (trials []Fields, err error) {
		if k == 0 {
			return s.trials(ctx, c, request)
		}
		costs[k-1], err = s.cost(ctx, c, request)
		return nil, err
	}
	return point{parameters, 1 + s.Timings, call, func(trials sample) Fields {
		return slices.Concat(
			trials.means(endingNames...), trials.means("energy", "energy_rose"), trials.means(accuracyNames...),
			costs.means("staleness"), Fields{{"most_staleness", costs.largest("most_staleness")}},
			costs.means("rounds", "messages", "bytes", "seconds"),
		)
	}}
}

func (s Parallel) checkNet(net *client.Net, _ int) error {
	if net.Fingerprint != s.Net.Fingerprint {
		return fmt.Errorf("net %q was changed during the study; run it again", net.Name)
	}
	return nil
}

// descent follows a run's energy from sweep to sweep.
type descent struct {
	energy float64
	rises  int
}

func (s Parallel) trials(ctx context.Context, c *client.Client, request client.Recall) (trials []Fields, err error) {
	const rounding = 1e-12 // of an energy, relative to it
	// A result that does not depend on the clock need not wait for the links.
	if request.Settings.Schedule != client.Free {
		request.Settings, request.Execution = proto.CloneOf(request.Settings), &client.Execution{Partitions: request.Execution.Partitions}
		request.Settings.Record = &pb.Record{Energy: true}
	}
	descents := make([]descent, s.Trials)
	_, err = c.Watch(ctx, request, client.Watcher{
		Begin: s.checkNet,
		Sample: func(sample client.Sample) error {
			d := &descents[sample.Run]
			if sample.Sweep > 0 && sample.Energy-d.energy > rounding*math.Abs(d.energy) {
				d.rises++
			}
			d.energy = sample.Energy
			return nil
		},
		Run: func(run client.Run) error {
			trial, rose := len(trials), math.NaN()
			if request.Settings.Record != nil {
				rose = float64(descents[trial].rises) / float64(run.Sweeps)
			}
			observed := append(ending(run), Field{"energy", run.Energy}, Field{"energy_rose", rose})
			trials = append(trials, append(observed, s.accuracy(request, run)...))
			return nil
		},
	})
	return trials, err
}

// accuracy is against the pattern that a run started near, and after a random start against the nearest.
func (s Parallel) accuracy(request client.Recall, run client.Run) Fields {
	switch {
	case len(request.Probes) > 0:
		return accuracy(overlap(run.State, request.Probes[run.Run.Run]))
	case run.Nearest != nil:
		return accuracy(overlapAt(int(min(run.Nearest.Distance, run.Nearest.InverseDistance)), run.State.Len()))
	}
	return accuracy(math.NaN())
}

func (s Parallel) cost(ctx context.Context, c *client.Client, request client.Recall) (Fields, error) {
	var staleness sample
	summary, err := c.Watch(ctx, request, client.Watcher{Begin: s.checkNet, Run: func(run client.Run) error {
		if seen := run.Staleness; seen.GetCount() > 0 {
			staleness = append(staleness, Fields{{"mean", float64(seen.Total) / float64(seen.Count)}, {"most", float64(seen.Most)}})
		}
		return nil
	}})
	traffic := summary.GetTraffic()
	return Fields{
		{"staleness", staleness.mean("mean").Value}, {"most_staleness", staleness.largest("most")},
		{"rounds", float64(traffic.GetRounds())}, {"messages", float64(traffic.GetMessages())}, {"bytes", float64(traffic.GetBytes())},
		{"seconds", summary.GetSeconds()},
	}, err
}
