package kernel

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// StripWidth is the number of columns that SignedSums takes. Their table fits in the first-level cache.
const StripWidth = 16

// stripRows is the most rows of bits that share a table.
const stripRows = 512

// signedTable has at 16n+v the signed sum of rows 4n to 4n+3, where the bits of v say which are added.
type signedTable [16 * 16][StripWidth]float64

// stripSpace holds a signedTable, and then the sums of stripRows.
var stripSpace = sync.Pool{New: func() any {
	space := raw.Make[float64]((len(signedTable{}) + stripRows) * StripWidth)
	return &space
}}

// SignedSums is dst[i*stride+c] = sum over p < 64*words of x_ip * values[p*stride+c], for i < count and c < StripWidth,
// where x_ip is 1 if bit p of rows[i*words:] is set and otherwise -1. Twice the sums are exact in any order.
func SignedSums(dst []float64, count int, rows []uint64, words int, values []float64, stride int) {
	if count == 0 {
		return
	}
	checkRows(rows, count, words, words)
	checkRows(values, 64*words, stride, StripWidth)
	space := stripSpace.Get().(*[]float64)
	defer stripSpace.Put(space)
	table := (*signedTable)(unsafe.Pointer(&(*space)[0]))
	for first := 0; first < count; first += stripRows {
		sums := (*space)[len(table)*StripWidth:][:min(stripRows, count-first)*StripWidth]
		clear(sums)
		for w := range words {
			addSigned(sums, rows[first*words+w:], words, values[64*w*stride:], stride, table)
		}
		for i := range len(sums) / StripWidth {
			copy(dst[(first+i)*stride:][:StripWidth], sums[i*StripWidth:])
		}
	}
}

// addSignedPortable fills the table from 64 rows of values, and adds to each strip of sums the entries of one word.
func addSignedPortable(sums []float64, rows []uint64, bitStride int, values []float64, valueStride int, table *signedTable) {
	for e := range uint(len(table)) {
		group, v := values[int(e/16)*4*valueStride:], e%16
		for c := range StripWidth {
			if v == 0 {
				table[e][c] = -(group[c] + group[valueStride+c] + group[2*valueStride+c] + group[3*valueStride+c])
			} else {
				table[e][c] = table[e&(e-1)][c] + 2*group[bits.TrailingZeros(v)*valueStride+c]
			}
		}
	}
	for i := range len(sums) / StripWidth {
		strip, word := (*[StripWidth]float64)(sums[i*StripWidth:]), rows[i*bitStride]
		for n := 0; n < len(table); n, word = n+32, word>>8 {
			low, high := &table[n+int(word&15)], &table[n+16+int(word>>4&15)]
			for c := range strip {
				strip[c] += low[c] + high[c]
			}
		}
	}
}
