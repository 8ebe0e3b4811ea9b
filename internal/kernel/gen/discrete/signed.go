package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// roundScaled takes a count that is a multiple of 64.
func roundScaled(f form) {
	f.begin("roundScaled", "func(dst *int32, count int, values *float64, scale float64)")
	dst, values, scale, lanes := argument("dst"), argument("values"), f.broadcast(8, slot("scale")), f.bytes/8
	repeat(argument("count"), 4*lanes, func(p integer) {
		for v := range 4 {
			scaled := f.apply(VMULPD, scale, f.nth(indexed(values, p, 8), v))
			half := f.part(scaled, 0, 2)
			if f == avx512 {
				VCVTPD2DQ(scaled, half)
			} else {
				VCVTPD2DQY(scaled, half)
			}
			VMOVUPS(half, indexed(dst, p, 4).Offset(4*lanes*v))
		}
	})
	end()
}

// addSigned fills each 16 entries of the table in the order of a Gray code, in which one sign changes at a time.
func addSigned(f form) {
	const entry = 16 * 8 // bytes
	f.begin("addSigned", "func(sums *float64, count int, rows *uint64, bitStride int, values *float64, valueStride int, table *float64)")
	values, stride, entries := argument("values"), argument("valueStride"), argument("table")
	repeat(I32(16*16*entry), 16*entry, func(group integer) {
		var rows [4]integer
		for b := range rows {
			rows[b] = clone(values)
			LEAQ(indexed(values, stride, 8), values)
		}
		for v := range entry / f.bytes {
			sum := f.zeros(1)[0]
			var twice [4]vector
			for b, row := range rows {
				twice[b] = f.load(f.nth(at(row), v))
				VSUBPD(twice[b], sum, sum)
				VADDPD(twice[b], twice[b], twice[b])
			}
			for n := range uint(16) {
				code := int(n ^ n>>1)
				if b := bits.TrailingZeros(n); n > 0 {
					[]func(...Op){VSUBPD, VADDPD}[code>>b&1](twice[b], sum, sum)
				}
				VMOVUPS(sum, f.nth(indexed(entries, group, 1).Offset(code*entry), v))
			}
		}
	})
	home, rows, bitStride := argument("sums"), argument("rows"), argument("bitStride")
	repeat(argument("count"), 1, func(integer) {
		word, sums := clone(at(rows)), make([]vector, entry/f.bytes)
		for v := range sums {
			sums[v] = f.load(f.nth(at(home), v))
		}
		for n := range 16 {
			offset := GP64()
			RORXQ(Imm(uint64(4*n-7)&63), word, offset)
			ANDL(U32(15*entry), offset.As32())
			for v, sum := range sums {
				VADDPD(f.nth(indexed(entries, offset, 1).Offset(16*n*entry), v), sum, sum)
			}
		}
		for v, sum := range sums {
			VMOVUPS(sum, f.nth(at(home), v))
		}
		advance(home, entry)
		LEAQ(indexed(rows, bitStride, 8), rows)
	})
	end()
}
