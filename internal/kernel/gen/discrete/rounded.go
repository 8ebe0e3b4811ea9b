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

// reduce is the s of random.Key.Logistic, and its e log 2.
func (f form) reduce(u vector) (s, whole vector) {
	const bias = 1 << 10 // keeps e positive, since AVX2 has no signed shift or conversion of 64-bit lanes
	rest := f.apply(VSUBPD, f.load(reals(1)), u)
	e := f.apply(VPSRLQ, f.apply(VPADDQ, f.apply(VPSUBQ, u, rest), words(bias<<52+1<<51)), Imm(52))
	v := f.apply(VPADDQ, f.apply(VPSUBQ, rest, words(bias<<52)), f.apply(VPSLLQ, e, Imm(52)))
	s = f.apply(VDIVPD, f.apply(VSUBPD, u, v), f.apply(VADDPD, u, v))
	return s, f.apply(VMULPD, f.apply(VSUBPD, f.apply(VORPS, e, reals(0x1p52)), reals(0x1p52+bias)), reals(math.Ln2))
}

// logRatio is the series of random.Key.Logistic.
func (f form) logRatio(s vector) vector {
	add := func(a vector, b Op) vector { return f.apply(VADDPD, a, b) }
	mul := func(a vector, b Op) vector { return f.apply(VMULPD, a, b) }
	s2 := mul(s, s)
	s4 := mul(s2, s2)
	series := func(first float64) vector {
		sum := f.load(reals(2 / (first + 16)))
		for n := first + 12; n >= first; n -= 4 {
			sum = add(mul(sum, s4), reals(2/n))
		}
		return sum
	}
	return mul(s, add(add(mul(s2, series(3)), mul(s4, series(5))), reals(2)))
}

// addLogistic takes whole vectors of places, and room for twice as many values. It makes three passes, because one
// chain of all the steps is too long for the processor to overlap with the next.
func addLogistic(f form) {
	f.begin("addLogistic", "func(dst *float64, count int, heat float64, key uint64, places *uint32, room *float64)")
	dst, count, places, room, wholes := argument("dst"), argument("count"), argument("places"), argument("room"), GP64()
	heat, key := f.broadcast(8, slot("heat")), f.broadcast(8, slot("key"))
	LEAQ(indexed(room, count, 8), wholes)
	repeat(count, f.bytes/8, func(k integer) { VMOVUPS(f.uniform(key, indexed(places, k, 4)), indexed(room, k, 8)) })
	repeat(count, f.bytes/8, func(k integer) {
		s, whole := f.reduce(f.load(indexed(room, k, 8)))
		VMOVUPS(s, indexed(room, k, 8))
		VMOVUPS(whole, indexed(wholes, k, 8))
	})
	repeat(count, f.bytes/8, func(k integer) {
		noise := f.apply(VADDPD, f.logRatio(f.load(indexed(room, k, 8))), indexed(wholes, k, 8))
		VMOVUPS(f.apply(VADDPD, f.apply(VMULPD, noise, heat), indexed(dst, k, 8)), indexed(dst, k, 8))
	})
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
