package kernel

import "math/bits"

const (
	foldGroup = 16 // rows that foldRows adds at a time
	foldWidth = 64 // words of a row that are counted in one pass
	foldDepth = 14 // bit planes of a count
)

// AddBits is dst[p] += weight * (bit p). len(dst) is 64*len(bits).
func AddBits(dst []int32, bits []uint64, weight int32) {
	addWeightedRows(dst[:64*len(bits):len(dst)], bits, []int{0}, []int32{weight}, 0)
}

// addWeightedRows is addBitRows in calls of a bounded length, for up to 64 rows.
func addWeightedRows(dst []int32, rows []uint64, offsets []int, weights []int32, base int32) {
	const span = callSteps / 8 // a vector of sums reads a few bits of each row
	for p := 0; p < len(dst) && len(offsets) > 0; p += span {
		addBitRows(dst[p:min(p+span, len(dst))], rows[p/64:], offsets, weights, base)
	}
}

// addBitRowsPortable is dst[p] += base + sum_i weights[i] * (bit p of rows[offsets[i]:]), for whole words.
func addBitRowsPortable(dst []int32, rows []uint64, offsets []int, weights []int32, base int32) {
	for w := range len(dst) / 64 {
		sums := (*[64]int32)(dst[64*w:])
		for p := range sums {
			sums[p] += base
		}
		for i, offset := range offsets {
			for word := rows[offset+w]; word != 0; word &= word - 1 {
				sums[bits.TrailingZeros64(word)&63] += weights[i]
			}
		}
	}
}

// CountRows is dst[p] += weight * (bit p of row i), for each i whose bit is set in chosen. len(dst) is 64*stride, and
// Slack words follow the last chosen row.
func CountRows(dst []int32, weight int32, rows []uint64, stride int, chosen []uint64) {
	const span = 1 << (foldDepth - 1) / 64 // words of chosen whose count fits the planes
	dst = dst[: 64*stride : len(dst)]
	for first := 0; first < len(chosen); first += span {
		part, count, last := chosen[first:min(first+span, len(chosen))], 0, 0
		for w, word := range part {
			if word != 0 {
				count, last = count+bits.OnesCount64(word), 64*w+bits.Len64(word)
			}
		}
		for w := 0; w < stride && count > 0; w += foldWidth {
			sums, columns := dst[64*w:64*min(w+foldWidth, stride)], rows[64*first*stride:][w:last*stride+Slack:len(rows)-64*first*stride]
			if count < foldGroup {
				var offsets [foldGroup]int
				addEqualRows(sums, weight, columns, appendOffsets(offsets[:0], part, 0, stride))
			} else {
				countColumns(sums, weight, columns, stride, part, bits.Len(uint(count)))
			}
		}
	}
}

// countColumns is CountRows for up to foldWidth words of each row, where depth bits hold the number of chosen rows.
func countColumns(dst []int32, weight int32, rows []uint64, stride int, chosen []uint64, depth int) {
	const span = 8 // words of chosen that are listed at a time
	var (
		planes [foldDepth * foldWidth]uint64
		list   [64*span + 2*foldGroup]int // with room for the rows left over, and for what foldRows prefetches
	)
	pitch, offsets := (len(dst)/64+Slack-1)/Slack*Slack, list[:0]
	for w := 0; w < len(chosen); w += span {
		offsets = appendOffsets(offsets, chosen[w:min(w+span, len(chosen))], 64*w, stride)
		if whole := len(offsets) / foldGroup * foldGroup; whole > 0 {
			foldRows(planes[:depth*pitch], pitch, rows, offsets[:whole])
			offsets = list[:copy(list[:], offsets[whole:])]
		}
	}
	addEqualRows(dst, weight, rows, offsets)
	var weights [foldDepth]int32
	for l := range depth {
		list[l], weights[l] = l*pitch, weight<<l
	}
	addWeightedRows(dst, planes[:], list[:depth], weights[:depth], 0)
}

// appendOffsets appends (first+i)*stride for each bit i of chosen. offsets has room for them.
func appendOffsets(offsets []int, chosen []uint64, first, stride int) []int {
	n, room := len(offsets), offsets[:cap(offsets)]
	for _, word := range chosen {
		for ; word != 0; word &= word - 1 {
			room[n] = (first + bits.TrailingZeros64(word)) * stride
			n++
		}
		first += 64
	}
	return room[:n]
}

// addEqualRows adds fewer than foldGroup rows with one weight.
func addEqualRows(dst []int32, weight int32, rows []uint64, offsets []int) {
	var weights [foldGroup]int32
	for i := range offsets {
		weights[i] = weight
	}
	addWeightedRows(dst, rows, offsets, weights[:len(offsets)], 0)
}

// foldRowsPortable adds pitch words from each offset to counts whose bit l is in planes[l*pitch:]. pitch is a multiple
// of Slack and len(offsets) of foldGroup; offsets has the capacity for one more group.
func foldRowsPortable(planes []uint64, pitch int, rows []uint64, offsets []int) {
	for i := 0; i < len(offsets); i += 2 {
		first, second := rows[offsets[i]:][:pitch], rows[offsets[i+1]:][:pitch]
		for w, a := range first {
			odd := a ^ second[w]
			carry := a&^odd | odd&planes[w]
			planes[w] ^= odd
			for at := w + pitch; carry != 0; at += pitch {
				planes[at], carry = planes[at]^carry, planes[at]&carry
			}
		}
	}
}
