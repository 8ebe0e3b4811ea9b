package client

import (
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// TspOptions is the method, and the cities' places.
type TspOptions = pb.Tsp

// Problem is an instance, which a function such as Tsp or MaxCut makes.
type Problem struct {
	header  *pb.SolveHeader // with only its problem
	matrix  []float64
	vector  []float64
	entries []Entry
}

// Tsp asks for a short tour, given the distance from each city to each, row by row. The options may be nil.
func Tsp(distances []float64, options *TspOptions) Problem {
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_Tsp{Tsp: options}}, matrix: distances}
}

// Queens asks for n queens on a board of that side, none attacking another.
func Queens(n uint32) Problem {
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_Queens{Queens: &pb.Queens{Size: n}}}}
}

// OneHot asks for one winner among n neurons.
func OneHot(n uint32) Problem {
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_OneHot{OneHot: &pb.OneHot{Size: n}}}}
}

// Assignment asks for a different column for each row of the costs, with the least or the largest total.
func Assignment(costs []float64, columns uint32, maximize bool) Problem {
	spec := &pb.Assignment{Columns: columns, Maximize: maximize}
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_Assignment{Assignment: spec}}, matrix: costs}
}

// Conversion asks for each value's code, which is the objective of its run.
func Conversion(values []float64, bits uint32, symmetric bool) Problem {
	spec := &pb.Converter{Bits: bits, Symmetric: symmetric}
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_Converter{Converter: spec}}, vector: values}
}

// IndependentSet asks for many vertices, or heavy ones if there are weights, with no edge between them. Edges count
// vertices from 0.
func IndependentSet(spec *pb.IndependentSet, edges []Entry, weights []float64) Problem {
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_IndependentSet{IndependentSet: spec}}, entries: edges, vector: weights}
}

// MaxCut asks for a side, 0 or 1, for each vertex, with the most weight on edges between the sides. Edges count
// vertices from 0, and are listed in one direction; repeats add.
func MaxCut(vertices uint32, edges []Entry) Problem {
	return quadratic(&pb.Quadratic{Form: pb.Form_FORM_MAX_CUT, Variables: vertices}, nil, edges)
}

// Qubo asks for x of 0 or 1 with the least, or the largest, sum of linear[i] x[i] and of Weight x[Row] x[Column].
// There is a linear term for each variable. A pair joins two different ones, and repeats add.
func Qubo(linear []float64, pairs []Entry, maximize bool) Problem {
	return quadratic(&pb.Quadratic{Form: pb.Form_FORM_QUBO, Variables: uint32(len(linear)), Maximize: maximize}, linear, pairs)
}

// Ising is Qubo for variables of -1 or +1.
func Ising(linear []float64, pairs []Entry, maximize bool) Problem {
	return quadratic(&pb.Quadratic{Form: pb.Form_FORM_ISING, Variables: uint32(len(linear)), Maximize: maximize}, linear, pairs)
}

func quadratic(spec *pb.Quadratic, linear []float64, pairs []Entry) Problem {
	return Problem{header: &pb.SolveHeader{Problem: &pb.SolveHeader_Quadratic{Quadratic: spec}}, vector: linear, entries: pairs}
}

func (p Problem) upload(u *uploader) error {
	u.write(pb.Part_PART_WEIGHTS, raw.Bytes(p.matrix))
	u.write(pb.Part_PART_INPUT, raw.Bytes(p.vector))
	for _, e := range p.entries {
		u.writeEntry(e)
	}
	return nil
}
