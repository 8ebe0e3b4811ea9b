package client

import pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"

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
