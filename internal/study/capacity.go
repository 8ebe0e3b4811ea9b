package study

import (
	"context"
	"slices"

	"github.com/hopnet-project/hopnet/client"
)

// Capacity asks how many random patterns a rule can hold. A trial makes a net, and probes it with its first patterns.
type Capacity struct {
	Common
	Rules   []client.Rule
	Neurons []int
	Loads   []float64 // patterns for each neuron; nil means a range around each rule's capacity
	Bias    float64   // the mean of a pattern's bipolar values
	Flip    float64   // the share of each probe's neurons to turn over
	Probes  int       // of each net
	Sweeps  int       // the limit
}

func (s Capacity) loads(rule client.Rule) []float64 {
	switch {
	case s.Loads != nil:
		return s.Loads
	case rule == client.Hebb || rule == client.Dong:
		return []float64{0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.24}
	case rule == client.Storkey:
		return []float64{0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6}
	case rule == client.Exponential:
		return []float64{0.1, 0.3, 1, 3, 10, 30}
	}
	return []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}
}

// Study has a point for each rule, size and load.
func (s Capacity) Study() (study Study) {
	for _, rule := range s.Rules {
		loads, most := s.loads(rule), slices.Max(s.Neurons)
		largest := memory{rule, most, patternsAt(most, slices.Max(loads)), s.Bias}
		study.hardest = append(study.hardest, client.Recall{Recipe: largest.recipe(s.Seed), Execution: s.execution(most)})
		for _, neurons := range s.Neurons {
			for _, load := range loads {
				m := memory{rule, neurons, patternsAt(neurons, load), s.Bias}
				parameters := Fields{{"rule", rule}, {"neurons", neurons}, {"load", load}, {"patterns", m.patterns}, {"bias", s.Bias}, {"flip", s.Flip}}
				study.points = append(study.points, eachTrial(parameters, s.Trials, func(ctx context.Context, c *client.Client, trial int) (Fields, error) {
					return s.trial(ctx, c, m, s.seed(neurons, m.patterns, trial))
				}, recallMeans))
			}
		}
	}
	return study
}

func (s Capacity) trial(ctx context.Context, c *client.Client, m memory, seed uint64) (Fields, error) {
	request := client.Recall{
		Recipe: m.recipe(seed), Flip: s.Flip, Execution: s.execution(m.neurons),
		Settings: &client.RecallSettings{Sweeps: uint32(s.Sweeps), Seed: seed},
	}
	// A random pattern depends on the seed and its index alone, so a net that costs nothing to make has the same ones.
	first := memory{client.Hebb, m.neurons, min(m.patterns, s.Probes), m.bias}
	err := c.Measure(ctx, client.Recall{Recipe: first.recipe(seed), Stored: true, Execution: request.Execution}, func(run client.Run) error {
		request.Probes = append(request.Probes, run.State)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return recallTrial(ctx, c, request)
}
