//go:build !purego

package kernel

import (
	"sync"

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

// A panel is a block of b as float32, small enough for the second-level cache. Its stride is no power of two, or its
// rows would compete for a few sets of the first-level cache.
const (
	panelRows    = 128
	panelColumns = 512
	panelStride  = panelColumns + 16
)

var panels = sync.Pool{New: func() any {
	return (*[panelRows * panelStride]float32)(raw.Make[float32](panelRows * panelStride))
}}

// weightForms are the kernels that know the type of a weight.
type weightForms struct {
	stream func(c []float32, a *float32, b *byte, stride int)
	widen  func(dst []float32, src *byte, ahead int)
}

func formsOf[W Weight]() weightForms {
	var narrow, wide weightForms
	switch any(W(0)).(type) {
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
		for i := range c.Rows {
			stream(c.Row(i)[:columns], &a.Data[i*a.Stride+k], &raw.Bytes(b.Row(k))[0], b.Stride)
		}
	}
	if rest := b.Rows - rows; rest > 0 {
		mulAddPanels(c.Part(0, c.Rows, 0, columns), a.Part(0, a.Rows, rows, rest), b.Part(rows, rest, 0, columns))
	}
	if rest := b.Columns - columns; rest > 0 {
		mulAddPanels(c.Part(0, c.Rows, columns, rest), a, b.Part(0, b.Rows, columns, rest))
	}
}

func mulAddPanels[W Weight](c, a Matrix[float32], b Matrix[W]) {
	if small, ok := any(&b).(*Matrix[float32]); ok && b.Rows <= 2*panelRows && b.Stride < panelColumns {
		mulAddTiles(c, a, *small)
		return
	}
	widen := formsOf[W]().widen
	space := panels.Get().(*[panelRows * panelStride]float32)
	defer panels.Put(space)
	for j := 0; j < b.Columns; j += panelColumns {
		for k := 0; k < b.Rows; k += panelRows {
			panel := Matrix[float32]{space[:], min(panelRows, b.Rows-k), min(panelColumns, b.Columns-j), panelStride}
			whole := panel.Columns &^ (streamColumns - 1)
			for row := range panel.Rows {
				dst, src := panel.Row(row), b.Row(k + row)[j:]
				widen(dst[:whole], &raw.Bytes(src)[0], streamRows*b.Stride)
				for column := whole; column < len(dst); column++ {
					dst[column] = float32(src[column])
				}
			}
			mulAddTiles(c.Part(0, c.Rows, j, panel.Columns), a.Part(0, a.Rows, k, panel.Rows), panel)
		}
	}
}

func mulAddTiles(c, a, b Matrix[float32]) {
	tile, width := flowTileAVX2, 16
	if level == AVX512 {
		tile, width = flowTileAVX512, 64
	}
	for j := 0; j < c.Columns; j += width {
		for i := 0; i < c.Rows; i += tileRows {
			tile(&c.Data[i*c.Stride+j], &a.Data[i*a.Stride], &b.Data[j], c.Stride, a.Stride, b.Stride,
				min(tileRows, c.Rows-i), min(width, c.Columns-j), b.Rows)
		}
	}
}
