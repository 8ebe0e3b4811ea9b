// Package stability decides what measurements of a net's weights prove about du/dt = -u/tau + W f(u) + input, and
// finds out what its runs really do. It has no network and no Euler loop of its own.
package stability

import (
	"math"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Dynamics is what the tests need to know beside the weights.
type Dynamics struct {
	Activation pb.Activation
	Gain       float64
	// The neurons' time constants lie between these. A test that holds at both ends holds for any mixture.
	ShortestTau, LongestTau float64
}

// slope is k, the activation's largest slope.
func (d Dynamics) slope() float64 {
	if d.Activation == pb.Activation_ACTIVATION_SIGMOID {
		return d.Gain / 2
	}
	return d.Gain
}

func times(factor float64, x *pb.Interval) *pb.Interval {
	return &pb.Interval{Low: factor * x.Low, High: factor * x.High}
}

// roundoff is the share of a bound that is given up to the rounding of the value's last few operations.
const roundoff = 1e-12

func criterion(name string, value *pb.Interval, bound float64) *pb.Criterion {
	c := &pb.Criterion{Name: name, Value: value, Bound: bound}
	if value.High < bound*(1-roundoff) {
		c.Finding = pb.Finding_FINDING_SHOWN
	} else if value.Low >= bound {
		c.Finding = pb.Finding_FINDING_REFUTED
	}
	return c
}

// Judge applies the tests.
func Judge(m *pb.CriteriaResult, d Dynamics) *pb.StabilityResponse {
	k, absolute := d.slope(), times(m.Scale, m.AbsoluteRadius)
	reach := k * d.LongestTau
	r := &pb.StabilityResponse{
		LambdaMax: times(m.Scale, m.Top), SumSquares: times(m.Scale, times(m.Scale, m.SumSquares)), Norm: times(m.Scale, m.Norm),
		Symmetry: m.Correlation, Risk: m.Risk,
		TakedaGoodman: criterion("takeda-goodman", takedaGoodman(times(k, absolute), d), 1),
		DStability:    criterion("d-stability", times(m.Scale, m.SignedRadius), 1),
	}
	r.Tests = []*pb.Criterion{
		criterion("matsuoka", r.LambdaMax, 2/reach),
		criterion("corollary", r.SumSquares, 4/(reach*reach)),
		criterion("triangular", m.Looped, 1),
		criterion("absolute-values", times(reach, absolute), 1),
	}
	for _, test := range r.Tests {
		r.Stable = r.Stable || test.Finding == pb.Finding_FINDING_SHOWN
	}
	// Triangular weights have an absolute radius of 0, so this covers all four tests.
	r.MaxGain = d.Gain / reach * (1 - 2*roundoff) / max(min(r.LambdaMax.High/2, math.Sqrt(m.SumSquares.High)*m.Scale/2, absolute.High), 0)
	if m.SkewSquares > 0 {
		r.Asymmetry = math.Sqrt(m.SkewSquares / (m.SkewSquares + m.SumSquares.High))
	}
	r.SafeDt = longestStep(m, d) / 2
	return r
}

// takedaGoodman encloses the spectral radius of abs(I - B) + k abs(W), given that of its second term.
func takedaGoodman(coupling *pb.Interval, d Dynamics) *pb.Interval {
	a, b := 1-1/d.ShortestTau, 1-1/d.LongestTau
	most, least := max(-a, b), max(a, -b, 0) // of |1 - 1/tau|
	return &pb.Interval{Low: max(most, least+coupling.Low), High: most + coupling.High}
}

// longestStep bounds the dt at which Euler steps damp small disturbances.
//
// At any state the flow's eigenvalues are z - b, with b = 1/tau and z within k times the hull of 0 and the numerical
// range of W. A step damps one if dt < 2 (b - Re z) / |z - b|^2. Where Matsuoka's test fails, Re z may reach b, and no
// step damps every mode that the flow does; the bound then covers those with Re z <= 0.
func longestStep(m *pb.CriteriaResult, d Dynamics) float64 {
	k := d.slope() * m.Scale
	radius, height := k*m.Norm.High, k*math.Sqrt(m.SkewSquares/8) // bound |z| and |Im z|
	left, right := max(min(k*m.Bottom.Low/2, 0), -radius), min(max(k*m.Top.High/2, 0), radius)
	matsuoka := right < 1/d.LongestTau
	if !matsuoka {
		right = 0
	}
	inDisc, inBox := math.Inf(1), math.Inf(1)
	for _, b := range []float64{1 / d.ShortestTau, 1 / d.LongestTau} {
		for _, x := range []float64{left, right} {
			damped := func(y float64) float64 { return 2 / (b - x + y*(y/(b-x))) }
			inDisc = min(inDisc, damped(math.Sqrt(radius-x)*math.Sqrt(radius+x)))
			inBox = min(inBox, damped(height))
		}
	}
	step := max(inDisc, inBox)
	if coupling := k * min(m.Norm.High, m.AbsoluteRadius.High); coupling*d.LongestTau < 1 {
		contracting := 2 / (1/d.ShortestTau + coupling) // the steps then bring any two states together
		if !matsuoka {
			return contracting
		}
		step = max(step, contracting)
	}
	return step
}
