package cluster

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Two nodes with this much memory hold one net of 500 neurons with float64 weights, and not two.
const tight = 2 << 20

func loaded(s *client.Status) (nets []string) {
	for _, shard := range s.Nodes[0].Shards {
		nets = append(nets, shard.Net)
	}
	return nets
}

func waiting(s *client.Status) (calls int) {
	for _, call := range s.Work {
		if call.Waiting {
			calls++
		}
	}
	return calls
}

// crowded has the nets a and b, of which the nodes can hold either, and the small one.
func crowded(t *testing.T, test func(*testing.T, *rig)) {
	simulate(t, 2, tight, func(t *testing.T, r *rig) {
		create(t, r.Client, "a", glass(500))
		create(t, r.Client, "b", glass(500))
		createMemory(t, r.Client)
		test(t, r)
	})
}

func TestIdleNetsAreEvictedAndReloaded(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		require.NoError(t, r.Delete(t.Context(), "memory"))
		want := recalling(slow("a", 0)).on(t, r.Client)
		for _, name := range []string{"b", "a", "b"} {
			assert.Equal(t, want, recalling(slow(name, 0)).on(t, r.Client))
			assert.Equal(t, []string{name}, loaded(r.status()))
		}
		require.NoError(t, r.Delete(t.Context(), "b"))
		assert.Zero(t, r.status().Nodes[0].MemoryUsed)
	})
}

func TestANetThatCannotFitIsRefusedAtOnce(t *testing.T) {
	simulate(t, 2, tight, func(t *testing.T, r *rig) {
		began := time.Now()
		_, err := r.Create(t.Context(), "huge", randomMemory(1<<27, 1<<19, client.Hebb))
		assert.Equal(t, codes.FailedPrecondition, status.Code(err))
		assert.ErrorContains(t, err, "use more nodes or memory")

		// Writing these zeros out would take 64 GiB.
		spec := &client.NetSpec{Neurons: 1 << 18, Layout: pb.Layout_LAYOUT_DENSE, Weights: &pb.NetSpec_Given{Given: &pb.Given{}}}
		_, err = r.Create(t.Context(), "huge", client.NewNet{Spec: spec})
		assert.ErrorContains(t, err, "use more nodes or memory")
		assert.Zero(t, time.Since(began))
	})
}

func TestTheCoordinatorKeepsWithinItsOwnMemory(t *testing.T) {
	simulate(t, 2, 0, func(t *testing.T, r *rig) {
		_, err := r.Create(t.Context(), "inverse", randomMemory(1000, 700, client.Projection))
		assert.ErrorContains(t, err, "on the coordinator, which has 6.0 MiB")
		for _, problem := range []client.Problem{
			client.Tsp(ring(600), nil), client.MaxCut(1<<24, nil), client.IndependentSet(&pb.IndependentSet{Vertices: 8192, Complement: true}, nil, nil),
		} {
			_, err = solving(problem, 1, 0)(t.Context(), r.Client)
			assert.ErrorContains(t, err, "on the coordinator, which has 6.0 MiB")
		}

		// It has room for one of these at a time.
		solve := work(func(ctx context.Context, c *client.Client) ([]string, error) {
			_, err := c.Solve(ctx, client.Solve{
				Problem: client.Assignment(ring(400), 400, false), Settings: &client.SolveSettings{Runs: 1, Steps: 2},
				Execution: &client.Execution{Partitions: 2, LinkDelay: durationpb.New(time.Second)},
			})
			return nil, err
		})
		first, second := solve.begin(t.Context(), r.Client), solve.begin(t.Context(), r.Client)
		synctest.Wait()
		assert.Len(t, r.status().Work, 1)
		assert.NoError(t, (<-first).err)
		assert.NoError(t, (<-second).err)
	})
}

func TestARunThatJustFitsRuns(t *testing.T) {
	const neurons = 2 * 17 * 8 // a node has 17/20 of its memory for nets and runs
	var need uint64
	measure := func(t *testing.T, r *rig) {
		create(t, r.Client, "a", glass(neurons))
		ended := recalling(slow("a", time.Second)).begin(t.Context(), r.Client)
		r.until("it runs", busy)
		need = r.status().Nodes[0].MemoryUsed
		assert.NoError(t, (<-ended).err)
	}
	simulate(t, 2, 0, measure)
	require.Zero(t, need%17)
	simulate(t, 2, need/17*20, measure)
}

func TestACallWaitsForANodeThatIsRestarting(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		w := recalling(slow("a", 0))
		want := w.on(t, r.Client)
		r.locked(func() { r.kill("n1") })
		synctest.Wait()
		ended := w.begin(t.Context(), r.Client)
		time.Sleep(10 * time.Second)
		r.add("n2")
		assert.Equal(t, outcome{lines: want}, <-ended)

		r.locked(func() { r.kill("n2") })
		synctest.Wait()
		_, err := w(t.Context(), r.Client)
		assert.Equal(t, codes.FailedPrecondition, status.Code(err), "but not for ever")
	})
}

func TestTheQueueIsBounded(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		recalling(slow("a", time.Minute)).begin(ctx, r.Client)
		r.until("it runs", busy)
		for range 1024 {
			recalling(slow("b", 0)).begin(ctx, r.Client)
		}
		synctest.Wait()
		assert.Equal(t, 1024, waiting(r.status()))
		_, err := r.Recall(ctx, slow("b", 0))
		assert.Equal(t, codes.ResourceExhausted, status.Code(err))
		cancel()
		r.until("cancelled calls have freed all that they held", idle)
	})
}

func TestALongRunDoesNotStarveShortOnes(t *testing.T) {
	r := newRig(t, 2, tight, false)
	create(t, r.Client, "a", glass(400))
	createMemory(t, r.Client)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// It would take every thread, and all memory for its batches.
	endless := recalling(client.Recall{Net: "a", Repeats: 1000, Settings: &client.RecallSettings{Temperature: 9, Sweeps: 1 << 30}})
	ended := endless.begin(ctx, r.Client)
	r.until("it runs", busy)
	create(t, r.Client, "b", glass(450))
	recalling(client.Recall{Net: "b", Settings: &client.RecallSettings{Sweeps: 2}}).on(t, r.Client)
	cancel()
	assert.Equal(t, codes.Canceled, status.Code((<-ended).err))
	r.until("nothing is left", idle)
}

func TestAWaitingCallDoesNotHoldUpShortOnes(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		long := recalling(slow("a", time.Minute)).begin(t.Context(), r.Client)
		r.until("it runs", busy)
		large := recalling(slow("b", 0)).begin(t.Context(), r.Client)
		time.Sleep(10 * time.Second)
		for range 20 {
			recalling(slow("memory", 100*time.Millisecond)).on(t, r.Client)
		}
		assert.Equal(t, 1, waiting(r.status()))
		assert.NoError(t, (<-long).err)
		assert.NoError(t, (<-large).err)
	})
}

func TestShortRunsDoNotStarveALargeOne(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		var clients sync.WaitGroup
		for range 3 { // one of them is always using a
			clients.Go(func() {
				for ctx.Err() == nil {
					_, _ = r.Recall(ctx, slow("a", 300*time.Millisecond))
				}
			})
			time.Sleep(70 * time.Millisecond)
		}
		_, err := r.Recall(ctx, slow("b", 0))
		assert.NoError(t, err)
		cancel()
		clients.Wait()
	})
}

func TestAClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		// Its trace is larger than this client's buffers.
		c := client.New(r.connect(grpc.WithStaticStreamWindowSize(64 << 10)))
		long := client.Recall{Net: "a", Repeats: 2, Settings: &client.RecallSettings{Temperature: 1000, Sweeps: 50, Trace: true}}
		digest := func(pause <-chan struct{}) work {
			return func(ctx context.Context, c *client.Client) (lines []string, err error) {
				watcher := transcribe(&lines)
				watcher.Trace = func(trace *client.Trace) error {
					<-pause
					lines = append(lines, fmt.Sprint(trace.Sweep, len(trace.Neurons), trace.Energies[0]))
					return nil
				}
				_, err = c.Watch(ctx, long, watcher)
				return lines, err
			}
		}
		pause := make(chan struct{})
		ended := digest(pause).begin(t.Context(), c)
		time.Sleep(time.Minute)
		require.True(t, busy(r.status()), "it may wait while nobody else does")

		recalling(slow("b", 0)).on(t, r.Client)
		r.until("it has freed all that it held", idle)
		close(pause)
		assert.Equal(t, outcome{lines: digest(pause).on(t, r.Client)}, <-ended, "and it misses nothing")
	})
}

func TestAVanishedClientFreesWhatItHeld(t *testing.T) {
	crowded(t, func(t *testing.T, r *rig) {
		gone := make(chan struct{})
		conn := r.connect(r.vanishing(gone))
		ended := recalling(slow("a", 100*time.Second)).begin(t.Context(), client.New(conn))
		r.until("it runs", busy)
		upload, err := pb.NewHopnetServiceClient(conn).PutNet(t.Context())
		require.NoError(t, err)
		header := &pb.PutNetHeader{Name: "a", Replace: true, Change: &pb.PutNetHeader_Create{Create: glass(3).Spec}}
		require.NoError(t, upload.Send(&pb.PutNetRequest{Message: &pb.PutNetRequest_Header{Header: header}}))
		synctest.Wait()

		close(gone)
		began := time.Now()
		assert.EqualValues(t, 2, create(t, r.Client, "a", glass(2)).Revision)
		recalling(slow("b", 0)).on(t, r.Client)
		assert.Less(t, time.Since(began), 30*time.Second)
		r.until("nothing is left", idle)
		require.NoError(t, conn.Close())
		assert.Error(t, (<-ended).err)
	})
}
