package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// number is a type of lane.
type number struct {
	name     string
	size     int
	add, sub func(...Op)
}

var (
	int8s    = number{"Int8", 1, VPADDB, VPSUBB}
	int16s   = number{"Int16", 2, VPADDW, VPSUBW}
	int32s   = number{"Int32", 4, VPADDD, VPSUBD}
	float32s = number{"Float32", 4, VADDPS, VSUBPS}
	float64s = number{"Float64", 8, VADDPD, VSUBPD}

	fieldTypes = []number{int16s, int32s, float64s}
)

// selector works on the lanes that a string of bits in memory selects, one bit for each lane.
type selector struct {
	form
	number  number
	lanes   int
	bits    []vector      // AVX2: each lane's bit; for float64, in the low and the high half of a byte
	factors nibbleFactors // AVX2 and float64
}

func newSelector(f form, n number) selector {
	s := selector{form: f, number: n, lanes: f.bytes / n.size}
	if f == avx2 {
		count := max(s.lanes, 8)
		bits := table(fmt.Sprint("laneBits", n.size), n.size, count, func(i int) int { return 1 << i })
		for i := range count / s.lanes {
			s.bits = append(s.bits, f.load(f.nth(bits, i)))
		}
		if n.size == 8 {
			s.factors = newNibbleFactors()
		}
	}
	return s
}

// mask loads the bits of the v-th vector, for AVX-512.
func (s selector) mask(bits Mem, v int) reg.OpmaskVirtual {
	k := K()
	map[int]func(Op, Op){8: KMOVB, 16: KMOVW, 32: KMOVD}[s.lanes](bits.Offset(v*s.lanes/8), k)
	return k
}

// isolate leaves each lane of the v-th vector its own bit, for AVX2.
func (s selector) isolate(bits Mem, v int) (lanes, own vector) {
	lanes, own = s.broadcast(max(s.lanes/8, 1), bits.Offset(v*s.lanes/8)), s.bits[v%len(s.bits)]
	VPAND(own, lanes, lanes)
	return lanes, own
}

// spread fills the selected lanes of the v-th vector with ones, for AVX2.
func (s selector) spread(bits Mem, v int) vector {
	lanes, own := s.isolate(bits, v)
	map[int]func(...Op){2: VPCMPEQW, 4: VPCMPEQD, 8: VPCMPEQQ}[s.number.size](own, lanes, lanes)
	return lanes
}

// addWhere adds a finite value to the selected lanes of sums, which are the vectors from the first on. Call settle after
// the last.
func (s selector) addWhere(sums []vector, value vector, bits Mem, first int) {
	switch {
	case s.form == avx512:
		for v, sum := range sums {
			s.number.add(value, sum, s.mask(bits, first+v), sum)
		}
	case s.number.size == 8:
		word := clone(bits)
		for v, sum := range sums {
			VFMADD231PD(s.factors.of(word, first+v), value, sum)
		}
	default:
		for v, sum := range sums {
			lanes, _ := s.isolate(bits, first+v)
			map[int]func(Op, Op, Op){2: VPSIGNW, 4: VPSIGND}[s.number.size](lanes, value, lanes)
			s.number.add(lanes, sum, sum)
		}
	}
}

// settle corrects a sum that began at zero: the bit of AVX2's last int16 lane is a sign, so that lane has subtracted.
func (s selector) settle(sum vector) {
	if s.form == avx2 && s.number.size == 2 {
		VPSIGNW(s.bits[0], sum, sum)
	}
}

// nibbleFactors points to a table that turns four bits into four float64, each 0 or 1.
type nibbleFactors struct{ base integer }

func newNibbleFactors() nibbleFactors {
	const one = 0x3ff << 52
	base := GP64()
	LEAQ(table("nibbleFactors", 8, 64, func(i int) int { return i / 4 >> (i % 4) & 1 * one }), base)
	return nibbleFactors{base}
}

// of is the address of the factors for the v-th four bits of word.
func (n nibbleFactors) of(word integer, v int) Mem {
	entry := GP64()
	RORXQ(Imm(uint64(4*v-5)&63), word, entry)
	ANDL(U32(15*32), entry.As32())
	return indexed(n.base, entry, 1)
}
