//go:build !purego

package kernel

import (
	"unsafe"

	"github.com/hopnet-project/hopnet/internal/raw"
)

var (
	avx2Flow = flowForms{
		flowMixAVX2, flowMulAVX2, flowIntegrateAVX2, flowClipAVX2, flowSigmoidAVX2, flowTanhAVX2, flowExpAVX2,
		flowAddNormalAVX2, flowSumAVX2, flowMaxAVX2,
	}
	avx512Flow = flowForms{
		flowMixAVX512, flowMulAVX512, flowIntegrateAVX512, flowClipAVX512, flowSigmoidAVX512, flowTanhAVX512,
		flowExpAVX512, flowAddNormalAVX512, flowSumAVX512, flowMaxAVX512,
	}
)

func flow() *flowForms {
	switch level {
	case AVX512:
		return &avx512Flow
	case AVX2:
		return &avx2Flow
	}
	return &portableFlow
}

// Shapes that the generator shares.
const (
	streamRows    = 8  // rows of b in one call of a stream kernel
	streamColumns = 16 // stream and widen kernels take a multiple of this many columns
	tileRows      = 6  // rows of c in one call of a tile kernel
)

// weightForms are the kernels that know the type of a weight.
type weightForms struct {
	stream func(c []float32, a *float32, b *byte, stride, ahead int)
	widen  func(dst []float32, src *byte, ahead int)
}

func formsOf[W Weight]() weightForms {
	var narrow, wide weightForms
	switch any(W(0)).(type) {
	case Sign:
		narrow, wide = weightForms{streamSigns, flowWidenI8AVX2}, weightForms{flowStreamI8AVX512, flowWidenI8AVX512}
	case int8:
		narrow, wide = weightForms{flowStreamI8AVX2, flowWidenI8AVX2}, weightForms{flowStreamI8AVX512, flowWidenI8AVX512}
	case int16:
		narrow, wide = weightForms{flowStreamI16AVX2, flowWidenI16AVX2}, weightForms{flowStreamI16AVX512, flowWidenI16AVX512}
	case int32:
		narrow, wide = weightForms{flowStreamI32AVX2, flowWidenI32AVX2}, weightForms{flowStreamI32AVX512, flowWidenI32AVX512}
	case float32:
		narrow, wide = weightForms{flowStreamF32AVX2, flowWidenF32AVX2}, weightForms{flowStreamF32AVX512, flowWidenF32AVX512}
	case float64:
		narrow, wide = weightForms{flowStreamF64AVX2, flowWidenF64AVX2}, weightForms{flowStreamF64AVX512, flowWidenF64AVX512}
	}
	if level == AVX512 {
		return wide
	}
	return narrow
}

// streamSigns scales the factors up by as much as its kernel reads the weights too small, so each product is the same.
func streamSigns(c []float32, a *float32, b *byte, stride, ahead int) {
	var scaled [streamRows]float32
	done := len(c) &^ 63
	for k, factor := range unsafe.Slice(a, streamRows) {
		if scaled[k] = factor * 0x1p125; factor >= 8 || factor <= -8 { // It has overflowed.
			done = 0
		}
	}
	flowStreamSignsAVX2(c[:done], &scaled[0], b, stride, ahead)
	if done < len(c) {
		flowStreamI8AVX2(c[done:], a, (*byte)(unsafe.Add(unsafe.Pointer(b), done)), stride, ahead)
	}
}

// mulAdd streams b from memory for one or two rows of c. For more, it multiplies in tiles of registers.
func mulAdd[W Weight](c, a Matrix[float32], b Matrix[W]) {
	if level == Portable {
		mulAddPortable(c, a, b)
		return
	}
	rows, columns := b.Rows&^(streamRows-1), b.Columns&^(streamColumns-1)
	if c.Rows > 2 || rows == 0 || columns == 0 {
		mulAddPanels(c, a, b)
		return
	}
	stream := formsOf[W]().stream
	for k := 0; k < rows; k += streamRows {
		ahead := min(streamRows, rows-k-streamRows) * b.Stride // A prefetch from past the end may walk the page tables.
		for i := range c.Rows {
			stream(c.Row(i)[:columns], &a.Data[i*a.Stride+k], &raw.Bytes(b.Row(k))[0], b.Stride, ahead)
		}
	}
	if rest := b.Rows - rows; rest > 0 {
		mulAddPanels(c.Part(0, c.Rows, 0, columns), a.Part(0, a.Rows, rows, rest), b.Part(rows, rest, 0, columns))
	}
	if rest := b.Columns - columns; rest > 0 {
		mulAddPanels(c.Part(0, c.Rows, columns, rest), a, b.Part(0, b.Rows, columns, rest))
	}
}

func mixRows(dst Matrix[float32], a float32, x Matrix[float32], b float32, y Matrix[float32], c []float32) {
	switch level {
	case AVX512:
		flowMixRowsAVX512(&dst.Data[0], &x.Data[0], &y.Data[0], &c[0], dst.Stride, x.Stride, y.Stride, dst.Rows, dst.Columns, a, b)
	case AVX2:
		flowMixRowsAVX2(&dst.Data[0], &x.Data[0], &y.Data[0], &c[0], dst.Stride, x.Stride, y.Stride, dst.Rows, dst.Columns, a, b)
	default:
		mixRowsPortable(dst, a, x, b, y, c)
	}
}

func sumRows(sums []float32, x Matrix[float32]) {
	switch level {
	case AVX512:
		flowSumRowsAVX512(&sums[0], &x.Data[0], x.Stride, x.Rows, x.Columns)
	case AVX2:
		flowSumRowsAVX2(&sums[0], &x.Data[0], x.Stride, x.Rows, x.Columns)
	default:
		sumRowsPortable(sums, x)
	}
}
