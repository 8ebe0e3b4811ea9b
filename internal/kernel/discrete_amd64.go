//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/hopnet-project/hopnet/internal/random"
)

func transpose64(block *[64]uint64) {
	switch {
	case level == AVX512 && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512GFNI:
		transpose64AVX512(block)
	case level != Portable:
		transpose64AVX2(block)
	default:
		transpose64Portable(block)
	}
}

func dotBits(dst []float64, bits []uint64, bitStride int, values []float64, valueStride, words int) {
	switch level {
	case AVX512:
		dotBitsAVX512(&dst[0], len(dst), &bits[0], bitStride, &values[0], valueStride, words)
	case AVX2:
		dotBitsAVX2(&dst[0], len(dst), &bits[0], bitStride, &values[0], valueStride, words)
	default:
		dotBitsPortable(dst, bits, bitStride, values, valueStride, words)
	}
}

// addRows may sum in int8 if narrow is set.
func addRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, narrow bool) {
	left, size := len(dst), int(unsafe.Sizeof(W(0)))
	sizes, p, m := 16*size+int(unsafe.Sizeof(F(0))), unsafe.SliceData(plus), unsafe.SliceData(minus)
	switch {
	case isFloat[W]() != isFloat[F]():
	case level == AVX512:
		left = addRowsAVX512(sizes, firstByte(dst), left, firstByte(weights), stride*size, p, len(plus), m, len(minus), narrow)
	case level == AVX2:
		left = addRowsAVX2(sizes, firstByte(dst), left, firstByte(weights), stride*size, p, len(plus), m, len(minus), narrow)
	}
	if done := len(dst) - left; left > 0 {
		addRowsPortable(dst[done:], weights[done:], stride, plus, minus)
	}
}

func atLeast[F Field](fields, cuts []F) (on uint64) {
	left, size := len(fields), int(unsafe.Sizeof(F(0)))
	switch level {
	case AVX512:
		on, left = atLeastAVX512(size, firstByte(fields), firstByte(cuts), left)
	case AVX2:
		on, left = atLeastAVX2(size, firstByte(fields), firstByte(cuts), left)
	}
	if done := len(fields) - left; left > 0 {
		on |= atLeastPortable(fields[done:], cuts[done:]) << done
	}
	return on
}

func sweepLanes[F Field](l *Lanes[F], visits, offsets []uint32, lanes uint64, commit bool, changed []uint64) {
	size, sources := int(unsafe.Sizeof(F(0))), unsafe.SliceData(l.Sources)
	switch level {
	case AVX512:
		sweepLanesAVX512(size, &l.Starts[0], sources, firstByte(l.Weights), &l.On[0], &l.On[l.First], firstByte(l.Rest),
			firstByte(l.Noise), &visits[0], &offsets[0], &changed[0], len(visits), lanes, onesIf(l.Mirror), onesIf(commit))
	case AVX2:
		sweepLanesAVX2(size, &l.Starts[0], sources, firstByte(l.Weights), &l.On[0], &l.On[l.First], firstByte(l.Rest),
			firstByte(l.Noise), &visits[0], &offsets[0], &changed[0], len(visits), lanes, onesIf(l.Mirror), onesIf(commit))
	default:
		sweepLanesPortable(l, visits, offsets, lanes, commit, changed)
	}
}

func addLogistic(dst []float64, heat float64, key random.Key, places []uint32) {
	var room [128]float64
	for level != Portable && len(dst) >= 8 {
		n := min(len(dst)&^7, len(room)/2)
		if level == AVX512 {
			addLogisticAVX512(&dst[0], n, heat, uint64(key), &places[0], &room[0])
		} else {
			addLogisticAVX2(&dst[0], n, heat, uint64(key), &places[0], &room[0])
		}
		dst, places = dst[n:], places[n:]
	}
	addLogisticPortable(dst, heat, key, places)
}

func adaptRow(row []float64, keep, ai, bi float64, a, b, x []float64, sums *[AdaptGroup]float64) {
	switch level {
	case AVX512:
		adaptRowAVX512(&row[0], len(row), keep, ai, bi, &a[0], &b[0], &x[0], &sums[0])
	case AVX2:
		adaptRowAVX2(&row[0], len(row), keep, ai, bi, &a[0], &b[0], &x[0], &sums[0])
	default:
		adaptRowPortable(row, keep, ai, bi, a, b, x, sums)
	}
}

func roundScaled(dst []int32, values []float64, scale float64) {
	switch level {
	case AVX512:
		roundScaledAVX512(&dst[0], len(dst), &values[0], scale)
	case AVX2:
		roundScaledAVX2(&dst[0], len(dst), &values[0], scale)
	default:
		roundScaledPortable(dst, values, scale)
	}
}

func addSigned(sums []float64, bits []uint64, bitStride int, values []float64, valueStride int, table *signedTable) {
	switch level {
	case AVX512:
		addSignedAVX512(&sums[0], len(sums)/StripWidth, &bits[0], bitStride, &values[0], valueStride, &table[0][0])
	case AVX2:
		addSignedAVX2(&sums[0], len(sums)/StripWidth, &bits[0], bitStride, &values[0], valueStride, &table[0][0])
	default:
		addSignedPortable(sums, bits, bitStride, values, valueStride, table)
	}
}

func onesIf(set bool) uint64 {
	if set {
		return math.MaxUint64
	}
	return 0
}

func isFloat[W Weight]() bool { return W(1)/2 != 0 }

func firstByte[T any](values []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(values))) }
