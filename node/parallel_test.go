package node

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParallelDoesEachItemOnceWithinItsThreadsAndGivesThemBack(t *testing.T) {
	const limit = 5
	threads := NewThreads(limit)
	var jobs sync.WaitGroup
	var busy atomic.Int32
	for job := range uint64(2) {
		jobs.Go(func() {
			for round := range 2000 {
				if !threads.acquire(t.Context(), newTicket(job, job), false) {
					return
				}
				done := make([]int, round%7)
				threads.parallel(1+round%2)(len(done), func(i int) {
					assert.LessOrEqual(t, busy.Add(1), int32(limit))
					done[i]++
					busy.Add(-1)
				})
				threads.release()
				for _, times := range done {
					assert.Equal(t, 1, times)
				}
			}
		})
	}
	jobs.Wait()
	require.Equal(t, limit, threads.free)
	require.Eventually(t, func() bool { return threads.lingering.Load() == 0 }, time.Minute, time.Millisecond, "every helper leaves")
	require.Empty(t, threads.offers)
}

func TestAFaultInABorrowedThreadEndsOnlyItsJob(t *testing.T) {
	threads := NewThreads(3)
	require.True(t, threads.tryAcquire())
	require.PanicsWithValue(t, "fault", func() { threads.parallel(1)(3, func(int) { panic("fault") }) })
	require.Equal(t, 2, threads.free)
}
