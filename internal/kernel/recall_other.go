//go:build purego || !(amd64 || arm64)

package kernel

func addBitRows(dst []int32, rows []uint64, offsets []int, weights []int32, base int32) {
	addBitRowsPortable(dst, rows, offsets, weights, base)
}

func foldRows(planes []uint64, pitch int, rows []uint64, offsets []int) {
	foldRowsPortable(planes, pitch, rows, offsets)
}

func cutDigits(digits []int8, m []int32, bias uint32, shift, width uint) (sum int, fits bool) {
	return cutDigitsPortable(digits, m, bias, shift, width)
}

func dotDigits(sums []int32, rows []uint64, visits []uint32, digits []int8, large *excess) bool {
	return dotDigitsPortable(sums, rows, visits, digits, large)
}

func xorCount(dst []int32, rows []uint64, stride int, x []uint64) {
	xorCountPortable(dst, rows, stride, x)
}

func addRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, _ bool) {
	addRowsPortable(dst, weights, stride, plus, minus)
}
