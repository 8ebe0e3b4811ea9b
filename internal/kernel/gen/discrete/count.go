package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// addBitRows keeps the 64 sums of a word in registers while it goes through the rows.
func addBitRows(f form) {
	f.begin("addBitRows", "func(dst *int32, words int, rows *uint64, offsets *int, weights *int32, count int, base int32)")
	dst, rows, offsets, weights := argument("dst"), argument("rows"), argument("offsets"), argument("weights")
	s, base, count := newSelector(f, int32s), f.broadcast(4, slot("base")), argument("count")
	repeat(argument("words"), 1, func(integer) {
		sums := make([]vector, 64/s.lanes)
		for v := range sums {
			sums[v] = f.vector()
			VPADDD(f.nth(at(dst), v), base, sums[v])
		}
		repeat(count, 1, func(i integer) {
			offset, weight := clone(indexed(offsets, i, 8)), f.broadcast(4, indexed(weights, i, 4))
			s.addWhere(sums, weight, indexed(rows, offset, 8), 0)
		})
		for v, sum := range sums {
			VMOVUPS(sum, f.nth(at(dst), v))
		}
		advance(dst, 256)
		advance(rows, 8)
	})
	end()
}

// foldRows takes 16 rows at a time through a tree of full adders into planes 0 to 3, and ripples the carry through the
// other planes, of which there is at least one. It prefetches the rows at the 16 offsets after each group.
func foldRows(f form) {
	f.begin("foldRows", "func(planes *uint64, pitch, depth int, rows *uint64, offsets *int, count int)")
	offsets, pitch, depth := argument("offsets"), argument("pitch"), argument("depth")
	SHLQ(Imm(3), pitch)
	SUBQ(Imm(4), depth)
	repeat(slot("count"), 16, func(integer) {
		repeat(pitch, f.bytes, func(column integer) {
			rows, plane := argument("rows"), argument("planes")
			ADDQ(column, rows)
			ADDQ(column, plane)
			var low [4]vector
			var homes [4]integer
			for l := range low {
				low[l], homes[l] = f.load(at(plane)), clone(plane)
				ADDQ(pitch, plane)
			}
			var fold func(level, first int) vector // the carry out of 2^level rows
			fold = func(level, first int) vector {
				if level == 0 {
					PREFETCHT0(indexed(rows, clone(at(offsets).Offset(8*(first+16))), 8))
					return f.load(indexed(rows, clone(at(offsets).Offset(8*first)), 8))
				}
				return f.fullAdd(low[level-1], fold(level-1, first), fold(level-1, first+1<<(level-1)))
			}
			carry := fold(4, 0)
			for l := range low {
				VMOVUPS(low[l], at(homes[l]))
			}
			repeat(depth, 1, func(integer) {
				old, sum := f.load(at(plane)), f.vector()
				VXORPS(old, carry, sum)
				VANDPS(old, carry, carry)
				VMOVUPS(sum, at(plane))
				ADDQ(pitch, plane)
			})
		})
		advance(offsets, 16*8)
	})
	end()
}

// fullAdd adds a and b to sum in each bit, and returns the carry. It overwrites them.
func (f form) fullAdd(sum, a, b vector) vector {
	if f == avx512 {
		VPTERNLOGQ(Imm(0x96), a, b, sum) // odd parity
		VPTERNLOGQ(Imm(0xd4), sum, b, a) // a where a = b, else not the new sum
		return a
	}
	odd := f.vector()
	VPXOR(a, b, odd)
	VPAND(a, b, a)
	VPAND(odd, sum, b)
	VPXOR(odd, sum, sum)
	VPOR(a, b, a)
	return a
}
