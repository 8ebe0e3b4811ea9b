package kernel

import "math/bits"

// Transpose64 exchanges bit j of word i with bit i of word j.
func Transpose64(block *[64]uint64) { transpose64(block) }

// transpose64Portable exchanges the off-diagonal quarters of ever smaller squares.
func transpose64Portable(block *[64]uint64) {
	mask := uint64(1<<32 - 1)
	for width := 32; width > 0; width, mask = width/2, mask^mask<<(width/2) {
		for i := 0; i < 64; i = (i + width + 1) &^ width {
			low, high := &block[i&63], &block[(i+width)&63]
			swapped := (*low>>width ^ *high) & mask
			*low ^= swapped << width
			*high ^= swapped
		}
	}
}

// XorCount is dst[i] += popcount(rows[i*stride:][:len(x)] ^ x). It needs no slack.
func XorCount(dst []int32, rows []uint64, stride int, x []uint64) {
	if len(dst) == 0 || len(x) == 0 {
		return
	}
	checkRows(rows, len(dst), stride, len(x))
	for w := 0; w < len(x); w += callSteps {
		part := x[w:min(w+callSteps, len(x))]
		for i, span := 0, rowsInCall(len(part)); i < len(dst); i += span {
			xorCount(dst[i:min(i+span, len(dst))], rows[i*stride+w:], stride, part)
		}
	}
}

func xorCountPortable(dst []int32, rows []uint64, stride int, x []uint64) {
	for i := range dst {
		count := 0
		for w, word := range rows[i*stride:][:len(x)] {
			count += bits.OnesCount64(word ^ x[w])
		}
		dst[i] += int32(count)
	}
}

// signedDistanceByRows adds up popcount(row ^ row visits[k]) over the bits k of flipped, negated where on lacks bit k.
func signedDistanceByRows(row, rows []uint64, visits []uint32, flipped, on uint64) (sum int) {
	for ; flipped != 0; flipped &= flipped - 1 {
		var distance [1]int32
		k := bits.TrailingZeros64(flipped)
		xorCount(distance[:], rows[int(visits[k])*len(row):], 0, row)
		sum += int(distance[0]) * (2*int(on>>k&1) - 1)
	}
	return sum
}

// DotBits is dst[k] = sum over p < 64*words of (bit p of bits[k*bitStride:]) * values[k*valueStride+p]. Either stride may
// be 0. The values are finite, and their sums are exact in any order.
func DotBits(dst []float64, bits []uint64, bitStride int, values []float64, valueStride, words int) {
	clear(dst)
	if len(dst) == 0 || words == 0 {
		return
	}
	checkRows(bits, len(dst), bitStride, words)
	checkRows(values, len(dst), valueStride, 64*words)
	for w := 0; w < words; w += callSteps / 64 {
		part := min(callSteps/64, words-w)
		for k, span := 0, rowsInCall(64*part); k < len(dst); k += span {
			dotBits(dst[k:min(k+span, len(dst))], bits[k*bitStride+w:], bitStride, values[k*valueStride+64*w:], valueStride, part)
		}
	}
}

// dotBitsPortable adds to dst.
func dotBitsPortable(dst []float64, rows []uint64, bitStride int, values []float64, valueStride, words int) {
	for k := range dst {
		sum := 0.0
		for w, word := range rows[k*bitStride:][:words] {
			for part := (*[64]float64)(values[k*valueStride+64*w:]); word != 0; word &= word - 1 {
				sum += part[bits.TrailingZeros64(word)&63]
			}
		}
		dst[k] += sum
	}
}

// checkRows panics unless values holds count rows, of which there is at least one.
func checkRows[T any](values []T, count, stride, length int) {
	if stride < 0 || length < 0 || (count-1)*stride+length > len(values) {
		panic("kernel: a row is outside its slice")
	}
}

// rowsInCall is a number of rows, at least one, that has at most callSteps values.
func rowsInCall(length int) int { return max(callSteps>>bits.Len(uint(length+8)), 1) }
