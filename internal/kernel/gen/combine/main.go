// Command combine generates the vector forms of kernel.Combine.
package main

//go:generate go run . -out ../../combine_amd64.s -stubs ../../combine_stubs_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// combineRows equals the kernel package's.
const combineRows = 8

// weight is a type of weights, and how they become float64.
type weight struct {
	name             string
	size             uint8
	load, loadMasked func(...Op)
	convert          func(...Op) // nil for float64
}

// form is a set of instructions. The masked one takes any number of columns, and the other whole vectors.
type form struct {
	name         string
	lanes        uint8
	vector, half func() reg.VecVirtual
	masked       bool
}

func main() {
	ConstraintExpr("!purego")
	zeroing := func(load func(from, mask, to Op)) func(...Op) {
		return func(ops ...Op) { load(ops[0], ops[1], ops[2]) }
	}
	for _, f := range []form{{"AVX2", 4, YMM, XMM, false}, {"AVX512", 8, ZMM, YMM, true}} {
		f.combine(weight{"I8", 1, VPMOVSXBD, zeroing(VPMOVSXBD_Z), VCVTDQ2PD})
		f.combine(weight{"I16", 2, VPMOVSXWD, zeroing(VPMOVSXWD_Z), VCVTDQ2PD})
		f.combine(weight{"I32", 4, VMOVUPS, zeroing(VMOVUPS_Z), VCVTDQ2PD})
		f.combine(weight{"F32", 4, VMOVUPS, zeroing(VMOVUPS_Z), VCVTPS2PD})
		f.combine(weight{"F64", 8, VMOVUPD, zeroing(VMOVUPD_Z), nil})
	}
	Generate()
}

// read returns a vector of weights as float64: all of them, or those of the lanes if these are not nil.
func (f form) read(w weight, from Mem, lanes Op) reg.VecVirtual {
	// Conversions take a register: from memory, qemu 7 reads twice as many bytes for them as a CPU does.
	to := f.vector()
	loaded := to
	if w.convert != nil {
		loaded = f.half()
	}
	if lanes == nil {
		w.load(from, loaded)
	} else {
		w.loadMasked(from, lanes, loaded)
	}
	if w.convert != nil {
		w.convert(loaded, to)
	}
	return to
}

// combine adds to dst eight rows of b, each masked and times its element of x, and prefetches the next eight.
func (f form) combine(w weight) {
	TEXT("combine"+w.name+f.name, NOSPLIT, "func(dst []float64, x *float64, b *byte, stride int, mask uint64)")
	Pragma("noescape")
	broadcast := func(from Op) reg.VecVirtual {
		v := f.vector()
		VBROADCASTSD(from, v)
		return v
	}
	bits := XMM()
	VMOVQ(Load(Param("mask"), GP64()), bits)
	mask := broadcast(bits)
	x, stride := Mem{Base: Load(Param("x"), GP64())}, Load(Param("stride"), GP64())
	rows, factors := []reg.Register{Load(Param("b"), GP64())}, []Op{broadcast(x)}
	for k := 1; k < combineRows; k++ {
		rows, factors = append(rows, GP64()), append(factors, broadcast(x.Offset(8*k)))
		LEAQ(Mem{Base: rows[k-1], Index: stride, Scale: w.size}, rows[k])
	}
	ahead, index := GP64(), GP64()
	IMUL3Q(U8(combineRows), stride, ahead)
	XORQ(index, index)
	dst, left := Mem{Base: Load(Param("dst").Base(), GP64()), Index: index, Scale: 8}, Load(Param("dst").Len(), GP64())
	addRows := func(sum reg.VecVirtual, lanes Op) {
		for k, row := range rows {
			term := f.read(w, Mem{Base: row, Index: index, Scale: w.size}, lanes)
			VANDPD(mask, term, term)
			VMULPD(factors[k], term, term)
			VADDPD(term, sum, sum)
			PREFETCHT1(Mem{Base: row, Index: ahead, Scale: w.size})
		}
	}
	sum := f.vector()

	JMP(LabelRef("test"))
	Label("loop")
	VMOVUPD(dst, sum)
	addRows(sum, nil)
	VMOVUPD(sum, dst)
	ADDQ(U8(f.lanes), ahead)
	ADDQ(U8(f.lanes), index)
	SUBQ(U8(f.lanes), left)
	Label("test")
	CMPQ(left, U8(f.lanes))
	JGE(LabelRef("loop"))
	if f.masked {
		TESTQ(left, left)
		JZ(LabelRef("done"))
		ones, lanes := GP64(), K()
		MOVQ(I32(-1), ones)
		BZHIQ(left, ones, ones)
		KMOVQ(ones, lanes)
		VMOVUPD_Z(dst, lanes, sum)
		addRows(sum, lanes)
		VMOVUPD(sum, lanes, dst)
		Label("done")
	}
	VZEROUPPER()
	RET()
}
