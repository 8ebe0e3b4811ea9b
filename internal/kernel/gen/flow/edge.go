package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// edgeRows equals the kernel package's. Five sums hide the latency of one.
const edgeRows = 20

// quads is the rows of a matrix in groups of four.
type quads struct {
	bases         []reg.Register
	stride, third reg.Register // in bytes; the second is three times the first
}

// quadsOf points to edgeRows rows. Groups that would pass the last row end at it, and so are computed twice alike.
func quadsOf(name string) quads {
	stride, third, last := Load(Param(name+"Stride"), GP64()), GP64(), Load(Param("rows"), GP64())
	SHLQ(U8(2), stride)
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, third)
	SUBQ(U8(4), last)
	q := quads{stride: stride, third: third}
	for first := 0; first < edgeRows; first += 4 {
		base := GP64()
		MOVQ(U32(first), base)
		CMPQ(base, last)
		CMOVQGT(last, base)
		IMULQ(stride, base)
		ADDQ(parameter(name), base)
		q.bases = append(q.bases, base)
	}
	return q
}

func (q quads) rows(group int) [4]Mem {
	at := Mem{Base: q.bases[group]}
	return [4]Mem{at, at.Idx(q.stride, 1), at.Idx(q.stride, 2), at.Idx(q.third, 1)}
}

// edge is tile for up to four columns, 4 to edgeRows rows, and a depth that is a multiple of four. Each quarter of a
// vector holds one row of c, and four terms of that row of a. It is for AVX-512.
func (t *target) edge() {
	t.function("Edge", "func(c, a, b *float32, cStride, aStride, bStride, rows, columns, depth int)")
	count, columns := GP64(), K()
	Load(Param("columns"), count)
	VPCMPGTD(t.do(VANDPS, t.bits(3), t.laneNumbers()), t.do(VPBROADCASTD, count.As32()), columns)
	c := quadsOf("c")
	var sums []Op
	for group := range c.bases {
		sum := t.cleared()
		for r, row := range c.rows(group) {
			part := XMM()
			VMOVUPS_Z(row, columns, part)
			VINSERTF32X4(U8(r), part, sum, sum)
		}
		sums = append(sums, sum)
	}

	a, b := quadsOf("a"), Mem{Base: Load(Param("b"), GP64())}
	stride, depth := Load(Param("bStride"), GP64()), Load(Param("depth"), GP64())
	Label("loop")
	var terms [4]Op
	for k := range terms {
		terms[k] = t.vector()
		VBROADCASTF32X4_Z(b, columns, terms[k])
		LEAQ(b.Idx(stride, 4), b.Base)
	}
	for group, sum := range sums {
		rows := a.rows(group)
		factors := t.do(VBROADCASTF32X4, rows[0])
		for r := 1; r < 4; r++ {
			VINSERTF32X4(U8(r), rows[r], factors, factors)
		}
		for k, term := range terms {
			VFMADD231PS(term, t.do(VPERMILPS, U8(k*0b01010101), factors), sum)
		}
		ADDQ(U8(16), a.bases[group])
	}
	SUBQ(U8(4), depth)
	JG(LabelRef("loop"))

	c = quadsOf("c")
	for group, sum := range sums {
		for r, row := range c.rows(group) {
			part := XMM()
			VEXTRACTF32X4(U8(r), sum, part)
			VMOVUPS(part, columns, row)
		}
	}
	finish()
}
