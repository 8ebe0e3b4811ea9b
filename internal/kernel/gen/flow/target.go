package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// target hides what differs between the instruction sets: the width, and how the last part of a vector is masked.
type target struct {
	name  string
	lanes int
}

const (
	signBit          = 1 << 31
	negativeInfinity = 0xff800000
)

func (t *target) wide() bool { return t.lanes == 16 }

func (t *target) function(name, signature string) {
	TEXT("flow"+name+t.name, NOSPLIT, signature)
	Pragma("noescape")
}

func (t *target) vector() reg.VecVirtual {
	if t.wide() {
		return ZMM()
	}
	return YMM()
}

// do applies an instruction, whose last operand is a fresh register.
func (t *target) do(instruction func(...Op), operands ...Op) reg.VecVirtual {
	result := t.vector()
	instruction(append(operands, result)...)
	return result
}

// parameter is where an argument lies on the stack.
func parameter(name string) Mem {
	resolved, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// scalar broadcasts a 32-bit parameter.
func (t *target) scalar(name string) reg.VecVirtual { return t.do(VBROADCASTSS, parameter(name)) }

var tables = map[string]Mem{}

// table is read-only data, defined at its first use.
func table(name string, words ...uint32) Mem {
	if _, defined := tables[name]; !defined {
		tables[name] = GLOBL("flow"+name, RODATA|NOPTR)
		for i, word := range words {
			DATA(4*i, U32(word))
		}
	}
	return tables[name]
}

// bits broadcasts a constant where it is used: AVX2 has too few registers to keep them all.
func (t *target) bits(word uint32) reg.VecVirtual {
	return t.do(VBROADCASTSS, table(fmt.Sprintf("%08x", word), word))
}

func (t *target) number(value float32) reg.VecVirtual { return t.bits(math.Float32bits(value)) }

// polynomial takes the coefficient of the highest power first.
func (t *target) polynomial(x Op, coefficients ...float32) reg.VecVirtual {
	y := t.number(coefficients[0])
	for _, c := range coefficients[1:] {
		VFMADD213PS(t.number(c), x, y)
	}
	return y
}

// laneNumbers is 0, 1, 2, ...
func (t *target) laneNumbers() reg.VecVirtual {
	return t.do(VMOVUPS, table("Lanes", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
}

// mask selects the first count lanes. The count may be negative, or above the width.
func (t *target) mask(count reg.GPVirtual) Op {
	if t.wide() {
		k := K()
		VPCMPGTD(t.laneNumbers(), t.do(VPBROADCASTD, count.As32()), k)
		return k
	}
	low := XMM()
	VMOVD(count.As32(), low)
	return t.do(VPCMPGTD, t.laneNumbers(), t.do(VPBROADCASTD, low))
}

// load gives zero in the lanes that are masked out. A nil mask selects all.
func (t *target) load(from Mem, mask Op) reg.VecVirtual {
	v := t.vector()
	switch {
	case mask == nil:
		VMOVUPS(from, v)
	case t.wide():
		VMOVUPS_Z(from, mask, v)
	default:
		VMASKMOVPS(from, mask, v)
	}
	return v
}

func (t *target) store(v Op, to Mem, mask Op) {
	switch {
	case mask == nil:
		VMOVUPS(v, to)
	case t.wide():
		VMOVUPS(v, mask, to)
	default:
		VMASKMOVPS(v, mask, to)
	}
}

// keep overwrites the selected lanes of dst with those of v.
func (t *target) keep(v, dst, mask Op) {
	switch {
	case mask == nil:
		VMOVAPS(v, dst)
	case t.wide():
		VMOVAPS(v, mask, dst)
	default:
		VBLENDVPS(mask, v, dst, dst)
	}
}

// slices returns the elements at the index of the named parameters, and the length of the first.
func slices(names ...string) (at []Mem, index, length reg.GPVirtual) {
	index, length = GP64(), GP64()
	XORQ(index, index)
	Load(Param(names[0]).Len(), length)
	for _, name := range names {
		at = append(at, Mem{Base: Load(Param(name).Base(), GP64()), Index: index, Scale: 4})
	}
	return at, index, length
}

// each emits the body for the elements of the named slices.
func (t *target) each(body func(at []Mem, mask Op), names ...string) {
	at, index, left := slices(names...)
	t.across(at, index, left, body, func() Op { return t.mask(left) })
}

// across emits the body twice: in a loop over whole vectors, and under a mask for what is left.
func (t *target) across(at []Mem, index, left reg.GPVirtual, body func(at []Mem, mask Op), rest func() Op) {
	Label("whole")
	CMPQ(left, U8(t.lanes))
	JL(LabelRef("rest"))
	body(at, nil)
	ADDQ(U8(t.lanes), index)
	SUBQ(U8(t.lanes), left)
	JMP(LabelRef("whole"))
	Label("rest")
	TESTQ(left, left)
	JZ(LabelRef("done"))
	body(at, rest())
	Label("done")
}

// eachRow is each for the rows of matrices, of which there is at least one. The parameters are rows and columns, and
// for each name a pointer and a stride. around emits a row's work, given its number and what emits its loop.
func (t *target) eachRow(around func(row reg.Register, each func(body func(at []Mem, mask Op))), names ...string) {
	row, index, left := GP64(), GP64(), GP64()
	var at []Mem
	for _, name := range names {
		at = append(at, Mem{Base: Load(Param(name), GP64()), Index: index, Scale: 4})
	}
	Load(Param("columns"), left)
	ANDQ(U8(t.lanes-1), left)
	mask := t.mask(left)
	XORQ(row, row)
	Label("row")
	XORQ(index, index)
	Load(Param("columns"), left)
	around(row, func(body func(at []Mem, mask Op)) { t.across(at, index, left, body, func() Op { return mask }) })
	for k, name := range names {
		Load(Param(name+"Stride"), index)
		LEAQ(at[k], at[k].Base)
	}
	INCQ(row)
	CMPQ(row, parameter("rows"))
	JL(LabelRef("row"))
	finish()
}

// fold returns the lanes of v, combined in halves.
func (t *target) fold(v reg.VecVirtual, combine func(...Op)) reg.Register {
	other := YMM()
	if t.wide() {
		VEXTRACTF32X8(U8(1), v, other)
		combine(v.AsY(), other, other)
	} else {
		VMOVAPS(v, other)
	}
	low, high := other.AsX(), XMM()
	VEXTRACTF128(U8(1), other, high)
	combine(high, low, low)
	for _, order := range []U8{0b1110, 0b01} {
		VPERMILPS(order, low, high)
		combine(high, low, low)
	}
	return low
}

func finishWith(result reg.Register) {
	Store(result, ReturnIndex(0))
	finish()
}

func finish() {
	VZEROUPPER()
	RET()
}
