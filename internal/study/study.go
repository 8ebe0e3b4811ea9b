// Package study measures how nets behave over ranges of parameters. A study is a client: it reaches the cluster through
// package client alone, and the nets that it makes are recipes that are never saved.
package study

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hopnet-project/hopnet/client"
)

const (
	maxWidth = 32 // calls at once
	// wholeNeurons is the largest net that stays on one node by default. The nodes then share the trials.
	wholeNeurons = 4096
)

// Common is what every study is given.
type Common struct {
	Trials     int // at each point
	Seed       uint64
	Partitions int // 0 chooses
}

// seed is a trial's own. It depends on nothing but the study's seed and the given numbers, so a row is the same
// whatever other points there are. Its 48 bits survive a spreadsheet.
func (c Common) seed(numbers ...int) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, c.Seed, numbers))
	return binary.LittleEndian.Uint64(sum[:]) >> 16
}

func (c Common) execution(neurons int) *client.Execution {
	if c.Partitions == 0 && neurons <= wholeNeurons {
		return &client.Execution{Partitions: 1}
	}
	return &client.Execution{Partitions: uint32(c.Partitions)}
}

// Study is a list of points, each with its trials.
type Study struct {
	points []point
	// hardest has the requests that the cluster is most likely to refuse. They are tried before any point.
	hardest []client.Recall
	// timed says that calls must not overlap.
	timed bool
}

// point is one setting of the parameters. Its trials come from a number of calls, which may run at once.
type point struct {
	parameters Fields
	calls      int
	call       func(ctx context.Context, c *client.Client, k int) (trials []Fields, err error)
	summarise  func(trials sample) Fields
}

// eachTrial is a point with a call for each trial.
func eachTrial(parameters Fields, trials int, trial func(context.Context, *client.Client, int) (Fields, error), summarise func(sample) Fields) point {
	return point{parameters, trials, func(ctx context.Context, c *client.Client, k int) ([]Fields, error) {
		observed, err := trial(ctx, c, k)
		return []Fields{observed}, err
	}, summarise}
}

// Watcher takes a study's output as it comes: in order, and on one goroutine. An error ends the study.
type Watcher struct {
	Step  func() // is called Steps times
	Trial func(Row) error
	Point func(Row) error
}

// Steps measures the study's work.
func (s Study) Steps() (steps int) {
	for _, p := range s.points {
		steps += p.calls
	}
	return steps
}

// Run makes the trials, several at a time. Its output does not depend on how many.
func (s Study) Run(ctx context.Context, c *client.Client, w Watcher) error {
	for _, request := range s.hardest {
		if err := c.Measure(ctx, request, nil); err != nil {
			return err
		}
	}
	width, err := s.width(ctx, c)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(width + 1)
	// Calls may run some way ahead of a slow one.
	promises := make(chan chan []Fields, 4*width)
	group.Go(func() error { return s.collect(ctx, promises, w) })
	for _, p := range s.points {
		for k := 0; k < p.calls && ctx.Err() == nil; k++ {
			promise := make(chan []Fields, 1)
			select {
			case promises <- promise:
			case <-ctx.Done():
			}
			group.Go(func() error {
				trials, err := p.call(ctx, c, k)
				if err == nil {
					promise <- trials
				}
				return err
			})
		}
	}
	return group.Wait()
}

// width is how many calls keep the nodes' threads busy.
func (s Study) width(ctx context.Context, c *client.Client) (int, error) {
	if s.timed {
		return 1, nil
	}
	status, err := c.Status(ctx)
	threads := 0
	for _, node := range status.GetNodes() {
		threads += int(node.Threads)
	}
	return min(2*max(threads, 1), maxWidth), err
}

func (s Study) collect(ctx context.Context, promises <-chan chan []Fields, w Watcher) error {
	for _, p := range s.points {
		var trials sample
		for range p.calls {
			promise, err := await(ctx, promises)
			if err != nil {
				return err
			}
			made, err := await(ctx, promise)
			if err != nil {
				return err
			}
			for _, trial := range made {
				if err := w.Trial(p.row("trial", len(trials), trial)); err != nil {
					return err
				}
				trials = append(trials, trial)
			}
			w.Step()
		}
		if err := w.Point(p.row("trials", len(trials), p.summarise(trials))); err != nil {
			return err
		}
	}
	return nil
}

func (p point) row(counter string, count int, results Fields) Row {
	return Row{append(slices.Clip(p.parameters), Field{counter, count}), results}
}

func await[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
