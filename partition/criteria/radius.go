package criteria

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/kernel"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// perronRoot encloses the spectral radius of a matrix A with no negative entry. It is at most the largest (Ax)_i/x_i of
// any positive x, and at least the least, over its support, of any x that is not negative (Collatz and Wielandt).
// Power iteration brings the two together.
func (s *survey) perronRoot(multiply operator) *pb.Interval {
	const (
		tolerance    = 1e-8
		stepsInCheck = 8
		floor        = 1e-150 // keeps x positive
	)
	x, y := slices.Repeat([]float64{1}, s.neurons), make([]float64, s.neurons)
	root, steps := &pb.Interval{High: math.Inf(1)}, max(int(s.job.Steps), 4*stepsInCheck)
	for step := 1; step <= steps && root.Low < root.High*(1-tolerance); step++ {
		multiply(y, x)
		least, largest := ratios(y, x)
		root.Low, root.High = max(root.Low, least), min(root.High, largest)
		if step%stepsInCheck == 0 {
			root.Low = max(root.Low, leadingRatio(multiply, y, x, 0.9*root.High))
		}
		// The shift breaks the ties of a periodic matrix, whose powers would circle.
		subtract(y, -root.High/4, x)
		top := floats.Max(y)
		for j, value := range y {
			x[j] = max(value/top, floor)
		}
	}
	root.Low = min(root.Low, root.High)
	root.High *= 1 + s.rounding()
	return root
}

// ratios returns the least and the largest y_j/x_j where x is positive, or zeros if it is nowhere.
func ratios(y, x []float64) (least, largest float64) {
	least = math.Inf(1)
	for j, value := range x {
		if value > 0 {
			least, largest = min(least, y[j]/value), max(largest, y[j]/value)
		}
	}
	return min(least, largest), largest
}

// leadingRatio is a lower bound from the neurons whose ratio reaches a threshold. The others, which the strongest loops
// may not feed, would hold the least ratio down for ever.
func leadingRatio(multiply operator, y, x []float64, threshold float64) float64 {
	part, product := make([]float64, len(x)), make([]float64, len(x))
	for j, value := range x {
		if y[j] >= threshold*value {
			part[j] = value
		}
	}
	multiply(product, part)
	least, _ := ratios(product, part)
	return least
}

// signedRadius is a lower bound on the largest spectral radius of W D, given one on that of abs(W).
func (s *survey) signedRadius(w Rows, total census, absolute float64) float64 {
	const smallNet = 128 // neurons, of which every partition may hold all weights
	if total.positive == 0 || total.negative == 0 {
		return absolute
	}
	// A D that keeps two neurons, with like or unlike signs, reaches sqrt|w_ij w_ji|. D = I reaches sqrt(|tr W^2| / N).
	trace := math.Abs((total.plus-total.minus)/4+total.diagonal) - float64(s.rounding()*(total.plus+total.minus+total.diagonal))
	radius := math.Sqrt(max(total.mutual, trace/float64(s.neurons)))
	if s.neurons <= smallNet {
		radius = max(radius, s.trySigns(s.product(w.multiply)))
	}
	return radius
}

// trySigns is a lower bound from sign matrices: all of them for up to 11 neurons, and otherwise I and some at random.
func (s *survey) trySigns(multiply operator) float64 {
	const budget = 1 << 21 // multiply-adds in one squaring of all the matrices
	n := s.neurons
	size := (n + 7) &^ 7 // zeros change no sum, and kernel.Combine is fastest on whole groups of eight
	columns := kernel.NewMatrix(make([]float64, size*size), size)
	for j := range n {
		unit := make([]float64, n)
		unit[j] = 1
		multiply(columns.Row(j)[:n], unit)
	}
	tries, key := budget/(n*n*n), s.key(2)
	all := n < 32 && 1<<(n-1) <= tries // D and -D have one radius
	if all {
		tries = 1 << (n - 1)
	}
	radii := make([]float64, tries)
	s.inPieces(tries, squarings*size*size*size/4, func(from, to int) {
		signed, scratch := kernel.NewMatrix(make([]float64, size*size), size), kernel.NewMatrix(make([]float64, size*size), size)
		for try := from; try < to; try++ {
			copy(signed.Data, columns.Data)
			for j := range n {
				if all && try>>j&1 != 0 || !all && try > 0 && key.With(try).Below(uint64(j), 2) != 0 {
					floats.Scale(-1, signed.Row(j))
				}
			}
			radii[try] = s.traceRadius(signed, scratch)
		}
	})
	return floats.Max(radii)
}

// squarings is the most that traceRadius makes.
const squarings = 20

// traceRadius is a lower bound on the spectral radius of a matrix M with a row for each neuron: (|tr M^m| / N)^(1/m) for
// m = 2, 4, 8 and on. Unlike computed eigenvalues, which can be far off for a defective matrix, it knows its error. Both
// arguments are square, with zeros past the neurons, and it overwrites them.
func (p place) traceRadius(m, squared kernel.Matrix[float64]) (radius float64) {
	n := p.neurons
	root := func(x float64, times int) float64 {
		for range times {
			x = math.Sqrt(x)
		}
		return x
	}
	// After k squarings, M^(2^k) is factor^(2^k) times a matrix within slack of m, in the Frobenius norm.
	for k, factor, slack := 0, 1.0, 0.0; k < squarings && slack < 1; k++ {
		norm := math.Sqrt(dot(m.Data[:n*m.Stride], m.Data))
		if norm == 0 {
			break
		}
		floats.Scale(1/norm, m.Data)
		factor, slack = factor*root(norm, k), slack/norm
		clear(squared.Data)
		trace := 0.0
		for i := range n {
			kernel.Combine(squared.Row(i), m.Row(i), m, false)
			trace += squared.Row(i)[i]
		}
		m, squared, slack = squared, m, float64(slack*(2+slack))+p.rounding()
		radius = max(radius, factor*root(max(math.Abs(trace)/float64(n)-slack, 0), k+1))
	}
	return radius
}
