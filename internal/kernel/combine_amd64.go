//go:build !purego

package kernel

import "github.com/hopnet-project/hopnet/internal/raw"

// combineRows is how many a call of the assembly takes.
const combineRows = 8

type combineFunc func(dst []float64, x *float64, b *byte, stride int, mask uint64)

func combineForms[W Weight]() (avx2, avx512 combineFunc) {
	switch any(W(0)).(type) {
	case int8:
		return combineI8AVX2, combineI8AVX512
	case int16:
		return combineI16AVX2, combineI16AVX512
	case int32:
		return combineI32AVX2, combineI32AVX512
	case float32:
		return combineF32AVX2, combineF32AVX512
	}
	return combineF64AVX2, combineF64AVX512
}

func combine[W Weight](dst, x []float64, b Matrix[W], mask uint64) {
	avx2, form := combineForms[W]()
	rows, columns := b.Rows&^(combineRows-1), b.Columns
	switch level {
	case Portable:
		rows = 0
	case AVX2: // whole vectors only
		form, columns = avx2, columns&^3
	}
	for k := 0; k < rows; k += combineRows {
		form(dst[:columns], &x[k], &raw.Bytes(b.Data[k*b.Stride:])[0], b.Stride, mask)
		if columns < b.Columns {
			combinePortable(dst[columns:], x[k:], b.Part(k, combineRows, columns, b.Columns-columns), mask)
		}
	}
	if rows < b.Rows {
		combinePortable(dst, x[rows:], b.Part(rows, b.Rows-rows, 0, b.Columns), mask)
	}
}
