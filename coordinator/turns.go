package coordinator

import (
	"context"
	"sync"
)

// turns lets the changes to one net take place one at a time, in the order of their arrival. If they raced, each would
// start again whenever another won, and a long one might never end.
type turns struct {
	mu     sync.Mutex
	byName map[string]*turn
}

type turn struct {
	taken chan struct{}
	users int
}

// take waits for a net's turn, and returns the function that ends it.
func (t *turns) take(ctx context.Context, name string) (done func(), err error) {
	t.mu.Lock()
	if t.byName == nil {
		t.byName = map[string]*turn{}
	}
	if t.byName[name] == nil {
		t.byName[name] = &turn{taken: make(chan struct{}, 1)}
	}
	own := t.byName[name]
	own.users++
	t.mu.Unlock()

	leave := func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if own.users--; own.users == 0 {
			delete(t.byName, name)
		}
	}
	if err := put(ctx, own.taken, struct{}{}); err != nil {
		leave()
		return nil, err
	}
	return func() {
		<-own.taken
		leave()
	}, nil
}
