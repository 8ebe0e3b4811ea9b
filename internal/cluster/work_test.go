package cluster

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// work uses a cluster, and returns all that came of it as lines.
type work func(ctx context.Context, c *client.Client) ([]string, error)

// kinds has each kind of run. They may use the net "memory".
var kinds = map[string]work{
	"token":   recalling(wander(client.Sequential)),
	"window":  recalling(wander(client.Shuffled)),
	"barrier": recalling(wander(client.Synchronous)),
	"stale": recalling(wander(client.Stale), func(r *client.Recall) {
		r.Settings.Delay, r.Execution = 2, &client.Execution{Span: 3}
	}),
	"trace": recalling(wander(client.Random), func(r *client.Recall) { r.Repeats, r.Settings.Trace = 2, true }),
	"record": recalling(wander(client.Partial), func(r *client.Recall) {
		r.Settings.Record = &pb.Record{Energy: true, States: true}
	}),
	"storkey":   learning(client.Storkey),
	"dong":      learning(client.Dong),
	"evolve":    evolving,
	"queens":    solving(client.Queens(9), 20, 3),
	"tsp":       solving(client.Tsp(ring(7), &client.TspOptions{Method: pb.TspMethod_TSP_METHOD_PARK}), 4, 3),
	"maxcut":    solving(client.MaxCut(90, chords(90)), 70, 3),
	"stability": judging,
}

func judging(ctx context.Context, c *client.Client) ([]string, error) {
	report, err := c.Stability(ctx, client.Stability{Net: "memory", Gain: 0.02, Seed: 5, Simulate: &client.SimulationSettings{Runs: 2, Steps: 40}})
	if err != nil {
		return nil, err
	}
	report.Net, report.Summary = nil, nil
	return []string{fmt.Sprint(report)}, nil
}

func evolving(ctx context.Context, c *client.Client) (lines []string, err error) {
	settings := &client.EvolveSettings{Steps: 12, Temperature: 0.5, Delay: proto.Uint32(2), RecordEvery: 4, Seed: 5}
	_, err = c.WatchEvolve(ctx, client.Evolve{Net: "memory", Repeats: 70, Settings: settings}, client.EvolveWatcher{
		Sample: func(sample *client.EnergySample) error { return note(&lines, sample) },
		Run:    func(run client.ContinuousRun) error { return note(&lines, run.ContinuousRun, run.V) },
	})
	return lines, err
}

// solving splits a problem into so many partitions; with none, each node has a copy.
func solving(problem client.Problem, runs, partitions uint32) work {
	return func(ctx context.Context, c *client.Client) ([]string, error) {
		solved, err := c.Solve(ctx, client.Solve{
			Problem: problem, Settings: &client.SolveSettings{Runs: runs, Steps: 30, Seed: 5}, Execution: &client.Execution{Partitions: partitions},
		})
		return []string{fmt.Sprint(solved.Runs, solved.Solution)}, err
	}
}

func ring(cities int) (distances []float64) {
	for k := range cities * cities {
		distances = append(distances, math.Abs(math.Sin(math.Pi*float64(k/cities-k%cities)/float64(cities))))
	}
	return distances
}

func chords(vertices uint32) (edges []client.Entry) {
	for k := range 3 * vertices {
		edges = append(edges, client.Entry{Row: k % vertices, Column: (k + 1 + k/vertices*17) % vertices, Weight: 1})
	}
	return edges
}

func randomMemory(neurons, patterns int, rule client.Rule) client.NewNet {
	net := client.Memory(neurons, rule, nil)
	net.Spec.GetMemory().Random, net.Replace = uint32(patterns), true
	return net
}

func create(t *testing.T, c *client.Client, name string, net client.NewNet) *client.Net {
	change, err := c.Create(t.Context(), name, net)
	require.NoError(t, err)
	return change.Net
}

func createMemory(t *testing.T, c *client.Client) {
	create(t, c, "memory", randomMemory(150, 9, client.Hebb))
}

// glass has float64 weights, which nodes must be fed.
func glass(neurons int) client.NewNet {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]float64, neurons)
	for i := range rows {
		for range neurons {
			rows[i] = append(rows[i], random.NormFloat64())
		}
	}
	net := client.Matrix(rows)
	net.Replace = true
	return net
}

// wander is so hot that its end depends on every update.
func wander(schedule pb.Schedule) client.Recall {
	return client.Recall{
		Net: "memory", Repeats: 70, Settings: &client.RecallSettings{Schedule: schedule, Temperature: 200, Sweeps: 6, Seed: 5},
	}
}

// slow takes about so long on several nodes, and next to no computing.
func slow(net string, length time.Duration) client.Recall {
	const sweeps = 10
	return client.Recall{
		Net: net, Settings: &client.RecallSettings{Schedule: client.Synchronous, Temperature: 200, Sweeps: sweeps},
		Execution: &client.Execution{LinkDelay: durationpb.New(length / sweeps)},
	}
}

func recalling(r client.Recall, changes ...func(*client.Recall)) work {
	for _, change := range changes {
		change(&r)
	}
	return func(ctx context.Context, c *client.Client) (lines []string, err error) {
		_, err = c.Watch(ctx, r, transcribe(&lines))
		return lines, err
	}
}

func transcribe(lines *[]string) client.Watcher {
	return client.Watcher{
		Trace:  func(trace *client.Trace) error { return note(lines, trace) },
		Sample: func(sample client.Sample) error { return note(lines, sample.Sample, sample.State) },
		Run:    func(run client.Run) error { return note(lines, run.Run, run.State) },
	}
}

func note(lines *[]string, values ...any) error {
	*lines = append(*lines, fmt.Sprint(values...))
	return nil
}

func learning(rule client.Rule) work {
	return func(ctx context.Context, c *client.Client) (lines []string, err error) {
		change, err := c.Create(ctx, "learnt", randomMemory(30, 2, rule))
		if err != nil {
			return nil, err
		}
		err = c.ExportWeights(ctx, change.Net, func(row []float64) error { return note(&lines, row) })
		return lines, err
	}
}

func (w work) on(t *testing.T, c *client.Client) []string {
	t.Helper()
	lines, err := w(t.Context(), c)
	require.NoError(t, err)
	require.NotEmpty(t, lines)
	return lines
}

type outcome struct {
	lines []string
	err   error
}

// begin does the work in the background.
func (w work) begin(ctx context.Context, c *client.Client) <-chan outcome {
	ended := make(chan outcome, 1)
	go func() {
		lines, err := w(ctx, c)
		ended <- outcome{lines, err}
	}()
	return ended
}

func busy(s *client.Status) bool { return len(s.Work) > 0 && !s.Work[0].Waiting }
