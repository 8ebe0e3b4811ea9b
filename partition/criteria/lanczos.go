package criteria

import (
	"math"

	"gonum.org/v1/gonum/floats"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// lanczosRisk is the chance, over the start, that an eigenvalue lies past the bound on its side.
const lanczosRisk = 1e-10

// lanczosRun is the settings of one run.
type lanczosRun struct {
	number    int     // keys the start
	steps     int     // at most
	tolerance float64 // the run ends once the largest eigenvalue is known to this share of itself
	size      float64 // bounds the spectral norm of the absolute values of the terms in a product
}

// satisfied asks less of the least eigenvalue, which only bears on the Euler step, unless that one sets the norm.
func (run lanczosRun) satisfied(top, bottom *pb.Interval) bool {
	spread, bottomTolerance := top.Low-bottom.Low, 0.01
	if -bottom.Low > top.High {
		bottomTolerance = 1e-6
	}
	return top.High-top.Low <= run.tolerance*max(math.Abs(top.Low), spread/100) && bottom.High-bottom.Low <= bottomTolerance*spread
}

// lanczos encloses the largest and the least eigenvalue of a symmetric operator A.
//
// The inner ends are the extreme eigenvalues of the recurrence's tridiagonal matrix. For the outer ends, the vector
// after k steps is p(A) v, where v is the start and p a known polynomial, and its length is 1. So |g p(lambda)| <= 1
// for an eigenvalue lambda whose eigenvector has the part g in v. For v uniform on the sphere, |g| < delta has a
// chance below delta sqrt(2N/pi). Otherwise |p(lambda)| <= 1/delta, and p grows without limit past its last root. That
// one event covers every k, so a run may stop when it likes, and it needs no vectors to be orthogonal.
func (s *survey) lanczos(multiply operator, run lanczosRun) (top, bottom *pb.Interval) {
	const leastSteps = 24
	previous, v, next := make([]float64, s.neurons), make([]float64, s.neurons), make([]float64, s.neurons)
	key := s.key(run.number)
	for j := range v {
		v[j] = float64(float32(key.Normal(uint64(j)))) // CPUs differ in the last bits of a normal number
	}
	floats.Scale(1/math.Sqrt(dot(v, v)), v)

	t := tridiagonal{limit: math.Sqrt(2*float64(s.neurons)/math.Pi) / lanczosRisk, reach: 2 * run.size}
	top, bottom = &pb.Interval{High: run.size}, &pb.Interval{Low: -run.size}
	for step, check, beta := 1, 4, 0.0; ; step++ {
		multiply(next, v)
		subtract(next, beta, previous)
		alpha := dot(next, v)
		subtract(next, alpha, v)
		beta = math.Sqrt(dot(next, next))
		t.alphas, t.betas = append(t.alphas, alpha), append(t.betas, beta)

		last := beta == 0 || step >= max(run.steps, leastSteps)
		if last || step == check {
			check += 4 + step/8 // a check takes time in proportion to the steps
			inner, outer := t.edge(1)
			top.Low, top.High = inner, max(inner, min(top.High, outer))
			inner, outer = t.edge(-1)
			bottom.High, bottom.Low = -inner, min(-inner, max(bottom.Low, -outer))
			if last || run.satisfied(top, bottom) {
				break
			}
		}
		floats.Scale(1/beta, next)
		previous, v, next = v, next, previous
	}
	margin := float64(s.rounding()*run.size) + float64(1e-10*max(top.High, -bottom.Low))
	top.High, bottom.Low = top.High+margin, bottom.Low-margin
	return top, bottom
}

// subtract is y -= factor x.
func subtract(y []float64, factor float64, x []float64) {
	for j, value := range x {
		y[j] -= float64(factor * value)
	}
}

// tridiagonal is the recurrence beta_k v_k+1 = (A - alpha_k) v_k - beta_k-1 v_k-1.
type tridiagonal struct {
	alphas, betas []float64
	limit         float64 // 1/delta
	reach         float64 // no eigenvalue is this far from zero
}

// edge returns, for sign times A, the last root of p and the point past it at which p reaches the limit.
func (t tridiagonal) edge(sign float64) (inner, outer float64) {
	inner = bisect(-t.reach, t.reach, func(x float64) bool { return t.past(sign, x) >= 0 })
	outer = bisect(inner, t.reach, func(x float64) bool { return t.past(sign, x) >= t.limit })
	return inner, outer
}

// past is p(x) if x lies past every root, and otherwise -1. Then the pivots of x - T are all positive.
func (t tridiagonal) past(sign, x float64) float64 {
	fraction, exponent, coupling := 1.0, 0, 0.0
	for k, beta := range t.betas {
		pivot := x - float64(sign*t.alphas[k]) - coupling
		if !(pivot > 0) {
			return -1
		}
		coupling = beta * beta / pivot
		var shift int
		fraction, shift = math.Frexp(fraction * pivot / beta)
		exponent += shift
	}
	return math.Ldexp(fraction, exponent)
}

// bisect finds the point from which a condition holds, or else high.
func bisect(low, high float64, holds func(float64) bool) float64 {
	for range 72 {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}
