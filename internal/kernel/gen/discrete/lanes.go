package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
)

// laneSweep is the registers of sweepLanes.
type laneSweep struct {
	selector
	sources, weights, on integer
	mirrored             Mem // the lanes whose noise is negated
}

// sweepLanes takes fields of size bytes. own is On from the first own neuron. mirror and commit are all ones or zero.
func sweepLanes(f form) {
	f.begin("sweepLanes", "func(size int, starts *int, sources *uint32, weights *byte, on, own *uint64, rest, noise *byte, "+
		"visits, offsets *uint32, changed *uint64, count int, lanes, mirror, commit uint64)")
	mirrored := AllocLocal(8)
	for _, n := range fieldTypes {
		when(slot("size"), n.size, func() {
			laneSweep{newSelector(f, n), argument("sources"), argument("weights"), argument("on"), mirrored}.widths()
		})
	}
	RET()
}

// widths has a loop for each width of 8, 16, 32 or 64 lanes that fills vectors, and takes the narrowest that holds lanes.
func (s laneSweep) widths() {
	for width := max(s.lanes, 8); width <= 64; width *= 2 {
		wider := newLabel("wider")
		if width < 64 {
			high := argument("lanes")
			SHRQ(Imm(uint64(width)), high)
			JNZ(wider)
		}
		repeat(slot("count"), 1, func(k integer) { s.visit(k, width/s.lanes) })
		end()
		if width < 64 {
			place(wider)
		}
	}
}

func (s laneSweep) visit(k integer, vectors int) {
	const pass = 8 // vectors of sums that the registers hold
	i, noise, wants := GP64(), GP64(), zero()
	MOVL(indexed(argument("visits"), k, 4), i.As32())
	MOVL(indexed(argument("offsets"), k, 4), noise.As32())
	LEAQ(indexed(argument("noise"), noise, s.number.size), noise)
	state := argument("own")
	LEAQ(indexed(state, i, 8), state)
	off := clone(at(state))
	ANDNQ(slot("mirror"), off, off)
	MOVQ(off, s.mirrored)
	for first := 0; first < vectors; first += pass {
		fields := s.sum(i, first, min(vectors, pass))
		rest := s.broadcast(s.number.size, indexed(argument("rest"), i, s.number.size))
		for v, field := range fields {
			found := s.compare(s.number, field, s.cut(rest, s.load(s.nth(at(noise), first+v)), first+v))
			if shift := (first + v) * s.lanes; shift > 0 {
				SHLQ(Imm(uint64(shift)), found)
			}
			ORQ(found, wants)
		}
	}
	XORQ(at(state), wants)
	ANDQ(slot("lanes"), wants)
	MOVQ(wants, indexed(argument("changed"), k, 8))
	ANDQ(slot("commit"), wants)
	XORQ(wants, at(state))
}

// sum returns count vectors of neuron i's fields, from the first on. Where there are few, alternate entries go to
// separate sums, which hides the latency of adding.
func (s laneSweep) sum(i integer, first, count int) []vector {
	starts, top, done := argument("starts"), newLabel("entry"), newLabel("summed")
	e, stop := clone(indexed(starts, i, 8)), clone(indexed(starts, i, 8).Offset(8))
	sets := [][]vector{s.zeros(count)}
	if count <= 4 {
		sets = append(sets, s.zeros(count))
	}
	CMPQ(e, stop)
	JGE(done)
	place(top)
	for j, sums := range sets {
		source := GP64()
		MOVL(indexed(s.sources, e, 4), source.As32())
		weight := s.broadcast(s.number.size, indexed(s.weights, e, s.number.size))
		s.addWhere(sums, weight, indexed(s.on, source, 8), first)
		INCQ(e)
		CMPQ(e, stop)
		if j == len(sets)-1 {
			JLT(top)
		} else {
			JGE(done)
		}
	}
	place(done)
	for v, sum := range sets[0] {
		for _, other := range sets[1:] {
			s.number.add(other[v], sum, sum)
		}
		s.settle(sum)
	}
	return sets[0]
}

// cut is rest + noise, or rest - noise in the mirrored lanes of the v-th vector.
func (s laneSweep) cut(rest, noise vector, v int) vector {
	add, sub, cut := s.number.add, s.number.sub, s.vector()
	if s.number.size == 2 {
		add, sub = VPADDSW, VPSUBSW
	}
	add(noise, rest, cut)
	if s.form == avx512 {
		sub(noise, rest, s.mask(s.mirrored, v), cut)
	} else {
		sub(noise, rest, noise)
		VPBLENDVB(s.spread(s.mirrored, v), noise, cut, cut)
	}
	return cut
}
