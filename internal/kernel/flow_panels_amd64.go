//go:build !purego

package kernel

import (
	"sync"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// Two panels fit the second-level cache. Their stride is no power of two, or their rows would compete for a few sets
// of the first-level cache.
const (
	panelRows    = 128
	panelColumns = 512
	panelStride  = panelColumns + 16
	panelSize    = panelRows * panelStride
)

var panelPairs = sync.Pool{New: func() any { return (*[2 * panelSize]float32)(raw.Make[float32](2 * panelSize)) }}

// panel is a block of b on its way to float32.
type panel[W Weight] struct {
	row, column int             // where it lies in b
	from        Matrix[W]       // the rows that are still to do
	to          Matrix[float32] // those that are done
	widen       func(dst []float32, src *byte, ahead int)
}

// mulAddPanels fills the next panel between the tiles of this one, so that memory and arithmetic are busy together.
func mulAddPanels[W Weight](c, a Matrix[float32], b Matrix[W]) {
	if small, ok := any(&b).(*Matrix[float32]); ok && b.Rows <= 2*panelRows && b.Stride < panelColumns {
		mulAddSmall(c, a, *small)
		return
	}
	pair := panelPairs.Get().(*[2 * panelSize]float32)
	defer panelPairs.Put(pair)
	widen, down := formsOf[W]().widen, (b.Rows+panelRows-1)/panelRows
	open := func(n int) panel[W] {
		k, j := n%down*panelRows, n/down*panelColumns
		from := b.Part(k, min(panelRows, b.Rows-k), j, max(0, min(panelColumns, b.Columns-j)))
		if from.Columns == 0 {
			return panel[W]{}
		}
		return panel[W]{k, j, from, Matrix[float32]{pair[n%2*panelSize:], 0, from.Columns, panelStride}, widen}
	}
	next := open(0)
	next.fill(panelRows, streamRows)
	for n := 1; next.to.Rows > 0; n++ {
		p := next
		next = open(n)
		mulAddTiles(c.Part(0, c.Rows, p.column, p.to.Columns), a.Part(0, a.Rows, p.row, p.to.Rows), p.to, &next)
	}
}

// fill does up to so many rows, and with each prefetches the one that lies ahead by the given number.
func (p *panel[W]) fill(rows, ahead int) {
	from, columns := p.from.Data, p.to.Columns
	whole, rows := columns&^(streamColumns-1), min(rows, p.from.Rows)
	for range rows {
		dst := p.to.Data[p.to.Rows*panelStride:][:columns]
		p.widen(dst[:whole], firstByte(from), ahead*p.from.Stride)
		for column := whole; column < columns; column++ {
			dst[column] = float32(from[column])
		}
		from, p.to.Rows = from[min(p.from.Stride, len(from)):], p.to.Rows+1
	}
	p.from.Data, p.from.Rows = from, p.from.Rows-rows
}

// mulAddTiles gives each tile a share of the next panel's rows, which it prefetches, a line at most for each row of b.
func mulAddTiles[W Weight](c, a, b Matrix[float32], next *panel[W]) {
	const line = 64
	tile, width := flowTileAVX2, 16
	if level == AVX512 {
		if tile, width = flowTileAVX512, 64; c.Columns > 64 && c.Columns <= 96 { // a strip of under three vectors is slow
			width = 48
		}
	}
	tiles := ((c.Columns + width - 1) / width) * ((c.Rows + tileRows - 1) / tileRows)
	share, size := (next.from.Rows+tiles-1)/tiles, raw.Size[W]()
	length := next.from.Columns * size
	step, ahead := (share*length+b.Rows-1)/b.Rows, 0
	if step > line { // The tiles are too few to fetch it all.
		step, ahead = line, streamRows
	}
	for j := 0; j < c.Columns; j += width {
		for i := 0; i < c.Rows; i += tileRows {
			fetched, pace := firstByte(b.Data), 0
			if next.from.Rows > 0 {
				fetched, pace = firstByte(next.from.Data), step
			}
			tile(&c.Data[i*c.Stride+j], &a.Data[i*a.Stride], &b.Data[j], c.Stride, a.Stride, b.Stride,
				min(tileRows, c.Rows-i), min(width, c.Columns-j), b.Rows, fetched, pace, max(length, 1), next.from.Stride*size)
			if pace > 0 {
				next.fill(share, ahead)
			}
		}
	}
}

// mulAddSmall multiplies a b that is in the cache already. A few columns past the last whole vector would take as long
// as sixteen, and so have a kernel of their own.
func mulAddSmall(c, a, b Matrix[float32]) {
	const edgeRows, quad = 20, 4
	edge, depth := c.Columns%16, b.Rows/quad*quad
	if level != AVX512 || edge == 0 || edge > quad || c.Rows < 2*tileRows || depth == 0 {
		mulAddTiles(c, a, b, &panel[float32]{})
		return
	}
	body := c.Columns - edge
	if body > 0 {
		mulAddTiles(c.Part(0, c.Rows, 0, body), a, b, &panel[float32]{})
	}
	for i, rows := 0, 0; i < c.Rows; i += rows {
		if rows = c.Rows - i; rows > edgeRows {
			rows = min(edgeRows, rows-quad)
		}
		flowEdgeAVX512(&c.Data[i*c.Stride+body], &a.Data[i*a.Stride], &b.Data[body], c.Stride, a.Stride, b.Stride, rows, edge, depth)
	}
	if rest := b.Rows - depth; rest > 0 {
		mulAddTiles(c.Part(0, c.Rows, body, edge), a.Part(0, a.Rows, depth, rest), b.Part(depth, rest, body, edge), &panel[float32]{})
	}
}
