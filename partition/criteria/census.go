package criteria

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// census is what the pairs w_ij and w_ji of one row, or of all, add up to.
type census struct {
	plus, minus        float64 // the sums of (w_ij + w_ji)^2 and of (w_ij - w_ji)^2, off the diagonal
	diagonal           float64 // the sum of w_ii^2
	mutual             float64 // the largest |w_ij w_ji|, the diagonal included
	positive, negative float64 // the numbers of weights w_ij of each sign
}

func (c *census) add(w, mirrored float64, diagonal bool) {
	if diagonal {
		c.diagonal += float64(w * w)
	} else {
		c.plus += float64((w + mirrored) * (w + mirrored))
		c.minus += float64((w - mirrored) * (w - mirrored))
	}
	if mutual := math.Abs(w * mirrored); mutual > c.mutual {
		c.mutual = mutual
	}
	if w != 0 { // no branch on a sign, which would seldom be predicted
		sign := float64(int64(math.Float64bits(w) >> 63))
		c.positive, c.negative = c.positive+1-sign, c.negative+sign
	}
}

// takeCensus returns the census of the net, and the number of weights in each own row.
func (s *survey) takeCensus(w, transposed matrix) (total census, degrees []int32) {
	rows := make([]census, s.count)
	w.pair(s.place, transposed, s.unit, rows)
	all := make([]float64, s.neurons)
	fold := func(join func(a, b float64) float64, field func(census) float64) (joined float64) {
		own := make([]float64, s.count)
		for i, row := range rows {
			own[i] = field(row)
		}
		s.gather(all, own)
		for _, value := range all {
			joined = join(joined, value)
		}
		return joined
	}
	add := func(a, b float64) float64 { return a + b }
	total = census{
		plus:     fold(add, func(c census) float64 { return c.plus }),
		minus:    fold(add, func(c census) float64 { return c.minus }),
		diagonal: fold(add, func(c census) float64 { return c.diagonal }),
		mutual:   fold(math.Max, func(c census) float64 { return c.mutual }),
		positive: fold(add, func(c census) float64 { return c.positive }),
		negative: fold(add, func(c census) float64 { return c.negative }),
	}
	for _, row := range rows {
		degrees = append(degrees, int32(row.positive+row.negative))
	}
	return total, degrees
}

// looped counts the neurons that are left when those that hear no other are taken away, again and again. If none is,
// the order in which they went makes W strictly triangular. It uses up the degrees.
func (s *survey) looped(w matrix, degrees []int32) int {
	var free []uint32 // own neurons, by their numbers in the net, that peers have yet to hear of
	for i, degree := range degrees {
		if degree == 0 {
			free = append(free, uint32(s.first+i))
		}
	}
	readersOf, left := w.readers(s.place), s.neurons
	lose := func(i int) {
		if degrees[i]--; degrees[i] == 0 {
			free = append(free, uint32(s.first+i))
		}
	}
	remove := func(j uint32) {
		readersOf(int(j), lose)
		if left--; left%1024 == 0 {
			s.Pause()
		}
	}
	for before := -1; left != before; {
		before = left
		for k := 0; k < len(free); k++ {
			remove(free[k])
		}
		deltas := s.Exchange(s.ToAll(raw.Bytes(free)), nil)
		free = nil
		for p := range s.Peers {
			for _, j := range raw.As[uint32](deltas[p].Data) {
				remove(j)
			}
		}
	}
	return left
}
