//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// prefetchDistance is how many bytes before their use the rows of consecutive visits are asked for, at least.
const prefetchDistance = 4096

func addBitRows(dst []int32, rows []uint64, offsets []int, weights []int32, base int32) {
	switch level {
	case AVX512:
		addBitRowsAVX512(&dst[0], len(dst)/64, &rows[0], &offsets[0], &weights[0], len(offsets), base)
	case AVX2:
		addBitRowsAVX2(&dst[0], len(dst)/64, &rows[0], &offsets[0], &weights[0], len(offsets), base)
	default:
		addBitRowsPortable(dst, rows, offsets, weights, base)
	}
}

func foldRows(planes []uint64, pitch int, rows []uint64, offsets []int) {
	switch level {
	case AVX512:
		foldRowsAVX512(&planes[0], pitch, len(planes)/pitch, &rows[0], &offsets[0], len(offsets))
	case AVX2:
		foldRowsAVX2(&planes[0], pitch, len(planes)/pitch, &rows[0], &offsets[0], len(offsets))
	default:
		foldRowsPortable(planes, pitch, rows, offsets)
	}
}

func cutDigits(digits []int8, m []int32, bias uint32, shift, width uint) (sum int, fits bool) {
	var seen uint64
	halves := uint32(0x01010101) << (width - 1)
	switch level {
	case AVX512:
		sum, seen = cutDigitsAVX512(&digits[0], &m[0], len(m)/64, bias, uint32(shift), 1<<width-1, halves)
	case AVX2:
		sum, seen = cutDigitsAVX2(&digits[0], &m[0], len(m)/64, bias, uint32(shift), 1<<width-1, halves)
	default:
		return cutDigitsPortable(digits, m, bias, shift, width)
	}
	return sum, uint32(seen|seen>>32)>>width == 0
}

func dotDigits(sums []int32, rows []uint64, visits []uint32, digits []int8, large *excess) bool {
	stride, n, ahead := len(digits)/64, len(visits), 0
	if int(visits[n-1]-visits[0]) == n-1 {
		ahead = max(prefetchDistance, 8*visitGroup*stride)
	}
	switch {
	case level == AVX512 && cpu.X86.HasAVX512VNNI:
		return dotDigitsAVX512(&sums[0], &rows[0], stride, len(rows)-stride, &visits[0], n, &digits[0],
			&large.patterns[0], &large.amounts[0], large.count, ahead)
	case level != Portable:
		return dotDigitsAVX2(&sums[0], &rows[0], stride, len(rows)-stride, &visits[0], n, &digits[0],
			&large.patterns[0], &large.amounts[0], large.count, ahead)
	}
	return dotDigitsPortable(sums, rows, visits, digits, large)
}

func screen(margins []int64, sums []int32, cuts []int64, off uint64, shift uint, base, gap, slack int64) uint64 {
	switch level {
	case AVX512:
		return screenAVX512(&margins[0], &sums[0], &cuts[0], len(cuts), off, int64(shift), base, gap, slack)
	case AVX2:
		return screenAVX2(&margins[0], &sums[0], &cuts[0], len(cuts), off, int64(shift), base, gap, slack)
	}
	return screenPortable(margins, sums, cuts, off, shift, base, gap, slack)
}

func signedDistance(row, rows []uint64, visits []uint32, flipped, on uint64) int {
	switch {
	case level == AVX512 && cpu.X86.HasAVX512VPOPCNTDQ:
		return signedDistanceAVX512(&row[0], &rows[0], len(row), &visits[0], flipped, on)
	case level != Portable && len(row) >= 4:
		return signedDistanceAVX2(&row[0], &rows[0], len(row), &visits[0], flipped, on)
	}
	return signedDistanceByRows(row, rows, visits, flipped, on)
}

func xorCount(dst []int32, rows []uint64, stride int, x []uint64) {
	switch {
	case level == AVX512 && cpu.X86.HasAVX512VPOPCNTDQ:
		xorCountAVX512(&dst[0], len(dst), &rows[0], stride, &x[0], len(x))
	case level != Portable && len(x) >= 4:
		xorCountAVX2(&dst[0], len(dst), &rows[0], stride, &x[0], len(x))
	default:
		xorCountPortable(dst, rows, stride, x)
	}
}
