package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// dotBits adds to dst. AVX2 multiplies by the ones and zeros that a table gives for four bits.
func dotBits(f form) {
	f.begin("dotBits", "func(dst *float64, count int, bits *uint64, bitStride int, values *float64, valueStride, words int)")
	dst, bits, values, words := argument("dst"), argument("bits"), argument("values"), argument("words")
	bitStride, valueStride := argument("bitStride"), argument("valueStride")
	var factors nibbleFactors
	if f == avx2 {
		factors = newNibbleFactors()
	}
	repeat(argument("count"), 1, func(k integer) {
		sums, next := f.zeros(8), clone(values)
		repeat(words, 1, func(w integer) {
			if f == avx512 {
				for v, sum := range sums {
					VADDPD(f.nth(at(next), v), sum, newSelector(f, float64s).mask(indexed(bits, w, 8), v), sum)
				}
			} else {
				word := clone(indexed(bits, w, 8))
				for v := range 16 {
					VFMADD231PD(f.nth(at(next), v), f.load(factors.of(word, v)), sums[v%8])
				}
			}
			advance(next, 64*8)
		})
		for half := 4; half > 0; half /= 2 {
			for v := range half {
				VADDPD(sums[v+half], sums[v], sums[v])
			}
		}
		total := f.foldWords(sums[0], VADDPD)
		VADDSD(indexed(dst, k, 8), total, total)
		VMOVSD(total, indexed(dst, k, 8))
		LEAQ(indexed(bits, bitStride, 8), bits)
		LEAQ(indexed(values, valueStride, 8), values)
	})
	end()
}

// transposeBlocks is Transpose64 by blocks of 8 by 8 bits, each in a lane. It needs VBMI and GFNI.
func transposeBlocks() {
	f := avx512
	f.begin("transpose64", "func(block *[64]uint64)")
	block := argument("block")
	// The affine instruction reads its matrix from the last byte to the first.
	gather := f.load(table("gatherBlocks", 1, 64, func(i int) int { return (7-i%8)*8 + i/8 }))
	scatter := f.load(table("scatterBlocks", 1, 64, func(i int) int { return i%8*8 + i/8 }))
	identity := f.broadcast(8, table("identityBlock", 1, 8, func(i int) int { return 1 << i }))
	var rows [8]vector
	for r := range rows {
		rows[r] = f.vector()
		VPERMB(f.nth(at(block), r), gather, rows[r])
		VGF2P8AFFINEQB(Imm(0), rows[r], identity, rows[r])
	}
	for apart := 1; apart < 8; apart *= 2 {
		pairs(8, apart, func(i, j int) {
			low, high := f.vector(), f.vector()
			if apart == 1 {
				VPUNPCKLQDQ(rows[j], rows[i], low)
				VPUNPCKHQDQ(rows[j], rows[i], high)
			} else {
				VSHUFI64X2(Imm(0x88), rows[j], rows[i], low)
				VSHUFI64X2(Imm(0xdd), rows[j], rows[i], high)
			}
			rows[i], rows[j] = low, high
		})
	}
	for r, row := range rows {
		VPERMB(row, scatter, row)
		VMOVUPS(row, f.nth(at(block), r))
	}
	end()
}

// transposeHalves is the portable Transpose64 for four words at a time: first the widths of 32 and 16, then the others.
func transposeHalves() {
	f := avx2
	f.begin("transpose64", "func(block *[64]uint64)")
	block := argument("block")
	masks := table("halfMasks", 8, 6, func(i int) int { return int(^uint64(0) / (1<<(1<<i) + 1)) })
	var mask [6]vector
	for i := range mask {
		mask[i] = f.broadcast(8, masks.Offset(8*i))
	}
	exchange := func(low, high vector, stage int) {
		swapped := f.vector()
		VPSRLQ(Imm(1<<stage), low, swapped)
		VPXOR(high, swapped, swapped)
		VPAND(mask[stage], swapped, swapped)
		VPXOR(swapped, high, high)
		VPSLLQ(Imm(1<<stage), swapped, swapped)
		VPXOR(swapped, low, low)
	}
	across := func(step, apart, stage int, then func(rows []vector)) {
		repeat(I32(4*step), step, func(offset integer) {
			rows, first := make([]vector, 4), indexed(block, offset, 1)
			for r := range rows {
				rows[r] = f.load(first.Offset(r * apart))
			}
			pairs(4, 2, func(i, j int) { exchange(rows[i], rows[j], stage+1) })
			pairs(4, 1, func(i, j int) { exchange(rows[i], rows[j], stage) })
			then(rows)
			for r, row := range rows {
				VMOVUPS(row, first.Offset(r*apart))
			}
		})
	}
	across(32, 128, 4, func([]vector) {})
	across(128, 32, 2, func(rows []vector) {
		pairs(4, 1, func(i, j int) {
			// Both shuffles bring the words that are exchanged into the same lane, and are their own inverses.
			a, b, low, high := rows[i], rows[j], f.vector(), f.vector()
			VPERM2I128(Imm(0x20), b, a, low)
			VPERM2I128(Imm(0x31), b, a, high)
			exchange(low, high, 1)
			VPUNPCKLQDQ(high, low, a)
			VPUNPCKHQDQ(high, low, b)
			exchange(a, b, 0)
			VPUNPCKLQDQ(b, a, low)
			VPUNPCKHQDQ(b, a, high)
			VPERM2I128(Imm(0x20), high, low, a)
			VPERM2I128(Imm(0x31), high, low, b)
		})
	})
	end()
}

// pairs visits the i and j below n that differ only in the bit apart.
func pairs(n, apart int, visit func(i, j int)) {
	for i := range n {
		if i&apart == 0 {
			visit(i, i+apart)
		}
	}
}
