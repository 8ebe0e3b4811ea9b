package study

import (
	"context"
	"slices"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Schedules is the ways of updating that a study compares.
type Schedules struct {
	Kinds     []pb.Schedule
	Fractions []float64 // of the partial schedule
	Delays    []int     // of the stale schedule
}

// updating is a schedule with its own parameter.
type updating struct {
	schedule pb.Schedule
	fraction float64
	delay    int
}

func (s Schedules) all() (all []updating) {
	for _, schedule := range s.Kinds {
		switch schedule {
		case client.Partial:
			for _, fraction := range s.Fractions {
				all = append(all, updating{schedule: schedule, fraction: fraction})
			}
		case client.Stale:
			for _, delay := range s.Delays {
				all = append(all, updating{schedule: schedule, delay: delay})
			}
		default:
			all = append(all, updating{schedule: schedule})
		}
	}
	return all
}

// Count is the number of schedules, with each fraction and delay counted.
func (s Schedules) Count() int { return len(s.all()) }

// Loose reports whether the results of any of the schedules depend on the partitions.
func (s Schedules) Loose() bool { return slices.ContainsFunc(s.Kinds, loose) }

func loose(schedule pb.Schedule) bool { return schedule == client.Stale || schedule == client.Free }

// parameters leaves a fraction or delay that the schedule does not have without a value.
func (u updating) parameters() Fields {
	var fraction, delay any
	switch u.schedule {
	case client.Partial:
		fraction = u.fraction
	case client.Stale:
		delay = u.delay
	}
	return Fields{{"schedule", u.schedule}, {"fraction", fraction}, {"delay", delay}}
}

func (u updating) settings(sweeps int, seed uint64) *client.RecallSettings {
	return &client.RecallSettings{Schedule: u.schedule, Fraction: u.fraction, Delay: uint32(u.delay), Sweeps: uint32(sweeps), Seed: seed}
}

// placed is the parameters and the execution of a schedule on a net that a study makes. The partitions are a parameter
// only where they matter: stale and free get as many as were asked for, or else four.
func (c Common) placed(u updating, neurons int) (Fields, *client.Execution) {
	if !loose(u.schedule) {
		return append(u.parameters(), Field{"partitions", nil}), c.execution(neurons)
	}
	if c.Partitions == 0 {
		c.Partitions = severalPartitions
	}
	return append(u.parameters(), Field{"partitions", min(c.Partitions, neurons)}), c.execution(neurons)
}

// severalPartitions is enough for the stale and free schedules to differ plainly from the sequential one.
const severalPartitions = 4

// Several is the partitions that a study of schedules gives a stored net by default: four, or one for each node if that
// is more.
func Several(ctx context.Context, c *client.Client) (int, error) {
	status, err := c.Status(ctx)
	return max(severalPartitions, len(status.GetNodes())), err
}
