//go:build !purego

package kernel

import "unsafe"

func addBitRows(dst []int32, rows []uint64, offsets []int, weights []int32, base int32) {
	if level != NEON {
		addBitRowsPortable(dst, rows, offsets, weights, base)
		return
	}
	addBitRowsNEON(&dst[0], len(dst)/64, &rows[0], &offsets[0], &weights[0], len(offsets), base)
}

func foldRows(planes []uint64, pitch int, rows []uint64, offsets []int) {
	if level != NEON {
		foldRowsPortable(planes, pitch, rows, offsets)
		return
	}
	foldRowsNEON(&planes[0], pitch, len(planes)/pitch, &rows[0], &offsets[0], len(offsets))
}

func cutDigits(digits []int8, m []int32, bias uint32, shift, width uint) (sum int, fits bool) {
	if level != NEON {
		return cutDigitsPortable(digits, m, bias, shift, width)
	}
	sum, seen := cutDigitsNEON(&digits[0], &m[0], len(m)/64, bias, -int32(shift), 1<<width-1, 1<<(width-1))
	return sum, uint32(seen|seen>>32)>>width == 0
}

func dotDigits(sums []int32, rows []uint64, visits []uint32, digits []int8, large *excess) bool {
	if level != NEON {
		return dotDigitsPortable(sums, rows, visits, digits, large)
	}
	stride := len(digits) / 64
	for k, i := range visits {
		if (int(i)+1)*stride > len(rows) {
			return false
		}
		row := rows[int(i)*stride:]
		sums[k] = dotDigitsNEON(&row[0], stride, &digits[0]) + large.dot(row)
	}
	return true
}

func xorCount(dst []int32, rows []uint64, stride int, x []uint64) {
	pairs := 0
	if level == NEON && len(x) >= 2 {
		pairs = len(x) / 2
		xorCountNEON(&dst[0], len(dst), &rows[0], stride, &x[0], pairs)
	}
	if 2*pairs < len(x) {
		xorCountPortable(dst, rows[2*pairs:], stride, x[2*pairs:])
	}
}

// addRows has a vector form for int8 weights in int16 fields, in blocks of 64.
func addRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, _ bool) {
	done := 0
	if level == NEON && unsafe.Sizeof(W(0)) == 1 && unsafe.Sizeof(F(0)) == 2 && len(dst) >= 64 {
		done = len(dst) &^ 63
		addRowsNEON((*int16)(unsafe.Pointer(&dst[0])), done/64, (*int8)(unsafe.Pointer(&weights[0])), stride,
			unsafe.SliceData(plus), len(plus), unsafe.SliceData(minus), len(minus))
	}
	addRowsPortable(dst[done:], weights[done:], stride, plus, minus)
}

//go:noescape
func addBitRowsNEON(dst *int32, words int, rows *uint64, offsets *int, weights *int32, count int, base int32)

//go:noescape
func foldRowsNEON(planes *uint64, pitch, depth int, rows *uint64, offsets *int, count int)

//go:noescape
func cutDigitsNEON(digits *int8, m *int32, words int, bias uint32, left int32, mask, half uint32) (sum int, seen uint64)

//go:noescape
func dotDigitsNEON(row *uint64, words int, digits *int8) int32

//go:noescape
func xorCountNEON(dst *int32, count int, rows *uint64, stride int, x *uint64, pairs int)

//go:noescape
func addRowsNEON(dst *int16, blocks int, weights *int8, stride int, plus *uint32, pluses int, minus *uint32, minuses int)
