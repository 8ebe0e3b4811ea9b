package kernel

import "math"

// Combine is dst[i] += x[k] * b[k][i] for each row k in turn, in float64, with abs(b) if absolute is set. Products and
// sums are rounded apart, so every CPU gives the same bits, however the columns are split.
func Combine[W Weight](dst, x []float64, b Matrix[W], absolute bool) {
	if b.Rows == 0 || b.Columns == 0 {
		return
	}
	checkRows(b.Data, b.Rows, b.Stride, b.Columns)
	mask := uint64(math.MaxUint64)
	if absolute {
		mask >>= 1
	}
	combine(dst[:b.Columns:len(dst)], x[:b.Rows:len(x)], b, mask)
}

func combinePortable[W Weight](dst, x []float64, b Matrix[W], mask uint64) {
	for k := range b.Rows {
		factor, row := x[k], b.Row(k)
		for i, w := range row {
			dst[i] += float64(factor * math.Float64frombits(math.Float64bits(float64(w))&mask))
		}
	}
}
