package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// streamRows equals the kernel package's.
const streamRows = 8

// streamer is the registers of a kernel that adds to c eight rows of b, each times its element of a.
type streamer struct {
	size        uint8 // of a weight
	a, c        Mem
	rows        []reg.Register
	index, left reg.GPVirtual
	ahead       reg.Register // in elements
}

func (t *target) beginStream(name string, size uint8) streamer {
	t.function("Stream"+name, "func(c []float32, a *float32, b *byte, stride, ahead int)")
	s := streamer{size: size, a: Mem{Base: Load(Param("a"), GP64())}, ahead: Load(Param("ahead"), GP64())}
	stride := Load(Param("stride"), GP64())
	s.rows = []reg.Register{Load(Param("b"), GP64())}
	for k := 1; k < streamRows; k++ {
		s.rows = append(s.rows, GP64())
		LEAQ(Mem{Base: s.rows[k-1], Index: stride, Scale: size}, s.rows[k])
	}
	c, index, left := slices("c")
	s.c, s.index, s.left = c[0], index, left
	return s
}

// across takes so many columns at a time while they are left. It prefetches narrow weights only. Wide ones make rows
// long enough for the processor's own prefetcher, which a second set of streams only slows.
func (s streamer) across(columns int, load func(), add func(k int, row Mem), store func()) {
	const line = 64
	loop, done := fmt.Sprint("loop", columns), fmt.Sprint("done", columns)
	Label(loop)
	CMPQ(s.left, U8(columns))
	JL(LabelRef(done))
	load()
	for k, row := range s.rows {
		add(k, Mem{Base: row, Index: s.index, Scale: s.size})
		for at := 0; s.size < 4 && at < columns*int(s.size); at += line {
			PREFETCHT1(Mem{Base: row, Index: s.ahead, Scale: s.size, Disp: at})
		}
	}
	store()
	ADDQ(U8(columns), s.index)
	ADDQ(U8(columns), s.ahead)
	SUBQ(U8(columns), s.left)
	JMP(LabelRef(loop))
	Label(done)
}

func (t *target) stream(w weight) {
	s := t.beginStream(w.name, w.size)
	var factors [streamRows]Op
	for k := range factors {
		factors[k] = t.do(VBROADCASTSS, s.a.Offset(4*k))
	}
	most := 4
	if !t.wide() && w.size >= 4 { // Memory gives its most when the rows take turns line by line.
		most = 2
	}
	for _, vectors := range []int{most, 1} {
		sums := make([]Op, vectors)
		s.across(vectors*t.lanes, func() {
			for v := range sums {
				sums[v] = t.load(s.c.Offset(4*v*t.lanes), nil)
			}
		}, func(k int, row Mem) {
			for v, sum := range sums {
				VFMADD231PS(w.read(t, row.Offset(v*t.lanes*int(w.size))), factors[k], sum)
			}
		}, func() {
			for v, sum := range sums {
				t.store(sum, s.c.Offset(4*v*t.lanes), nil)
			}
		})
	}
	finish()
}

// streamSigns is for AVX2, where converting takes longer than reading. It takes 64 columns at a time of weights that are
// -1, 0 or 1. Such a byte's first and last bit, at the top of a float, are the weight times 2^-125.
func (t *target) streamSigns() {
	s := t.beginStream("Signs", 1)
	ends := t.bits(0x81818181)
	var sums [8]reg.VecVirtual
	var toTops [4]Op
	for v := range toTops {
		var words []uint32
		for lane := range t.lanes {
			words = append(words, uint32(4*v+lane%4)<<24|0x808080)
		}
		toTops[v] = t.load(table(fmt.Sprint("ToTops", v), words...), nil)
	}
	// A shuffle keeps to each half of a vector, so a sum has four columns and those 16 further on.
	halves := func(v int) (low, high Mem) { return s.c.Offset(v/4*128 + v%4*16), s.c.Offset(v/4*128 + v%4*16 + 64) }
	s.across(len(sums)*t.lanes, func() {
		for v := range sums {
			low, high := halves(v)
			sums[v] = t.vector()
			VBROADCASTF128(low, sums[v])
			VINSERTF128(U8(1), high, sums[v], sums[v])
		}
	}, func(k int, row Mem) {
		factor := t.do(VBROADCASTSS, s.a.Offset(4*k))
		for first := 0; first < len(sums); first += len(toTops) {
			weights := t.do(VANDPS, row.Offset(first*t.lanes), ends)
			for v, toTop := range toTops {
				VFMADD231PS(t.do(VPSHUFB, toTop, weights), factor, sums[first+v])
			}
		}
	}, func() {
		for v, sum := range sums {
			low, high := halves(v)
			VMOVUPS(sum.AsX(), low)
			VEXTRACTF128(U8(1), sum, high)
		}
	})
	finish()
}
