package study

import "math"

// HebbLimit is the load at which retrieval ends in a large Hebbian net with unbiased patterns.
const HebbLimit = 0.138

// HebbOverlap is the replica-symmetric overlap of such a net with no noise: erf(y), where y is the largest root of
//
//	y (sqrt(2 load) + 2/sqrt(pi) exp(-y^2)) = erf(y).
//
// It is NaN where there is no retrieval.
func HebbOverlap(load float64) float64 {
	if load <= 0 || load > HebbLimit {
		return math.NaN()
	}
	width := math.Sqrt(2 * load)
	return math.Erf(descend(1/width, func(y float64) float64 {
		return math.Erf(y) / (width + 2/math.SqrtPi*math.Exp(-y*y))
	}))
}

// ThermalOverlap is the overlap of a large normalised net with few patterns in a heat bath: the largest root of
// m = tanh(m/T). It is zero from T = 1 on.
func ThermalOverlap(temperature float64) float64 {
	switch {
	case temperature < 0:
		return math.NaN()
	case temperature >= 1:
		return 0
	}
	return descend(1, func(m float64) float64 { return math.Tanh(m / temperature) })
}

// descend iterates an increasing map from above, which leads to its largest fixed point.
func descend(x float64, next func(float64) float64) float64 {
	for range 1 << 16 {
		last := x
		if x = next(x); last-x < 1e-10 {
			break
		}
	}
	return x
}
