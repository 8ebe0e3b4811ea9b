// Package queue has a queue whose Push never blocks, so that the reader of a stream always runs. The protocols that
// use it bound what is in flight.
package queue

import "sync"

// Queue is safe for many writers and one reader.
type Queue[T any] struct {
	mu    sync.Mutex
	items []T
	ready chan struct{}
}

// New returns an empty queue.
func New[T any]() *Queue[T] { return &Queue[T]{ready: make(chan struct{}, 1)} }

// Push adds an item.
func (q *Queue[T]) Push(item T) {
	q.mu.Lock()
	q.items = append(q.items, item)
	q.mu.Unlock()
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// Ready receives after a Push. The items may have been taken by then.
func (q *Queue[T]) Ready() <-chan struct{} { return q.ready }

// Take removes all items.
func (q *Queue[T]) Take() (items []T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	items, q.items = q.items, nil
	return items
}
