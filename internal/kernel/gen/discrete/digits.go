package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// cutDigits packs a word's 64 fields into bytes, and moves pattern 8b+j to byte 8j+b.
func cutDigits(f form) {
	f.begin("cutDigits", "func(digits *int8, m *int32, words int, bias, shift, mask, halves uint32) (sum int, seen uint64)")
	digits, m := argument("digits"), argument("m")
	bias, shift, mask := f.broadcast(4, slot("bias")), f.broadcast(4, slot("shift")), f.broadcast(4, slot("mask"))
	half, cleared := f.broadcast(4, slot("halves")), f.zeros(3)
	sum, seen, none := cleared[0], cleared[1], cleared[2]
	transpose := f.load(table("transposeBytes4", 1, 64, func(i int) int { return i%4*4 + i%16/4 }))
	pack := func(first int) vector {
		var fields [4]vector
		for i := range fields {
			fields[i] = f.vector()
			VPADDD(f.nth(at(m), first+i), bias, fields[i])
			VPSRLVD(shift, fields[i], fields[i])
			VORPS(fields[i], seen, seen)
			VANDPS(mask, fields[i], fields[i])
		}
		VPACKUSDW(fields[1], fields[0], fields[0])
		VPACKUSDW(fields[3], fields[2], fields[2])
		VPACKUSWB(fields[2], fields[0], fields[0])
		VPSADBW(none, fields[0], fields[1])
		VPADDQ(fields[1], sum, sum)
		VPSUBB(half, fields[0], fields[0])
		return fields[0]
	}
	var store func()
	if f == avx512 {
		// Packing leaves the 4 bytes with a given b and j/4 in dword 8(b%2) + 4(j/4) + b/2.
		gather := f.load(table("gatherDigits", 4, 16, func(i int) int { return i%2*8 + i/8*4 + i%8/2 }))
		deal := f.load(table("dealDigits", 4, 16, func(i int) int { return i/8*8 + i%2*4 + i%8/2 }))
		store = func() {
			all := pack(0)
			VPERMD(all, gather, all)
			VPSHUFB(transpose, all, all)
			VPERMD(all, deal, all)
			VMOVUPS(all, at(digits))
		}
	} else {
		store = func() {
			low, high, even := pack(0), pack(4), f.vector()
			VPSHUFB(transpose, low, low)
			VPSHUFB(transpose, high, high)
			VPUNPCKLDQ(high, low, even)
			VPUNPCKHDQ(high, low, high)
			VPERM2I128(Imm(0x20), high, even, low)
			VPERM2I128(Imm(0x31), high, even, high)
			VMOVUPS(low, at(digits))
			VMOVUPS(high, at(digits).Offset(32))
		}
	}
	repeat(argument("words"), 1, func(integer) {
		store()
		advance(m, 256)
		advance(digits, 64)
	})
	for i, total := range []Op{f.foldWords(sum, VPADDQ), f.foldWords(seen, VORPS)} {
		r := GP64()
		VMOVQ(total, r)
		Store(r, ReturnIndex(i))
	}
	end()
}

// dotDigits multiplies bytes. A word of a row is broadcast, and 64-bit lane j keeps bit j of each byte, in place: that
// lane's sum is 2^j times too large until the end. count is a multiple of 8. ok is false if a row starts after word last.
// It prefetches in step with its reading, ahead bytes after each group's first row. AVX-512 needs VNNI.
func dotDigits(f form) {
	f.begin("dotDigits", "func(sums *int32, rows *uint64, stride, last int, visits *uint32, count int, digits *int8, "+
		"large *uint32, excess *int32, larges, ahead int) (ok bool)")
	group, outside := f.bytes/8, newLabel("outside")
	bits := f.load(table("byteBits", 1, 64, func(i int) int { return 1 << (i / 8) }))
	repeat(slot("count"), group, func(k integer) {
		rows, visits, first := make([]integer, group), argument("visits"), argument("rows")
		for r := range rows {
			rows[r] = GP64()
			MOVL(indexed(visits, k, 4).Offset(4*r), rows[r].As32())
			IMULQ(slot("stride"), rows[r])
			CMPQ(rows[r], slot("last"))
			JGT(outside)
			LEAQ(indexed(first, rows[r], 8), rows[r])
		}
		ahead := argument("ahead")
		ADDQ(rows[0], ahead)
		var total Op
		if f == avx512 {
			total = dotEightRows(rows, bits, ahead)
		} else {
			total = dotFourRows(rows, bits, ahead)
		}
		VMOVUPS(total, indexed(argument("sums"), k, 4))
	})
	ok := GP8()
	for _, value := range []uint64{1, 0} {
		MOVB(Imm(value), ok)
		Store(ok, ReturnIndex(0))
		end()
		if value == 1 {
			place(outside)
		}
	}
}

func dotEightRows(rows []integer, bits vector, ahead integer) Op {
	f := avx512
	sums := f.zeros(8)
	addExcess(f, rows, sums)
	digits := argument("digits")
	repeat(slot("stride"), 1, func(w integer) {
		PREFETCHT0(at(ahead))
		values := f.load(at(digits))
		for r, row := range rows {
			selected := f.vector()
			VPANDQ_BCST(indexed(row, w, 8), bits, selected)
			VPDPBUSD(values, selected, sums[r])
		}
		advance(digits, 64)
		advance(ahead, 64)
	})
	scales := f.load(table("pairScales", 4, 16, func(i int) int { return i/4*2 + i%2 }))
	for r := range 4 {
		sums[r] = f.addPairs(VSHUFPS, sums[2*r], sums[2*r+1])
		VPSRAVD(scales, sums[r], sums[r])
	}
	both := f.addPairs(VSHUFI64X2, f.addPairs(VSHUFPS, sums[0], sums[1]), f.addPairs(VSHUFPS, sums[2], sums[3]))
	return f.addPairs(VSHUFI64X2, both, both).AsY()
}

// dotFourRows takes the high half of each byte down to the low one, so scales are at most 8 and int16 holds 8 words.
func dotFourRows(rows []integer, bits vector, ahead integer) Op {
	f := avx2
	sums, digits, w := f.zeros(4), argument("digits"), zero()
	scales := table("evenScales", 2, 16, func(i int) int { return 8 >> (i / 4) })
	repeat(slot("stride"), 8, func(from integer) {
		stop, short, top := clone(from), f.zeros(4), newLabel("word")
		advance(stop, 8)
		CMPQ(stop, slot("stride"))
		CMOVQGT(slot("stride"), stop)
		place(top)
		PREFETCHT0(at(ahead))
		lowDigits, highDigits := f.load(at(digits)), f.load(at(digits).Offset(32))
		for r, row := range rows {
			low, high := f.broadcast(8, indexed(row, w, 8)), f.vector()
			VPSRLQ(Imm(4), low, high)
			VPAND(bits, low, low)
			VPAND(bits, high, high)
			VPMADDUBSW(lowDigits, low, low)
			VPMADDUBSW(highDigits, high, high)
			VPADDW(low, high, low)
			VPADDW(low, short[r], short[r])
		}
		advance(digits, 64)
		advance(ahead, 32)
		INCQ(w)
		CMPQ(w, stop)
		JLT(top)
		for r, sum := range sums {
			VPMADDWD(scales, short[r], short[r])
			VPADDD(short[r], sum, sum)
		}
	})
	for _, sum := range sums {
		VPSRAD(Imm(3), sum, sum)
	}
	addExcess(f, rows, sums)
	return f.foldHalves(f.addPairs(VSHUFPS, f.addPairs(VSHUFPS, sums[0], sums[1]), f.addPairs(VSHUFPS, sums[2], sums[3])), VPADDD)
}

// addExcess adds each large pattern's excess to the lowest lane of the rows that have its bit.
func addExcess(f form, rows []integer, sums []vector) {
	each(slot("larges"), func(i integer) {
		excess, pattern, bit := f.vector(), argument("large"), GP64()
		MOVL(indexed(pattern, i, 4), pattern.As32())
		Load(Param("excess"), bit)
		VMOVD(indexed(bit, i, 4), excess.AsX())
		XORL(bit.As32(), bit.As32())
		BTSL(pattern.As32(), bit.As32())
		SHRL(Imm(5), pattern.As32())
		wanted := f.vector()
		VMOVD(bit.As32(), wanted.AsX())
		for r, row := range rows {
			if f == avx512 {
				k := K()
				VPTESTMD_BCST(indexed(row, pattern, 4), wanted, k)
				VPADDD(excess, sums[r], k, sums[r])
				continue
			}
			has := f.broadcast(4, indexed(row, pattern, 4))
			VPAND(wanted, has, has)
			VPCMPEQD(wanted, has, has)
			VPAND(excess, has, has)
			VPADDD(has, sums[r], sums[r])
		}
	})
}

// addPairs adds the neighbours among each four parts that shuffle moves: (a0+a1, a2+a3, b0+b1, b2+b3).
func (f form) addPairs(shuffle func(...Op), a, b vector) vector {
	even, odd := f.vector(), f.vector()
	shuffle(Imm(0x88), b, a, even)
	shuffle(Imm(0xdd), b, a, odd)
	VPADDD(even, odd, even)
	return even
}

// screen takes a count that is a multiple of 8.
func screen(f form) {
	f.begin("screen", "func(margins *int64, sums *int32, cuts *int64, count int, off uint64, shift, base, gap, slack int64) (low uint64)")
	margins, sums, cuts, low := argument("margins"), argument("sums"), argument("cuts"), zero()
	shift, base, gap, slack := f.broadcast(8, slot("shift")), f.broadcast(8, slot("base")), f.broadcast(8, slot("gap")), f.broadcast(8, slot("slack"))
	// ^(g + gap) = ^gap - g
	ones := f.broadcast(8, table("allOnes", 8, 1, func(int) int { return -1 }))
	VXORPS(ones, gap, gap)
	bits := f.load(table("laneBits8", 8, 8, func(i int) int { return 1 << i }))
	offs := f.broadcast(8, slot("off"))
	lanes := f.bytes / 8
	repeat(argument("count"), lanes, func(k integer) {
		g, found := f.vector(), GP64()
		VPMOVSXDQ(indexed(sums, k, 4), g)
		VPSLLVQ(shift, g, g)
		VPADDQ(base, g, g)
		VPSUBQ(indexed(cuts, k, 8), g, g)
		if f == avx512 {
			mask := K()
			VPTESTMQ(bits, offs, mask)
			VPSUBQ(g, gap, mask, g)
			VPCMPGTQ(g, slack, mask)
			KMOVB(mask, found.As32())
		} else {
			mask, turned := f.vector(), f.vector()
			VPAND(bits, offs, mask)
			VPCMPEQQ(bits, mask, mask)
			VPSUBQ(g, gap, turned)
			VBLENDVPD(mask, turned, g, g)
			VPCMPGTQ(g, slack, mask)
			VMOVMSKPD(mask, found.As32())
		}
		VMOVUPS(g, indexed(margins, k, 8))
		VPSRLQ(Imm(uint64(lanes)), offs, offs)
		SHLXQ(k, found, found)
		ORQ(found, low)
	})
	Store(low, ReturnIndex(0))
	end()
}
