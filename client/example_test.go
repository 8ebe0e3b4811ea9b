package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// connect stands in for client.Dial("127.0.0.1:7400", ""). Its cluster has the net "pair", with two patterns.
func connect(ctx context.Context) (c *client.Client, done func()) {
	dir := must(os.MkdirTemp("", "hopnet"))
	cluster := must(embedded.Start(ctx, embedded.Config{DataDir: dir, Nodes: 2, Loopback: true}))
	must(cluster.Create(ctx, "pair", client.Memory(8, client.Hebb, client.PatternsOf(
		client.Pattern{Name: "half", Bits: must(client.ParseState("11110000"))},
		client.Pattern{Name: "stripes", Bits: must(client.ParseState("10101010"))},
	))))
	return cluster.Client, func() { _, _ = cluster.Close(), os.RemoveAll(dir) }
}

func ExampleClient_Recall() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	probe := must(client.ParseState("01110000"))
	runs := must(c.Recall(ctx, client.Recall{Net: "pair", Probes: []client.State{probe}}))
	fmt.Println(runs[0].State, runs[0].Nearest.Name, runs[0].Energy, runs[0].Outcome == client.FixedPoint)
	// Output: 11110000 half -24 true
}

func ExampleClient_Store() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	pattern := client.Pattern{Name: "blocks", Bits: must(client.ParseState("11001100"))}
	change := must(c.Store(ctx, "pair", client.Addition{Neurons: 8, Patterns: client.PatternsOf(pattern)}))
	fmt.Println("revision", change.Net.Revision, "has", change.Net.Patterns, "patterns")
	// Output: revision 2 has 3 patterns
}

// Two neurons that inhibit each other settle if they take turns, and oscillate if they update together.
func ExampleMatrix() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	must(c.Create(ctx, "rivals", client.Matrix([][]float64{{0, -1}, {-1, 0}})))
	both := []client.State{must(client.ParseState("11"))}
	for _, settings := range []*client.RecallSettings{{Schedule: client.Sequential}, {Schedule: client.Synchronous}} {
		run := must(c.Recall(ctx, client.Recall{Net: "rivals", Probes: both, Settings: settings}))[0]
		fmt.Println(run.Outcome, run.Period)
	}
	// Output:
	// OUTCOME_FIXED_POINT 1
	// OUTCOME_CYCLE 2
}

func ExampleClient_Watch() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	probes := []client.State{must(client.ParseState("10101011"))}
	must(c.Watch(ctx, client.Recall{Net: "pair", Probes: probes, Settings: &client.RecallSettings{Trace: true}}, client.Watcher{
		Trace: func(trace *client.Trace) error {
			for k, neuron := range trace.Neurons {
				fmt.Println("neuron", neuron, "flips, and the energy is", trace.Energies[k])
			}
			return nil
		},
	}))
	// Output: neuron 7 flips, and the energy is -24
}

func ExampleClient_Evolve() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	probes := []client.State{must(client.ParseState("01110000"))}
	runs := must(c.Evolve(ctx, client.Evolve{Net: "pair", Probes: probes, Settings: &client.EvolveSettings{Activation: client.Tanh}}))
	fmt.Printf("%.1f\n", runs[0].V)
	// Output: [1.0 1.0 1.0 1.0 -1.0 -1.0 -1.0 -1.0]
}

func ExampleClient_Solve() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	costs := []float64{
		4, 1, 3,
		2, 0, 5,
		3, 2, 2,
	}
	solved := must(c.Solve(ctx, client.Solve{Problem: client.Assignment(costs, 3, false)}))
	fmt.Println("columns", solved.Solution, "cost", solved.Best.Objective)
	// Output: columns [2 1 3] cost 5
}

func ExampleIsBadInput() {
	ctx := context.Background()
	c, done := connect(ctx)
	defer done()

	_, err := c.Describe(ctx, "missing", 0)
	fmt.Println(client.IsBadInput(err))
	// Output: true
}
