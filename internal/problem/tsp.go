package problem

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/exact"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// MaxCities bounds a tour.
const MaxCities = 2048

// tsp is an instance. In its nets, the neuron in line x and column i says that city x is stop i.
type tsp struct {
	*pb.Tsp
	n         int
	distances []float64 // from each city to each, with a zero diagonal
	symmetric bool
	given     *pb.SolveSettings
}

func newTsp(spec *pb.Tsp, distances []float64, given *pb.SolveSettings) (p *Problem, err error) {
	n := int(math.Sqrt(float64(len(distances))))
	switch {
	case n < 1 || n*n != len(distances):
		return nil, fmt.Errorf("%d distances do not fill a square with a row for each city", len(distances))
	case n > MaxCities:
		return nil, fmt.Errorf("%d cities are too many: a step takes n^3 operations, and the limit is %d", n, MaxCities)
	case len(spec.GetX()) != len(spec.GetY()) || len(spec.X) != 0 && len(spec.X) != n:
		return nil, fmt.Errorf("%d cities have %d x and %d y", n, len(spec.X), len(spec.Y))
	}
	t := &tsp{spec, n, distances, true, given}
	for x := range n {
		t.from(x)[x] = 0
		for y := range x {
			t.symmetric = t.symmetric && t.from(x)[y] == t.from(y)[x]
		}
	}
	if spec.Method == pb.TspMethod_TSP_METHOD_UNSPECIFIED {
		p, err = t.annealed()
	} else {
		p, err = t.classic()
	}
	if err == nil {
		p.Read = t.read
	}
	return p, err
}

func (t *tsp) from(x int) []float64 { return t.distances[x*t.n:][:t.n] }

// read writes a tour from city 1 on, and if both ways are equally long, toward the lower of its neighbours.
func (t *tsp) read(_ int, on bitvec.Vector) Answer {
	stops, valid := chosenColumns(on, t.n)
	if !valid {
		return Answer{}
	}
	tour := make([]int32, t.n)
	for x, stop := range stops {
		tour[(int(stop-stops[0])+t.n)%t.n] = int32(x + 1)
	}
	if t.symmetric && t.n > 2 && tour[1] > tour[t.n-1] {
		slices.Reverse(tour[1:])
	}
	var length exact.Sum
	for i, city := range tour {
		length.Add(t.from(int(city - 1))[tour[(i+1)%t.n]-1])
	}
	return Answer{Valid: true, Objective: length.Float64(), Solution: tour}
}
