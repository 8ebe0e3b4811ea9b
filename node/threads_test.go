package node

import (
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestCallsTakeTurnsAndTheirOldestJobGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		threads := NewThreads(1)
		require.True(t, threads.tryAcquire())
		var order []uint64
		var jobs sync.WaitGroup
		for _, own := range []*ticket{newTicket(1, 12), newTicket(1, 11), newTicket(2, 20)} {
			jobs.Go(func() {
				for slice := 0; slice < 2 && threads.acquire(t.Context(), own, slice > 0); slice++ {
					order = append(order, own.job)
				}
				threads.release()
			})
			synctest.Wait()
		}
		threads.release()
		jobs.Wait()
		require.Equal(t, []uint64{11, 20, 11, 20, 12, 12}, order)
	})
}
