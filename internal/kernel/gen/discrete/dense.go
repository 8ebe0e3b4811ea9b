package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// pairing is a type of weight and the type of field that it is added to.
type pairing struct {
	weight, field number
	widen         func(...Op) // nil if they are the same
}

var pairings = []pairing{
	{int8s, int16s, VPMOVSXBW}, {int8s, int32s, VPMOVSXBD}, {int16s, int32s, VPMOVSXWD},
	{float32s, float64s, VCVTPS2PD}, {float64s, float64s, nil},
}

// rowsAhead is how many bytes of a row are on their way. A lone row from memory needs that many to keep it busy.
const rowsAhead = 1536

// rowAdder is the registers of addRows for one pairing.
type rowAdder struct {
	form
	pairing
	dst, left, weights, stride integer
}

// addRows keeps a block of sums in registers while it goes through the rows. sizes is 16*(bytes of a weight) + bytes of
// a field, stride is in bytes, and either list may be empty. It returns the number of fields left undone at the end: all
// for an unknown pairing, and with AVX2 those that do not fill a vector.
func addRows(f form) {
	f.begin("addRows", "func(sizes int, dst *byte, count int, weights *byte, stride int, "+
		"plus *uint32, pluses int, minus *uint32, minuses int, narrow bool) (left int)")
	dst, left, weights, stride, done := argument("dst"), argument("count"), argument("weights"), argument("stride"), newLabel("added")
	for _, p := range pairings {
		a := rowAdder{f, p, dst, left, weights, stride}
		when(slot("sizes"), 16*p.weight.size+p.field.size, func() {
			if p.weight.size == 1 {
				wide := newLabel("wide")
				CMPB(slot("narrow"), Imm(0))
				JEQ(wide)
				a.blocks(p.weight, 8)
				a.blocks(p.weight, 1)
				place(wide)
			}
			a.blocks(p.field, 8)
			a.blocks(p.field, 2)
			a.blocks(p.field, 1)
			if f == avx512 {
				TESTQ(left, left)
				JZ(done)
				a.tail()
			}
			JMP(done)
		})
	}
	place(done)
	Store(left, ReturnIndex(0))
	end()
}

// eachRow gives the address of each row's block, and the instruction that applies it to a sum.
func (a rowAdder) eachRow(summed number, body func(row Mem, apply func(...Op))) {
	list := func(name, count string, apply func(...Op)) {
		numbers := argument(name)
		each(slot(count), func(j integer) {
			row := GP64()
			MOVL(indexed(numbers, j, 4), row.As32())
			IMULQ(a.stride, row)
			ADDQ(a.weights, row)
			body(at(row), apply)
		})
	}
	list("plus", "pluses", summed.add)
	list("minus", "minuses", summed.sub)
}

func (a rowAdder) widened(weights Op) vector {
	wide := a.vector()
	a.widen(weights, wide)
	return wide
}

// blocks takes as many blocks of that many vectors as are left. Rows are summed in the weights' type or the fields'.
func (a rowAdder) blocks(summed number, vectors int) {
	fields, parts := vectors*a.bytes/summed.size, a.field.size/summed.size
	span := fields * a.weight.size
	// With AVX2, sums of bytes are bound by loads, of which a prefetch is one more.
	prefetches := vectors == 8 && (a.form == avx512 || summed.size > 1)
	while(a.left, fields, func() {
		sums := a.zeros(vectors)
		a.eachRow(summed, func(row Mem, apply func(...Op)) {
			for v, sum := range sums {
				weights := row.Offset(v * span / vectors)
				if prefetches && weights.Disp%64 == 0 {
					PREFETCHT0(weights.Offset(rowsAhead))
				}
				if summed.size == a.weight.size {
					apply(weights, sum, sum)
				} else {
					apply(a.widened(weights), sum, sum)
				}
			}
		})
		for v, sum := range sums {
			for i := range parts {
				wide, home := sum, a.nth(at(a.dst), v*parts+i)
				if parts > 1 {
					wide = a.widened(a.part(sum, i, parts))
				}
				a.field.add(home, wide, wide)
				VMOVUPS(wide, home)
			}
		}
		advance(a.weights, span)
		advance(a.dst, fields*a.field.size)
	})
}

// tail takes less than a vector, under masks.
func (a rowAdder) tail() {
	weights, fields := byteMask(a.left, a.weight), byteMask(a.left, a.field)
	sum := loadMasked(at(a.dst), fields)
	a.eachRow(a.field, func(row Mem, apply func(...Op)) {
		values := loadMasked(row, weights)
		if a.widen != nil {
			values = a.widened(a.part(values, 0, a.field.size/a.weight.size))
		}
		apply(values, sum, sum)
	})
	VMOVDQU8(sum, fields, at(a.dst))
	XORL(a.left.As32(), a.left.As32())
}

// byteMask selects the bytes of the first count lanes.
func byteMask(count integer, n number) reg.OpmaskVirtual {
	bytes := GP64()
	IMUL3Q(Imm(uint64(n.size)), count, bytes)
	return lowMask(bytes)
}

func loadMasked(from Mem, bytes reg.OpmaskVirtual) vector {
	v := ZMM()
	VMOVDQU8_Z(from, bytes, v)
	return v
}

// part is the i-th of 2 or 4 parts of v, at the bottom of a register.
func (f form) part(v vector, i, parts int) Op {
	size := f.bytes / parts
	if size == 32 {
		if i == 0 {
			return v.AsY()
		}
		high := YMM()
		VEXTRACTI64X4(Imm(1), v, high)
		return high
	}
	if i == 0 {
		return v.AsX()
	}
	part := YMM()
	switch {
	case f == avx512:
		VEXTRACTI32X4(Imm(uint64(i)), v, part.AsX())
	case size == 16:
		VEXTRACTI128(Imm(1), v, part.AsX())
	default:
		VPERMQ(Imm(uint64(i)), v, part)
	}
	return part.AsX()
}

// atLeast takes fields of size bytes. AVX2 leaves undone those that do not fill a vector.
func atLeast(f form) {
	f.begin("atLeast", "func(size int, fields, cuts *byte, count int) (on uint64, left int)")
	fields, cuts, left, on, k := argument("fields"), argument("cuts"), argument("count"), zero(), zero()
	for _, n := range fieldTypes {
		record := func(found integer) {
			SHLXQ(k, found, found)
			ORQ(found, on)
		}
		when(slot("size"), n.size, func() {
			while(left, f.bytes/n.size, func() {
				record(f.compare(n, f.load(indexed(fields, k, n.size)), f.load(indexed(cuts, k, n.size))))
				advance(k, f.bytes/n.size)
			})
			if f == avx512 {
				whole := newLabel("whole")
				TESTQ(left, left)
				JZ(whole)
				mask := byteMask(left, n)
				found := f.compare(n, loadMasked(indexed(fields, k, n.size), mask), loadMasked(indexed(cuts, k, n.size), mask))
				BZHIQ(left, found, found)
				record(found)
				XORL(left.As32(), left.As32())
				place(whole)
			}
		})
	}
	Store(on, ReturnIndex(0))
	Store(left, ReturnIndex(1))
	end()
}

// compare has a bit for each lane in which field >= cut. It may overwrite cut.
func (f form) compare(n number, field, cut vector) integer {
	const notLess, greaterOrEqual = 5, 13 // predicates for integers and floats
	found := GP64()
	switch {
	case f == avx512:
		k := K()
		if n.size == 8 {
			VCMPPD(Imm(greaterOrEqual), cut, field, k)
		} else {
			map[int]func(...Op){2: VPCMPW, 4: VPCMPD}[n.size](Imm(notLess), cut, field, k)
		}
		KMOVD(k, found.As32())
	case n.size == 8:
		VCMPPD(Imm(greaterOrEqual), cut, field, cut)
		VMOVMSKPD(cut, found.As32())
	case n.size == 4:
		VPCMPGTD(field, cut, cut)
		VMOVMSKPS(cut, found.As32())
		XORL(U32(0xff), found.As32())
	default:
		VPCMPGTW(field, cut, cut)
		VPACKSSWB(f.part(cut, 1, 2), cut.AsX(), cut.AsX())
		VPMOVMSKB(cut.AsX(), found.As32())
		XORL(U32(0xffff), found.As32())
	}
	return found
}
