//go:build purego || !amd64

package kernel

import "github.com/hopnet-project/hopnet/internal/random"

func transpose64(block *[64]uint64) { transpose64Portable(block) }

func dotBits(dst []float64, bits []uint64, bitStride int, values []float64, valueStride, words int) {
	dotBitsPortable(dst, bits, bitStride, values, valueStride, words)
}

func atLeast[F Field](fields, cuts []F) uint64 { return atLeastPortable(fields, cuts) }

func sweepLanes[F Field](l *Lanes[F], visits, offsets []uint32, lanes uint64, commit bool, changed []uint64) {
	sweepLanesPortable(l, visits, offsets, lanes, commit, changed)
}

func screen(margins []int64, sums []int32, cuts []int64, off uint64, shift uint, base, gap, slack int64) uint64 {
	return screenPortable(margins, sums, cuts, off, shift, base, gap, slack)
}

func signedDistance(row, rows []uint64, visits []uint32, flipped, on uint64) int {
	return signedDistanceByRows(row, rows, visits, flipped, on)
}

func addLogistic(dst []float64, heat float64, key random.Key, places []uint32) {
	addLogisticPortable(dst, heat, key, places)
}

func adaptRow(row []float64, keep, ai, bi float64, a, b, x []float64, sums *[AdaptGroup]float64) {
	adaptRowPortable(row, keep, ai, bi, a, b, x, sums)
}

func roundScaled(dst []int32, values []float64, scale float64) {
	roundScaledPortable(dst, values, scale)
}

func addSigned(sums []float64, bits []uint64, bitStride int, values []float64, valueStride int, table *signedTable) {
	addSignedPortable(sums, bits, bitStride, values, valueStride, table)
}
