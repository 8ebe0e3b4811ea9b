// Package random draws counter-based random numbers: each is a function of a key and a counter, so any node can draw
// any of them, in any order. Stored recipes and published seeds depend on these functions, and tests pin them.
package random

import (
	"math"
	"math/bits"
)

// Key names one endless row of random numbers.
type Key uint64

// Purpose keeps the uses of one seed apart.
type Purpose uint64

// The purposes. Their values are part of the stored format.
const (
	Patterns Purpose = iota + 1
	Weights
	Order
	Noise
	Fraction
	Damage
	Start
	Perturbation
	Dilution
	Trial
	Jitter
)

// New returns the key of a seed for one purpose.
func New(seed uint64, purpose Purpose) Key { return Key(Key(Key(purpose).Uint64(0)).Uint64(seed)) }

// With returns the key of a numbered part, such as a run or a sweep.
func (k Key) With(part int) Key { return Key(k.Uint64(uint64(part))) }

// Uint64 is number n of the SplitMix64 sequence that starts at k.
func (k Key) Uint64(n uint64) uint64 {
	z := uint64(k) + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below is uniform in [0, bound), to within bound/2^64.
func (k Key) Below(n uint64, bound int) int {
	high, _ := bits.Mul64(k.Uint64(n), uint64(bound))
	return int(high)
}

// Uniform lies strictly between 0 and 1.
func (k Key) Uniform(n uint64) float64 { return float64(k.Uint64(n)>>11|1) / (1 << 53) }

// Logistic is below x with probability 1/(1+exp(-x)). It is log(u/(1-u)) for the same Uniform u, to a few ulps, and
// has the same bits on every machine: each product is rounded by itself.
func (k Key) Logistic(n uint64) float64 {
	u := k.Uniform(n)
	// The bits of a float are nearly its logarithm, so v = (1-u) 2^e is within a factor of 1.5 of u.
	rest := math.Float64bits(1 - u)
	e := int64(math.Float64bits(u)-rest+1<<51) >> 52
	v := math.Float64frombits(rest + uint64(e)<<52)
	// log(u/v) = 2 (s + s^3/3 + s^5/5 + ...), where abs(s) <= 0.2. The terms of the series alternate between two sums.
	s := (u - v) / (u + v)
	s2 := s * s
	s4 := s2 * s2
	a := 2.0/3 + float64(s4*(2.0/7+float64(s4*(2.0/11+float64(s4*(2.0/15+float64(s4*(2.0/19))))))))
	b := 2.0/5 + float64(s4*(2.0/9+float64(s4*(2.0/13+float64(s4*(2.0/17+float64(s4*(2.0/21))))))))
	return float64(float64(e)*math.Ln2) + float64(s*(2+(float64(s2*a)+float64(s4*b))))
}

// Normal has mean 0 and variance 1.
func (k Key) Normal(n uint64) float64 { return math.Sqrt2 * math.Erfinv(2*k.Uniform(n)-1) }

// Shuffle fills order with a permutation of 0 to len(order)-1.
func (k Key) Shuffle(order []uint32) {
	for i := range order {
		j := k.Below(uint64(i), i+1)
		order[i] = order[j]
		order[j] = uint32(i)
	}
}
