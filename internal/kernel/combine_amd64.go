//go:build !purego

package kernel

import "github.com/hopnet-project/hopnet/internal/raw"

// A call of the assembly takes combineRows rows, and a multiple of combineColumns columns.
const combineRows, combineColumns = 8, 4

func combine[W Weight](dst, x []float64, b Matrix[W], mask uint64) {
	rows, columns := b.Rows&^(combineRows-1), b.Columns&^(combineColumns-1)
	if level == Portable || columns == 0 {
		combinePortable(dst, x, b, mask)
		return
	}
	for k := 0; k < rows; k += combineRows {
		switch row := &raw.Bytes(b.Row(k))[0]; any(W(0)).(type) {
		case int8:
			combineI8AVX2(dst[:columns], &x[k], row, b.Stride, &mask)
		case int16:
			combineI16AVX2(dst[:columns], &x[k], row, b.Stride, &mask)
		case int32:
			combineI32AVX2(dst[:columns], &x[k], row, b.Stride, &mask)
		case float32:
			combineF32AVX2(dst[:columns], &x[k], row, b.Stride, &mask)
		case float64:
			combineF64AVX2(dst[:columns], &x[k], row, b.Stride, &mask)
		}
	}
	combinePortable(dst, x[rows:], b.Part(rows, b.Rows-rows, 0, columns), mask)
	if columns < b.Columns {
		combinePortable(dst[columns:], x, b.Part(0, b.Rows, columns, b.Columns-columns), mask)
	}
}
