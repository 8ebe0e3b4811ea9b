package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// tileRows equals the kernel package's.
const tileRows = 6

// weight is a type of weight, and how a vector of them is read as float32.
type weight struct {
	name string
	size uint8
	read func(t *target, from Mem) Op
}

var weights = []weight{
	{"I8", 1, func(t *target, from Mem) Op { return t.do(VCVTDQ2PS, t.do(VPMOVSXBD, from)) }},
	{"I16", 2, func(t *target, from Mem) Op { return t.do(VCVTDQ2PS, t.do(VPMOVSXWD, from)) }},
	{"I32", 4, func(t *target, from Mem) Op { return t.do(VCVTDQ2PS, from) }},
	{"F32", 4, func(t *target, from Mem) Op { return t.load(from, nil) }},
	{"F64", 8, func(t *target, from Mem) Op {
		if t.wide() {
			low, high := t.cleared(), YMM()
			VCVTPD2PS(from, low.AsY())
			VCVTPD2PS(from.Offset(64), high)
			return t.do(VINSERTF32X8, U8(1), high, low)
		}
		low, high := t.cleared(), XMM()
		VCVTPD2PSY(from, low.AsX())
		VCVTPD2PSY(from.Offset(32), high)
		VINSERTF128(U8(1), high, low, low)
		return low
	}},
}

// widen converts part of a row, and prefetches what lies the given number of elements ahead.
func (t *target) widen(w weight) {
	t.function("Widen"+w.name, "func(dst []float32, src *byte, ahead int)")
	src, next := Load(Param("src"), GP64()), Load(Param("ahead"), GP64())
	LEAQ(Mem{Base: src, Index: next, Scale: w.size}, next)
	dst, index, length := slices("dst")
	Label("loop")
	CMPQ(index, length)
	JGE(LabelRef("done"))
	t.store(w.read(t, Mem{Base: src, Index: index, Scale: w.size}), dst[0], nil)
	PREFETCHT1(Mem{Base: next, Index: index, Scale: w.size})
	ADDQ(U8(t.lanes), index)
	JMP(LabelRef("loop"))
	Label("done")
	finish()
}

// tile adds a b to a block of c that it keeps in registers: up to six rows of four vectors, or of two with AVX2.
// For each row of b it prefetches at ahead, and moves on by step bytes through stretches of a length that lie pitch apart.
func (t *target) tile() {
	t.function("Tile", "func(c, a, b *float32, cStride, aStride, bStride, rows, columns, depth int, ahead *byte, step, length, pitch int)")
	most := t.lanes / 4
	columns := Load(Param("columns"), GP64())
	CMPQ(columns, U8(most*t.lanes))
	JL(LabelRef("part"))
	t.tileOf(most, false)
	Label("part")
	for vectors := most; vectors > 1; vectors-- {
		fewer := fmt.Sprint("below", vectors)
		CMPQ(columns, U8((vectors-1)*t.lanes))
		JLE(LabelRef(fewer))
		t.tileOf(vectors, true)
		Label(fewer)
	}
	t.tileOf(1, true)
}

// rowsOf points to six rows of a matrix. Past its last row it repeats that one, which is then computed twice alike.
func rowsOf(name string) []Mem {
	stride, count := Load(Param(name+"Stride"), GP64()), Load(Param("rows"), GP64())
	rows := []Mem{{Base: Load(Param(name), GP64())}}
	for i := 1; i < tileRows; i++ {
		row := GP64()
		LEAQ(rows[i-1].Idx(stride, 4), row)
		CMPQ(count, U8(i))
		CMOVQLE(rows[i-1].Base, row)
		rows = append(rows, Mem{Base: row})
	}
	return rows
}

func (t *target) tileOf(vectors int, masked bool) {
	masks := make([]Op, vectors)
	if masked {
		count := GP64()
		Load(Param("columns"), count)
		SUBQ(U8((vectors-1)*t.lanes), count)
		masks[vectors-1] = t.mask(count)
	}
	var sums [tileRows][]Op
	for i, row := range rowsOf("c") {
		for j, mask := range masks {
			sums[i] = append(sums[i], t.load(row.Offset(4*j*t.lanes), mask))
		}
	}
	a := rowsOf("a")
	b, stride := Mem{Base: Load(Param("b"), GP64())}, Load(Param("bStride"), GP64())
	k, depth := GP64(), Load(Param("depth"), GP64())
	XORQ(k, k)
	ahead, offset := Load(Param("ahead"), GP64()), GP64()
	XORQ(offset, offset)
	loop, within := fmt.Sprint("loop", vectors, "_", masked), fmt.Sprint("within", vectors, "_", masked)
	Label(loop)
	PREFETCHT1(Mem{Base: ahead, Index: offset, Scale: 1})
	ADDQ(parameter("step"), offset)
	CMPQ(offset, parameter("length"))
	JL(LabelRef(within))
	XORQ(offset, offset)
	ADDQ(parameter("pitch"), ahead)
	Label(within)
	var terms []Op
	for j, mask := range masks {
		terms = append(terms, t.load(b.Offset(4*j*t.lanes), mask))
	}
	for i, row := range a {
		factor := t.do(VBROADCASTSS, row.Idx(k, 4))
		for j, term := range terms {
			VFMADD231PS(term, factor, sums[i][j])
		}
	}
	LEAQ(b.Idx(stride, 4), b.Base)
	INCQ(k)
	CMPQ(k, depth)
	JL(LabelRef(loop))
	for i, row := range rowsOf("c") {
		for j, mask := range masks {
			t.store(sums[i][j], row.Offset(4*j*t.lanes), mask)
		}
	}
	finish()
}

// cleared is a register of which a part may be written: avo would otherwise keep the rest live from the start.
func (t *target) cleared() reg.VecVirtual {
	return t.bits(0)
}
