package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// form is a vector instruction set.
type form struct {
	name  string
	bytes int // in a vector
}

var (
	avx2   = form{"AVX2", 32}
	avx512 = form{"AVX512", 64}
)

type (
	vector  = reg.VecVirtual
	integer = reg.GPVirtual
)

// begin opens a kernel.
func (f form) begin(name, signature string) {
	TEXT(name+f.name, NOSPLIT, signature)
	Pragma("noescape")
	labels = 0
}

func end() {
	VZEROUPPER()
	RET()
}

func (f form) vector() vector {
	if f == avx512 {
		return ZMM()
	}
	return YMM()
}

// zeros makes n cleared vectors.
func (f form) zeros(n int) []vector {
	all := make([]vector, n)
	for i := range all {
		all[i] = f.vector()
		VXORPS(all[i], all[i], all[i])
	}
	return all
}

func (f form) load(from Op) vector {
	v := f.vector()
	VMOVUPS(from, v)
	return v
}

// broadcast fills a vector with the size bytes at from.
func (f form) broadcast(size int, from Op) vector {
	v := f.vector()
	map[int]func(...Op){1: VPBROADCASTB, 2: VPBROADCASTW, 4: VBROADCASTSS, 8: VPBROADCASTQ}[size](from, v)
	return v
}

// nth is the address of the i-th vector from m.
func (f form) nth(m Mem, i int) Mem { return m.Offset(i * f.bytes) }

// foldHalves combines the 128-bit parts of v, in place.
func (f form) foldHalves(v vector, combine func(...Op)) Op {
	part := YMM()
	if f == avx512 {
		VEXTRACTI64X4(Imm(1), v, part)
		combine(part, v.AsY(), v.AsY())
	}
	VEXTRACTI128(Imm(1), v.AsY(), part.AsX())
	combine(part.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// foldWords combines the 64-bit lanes of v into its lowest.
func (f form) foldWords(v vector, combine func(...Op)) Op {
	low, high := f.foldHalves(v, combine), XMM()
	VPSHUFD(Imm(0xee), low, high)
	combine(high, low, low)
	return low
}

var tables = map[string]Mem{}

// table is read-only data of count values, each of size bytes. It is written once for each name.
func table(name string, size, count int, value func(i int) int) Mem {
	if m, ok := tables[name]; ok {
		return m
	}
	tables[name] = GLOBL(name, RODATA|NOPTR)
	for at := 0; at < size*count; at += 8 {
		var word uint64
		for b := 0; b < 8; b += size {
			word |= uint64(value((at+b)/size)) & (1<<(8*size) - 1) << (8 * b)
		}
		DATA(at, U64(word))
	}
	return tables[name]
}

// argument loads a 64-bit parameter.
func argument(name string) integer {
	r := GP64()
	Load(Param(name), r)
	return r
}

// slot is the address of a parameter.
func slot(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func at(base reg.Register) Mem { return Mem{Base: base} }

func indexed(base, index reg.Register, scale int) Mem {
	return Mem{Base: base, Index: index, Scale: uint8(scale)}
}

func zero() integer {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func clone(from Op) integer {
	r := GP64()
	MOVQ(from, r)
	return r
}

func advance(r integer, by int) { ADDQ(I32(by), r) }

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

func place(l LabelRef) { Label(string(l)) }

// repeat emits a loop for i = 0, step, ... below limit, which runs at least once.
func repeat(limit Op, step int, body func(i integer)) {
	i, top := zero(), newLabel("loop")
	place(top)
	body(i)
	advance(i, step)
	CMPQ(i, limit)
	JLT(top)
}

// each is repeat with a step of 1 for a limit that may be zero.
func each(limit Op, body func(i integer)) {
	done := newLabel("none")
	CMPQ(limit, Imm(0))
	JEQ(done)
	repeat(limit, 1, body)
	place(done)
}

// while emits a loop that takes step from left for as long as it holds that much.
func while(left integer, step int, body func()) {
	top, done := newLabel("while"), newLabel("done")
	CMPQ(left, I32(step))
	JLT(done)
	place(top)
	body()
	SUBQ(I32(step), left)
	CMPQ(left, I32(step))
	JGE(top)
	place(done)
}

// when emits code that runs if a 64-bit value equals want.
func when(value Op, want int, body func()) {
	other := newLabel("other")
	CMPQ(value, I32(want))
	JNE(other)
	body()
	place(other)
}

// lowMask has the lowest count bits set, for a count up to 64.
func lowMask(count integer) reg.OpmaskVirtual {
	ones, k := clone(I32(-1)), K()
	BZHIQ(count, ones, ones)
	KMOVQ(ones, k)
	return k
}
