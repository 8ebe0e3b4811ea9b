package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// distance counts the bits in which two rows differ. AVX-512 needs VPOPCNTDQ. AVX2 needs four words or more: its
// last vector ends with the row, and the words in it that are counted elsewhere are cleared.
type distance struct {
	form
	body                       integer // words before the last vector, which is masked
	words                      integer
	tail                       reg.OpmaskVirtual
	last, nibble, counts, none vector // AVX2
}

func newDistance(f form, words integer) distance {
	d, rest := distance{form: f, body: clone(words), words: words}, clone(words)
	DECQ(d.body)
	ANDQ(I8(-f.bytes/8), d.body)
	SUBQ(d.body, rest)
	if f == avx512 {
		d.tail = lowMask(rest)
		return d
	}
	d.last = f.vector()
	VMOVQ(rest, d.last.AsX())
	VPBROADCASTQ(d.last.AsX(), d.last)
	VPCMPGTQ(table("lanesAbove", 8, 4, func(i int) int { return 3 - i }), d.last, d.last)
	d.nibble = f.load(table("lowNibbles", 1, 32, func(int) int { return 15 }))
	d.counts = f.load(table("nibbleCounts", 1, 32, func(i int) int { return i&1 + i>>1&1 + i>>2&1 + i>>3&1 }))
	d.none = f.zeros(1)[0]
	return d
}

// between returns the distance as a sum over 64-bit lanes.
func (d distance) between(a, b integer) vector {
	sum := d.vector()
	if d.form == avx512 {
		VMOVDQU64_Z(indexed(a, d.body, 8), d.tail, sum)
		VPXORQ_Z(indexed(b, d.body, 8), sum, d.tail, sum)
	} else {
		VMOVUPS(indexed(a, d.words, 8).Offset(-32), sum)
		VPXOR(indexed(b, d.words, 8).Offset(-32), sum, sum)
		VPAND(d.last, sum, sum)
	}
	d.popcount(sum)
	done := newLabel("short")
	TESTQ(d.body, d.body)
	JZ(done)
	repeat(d.body, d.bytes/8, func(w integer) {
		v := d.load(indexed(a, w, 8))
		VXORPS(indexed(b, w, 8), v, v)
		d.popcount(v)
		VPADDQ(v, sum, sum)
	})
	place(done)
	return sum
}

func (d distance) popcount(v vector) {
	if d.form == avx512 {
		VPOPCNTQ(v, v)
		return
	}
	high := d.vector()
	VPSRLQ(Imm(4), v, high)
	for _, half := range []vector{v, high} {
		VPAND(d.nibble, half, half)
		VPSHUFB(half, d.counts, half)
	}
	VPADDB(high, v, v)
	VPSADBW(d.none, v, v)
}

// xorCount sums the lanes of two rows at a time, one in each half of a lane.
func xorCount(f form) {
	f.begin("xorCount", "func(dst *int32, count int, rows *uint64, stride int, x *uint64, words int)")
	dst, left, row, stride, x := argument("dst"), argument("count"), argument("rows"), argument("stride"), argument("x")
	d := newDistance(f, argument("words"))
	next := func() vector {
		sum := d.between(x, row)
		LEAQ(indexed(row, stride, 8), row)
		return sum
	}
	finish := func(sums vector, move func(Op, Op)) {
		total, old := f.foldWords(sums, VPADDD), XMM()
		move(at(dst), old)
		VPADDD(old, total, total)
		move(total, at(dst))
	}
	while(left, 2, func() {
		first, second := next(), next()
		VPSLLQ(Imm(32), second, second)
		VORPS(second, first, first)
		finish(first, VMOVQ)
		advance(dst, 8)
	})
	while(left, 1, func() { finish(next(), VMOVD) })
	end()
}

// signedDistance takes a flipped that is not zero.
func signedDistance(f form) {
	f.begin("signedDistance", "func(row, rows *uint64, stride int, visits *uint32, flipped, on uint64) int")
	row, rows, stride, visits := argument("row"), argument("rows"), argument("stride"), argument("visits")
	flipped, on, signs := argument("flipped"), argument("on"), GP64()
	d, total, top := newDistance(f, stride), f.zeros(1)[0], newLabel("flip")
	LEAQ(table("signs", 8, 2, func(i int) int { return 2*i - 1 }), signs)
	place(top)
	k, other := GP64(), GP64()
	TZCNTQ(flipped, k)
	MOVL(indexed(visits, k, 4), other.As32())
	IMULQ(stride, other)
	LEAQ(indexed(rows, other, 8), other)
	SHRXQ(k, on, k)
	ANDL(Imm(1), k.As32())
	sum := d.between(row, other)
	VPMULDQ(f.broadcast(8, indexed(signs, k, 8)), sum, sum)
	VPADDQ(sum, total, total)
	BLSRQ(flipped, flipped)
	JNZ(top)
	VMOVQ(f.foldWords(total, VPADDQ), k)
	Store(k, ReturnIndex(0))
	end()
}
