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
	number number
	lanes  int
	bits   []vector // AVX2: each lane's bit; for float64, in the low and the high half of a byte
}

func newSelector(f form, n number) selector {
	s := selector{form: f, number: n, lanes: f.bytes / n.size}
	if f == avx2 {
		count := max(s.lanes, 8)
		bits := table(fmt.Sprint("laneBits", n.size), n.size, count, func(i int) int { return 1 << i })
		for i := range count / s.lanes {
			s.bits = append(s.bits, f.load(f.nth(bits, i)))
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

// addWhere adds value to the selected lanes of sum, which is the v-th vector. Call settle after the last.
func (s selector) addWhere(sum, value vector, bits Mem, v int) {
	switch {
	case s.form == avx512:
		s.number.add(value, sum, s.mask(bits, v), sum)
	case s.number.size == 8:
		lanes := s.spread(bits, v)
		VPAND(value, lanes, lanes)
		VADDPD(lanes, sum, sum)
	default:
		lanes, _ := s.isolate(bits, v)
		map[int]func(Op, Op, Op){2: VPSIGNW, 4: VPSIGND}[s.number.size](lanes, value, lanes)
		s.number.add(lanes, sum, sum)
	}
}

// settle corrects a sum that began at zero: the bit of AVX2's last int16 lane is a sign, so that lane has subtracted.
func (s selector) settle(sum vector) {
	if s.form == avx2 && s.number.size == 2 {
		VPSIGNW(s.bits[0], sum, sum)
	}
}
