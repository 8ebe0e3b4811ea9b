package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func isDelta(e *pb.Envelope) bool { return e.GetDelta() != nil }
func isFeed(e *pb.Envelope) bool  { return e.GetFeed() != nil }

// survives does some work, and does it again with a fault after a third of the messages that n1 is sent.
func survives(t *testing.T, r *rig, w work, counts func(*pb.Envelope) bool, fault func()) {
	createMemory(t, r.Client)
	seen, due := 0, -1
	r.locked(func() {
		r.tap = func(_, to string, e *pb.Envelope) {
			if to == "n1" && counts(e) {
				if seen++; seen == due {
					fault()
				}
			}
		}
	})
	want := w.on(t, r.Client)
	r.locked(func() { seen, due = 0, seen/3+1 })
	// Restarts go to the idlest node, so n1 may be sent far fewer this time.
	for struck, tries := false, 0; !struck && tries < 20; tries++ {
		require.Equal(t, want, w.on(t, r.Client))
		r.locked(func() { struck = seen >= due })
	}
	assert.Positive(t, r.status().Recoveries)
	assert.Len(t, r.status().Nodes, 2)
	r.until("nothing is left", idle)
}

func TestLosingANodeChangesNoBit(t *testing.T) {
	for name, w := range kinds {
		t.Run(name+"/frozen", func(t *testing.T) {
			simulate(t, 3, 0, func(t *testing.T, r *rig) { survives(t, r, w, isDelta, func() { r.freeze("n1") }) })
		})
		if testing.Short() && (name == "dong" || name == "tsp") { // they take thousands of steps
			continue
		}
		t.Run(name+"/killed", func(t *testing.T) {
			r := newRig(t, 3, 0, false)
			survives(t, r, w, isDelta, func() { r.kill("n1") })
		})
		t.Run(name+"/cut off", func(t *testing.T) {
			r := newRig(t, 3, 0, false)
			survives(t, r, w, isDelta, func() { r.sever("n0", "n1") })
		})
	}
}

func TestLosingANodeWhileItLoads(t *testing.T) {
	net := glass(600)
	w := work(func(ctx context.Context, c *client.Client) ([]string, error) {
		if _, err := c.Create(ctx, "glass", net); err != nil {
			return nil, err
		}
		return recalling(client.Recall{Net: "glass", Settings: &client.RecallSettings{Sweeps: 3}})(ctx, c)
	})
	r := newRig(t, 3, 0, false)
	survives(t, r, w, isFeed, func() { r.kill("n1") })
	simulate(t, 3, 0, func(t *testing.T, r *rig) { survives(t, r, w, isFeed, func() { r.freeze("n1") }) })
}

func TestLosingANodeThatSharesRestarts(t *testing.T) {
	for _, problem := range []client.Problem{client.Queens(12), client.MaxCut(200, chords(200))} {
		r := newRig(t, 3, 0, false)
		survives(t, r, solving(problem, 256, 0), func(e *pb.Envelope) bool { return e.GetStart() != nil }, func() { r.kill("n1") })
	}
}

// replace takes n0, n1 and so on out of a cluster in turn, and adds a node for each.
func (r *rig) replace(count int, remove func(name string)) {
	for k := range count {
		time.Sleep(time.Second)
		remove(fmt.Sprint("n", k))
		time.Sleep(time.Second)
		r.add(fmt.Sprint("new", k))
	}
}

func TestRepeatedLossesEndInAnError(t *testing.T) {
	simulate(t, 10, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		ended := recalling(slow("memory", time.Minute)).begin(t.Context(), r.Client)
		r.replace(8, func(name string) { r.locked(func() { r.kill(name) }) })
		err := (<-ended).err
		assert.Equal(t, codes.Aborted, status.Code(err))
		assert.ErrorContains(t, err, "gave up after 8 losses")
		assert.Len(t, r.status().Nodes, 10, "the survivors are not to blame")
		r.until("nothing is left", idle)
	})
}

func TestALongRunOutlastsARollingRestart(t *testing.T) {
	simulate(t, 10, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		w := recalling(slow("memory", 100*time.Second))
		want := w.on(t, r.Client)
		ended := w.begin(t.Context(), r.Client)
		r.replace(10, func(name string) {
			ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
			defer cancel()
			var n *rigNode
			r.locked(func() { n = r.node(name) })
			n.Drain(ctx)
			n.kill()
		})
		assert.Equal(t, outcome{lines: want}, <-ended)
	})
}

func TestLosingEveryNodeEndsInAnError(t *testing.T) {
	simulate(t, 2, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		ended := recalling(slow("memory", time.Minute)).begin(t.Context(), r.Client)
		r.until("it runs", busy)
		r.locked(func() { r.kill("n0"); r.freeze("n1") })
		assert.ErrorContains(t, (<-ended).err, "no node has joined")
	})
}

// A node's peers may notice its death before the coordinator does.
func TestDeadPeersAreNotHeldAgainstANode(t *testing.T) {
	simulate(t, 6, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		ended := recalling(slow("memory", 10*time.Second)).begin(t.Context(), r.Client)
		for k := 1; k < 5; k++ {
			time.Sleep(1500 * time.Millisecond)
			name, before := fmt.Sprint("n", k), r.status().Recoveries
			r.locked(func() { r.cut[[2]string{"n0", name}] = true })
			r.until("n0 reports it", func(s *client.Status) bool { return s.Recoveries > before })
			r.locked(func() { r.kill(name) })
		}
		require.NoError(t, (<-ended).err)
		assert.Equal(t, []string{"n0", "n5"}, nodeNames(r.status()))
	})
}

func TestANodeThatReachesNobodyIsLeftOut(t *testing.T) {
	simulate(t, 6, 0, func(t *testing.T, r *rig) {
		createMemory(t, r.Client)
		want := kinds["token"].on(t, r.Client)
		r.locked(func() {
			for k := range 6 {
				r.cut[[2]string{"n0", fmt.Sprint("n", k)}] = true
			}
		})
		assert.Equal(t, want, kinds["token"].on(t, r.Client))
		assert.NotContains(t, nodeNames(r.status()), "n0")
	})
}

func TestAJoiningNodeTakesItsShare(t *testing.T) {
	r := newRig(t, 1, 0, false)
	createMemory(t, r.Client)
	want := kinds["window"].on(t, r.Client)
	r.add("n1")
	assert.Equal(t, want, kinds["window"].on(t, r.Client))
	shards := r.status().Nodes[1].Shards
	require.Len(t, shards, 1)
	assert.EqualValues(t, 75, shards[0].Partition.Count)
}

func TestMessagesBeyondTheLimitsOfGRPC(t *testing.T) {
	if testing.Short() {
		t.Skip("a million neurons")
	}
	const half = 540_000 // 64 states of one partition take over 4 MiB
	r, largest := newRig(t, 2, 0, false), 0
	r.locked(func() {
		r.tap = func(_, _ string, e *pb.Envelope) { largest = max(largest, len(e.GetDelta().GetData())) }
	})
	// Each neuron takes the opposite of its twin in the other partition.
	create(t, r.Client, "twins", client.NewNet{
		Spec: &client.NetSpec{Neurons: 2 * half, Weights: &pb.NetSpec_Given{Given: &pb.Given{}}},
		Entries: func(yield func(client.Entry) bool) {
			for i := range uint32(2 * half) {
				if !yield(client.Entry{Row: i, Column: (i + half) % (2 * half), Weight: -1}) {
					return
				}
			}
		},
	})
	runs, err := r.Recall(t.Context(), client.Recall{
		Net: "twins", Repeats: 64, Starts: true, Settings: &client.RecallSettings{Schedule: client.Synchronous, Sweeps: 1},
	})
	require.NoError(t, err)
	require.Len(t, runs, 64)
	for _, run := range runs {
		assert.Equal(t, half, run.State.Slice(0, half).Distance(run.Start.Slice(half, half)))
		assert.Equal(t, half, run.State.Slice(half, half).Distance(run.Start.Slice(0, half)))
	}
	r.locked(func() { assert.Greater(t, largest, 4<<20) })
}
