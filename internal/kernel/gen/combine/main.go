// Command combine generates the vector form of kernel.Combine. It is bound by memory, so AVX-512 uses AVX2's.
package main

//go:generate go run . -out ../../combine_amd64.s -stubs ../../combine_stubs_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// These equal the kernel package's.
const combineRows, combineColumns = 8, 4

func main() {
	ConstraintExpr("!purego")
	// Conversions take a register: from memory, qemu 7 reads twice as many bytes for them as a CPU does.
	converted := func(load, convert func(...Op)) func(Mem, reg.VecVirtual) {
		return func(from Mem, to reg.VecVirtual) {
			narrow := XMM()
			load(from, narrow)
			convert(narrow, to)
		}
	}
	combine("I8", 1, converted(VPMOVSXBD, VCVTDQ2PD))
	combine("I16", 2, converted(VPMOVSXWD, VCVTDQ2PD))
	combine("I32", 4, converted(VMOVUPS, VCVTDQ2PD))
	combine("F32", 4, converted(VMOVUPS, VCVTPS2PD))
	combine("F64", 8, func(from Mem, to reg.VecVirtual) { VMOVUPD(from, to) })
	Generate()
}

// combine adds to dst eight rows of b, each masked and times its element of x, and prefetches the next eight.
func combine(name string, size uint8, read func(from Mem, to reg.VecVirtual)) {
	TEXT("combine"+name+"AVX2", NOSPLIT, "func(dst []float64, x *float64, b *byte, stride int, mask *uint64)")
	Pragma("noescape")
	broadcast := func(from Mem) reg.VecVirtual {
		v := YMM()
		VBROADCASTSD(from, v)
		return v
	}
	mask := broadcast(Mem{Base: Load(Param("mask"), GP64())})
	x, stride := Mem{Base: Load(Param("x"), GP64())}, Load(Param("stride"), GP64())
	rows, factors := []reg.Register{Load(Param("b"), GP64())}, []Op{broadcast(x)}
	for k := 1; k < combineRows; k++ {
		rows, factors = append(rows, GP64()), append(factors, broadcast(x.Offset(8*k)))
		LEAQ(Mem{Base: rows[k-1], Index: stride, Scale: size}, rows[k])
	}
	ahead, index := GP64(), GP64()
	IMUL3Q(U8(combineRows), stride, ahead)
	XORQ(index, index)
	dst, length := Mem{Base: Load(Param("dst").Base(), GP64()), Index: index, Scale: 8}, Load(Param("dst").Len(), GP64())

	Label("loop")
	sum := YMM()
	VMOVUPD(dst, sum)
	for k, row := range rows {
		term := YMM()
		read(Mem{Base: row, Index: index, Scale: size}, term)
		VANDPD(mask, term, term)
		VMULPD(factors[k], term, term)
		VADDPD(term, sum, sum)
		PREFETCHT1(Mem{Base: row, Index: ahead, Scale: size})
	}
	VMOVUPD(sum, dst)
	ADDQ(U8(combineColumns), ahead)
	ADDQ(U8(combineColumns), index)
	CMPQ(index, length)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}
