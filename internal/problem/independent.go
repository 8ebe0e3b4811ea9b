package problem

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	maxVertices   = 1 << 24
	maxComplement = 1 << 13 // vertices of a graph whose complement is written out
)

// graph is each vertex's neighbours, rising and without repeats, and the vertices' weights if they have any.
type graph struct {
	neighbours [][]uint32
	weights    []float64
}

func newGraph(spec *pb.IndependentSet, data Data) (*graph, error) {
	n := int(spec.GetVertices())
	switch {
	case n < 1 || n > maxVertices:
		return nil, fmt.Errorf("a graph has 1 to %d vertices, not %d", maxVertices, n)
	case spec.Complement && n > maxComplement:
		return nil, fmt.Errorf("the complement is taken of up to %d vertices, and there are %d", maxComplement, n)
	case len(data.Vector) != 0 && len(data.Vector) != n:
		return nil, fmt.Errorf("there are %d weights for %d vertices", len(data.Vector), n)
	}
	g := &graph{make([][]uint32, n), data.Vector}
	for k := range data.Entries.Len() {
		a, b, _ := data.Entries.At(k)
		if max(a, b) >= n || a == b {
			return nil, fmt.Errorf("the edge from %d to %d does not join two of the %d vertices", a+1, b+1, n)
		}
		g.neighbours[a], g.neighbours[b] = append(g.neighbours[a], uint32(b)), append(g.neighbours[b], uint32(a))
	}
	for a, joined := range g.neighbours {
		slices.Sort(joined)
		if g.neighbours[a] = slices.Compact(joined); spec.Complement {
			g.neighbours[a] = strangers(a, g.neighbours[a], n)
		}
	}
	return g, nil
}

// strangers lists the other vertices that are not joined to vertex a.
func strangers(a int, joined []uint32, n int) (others []uint32) {
	for b := range uint32(n) {
		if len(joined) > 0 && joined[0] == b {
			joined = joined[1:]
		} else if int(b) != a {
			others = append(others, b)
		}
	}
	return others
}

// read checks that no two chosen vertices are neighbours. The objective is their number, or their weight.
func (g *graph) read(chosen bitvec.Vector) Answer {
	answer := Answer{Valid: true}
	for a, joined := range g.neighbours {
		if !chosen.On(a) {
			continue
		}
		if slices.ContainsFunc(joined, func(b uint32) bool { return chosen.On(int(b)) }) {
			return Answer{}
		}
		if answer.Solution = append(answer.Solution, int32(a+1)); len(g.weights) > 0 {
			answer.Objective += g.weights[a]
		} else {
			answer.Objective++
		}
	}
	return answer
}

func newIndependentSet(spec *pb.IndependentSet, data Data, given *pb.SolveSettings) (*Problem, error) {
	g, err := newGraph(spec, data)
	if err != nil {
		return nil, err
	}
	if !spec.Triangular {
		return newAnnealedSet(g, given)
	}
	return newTriangularSet(g, given)
}

// newTriangularSet turns a vertex on if 1 - 2 (its earlier neighbours that are on) >= 0. Each run has its own order of
// the vertices, the first run the graph's, and its neurons are numbered in that order.
func newTriangularSet(g *graph, given *pb.SolveSettings) (*Problem, error) {
	if len(given.Coefficients) > 0 || given.Temperature != nil || given.FinalTemperature != nil || setsEulerSteps(given) {
		return nil, errors.New("the triangular net has one fixed point, and takes no coefficients, temperature, tolerance, gain or dt")
	}
	n := len(g.neighbours)
	order := func(run int) []uint32 {
		vertices := make([]uint32, n)
		if random.New(given.Seed, random.Order).With(run).Shuffle(vertices); run == 0 {
			slices.Sort(vertices)
		}
		return vertices
	}
	return &Problem{
		Runs: min(max(1<<18/n, 1), 32), Steps: 2, Maximize: true, NetForEachRun: true, Advice: "try more --sweeps",
		Net: func(run int) Net {
			return Net{Neurons: n, Units: pb.Units_UNITS_BINARY, Weights: g.triangular(order(run)), Input: slices.Repeat([]float64{1}, n)}
		},
		Sweeps: func(sweeps int) (*pb.RecallSettings, []float64) {
			return &pb.RecallSettings{Schedule: pb.Schedule_SCHEDULE_SEQUENTIAL, Sweeps: uint32(sweeps), Seed: given.Seed}, nil
		},
		Read: func(run int, on bitvec.Vector) Answer {
			chosen := bitvec.New(n)
			for neuron, vertex := range order(run) {
				chosen.Set(int(vertex), on.On(neuron))
			}
			return g.read(chosen)
		},
	}, nil
}

func (g *graph) triangular(order []uint32) weights.Source {
	neurons := make([]uint32, len(order))
	for neuron, vertex := range order {
		neurons[vertex] = uint32(neuron)
	}
	return func(yield func(weights.Row) error) error {
		columns, values := []uint32{}, []float64{}
		for neuron, vertex := range order {
			columns, values = columns[:0], values[:0]
			for _, other := range g.neighbours[vertex] {
				if int(neurons[other]) < neuron {
					columns, values = append(columns, neurons[other]), append(values, -2)
				}
			}
			slices.Sort(columns)
			if err := yield(weights.Row{Index: neuron, Columns: columns, Values: values}); err != nil {
				return err
			}
		}
		return nil
	}
}
