package main

import (
	"slices"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
	"github.com/hopnet-project/hopnet/internal/format/instance"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// clientCall reads a command's input files, and returns the call that does the rest of its work. It returns nil if
// there is none, or if the command has a flag that the call would not heed.
func (t *trial) clientCall(c *client.Client, words []string) (call func()) {
	args, f := splitFlags(words)
	const net, seed = "net", 1
	switch args[0] {
	case "create-net":
		spec := t.newNet(args[2:], f)
		call = func() { must(c.Create(t.ctx, args[1], spec)) }
	case "store":
		patterns, neurons := t.readPatterns(args[2])
		call = func() { must(c.Store(t.ctx, net, client.Addition{Neurons: neurons, Patterns: patterns})) }
	case "forget":
		which := &pb.Forget{Indices: convert(args[2:], func(word string) uint32 { return uint32(whole(word)) })}
		call = func() { must(c.Forget(t.ctx, net, which, 0)) }
	case "delete-net":
		call = func() { check(c.Delete(t.ctx, net)) }
	case "list-nets":
		call = func() { must(c.List(t.ctx)) }
	case "status":
		call = func() { must(c.Status(t.ctx)) }
	case "describe-net":
		if f.given("patterns") {
			call = func() { must(c.Names(t.ctx, must(c.Describe(t.ctx, net, 0)))) }
		}
	case "export-net":
		described := must(c.Describe(t.ctx, net, 0))
		call = func() { check(c.ExportPatterns(t.ctx, described, nil, func(client.State) error { return nil })) }
		if !f.given("patterns-out") && f.given("weights-out") {
			call = func() { check(c.ExportWeights(t.ctx, described, func([]float64) error { return nil })) }
		}
	case "energy":
		states := t.readStates(args[2])
		call = func() { must(c.Energies(t.ctx, net, states, nil)) }
	case "recall":
		recall := client.Recall{
			Net: net, Stored: f.given("stored"), First: int(f.count("first")), Repeats: int(f.count("runs")), Flip: f.real("flip"),
			Settings: &client.RecallSettings{
				Schedule: pb.Schedule(f.enum("schedule", "SCHEDULE_", pb.Schedule_value)), Delay: f.count("delay"),
				Temperature: f.real("temperature"), Sweeps: f.count("sweeps"), Seed: seed,
			},
			Execution: &client.Execution{Partitions: f.count("partitions")},
		}
		call = func() { must(c.Recall(t.ctx, recall)) }
	case "evolve":
		evolve := client.Evolve{Net: net, Repeats: int(f.count("runs")), Settings: &client.EvolveSettings{
			Activation: pb.Activation(f.enum("activation", "ACTIVATION_", pb.Activation_value)), Steps: f.count("steps"),
			Tolerance: f.optional("tolerance"), Temperature: f.real("temperature"), Seed: seed,
		}}
		if delay := f.count("delay"); delay > 0 {
			evolve.Settings.Delay = &delay
		}
		call = func() { must(c.Evolve(t.ctx, evolve)) }
	case "stability":
		stability := client.Stability{Net: net, Seed: seed}
		if f.given("simulate") {
			stability.Simulate = &client.SimulationSettings{Steps: f.count("steps")}
		}
		call = func() { must(c.Stability(t.ctx, stability)) }
	case "solve":
		solve := client.Solve{Problem: t.problem(args[1], args[2:], f), Settings: &client.SolveSettings{
			Runs: f.count("runs"), Steps: f.count("steps"), Tolerance: f.optional("tolerance"), Seed: seed,
		}}
		call = func() { must(c.Solve(t.ctx, solve)) }
	}
	if len(f) > 0 {
		return nil
	}
	return call
}

func convert[From, To any](values []From, each func(From) To) []To {
	converted := make([]To, len(values))
	for k, value := range values {
		converted[k] = each(value)
	}
	return converted
}

func entries(pairs []format.Entry) []client.Entry {
	return convert(pairs, func(pair format.Entry) client.Entry { return client.Entry(pair) })
}

func (t *trial) readPatterns(name string) (patterns client.Patterns, neurons int) {
	states := t.readStates(name)
	return client.PatternsOf(convert(states, func(s client.State) client.Pattern { return client.Pattern{Bits: s} })...), states[0].Len()
}

func (t *trial) newNet(files []string, f flags) (net client.NewNet) {
	net = client.Memory(int(f.count("neurons")), client.Rule(f.enum("rule", "RULE_", pb.Rule_value)), nil)
	net.Spec.GetMemory().Random = f.count("random")
	if steps := f.count("steps"); steps > 0 {
		net.Spec.GetMemory().Dong = &pb.Dong{Steps: steps}
	}
	if len(files) > 0 {
		patterns, neurons := t.readPatterns(files[0])
		net.Patterns, net.Spec.Neurons = patterns, uint32(neurons)
	} else if f.given("gaussian") {
		net.Spec.Weights = &pb.NetSpec_Gaussian{Gaussian: &pb.Gaussian{}}
	} else if source, given := f.take("from"); given {
		net.Spec.Weights = &pb.NetSpec_Derived{Derived: &pb.Derived{Source: source, Perturb: f.real("perturb"), Dilute: f.real("dilute")}}
	} else if file, given := f.take("weights"); given {
		weights := must(format.ReadArray(t.path(file)))
		net = client.Matrix(slices.Collect(slices.Chunk(weights.Values, weights.Columns)))
	}
	net.Spec.Layout, net.Replace = pb.Layout(f.enum("layout", "LAYOUT_", pb.Layout_value)), f.given("replace")
	return net
}

func (t *trial) problem(kind string, args []string, f flags) client.Problem {
	file := t.path(args[0])
	switch kind {
	case "queens":
		return client.Queens(uint32(whole(args[0])))
	case "one-hot":
		return client.OneHot(uint32(whole(args[0])))
	case "adc":
		method, _ := f.take("method")
		return client.Conversion(convert(args, func(word string) float64 { return float64(whole(word)) }), f.count("bits"), method == "symmetric")
	case "assign":
		costs := must(format.ReadArray(file))
		return client.Assignment(costs.Values, uint32(costs.Columns), false)
	case "maxcut":
		g := readGraph("", file)
		return client.MaxCut(uint32(g.Vertices), entries(g.Edges))
	case "mis":
		g := readGraph("", file)
		method, _ := f.take("method")
		spec := &pb.IndependentSet{Vertices: uint32(g.Vertices), Triangular: method == "triangular", Complement: f.given("complement")}
		return client.IndependentSet(spec, entries(g.Edges), nil)
	case "qubo", "ising":
		model, problem := must(instance.ReadQuadratic(file, "", instance.Kind(kind), 0)), client.Qubo
		if kind == "ising" {
			problem = client.Ising
		}
		return problem(model.Linear, entries(model.Pairs), model.Maximize)
	}
	cities := must(instance.ReadTSP(file, ""))
	options := &client.TspOptions{Method: pb.TspMethod(f.enum("method", "TSP_METHOD_", pb.TspMethod_value))}
	var distances []float64
	for from, place := range cities.Coordinates {
		options.X, options.Y = append(options.X, place[0]), append(options.Y, place[1])
		for to := range cities.Cities {
			distances = append(distances, cities.Distance(from, to))
		}
	}
	return client.Tsp(distances, options)
}
