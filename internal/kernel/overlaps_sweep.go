package kernel

import "math/bits"

// Correcting a field costs an XOR and count for each flip before it in its block; ending the block costs new
// digits. Blocks halve above the first number of corrections, and double below the second.
const (
	manyCorrections = 8
	fewCorrections  = 3
)

// Sweep visits up to 64 distinct neurons in order; visits are row numbers. Neuron k has s = 1 if bit k of on is set, and
// otherwise its off value. It wants to be on if sum_p x_p m_p - P*s >= cuts[k], where abs(cut) <= 2^60. If that is a
// change, bit k of changed is set and, with commit, its row is added before the next visit.
func (o *Overlaps) Sweep(rows []uint64, visits []uint32, on uint64, cuts []int64, commit bool) (changed uint64) {
	n := len(visits)
	cuts = cuts[:n:len(cuts)]
	switch {
	case n > 64:
		panic("kernel: more than 64 visits")
	case o.patterns == 0:
		var sums [64]int32
		var margins [64]int64
		return screenPortable(margins[:], sums[:], cuts, ^on, 0, 0, 0, 0)
	}
	for k, whole := 0, n&^(visitGroup-1); k < whole; {
		end := min(k+o.block, whole)
		changed |= o.sweepBlock(rows, visits[k:end], on>>k, cuts[k:end], commit) << k
		k = end
	}
	if k := n &^ (visitGroup - 1); k < n {
		// The last group is filled with neurons that are on and far above their cuts.
		const far = -1 << 61
		lastVisits, lastCuts := [visitGroup]uint32{}, [visitGroup]int64{far, far, far, far, far, far, far, far}
		copy(lastVisits[:], visits[k:])
		copy(lastCuts[:], cuts[k:])
		changed |= o.sweepBlock(rows, lastVisits[:], on>>k|^uint64(0)<<(n-k), lastCuts[:], commit) << k
	}
	return changed
}

// sweepBlock is Sweep for whole groups of visits, from one state of the planes.
func (o *Overlaps) sweepBlock(rows []uint64, visits []uint32, on uint64, cuts []int64, commit bool) uint64 {
	if o.current == 0 {
		o.refresh()
	}
	var sums [64]int32
	var margins [64]int64
	top, patterns := &o.planes[0], int64(o.patterns)
	if !dotDigits(sums[:], rows, visits, top.digits, &o.large) {
		panic("kernel: a visit is past the last row")
	}
	// sum_p x_p d_p = 2 sum_p bit_p d_p - sum_p d_p
	low := screen(margins[:], sums[:], cuts, ^on, top.shift+1, -top.sum<<top.shift-patterns, int64(o.step)*patterns, o.doubt())
	if low == 0 {
		o.block = min(2*o.block, 64)
		return 0
	}
	changed := o.decide(rows, visits, on, margins[:len(visits)], bits.TrailingZeros64(low), commit)
	if commit && changed != 0 {
		o.addFlips(rows, visits, on, changed)
	}
	return changed
}

// decide goes through a block from visit first on. A margin is wrong by at most the doubt of the top plane, and step*P
// for each flip before it. Where that could change its sign, it is corrected for the flips, and then for the low planes.
func (o *Overlaps) decide(rows []uint64, visits []uint32, on uint64, margins []int64, first int, commit bool) (changed uint64) {
	var lower [visitGroup]int64 // the low planes' part of the fields of one group
	doubt, lowerGroup, corrections, perFlip := o.doubt(), -1, 0, int64(0)
	if commit {
		perFlip = int64(o.step) * int64(o.patterns)
	}
	for k := first; ; k++ {
		if k, changed = passSure(margins, k, changed, doubt, perFlip); k == len(margins) {
			break
		}
		margin, sign := margins[k], int64(on>>(k&63)&1)*2-1
		if commit && changed != 0 {
			// x_i.x_j = P - 2*distance
			net := bits.OnesCount64(changed&^on) - bits.OnesCount64(changed&on)
			distance := signedDistance(rows[int(visits[k])*o.stride():][:o.stride()], rows, visits, changed, on)
			margin += sign * int64(o.step) * int64(net*o.patterns+2*distance)
			corrections++
		}
		if uint64(margin+doubt) < uint64(2*doubt) {
			if group := k &^ (visitGroup - 1); group != lowerGroup {
				lower, lowerGroup = o.lowerFields(rows, visits[group:][:visitGroup]), group
			}
			margin += sign * lower[k%visitGroup]
		}
		changed |= uint64(margin) >> 63 << (k & 63)
	}
	if corrections > manyCorrections {
		o.block = max(o.block/2, visitGroup)
	} else if corrections < fewCorrections {
		o.block = min(2*o.block, 64)
	}
	return changed
}

// passSure adds to changed from visit k on, and stops at the first margin whose sign is in doubt.
//
//go:noinline
func passSure(margins []int64, k int, changed uint64, doubt, perFlip int64) (int, uint64) {
	slack, bit := doubt+perFlip*int64(bits.OnesCount64(changed)), uint64(1)<<(k&63)
	for ; uint(k) < uint(len(margins)) && uint64(margins[k]+slack) >= uint64(2*slack); k++ {
		flip := margins[k] >> 63 // no branch: flips cannot be predicted
		changed, slack, bit = changed|bit&uint64(flip), slack+perFlip&flip, 2*bit
	}
	return k, changed
}

// addFlips adds the rows of the changed visits.
func (o *Overlaps) addFlips(rows []uint64, visits []uint32, on, changed uint64) {
	var offsets [64]int
	var weights [64]int32
	flips, base := 0, int32(0)
	for ; changed != 0; changed &= changed - 1 {
		k := bits.TrailingZeros64(changed)
		change := o.step * (1 - 2*int32(on>>k&1))
		offsets[flips], weights[flips] = int(visits[k])*o.stride(), 2*change
		flips, base = flips+1, base-change
	}
	addWeightedRows(o.small, rows, offsets[:flips], weights[:flips], base)
	o.current = 0
}

// lowerFields is what the planes below the top one add to the fields of a group of visits.
func (o *Overlaps) lowerFields(rows []uint64, visits []uint32) (fields [visitGroup]int64) {
	var sums [visitGroup]int32
	for l := 1; l < o.depth; l++ {
		plane := &o.planes[l]
		if l == o.current {
			o.cut(l, o.planes[l-1].shift-plane.shift)
			o.current++
		}
		dotDigits(sums[:], rows, visits, plane.digits, &excess{})
		for k, sum := range sums {
			fields[k] += (2*int64(sum) - plane.sum) << plane.shift
		}
	}
	return fields
}
