package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// apply is a new vector that holds a op b. Only b may be in memory.
func (f form) apply(op func(...Op), a vector, b Op) vector {
	v := f.vector()
	op(b, a, v)
	return v
}

// words is the address of a vector with one value in each 64-bit lane.
func words(value uint64) Mem {
	return table(fmt.Sprintf("words%x", value), 8, avx512.bytes/8, func(int) int { return int(value) })
}

func reals(value float64) Mem { return words(math.Float64bits(value)) }

// times is the low 64 bits of each product. AVX2 multiplies by halves.
func (f form) times(v vector, factor uint64) vector {
	if f == avx512 {
		return f.apply(VPMULLQ, v, words(factor))
	}
	cross := f.apply(VPADDQ, f.apply(VPMULUDQ, v, words(factor>>32)), f.apply(VPMULUDQ, f.apply(VPSRLQ, v, Imm(32)), words(factor)))
	return f.apply(VPADDQ, f.apply(VPMULUDQ, v, words(factor)), f.apply(VPSLLQ, cross, Imm(32)))
}

// uniform is random.Key.Uniform of a vector of 32-bit places.
func (f form) uniform(key vector, places Mem) vector {
	const gamma = 0x9e3779b97f4a7c15
	mix := func(z vector, shift uint64) vector { return f.apply(VXORPS, z, f.apply(VPSRLQ, z, Imm(shift))) }
	z := f.vector()
	VPMOVZXDQ(places, z)
	z = f.apply(VPADDQ, f.times(z, gamma), f.apply(VPADDQ, key, words(gamma)))
	z = mix(f.times(mix(f.times(mix(z, 30), 0xbf58476d1ce4e5b9), 27), 0x94d049bb133111eb), 31)
	return f.apply(VSUBPD, f.apply(VORPS, f.apply(VPSRLQ, z, Imm(12)), reals(1)), reals(1-0x1p-53))
}

// logOdds is the rest of random.Key.Logistic.
func (f form) logOdds(u vector) vector {
	const bias = 1 << 10 // keeps e positive, since AVX2 has no signed shift or conversion of 64-bit lanes
	add := func(a vector, b Op) vector { return f.apply(VADDPD, a, b) }
	mul := func(a vector, b Op) vector { return f.apply(VMULPD, a, b) }
	rest := f.apply(VSUBPD, f.load(reals(1)), u)
	e := f.apply(VPSRLQ, f.apply(VPADDQ, f.apply(VPSUBQ, u, rest), words(bias<<52+1<<51)), Imm(52))
	v := f.apply(VPADDQ, f.apply(VPSUBQ, rest, words(bias<<52)), f.apply(VPSLLQ, e, Imm(52)))
	s := f.apply(VDIVPD, f.apply(VSUBPD, u, v), add(u, v))
	s2 := mul(s, s)
	s4 := mul(s2, s2)
	series := func(first float64) vector {
		sum := f.load(reals(2 / (first + 16)))
		for n := first + 12; n >= first; n -= 4 {
			sum = add(mul(sum, s4), reals(2/n))
		}
		return sum
	}
	whole := mul(f.apply(VSUBPD, f.apply(VORPS, e, reals(0x1p52)), reals(0x1p52+bias)), reals(math.Ln2))
	return add(whole, mul(s, add(add(mul(s2, series(3)), mul(s4, series(5))), reals(2))))
}

// addLogistic leaves undone the places that do not fill a vector. The count may be zero.
func addLogistic(f form) {
	f.begin("addLogistic", "func(dst *float64, count int, heat float64, key uint64, places *uint32) (left int)")
	dst, left, places := argument("dst"), argument("count"), argument("places")
	heat, key := f.broadcast(8, slot("heat")), f.broadcast(8, slot("key"))
	// Each vector is a long chain of steps, so the next one's uniform numbers are drawn beside this one's logarithms.
	lanes, done := f.bytes/8, newLabel("short")
	finish := func(u vector) {
		VMOVUPS(f.apply(VADDPD, f.apply(VMULPD, f.logOdds(u), heat), at(dst)), at(dst))
	}
	CMPQ(left, I32(lanes))
	JLT(done)
	u := f.uniform(key, at(places))
	advance(left, -lanes)
	while(left, lanes, func() {
		advance(places, 4*lanes)
		next := f.uniform(key, at(places))
		finish(u)
		VMOVUPS(next, u)
		advance(dst, f.bytes)
	})
	finish(u)
	place(done)
	Store(left, ReturnIndex(0))
	end()
}

// adaptRow takes a count that is a multiple of eight.
func adaptRow(f form) {
	f.begin("adaptRow", "func(row *float64, count int, keep, ai, bi float64, a, b, x, sums *float64)")
	row, a, b, x, home := argument("row"), argument("a"), argument("b"), argument("x"), argument("sums")
	keep, ai, bi := f.broadcast(8, slot("keep")), f.broadcast(8, slot("ai")), f.broadcast(8, slot("bi"))
	sums := make([]vector, 64/f.bytes)
	for v := range sums {
		sums[v] = f.load(f.nth(at(home), v))
	}
	repeat(argument("count"), 8, func(j integer) {
		PREFETCHT0(indexed(row, j, 8).Offset(2048))
		for v, sum := range sums {
			times := func(factor vector, values integer) vector {
				return f.apply(VMULPD, factor, f.nth(indexed(values, j, 8), v))
			}
			w := f.apply(VADDPD, times(keep, row), f.apply(VADDPD, times(ai, b), times(bi, a)))
			VMOVUPS(w, f.nth(indexed(row, j, 8), v))
			VADDPD(times(w, x), sum, sum)
		}
	})
	for v, sum := range sums {
		VMOVUPS(sum, f.nth(at(home), v))
	}
	end()
}
