package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/display"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// showCities solves the ten cities of Hopfield and Tank's paper with each method.
func (a *app) showCities(ctx context.Context, c *client.Client, w io.Writer) (any, error) {
	const runs = 200
	x := []float64{0.4000, 0.2439, 0.1707, 0.2293, 0.5171, 0.8732, 0.6878, 0.8488, 0.6683, 0.6195}
	y := []float64{0.4439, 0.1463, 0.2293, 0.7610, 0.9414, 0.6536, 0.5219, 0.3609, 0.2536, 0.2634}
	var distances []float64
	for i := range x {
		for j := range x {
			distances = append(distances, math.Hypot(x[i]-x[j], y[i]-y[j]))
		}
	}
	table, results := display.NewTable("method", "valid", "frozen", "unconverged", "shortest", "tour"), map[string]countsJSON{}
	for _, method := range []struct {
		name    string
		options *client.TspOptions
	}{
		{"hopfield-tank", &pb.Tsp{Method: pb.TspMethod_TSP_METHOD_HOPFIELD_TANK}},
		{"from Willshaw's start", &pb.Tsp{Method: pb.TspMethod_TSP_METHOD_HOPFIELD_TANK, Willshaw: true}},
		{"park", &pb.Tsp{Method: pb.TspMethod_TSP_METHOD_PARK}},
		{"auto", &pb.Tsp{}},
	} {
		method.options.X, method.options.Y = x, y
		solved, err := c.Solve(ctx, client.Solve{
			Problem: client.Tsp(distances, method.options), Settings: &client.SolveSettings{Runs: runs, Seed: a.seed}, Execution: a.execution(0),
		})
		if err != nil {
			return nil, err
		}
		counts := a.resultOf(task{}, solved, false).Counts
		table.Add(method.name, counts.Valid, counts.Frozen, counts.Unconverged, solved.Best.GetObjective(), strings.Trim(fmt.Sprint(solved.Solution), "[]"))
		results[method.name] = counts
	}
	fmt.Fprintf(w, "Hopfield and Tank's ten cities, in %d runs of a net of 100 neurons under each method:\n", runs)
	return results, table.Write(w)
}

func (a *app) showQueens(ctx context.Context, c *client.Client, w io.Writer) (any, error) {
	const n = 5
	solved, err := c.Solve(ctx, client.Solve{
		Problem: client.Queens(n), Settings: &client.SolveSettings{Seed: a.seed}, Execution: &client.Execution{Partitions: uint32(cmp.Or(a.partitions, a.nodes))},
	})
	if err != nil {
		return nil, err
	} else if solved.Best == nil {
		return nil, noAnswer(solved, solveJSON{})
	}
	fmt.Fprintf(w, "A Gaussian machine with a neuron for each square placed %d queens in %s:\n", n, count(int(solved.Best.Steps), "step"))
	for _, column := range fromZero(solved.Solution) {
		fmt.Fprintf(w, "%s Q%s\n", strings.Repeat(" .", column), strings.Repeat(" .", n-1-column))
	}
	a.writeCost(w, a.cost(solved.Summary))
	return solved.Solution, nil
}

// showDong shows two neurons a pattern for a while, and then leaves them alone.
func (a *app) showDong(ctx context.Context, c *client.Client, w io.Writer) (any, error) {
	partitions := cmp.Or(a.partitions, 1) // two would exchange messages in each of some 30,000 steps
	table, weights := display.NewTable("pattern", "steps shown", "w then", "w after 9000 more"), []float32{}
	for _, lesson := range []struct {
		pattern string
		steps   uint32
	}{{"11", 1000}, {"10", 1000}, {"11", 1}} {
		bits, err := client.ParseState(lesson.pattern)
		if err != nil {
			return nil, err
		}
		net := client.Memory(2, client.Dong, client.PatternsOf(client.Pattern{Bits: bits}))
		net.Replace, net.Partitions = true, partitions
		cells := []any{lesson.pattern, lesson.steps}
		for _, rest := range []uint32{0, 9000} {
			net.Spec.GetMemory().Dong = &pb.Dong{Strength: 0.1, Steps: lesson.steps, Rest: rest}
			made, err := c.Create(ctx, "pair", net)
			if err != nil {
				return nil, err
			}
			weight := made.History[len(made.History)-1].Values[0]
			cells, weights = append(cells, fmt.Sprintf("%.3f", weight)), append(weights, weight)
		}
		table.Add(cells...)
	}
	fmt.Fprintln(w, "Two neurons whose weight w adapts as they run (Dong's rule):")
	err := table.Write(w)
	fmt.Fprintln(w, "A pattern that is shown for long enough keeps itself up, at w = 1 or -1. After a glimpse, all falls back to 0.")
	return weights, err
}
