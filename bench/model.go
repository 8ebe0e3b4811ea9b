package main

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/embedded"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	linkDelay  = time.Millisecond
	modelSteps = 10

	factored = pb.Layout_LAYOUT_FACTORED
	dense    = pb.Layout_LAYOUT_DENSE
)

// dynamics is a discrete schedule, or Euler steps.
type dynamics struct {
	name     string
	schedule pb.Schedule
}

var (
	sequential  = dynamics{"sequential", client.Sequential}
	shuffled    = dynamics{"shuffled", client.Shuffled}
	synchronous = dynamics{"synchronous", client.Synchronous}
	euler       = dynamics{name: "Euler"}
	allDynamics = []dynamics{sequential, shuffled, synchronous, euler}
)

// call is one run on a Hebbian memory that is split over embedded nodes.
type call struct {
	dynamics
	layout                   pb.Layout
	nodes, neurons, patterns int
	steps, flips             int // that the run made; a sweep is a step

	cluster *client.Client
	probe   client.State
}

// rounds is the model's longest chain of messages. It begins with the exchange of the starting state.
func (c call) rounds() int {
	rounds := 1 + c.steps
	switch c.dynamics {
	case sequential:
		rounds = 1 + c.steps*c.nodes
	case shuffled: // a window takes one exchange if it is quiet and two if its first proposals stand, and a sweep one more
		rounds = 3 * c.steps
	}
	if c.layout == dense && c.dynamics != euler { // the overlaps that name the nearest pattern
		rounds++
	}
	return rounds
}

// bytes is the model's payload: what each node learns of the others, and what each pair exchanges whatever its size.
func (c call) bytes() int {
	var broadcast, pair int
	switch {
	case c.dynamics == euler && c.layout == dense:
		broadcast = (c.steps + 1) * (4*c.neurons + c.neurons/8)
	case c.dynamics == euler:
		pair = (c.steps + 1) * 8 * c.patterns
	case c.layout == dense:
		broadcast, pair = 3*(c.neurons/2+c.flips), 8*c.patterns
	case c.dynamics == shuffled:
		broadcast, pair = c.flips*(4+c.patterns/8), 8*c.patterns
	default:
		pair = (c.steps + 1) * 4 * c.patterns
	}
	const tally = 16
	return (c.nodes - 1) * (broadcast + c.nodes*(pair+tally*(c.steps+1)))
}

// onNodes puts the call's net on one-thread nodes while use runs. The probe is made first, which keeps that serial work
// out of the times.
func (c *call) onNodes(t *trial, use func()) {
	cluster := must(embedded.Start(t.ctx, embedded.Config{DataDir: t.dir, Nodes: c.nodes, Threads: c.nodes}))
	defer cluster.Close()
	memory := &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: client.Hebb, Random: uint32(c.patterns)}}
	spec := &client.NetSpec{Neurons: uint32(c.neurons), Layout: c.layout, Seed: 1, Weights: memory}
	must(cluster.Create(t.ctx, "net", client.NewNet{Spec: spec, Replace: true}))
	check(cluster.Measure(t.ctx, client.Recall{Net: "net", Stored: true, First: 1, Flip: noise}, func(run client.Run) error {
		c.cluster, c.probe = cluster.Client, run.State
		return nil
	}))
	use()
}

// run makes the call, and fills in its steps and flips.
func (c *call) run(t *trial, delay time.Duration) *client.Summary {
	execution := &client.Execution{LinkDelay: durationpb.New(delay)}
	if c.dynamics == euler {
		c.steps = modelSteps
		settings := &client.EvolveSettings{Steps: modelSteps, Dt: 1e-4, Tolerance: new(0.0), Seed: 1}
		return must(c.cluster.WatchEvolve(t.ctx, client.Evolve{Net: "net", Settings: settings, Execution: execution}, client.EvolveWatcher{}))
	}
	recall := client.Recall{
		Net: "net", Probes: []client.State{c.probe}, Settings: &client.RecallSettings{Schedule: c.schedule, Seed: 1}, Execution: execution,
	}
	return must(c.cluster.Watch(t.ctx, recall, client.Watcher{Run: func(run client.Run) error {
		if c.steps, c.flips = int(run.Sweeps), int(run.Flips); run.Nearest.GetDistance() != 0 {
			return fmt.Errorf("a %s recall ended %d neurons from a pattern", c.name, run.Nearest.GetDistance())
		}
		return nil
	}}))
}

func (c *call) time(t *trial, delay time.Duration) time.Duration {
	return fastest(5, func() { c.run(t, delay) })
}

// scalingModel prints the tables of docs/scaling.md.
func scalingModel(t *trial) {
	fmt.Printf("%s\n\n", t.describe())
	trafficTable(t)
	fmt.Println()
	splitTable(t)
}

// trafficTable holds the model against 2 to 64 nodes.
func trafficTable(t *trial) {
	printHeader("rows", "dynamics", "nodes", "rounds", "model", "bytes", "model", "no delay", "1 ms delay", "model")
	for _, layout := range []pb.Layout{factored, dense} {
		lines := map[dynamics][][]string{}
		for nodes := 2; nodes <= t.size(64, 4); nodes *= 2 {
			c := call{layout: layout, nodes: nodes, neurons: 8192, patterns: 256}
			c.onNodes(t, func() {
				for _, c.dynamics = range allDynamics {
					traffic, near := c.run(t, 0).Traffic, c.time(t, 0)
					lines[c.dynamics] = append(lines[c.dynamics], []string{
						map[pb.Layout]string{factored: "factored", dense: "dense"}[layout], c.name, comma(nodes),
						comma(int(traffic.Rounds)), comma(c.rounds()), formatBytes(traffic.Bytes), formatBytes(uint64(c.bytes())),
						formatTime(near), formatTime(c.time(t, linkDelay)), formatTime(near + time.Duration(c.rounds())*linkDelay),
					})
				}
			})
		}
		for _, d := range allDynamics {
			for _, line := range lines[d] {
				printCells(line...)
			}
		}
	}
}

// splitTable finds the size from which a second node pays for its link. Both nodes need a core.
func splitTable(t *trial) {
	printHeader("dynamics", "neurons", "one node", "two, no delay", "two, 1 ms delay", "model")
	for _, d := range []dynamics{sequential, synchronous} {
		for neurons := 1 << 16; neurons <= t.size(1<<22, 1<<16); neurons *= 4 {
			var alone time.Duration
			c := call{dynamics: d, layout: factored, nodes: 1, neurons: neurons, patterns: 1024}
			c.onNodes(t, func() { alone = c.time(t, 0) })
			c.nodes = 2
			c.onNodes(t, func() {
				near, far, work := c.time(t, 0), c.time(t, linkDelay), alone
				if d != sequential { // under which only the token's holder works
					work /= 2
				}
				model := work + time.Duration(c.rounds())*linkDelay
				printCells(d.name, comma(neurons), formatTime(alone), formatTime(near), formatTime(far), formatTime(model))
			})
		}
	}
}
