package cluster

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
)

var errLost = status.Error(codes.Unavailable, "the coordinator was lost")

// lossy is a client whose streams call lose for each message that arrives, and break if it says so.
func (r *rig) lossy(lose func() bool) *client.Client {
	intercept := func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
		stream, err := open(ctx, desc, conn, method, options...)
		return lossyStream{stream, lose}, err
	}
	return client.New(r.connect(grpc.WithStreamInterceptor(intercept)))
}

type lossyStream struct {
	grpc.ClientStream
	lose func() bool
}

func (s lossyStream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if err == nil && s.lose() {
		return errLost
	}
	return err
}

func onePattern(neurons int) client.Addition {
	return client.Addition{Neurons: neurons, Patterns: client.PatternsOf(client.Pattern{Bits: client.NewState(neurons)})}
}

func TestARetriedStoreAppliesOnce(t *testing.T) {
	simulate(t, 2, 0, func(t *testing.T, r *rig) {
		create(t, r.Client, "memory", randomMemory(8, 0, client.Hebb))
		const others = 40
		tries := 0
		c := r.lossy(func() bool { // other changes come between the lost reply and the retry
			if tries++; tries > 1 {
				return false
			}
			var stores sync.WaitGroup
			for range others {
				stores.Go(func() {
					_, err := r.Store(t.Context(), "memory", onePattern(8))
					assert.NoError(t, err)
				})
			}
			stores.Wait()
			return true
		})
		change, err := c.Store(t.Context(), "memory", onePattern(8))
		require.NoError(t, err)
		assert.Equal(t, 2, tries)
		assert.EqualValues(t, others+1, change.Net.Patterns)
	})
}

func TestARetriedCallGivesNothingTwice(t *testing.T) {
	for name, w := range kinds {
		if name == "stability" { // it has no stream
			continue
		}
		t.Run(name, func(t *testing.T) {
			simulate(t, 2, 0, func(t *testing.T, r *rig) {
				createMemory(t, r.Client)
				seen := 0
				c := r.lossy(func() bool { seen++; return seen%10 == 2 && seen < 40 })
				assert.Equal(t, w.on(t, r.Client), w.on(t, c))
			})
		})
	}
}

func TestRetriesEnd(t *testing.T) {
	for _, lasts := range []time.Duration{10 * time.Millisecond, time.Minute} {
		simulate(t, 1, 0, func(t *testing.T, r *rig) {
			createMemory(t, r.Client)
			tries := 0
			_, err := r.lossy(func() bool {
				time.Sleep(lasts)
				tries++
				return true
			}).Recall(t.Context(), client.Recall{Net: "memory"})
			assert.Equal(t, errLost, err)
			assert.Greater(t, tries, 8)
		})
	}
}

func TestAWatchersErrorIsNotRetried(t *testing.T) {
	simulate(t, 1, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		_, err := r.Watch(t.Context(), client.Recall{Net: "memory"}, client.Watcher{Run: func(client.Run) error { return errLost }})
		assert.Equal(t, errLost, err)
	})
}
