package kernel

import "math/bits"

// Transpose64 exchanges bit j of word i with bit i of word j.
func Transpose64(block *[64]uint64) {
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
	for i := range dst {
		for w, word := range rows[i*stride:][:len(x)] {
			dst[i] += int32(bits.OnesCount64(word ^ x[w]))
		}
	}
}

// DotBits is dst[k] = sum over p < 64*words of (bit p of bits[k*bitStride:]) * values[k*valueStride+p].
func DotBits(dst []float64, bits []uint64, bitStride int, values []float64, valueStride, words int) {
	for k := range dst {
		sum := 0.0
		for p, value := range values[k*valueStride:][:64*words] {
			sum += value * float64(bits[k*bitStride+p>>6]>>(p&63)&1)
		}
		dst[k] = sum
	}
}

func xorCountRow(a, b []uint64) (count int) {
	for w, word := range a {
		count += bits.OnesCount64(word ^ b[w])
	}
	return count
}
