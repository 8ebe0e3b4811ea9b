package kernel

import (
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// MaxPatterns is the most patterns that Overlaps holds: 32 bits hold a row's sum of that many digits.
const MaxPatterns = 1 << 20

const (
	fewLarge  = 3 // overlaps that a new scale may leave too large for a digit
	maxLarge  = 7 // overlaps that may be too large before the scale changes; 32 bits hold their sum
	maxPlanes = 4 // of digits
)

// Overlaps holds one run's overlaps m_p with the patterns of Hebbian factored rows, exactly, up to 2^28 in size. Row i
// has bit p set if pattern p has neuron i on, and x = 2*bit-1. A row is ceil(P/64) words, and its bits past P are zero.
//
// Fields are summed from planes of base-256 digits of the overlaps. The top plane is scaled to the bulk of them, which in
// recall are near sqrt(N); the few that are larger have their excess held apart. That plane decides most visits, and the
// others are cut only when a field is too near its cut.
type Overlaps struct {
	patterns int
	step     int32
	small    []int32 // m_p less its excess, padded to whole words
	large    excess  // in units of the top digit
	planes   [maxPlanes]digitPlane
	depth    int    // planes that make an overlap
	current  int    // planes that are up to date
	bias     uint32 // half of each digit's range: adding it makes all digits non-negative
	block    int    // visits that share one state of the planes
}

// NewOverlaps returns zero overlaps with up to MaxPatterns patterns. step is the change of a neuron that turns on: 2 if
// off is -1, and 1 if off is 0.
func NewOverlaps(patterns, step int) *Overlaps {
	if patterns > MaxPatterns {
		panic(fmt.Sprintf("kernel: %d patterns are more than MaxPatterns", patterns))
	}
	o := &Overlaps{patterns: patterns, step: int32(step), small: raw.Make[int32]((patterns + 63) &^ 63), block: 64}
	o.setScale(0, 0)
	return o
}

// Set replaces the overlaps.
func (o *Overlaps) Set(m []int32) {
	copy(o.small, m[:o.patterns:len(m)])
	o.rescale()
}

// Get copies the overlaps out.
func (o *Overlaps) Get(m []int32) {
	copy(m[:o.patterns:len(m)], o.small)
	o.restoreExcess(m)
}

// Add is m_p += step*x_p if on, and -= if not. It needs no slack.
func (o *Overlaps) Add(row []uint64, on bool) {
	change := o.step
	if !on {
		change = -change
	}
	addWeightedRows(o.small, row[:o.stride():len(row)], []int{0}, []int32{2 * change}, -change)
	o.current = 0
}

func (o *Overlaps) stride() int { return len(o.small) / 64 }

func (o *Overlaps) restoreExcess(m []int32) {
	for j, p := range o.large.patterns[:o.large.count] {
		m[p] += o.large.amounts[j] << o.planes[0].shift
	}
}

// rescale finds the finest top digit that fits all but a few overlaps. small holds them whole.
func (o *Overlaps) rescale() {
	var list [fewLarge + 1]int
	m, large, shift, seen := o.small[:o.patterns], list[:0], uint(0), int32(0)
	limit := int32(126) // two short of a byte's range, which rounding moves by less than one
	for p, value := range m {
		seen |= value
		if uint32(value+limit) <= uint32(2*limit) {
			continue
		}
		for large = append(large, p); len(large) > fewLarge; {
			shift, limit = shift+1, 2*limit
			kept := large[:0]
			for _, q := range large {
				if max(m[q], -m[q]) > limit {
					kept = append(kept, q)
				}
			}
			large = kept
		}
	}
	floor := uint(0)
	if o.step == 2 && seen&1 == 0 {
		floor = 1 // even overlaps stay even
	}
	o.setScale(max(shift, floor), floor)
	for _, p := range large {
		o.holdApart(p)
	}
}

// setScale lays out digits from bit top down to bit floor, with no excess.
func (o *Overlaps) setScale(top, floor uint) {
	o.planes[0].shift, o.bias, o.depth, o.current, o.large.count = top, 128<<top, 1, 0, 0
	for shift := top; shift > floor; o.depth++ {
		o.bias += 1 << (shift - 1)
		shift = max(shift, floor+8) - 8
		o.planes[o.depth].shift = shift
	}
}

// holdApart moves the top digit of an overlap to its excess, if the list has room.
func (o *Overlaps) holdApart(p int) bool {
	large, shift := &o.large, o.planes[0].shift
	j := slices.Index(large.patterns[:large.count], uint32(p))
	if j < 0 {
		if j = large.count; j == maxLarge {
			return false
		}
		large.patterns[j], large.amounts[j] = uint32(p), 0
		large.count++
	}
	amount := o.small[p] >> shift
	large.amounts[j] += amount
	o.small[p] -= amount << shift
	return true
}

// refresh brings the top plane up to date. That may change the scale.
func (o *Overlaps) refresh() {
	clear(o.small[o.patterns:])
	for !o.cut(0, 8) {
		bias, limit := o.bias, uint32(256)<<o.planes[0].shift
		for p, value := range o.small {
			if uint32(value)+bias >= limit && !o.holdApart(p) {
				o.restoreExcess(o.small)
				o.rescale()
				break
			}
		}
	}
	top := &o.planes[0]
	for _, amount := range o.large.amounts[:o.large.count] {
		top.sum += int64(amount)
	}
	o.current = 1
}

// cut fills plane l with digits of width bits, and reports whether no overlap reaches above them.
func (o *Overlaps) cut(l int, width uint) bool {
	plane := &o.planes[l]
	if plane.digits == nil {
		plane.digits = raw.Make[int8](len(o.small))
	}
	sum, fits := cutDigits(plane.digits, o.small, o.bias, plane.shift, width)
	plane.sum = int64(sum - len(o.small)<<(width-1))
	return fits
}

// doubt bounds the part of a field that is below the top plane.
func (o *Overlaps) doubt() int64 {
	return int64(o.patterns) * int64(o.bias-128<<o.planes[0].shift)
}
