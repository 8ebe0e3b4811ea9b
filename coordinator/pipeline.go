package coordinator

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// inOrder makes batches 0 to count-1, width at a time, and hands what they emit to consume in the order of the batches.
// A batch that is ahead waits when it has emitted a little, so a slow consumer holds up only its own call.
func inOrder[T any](ctx context.Context, count, width int, produce func(ctx context.Context, batch int, emit func(T) error) error, consume func(T) error) error {
	if count == 1 {
		return produce(ctx, 0, consume)
	}
	group, ctx := errgroup.WithContext(ctx)
	outputs, running := make(chan chan T, 2*width), make(chan struct{}, width)
	group.Go(func() error {
		defer close(outputs)
		for batch := range count {
			out := make(chan T, 1)
			if err := put(ctx, running, struct{}{}); err != nil {
				return err
			}
			if err := put(ctx, outputs, out); err != nil {
				return err
			}
			group.Go(guarded(func() error {
				err := produce(ctx, batch, func(item T) error { return put(ctx, out, item) })
				if err == nil { // after a failure the consumer must not go on to the next batch
					close(out)
					<-running
				}
				return err
			}))
		}
		return nil
	})
	group.Go(guarded(func() error {
		for out := range outputs {
			if err := drain(ctx, out, consume); err != nil {
				return err
			}
		}
		return nil
	}))
	return group.Wait()
}

func put[T any](ctx context.Context, to chan<- T, item T) error {
	select {
	case to <- item:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func drain[T any](ctx context.Context, from <-chan T, consume func(T) error) error {
	for {
		select {
		case item, open := <-from:
			if !open {
				return nil
			}
			if err := consume(item); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
