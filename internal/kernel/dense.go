package kernel

import (
	"math"
	"unsafe"
)

// AddRows is dst[i] += weights[j*stride+i] for j in plus, and -= for j in minus. largest bounds the size of a weight.
// Integer sums wrap. The vector forms take int8 to int16 or int32, int16 to int32, and floats to float64.
func AddRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, largest float64) {
	count, last := len(plus)+len(minus), uint32(0)
	if count == 0 || len(dst) == 0 {
		return
	}
	for _, j := range plus {
		last = max(last, j)
	}
	for _, j := range minus {
		last = max(last, j)
	}
	checkRows(weights, int(last)+1, stride, len(dst))
	addCheckedRows(dst, weights, stride, plus, minus, largest)
}

// addCheckedRows cuts the work into calls that are short, and that can sum in int8 where that pays.
func addCheckedRows[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32, largest float64) {
	count := len(plus) + len(minus)
	narrow := largest*float64(count) <= math.MaxInt8
	// Where eight rows can be summed in int8, that is worth another pass over dst.
	worthHalving := !narrow && largest <= math.MaxInt8/8 && unsafe.Sizeof(W(0)) == 1
	switch {
	case count > 1 && (worthHalving || count*len(dst) > callSteps):
		p, m := len(plus)/2, (len(minus)+1)/2
		addCheckedRows(dst, weights, stride, plus[:p], minus[:m], largest)
		addCheckedRows(dst, weights, stride, plus[p:], minus[m:], largest)
	case len(dst) > callSteps:
		half := len(dst) / 2
		addCheckedRows(dst[:half], weights, stride, plus, minus, largest)
		addCheckedRows(dst[half:], weights[half:], stride, plus, minus, largest)
	default:
		addRows(dst, weights, stride, plus, minus, narrow && count > 1)
	}
}

func addRowsPortable[W Weight, F Field](dst []F, weights []W, stride int, plus, minus []uint32) {
	for _, j := range plus {
		for i, w := range weights[int(j)*stride:][:len(dst)] {
			dst[i] += F(w)
		}
	}
	for _, j := range minus {
		for i, w := range weights[int(j)*stride:][:len(dst)] {
			dst[i] -= F(w)
		}
	}
}

// AtLeast has bit k set if fields[k] >= cuts[k], for up to 64 fields.
func AtLeast[F Field](fields, cuts []F) uint64 { return atLeast(fields, cuts[:len(fields):len(cuts)]) }

func atLeastPortable[F Field](fields, cuts []F) (on uint64) {
	for k, field := range fields {
		var bit uint64
		if field >= cuts[k] {
			bit = 1
		}
		on |= bit << (k & 63)
	}
	return on
}
