// Package exact adds floating-point numbers without rounding, so that a total does not depend on the order of its
// terms or on how they were split over partitions.
package exact

import (
	"math"
	"math/big"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Sum is a real number held as terms whose bits do not overlap (Shewchuk's expansion). Its zero value is 0.
// A copy shares its memory.
type Sum struct{ terms []float64 }

// Add adds x.
func (s *Sum) Add(x float64) {
	kept := s.terms[:0]
	for _, y := range s.terms {
		if math.Abs(x) < math.Abs(y) {
			x, y = y, x
		}
		high := x + y
		if low := y - (high - x); low != 0 && !math.IsInf(high, 0) && !math.IsNaN(high) {
			kept = append(kept, low)
		}
		x = high
	}
	if x != 0 {
		kept = append(kept, x)
	}
	s.terms = kept
}

// AddAll adds each of values. Two running terms hold most sums exactly, with no branch that is hard to predict.
func (s *Sum) AddAll(values []float64) {
	var high, low float64
	for _, x := range values {
		nextHigh, lost := twoSum(high, x)
		nextLow, rest := twoSum(low, lost)
		switch {
		case math.IsNaN(rest): // something is not finite
			s.Add(x)
			continue
		case rest != 0:
			s.Add(rest)
		}
		high, low = nextHigh, nextLow
	}
	s.Add(low)
	s.Add(high)
}

// twoSum returns x + y rounded, and what the rounding lost (Knuth).
func twoSum(x, y float64) (sum, lost float64) {
	sum = x + y
	part := sum - x
	return sum, (x - (sum - part)) + (y - part)
}

// AddProduct adds x times y.
func (s *Sum) AddProduct(x, y float64) {
	high := float64(x * y)
	s.Add(high)
	if low := math.FMA(x, y, -high); low != 0 {
		s.Add(low)
	}
}

// AddScaled adds factor times another sum.
func (s *Sum) AddScaled(factor float64, other Sum) {
	for _, term := range other.terms {
		s.AddProduct(factor, term)
	}
}

// Float64 is the nearest float64, or not finite if a term or the total was not.
func (s Sum) Float64() float64 {
	rough := 0.0
	for _, term := range s.terms {
		rough += term
	}
	if len(s.terms) <= 2 || math.IsInf(rough, 0) || math.IsNaN(rough) {
		return rough
	}
	const everyBit = 2200 // more than the span of float64's exponents
	total := new(big.Float).SetPrec(everyBit)
	for _, term := range s.terms {
		total.Add(total, big.NewFloat(term))
	}
	nearest, _ := total.Float64()
	return nearest
}

// AppendTo adds the sum to the end of a list for the wire.
func (s Sum) AppendTo(list *pb.Sums) {
	list.Lengths = append(list.Lengths, byte(len(s.terms)))
	list.Terms = append(list.Terms, s.terms...)
}

// Totals adds equally long lists, one from each partition, entry by entry.
func Totals(lists []*pb.Sums) []float64 {
	totals := make([]float64, len(lists[0].GetLengths()))
	read := make([]int, len(lists))
	var sum Sum
	for k := range totals {
		sum.terms = sum.terms[:0]
		for p, list := range lists {
			for range list.Lengths[k] {
				sum.Add(list.Terms[read[p]])
				read[p]++
			}
		}
		totals[k] = sum.Float64()
	}
	return totals
}
