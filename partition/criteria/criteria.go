// Package criteria measures a net's weights for the stability tests, on one partition.
//
// A partition holds its rows of W and, unless W is symmetric, the same rows of W^T, so it can make its part of any
// product with terms in the order of the net's neurons. Vectors are small beside rows: every partition keeps them whole
// and repeats the arithmetic on them. No sum therefore depends on the partitions, and all take the same branches.
// Products are converted to float64 before they are added, which keeps a compiler from fusing the two.
package criteria

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Rows is one partition's weights, in some layout.
type Rows interface {
	// multiply sets own to the partition's part of W x. All partitions call it together.
	multiply(at place, own, x []float64)
}

// matrix is Rows that hold each weight.
type matrix interface {
	Rows
	// multiplyAbsolute is multiply with abs(W).
	multiplyAbsolute(at place, own, x []float64)
	// transposed returns the same rows of W^T. All partitions call it together.
	transposed(at place) matrix
	// pair adds each w_ij and w_ji, times unit, to the census of own neuron i, in the order of j.
	pair(at place, transposed matrix, unit float64, rows []census)
	// readers returns a function that visits the own neurons with a weight from neuron j.
	readers(at place) func(j int, visit func(i int))
}

// Net is one partition's share of a net.
type Net struct {
	Rows      Rows
	Divisor   float64 // the true weights are the rows divided by this
	Largest   float64 // no element of the rows is larger in size
	Symmetric bool
}

// place is where a partition stands in its job.
type place struct {
	*round.Link
	bounds                []uint32
	first, count, neurons int
}

// survey is a job. Its numbers describe the rows times unit.
type survey struct {
	place
	job  *pb.CriteriaJob
	unit float64 // a power of two that brings the largest weight near 1
}

// Run measures the weights. The bounds are each partition's first neuron, and last the number of neurons.
func Run(job *pb.CriteriaJob, bounds []uint32, net Net, link *round.Link) *pb.CriteriaResult {
	first := int(bounds[link.Index])
	s := &survey{place{link, bounds, first, int(bounds[link.Index+1]) - first, int(bounds[link.Parts])}, job, 1}
	if net.Largest > 0 {
		s.unit = math.Ldexp(1, -max(math.Ilogb(net.Largest), -1000))
	}
	var r *pb.CriteriaResult
	switch rows := net.Rows.(type) {
	case matrix:
		r = s.ofMatrix(rows, net.Symmetric)
	case Factored:
		r = s.ofFactored(rows)
	}
	r.Scale, r.Risk = 1/s.unit/net.Divisor, 3*lanczosRisk
	r.SignedRadius.High = min(r.Norm.High, r.AbsoluteRadius.High)
	r.SignedRadius.Low = min(r.SignedRadius.Low, r.SignedRadius.High)
	return r
}

func (s *survey) ofMatrix(w matrix, symmetric bool) *pb.CriteriaResult {
	transposed := w
	if !symmetric {
		transposed = w.transposed(s.place)
	}
	total, degrees := s.takeCensus(w, transposed)
	sumSquares := total.plus + 4*total.diagonal
	frobenius := math.Sqrt(sumSquares+total.minus) / 2
	r := &pb.CriteriaResult{SumSquares: exactly(sumSquares), SkewSquares: total.minus, Correlation: 1}
	if total.plus+total.minus > 0 {
		r.Correlation = (total.plus - total.minus) / (total.plus + total.minus)
	}

	r.Looped, r.AbsoluteRadius = exactly(float64(s.looped(w, degrees))), exactly(0)
	if r.Looped.High > 0 {
		r.AbsoluteRadius = s.perronRoot(s.product(w.multiplyAbsolute))
	}

	r.SignedRadius = &pb.Interval{}
	if symmetric {
		s.ofSymmetric(r, w, frobenius)
	} else {
		s.ofAsymmetric(r, w, transposed, frobenius)
	}
	// The square of a matrix's Frobenius norm is at least the sum of the squares of its eigenvalues.
	limit := math.Sqrt(sumSquares) * (1 + s.rounding())
	r.Top.Low, r.Top.High = min(r.Top.Low, limit), min(r.Top.High, limit)
	r.Bottom.Low, r.Bottom.High = max(r.Bottom.Low, -limit), max(r.Bottom.High, -limit)
	r.SignedRadius.Low = max(r.SignedRadius.Low, s.signedRadius(w, total, r.AbsoluteRadius.Low))
	return r
}

// ofSymmetric sets what follows from the eigenvalues of symmetric weights, given a bound on their Frobenius norm.
func (s *survey) ofSymmetric(r *pb.CriteriaResult, w Rows, frobenius float64) {
	top, bottom := s.lanczos(s.product(w.multiply), lanczosRun{steps: int(s.job.Steps), tolerance: 1e-9, size: frobenius})
	r.Top, r.Bottom = &pb.Interval{Low: 2 * top.Low, High: 2 * top.High}, &pb.Interval{Low: 2 * bottom.Low, High: 2 * bottom.High}
	r.Norm = &pb.Interval{Low: max(top.Low, -bottom.High), High: max(top.High, -bottom.Low)}
	r.SignedRadius = &pb.Interval{Low: r.Norm.Low}
}

func (s *survey) ofAsymmetric(r *pb.CriteriaResult, w, transposed Rows, frobenius float64) {
	mirrored := make([]float64, s.count)
	sum := s.product(func(at place, own, x []float64) {
		w.multiply(at, own, x)
		transposed.multiply(at, mirrored, x)
		floats.Add(own, mirrored)
	})
	r.Top, r.Bottom = s.lanczos(sum, lanczosRun{steps: int(s.job.Steps), tolerance: 1e-9, size: 2 * frobenius})

	forth, back, between := s.product(w.multiply), s.product(transposed.multiply), make([]float64, s.neurons)
	squared, _ := s.lanczos(func(y, x []float64) {
		forth(between, x)
		back(y, between)
	}, lanczosRun{number: 1, steps: int(s.job.Steps) / 3, tolerance: 1e-7, size: frobenius * frobenius})
	r.Norm = &pb.Interval{Low: math.Sqrt(max(squared.Low, 0)), High: min(math.Sqrt(squared.High), frobenius*(1+s.rounding()))}
}

// operator sets y to a matrix times x. Both are whole, and all partitions call it together.
type operator func(y, x []float64)

// product makes an operator of a function for the partition's own part.
func (s *survey) product(multiply func(at place, own, x []float64)) operator {
	return func(y, x []float64) {
		s.Step()
		own := make([]float64, s.count)
		multiply(s.place, own, x)
		floats.Scale(s.unit, own)
		s.gather(y, own)
	}
}

// gather joins all partitions' values, in order.
func (p place) gather(all, own []float64) {
	for _, delta := range p.Exchange(p.ToAll(raw.Bytes(own)), nil) {
		all = all[copy(all, raw.As[float64](delta.Data)):]
	}
}

// inPieces calls do for ranges of n items, on idle threads. An item costs so many steps of a plain loop.
func (p place) inPieces(n, cost int, do func(from, to int)) {
	const pieceCost, piecesInTurn = 1 << 20, 16
	size := max(pieceCost/max(cost, 1), 1)
	for first := 0; first < n; first += size * piecesInTurn {
		p.Parallel(min(piecesInTurn, (n-first+size-1)/size), func(piece int) {
			do(first+piece*size, min(first+(piece+1)*size, n))
		})
		p.Pause()
	}
}

// rounding bounds the relative error of a few sums in a row, each with a term for each neuron.
func (p place) rounding() float64 { return float64(p.neurons+16) * 0x1p-50 }

func (s *survey) key(part int) random.Key { return random.New(s.job.Seed, random.Trial).With(part) }

func exactly(x float64) *pb.Interval { return &pb.Interval{Low: x, High: x} }

// dot adds in order, where floats.Dot has an order for each CPU.
func dot(x, y []float64) (sum float64) {
	for i, value := range x {
		sum += float64(value * y[i])
	}
	return sum
}
