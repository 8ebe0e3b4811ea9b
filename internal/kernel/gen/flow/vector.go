package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// saturation equals the kernel package's.
const saturation = 60

// mixing is the body of both forms of mix.
func (t *target) mixing(a, b, c Op) func(at []Mem, mask Op) {
	return func(at []Mem, mask Op) {
		y := t.load(at[2], mask)
		VFMADD213PS(c, b, y)
		VFMADD231PS(t.load(at[1], mask), a, y)
		t.store(y, at[0], mask)
	}
}

func (t *target) mix() {
	t.function("Mix", "func(dst, x, y []float32, a, b, c float32)")
	t.each(t.mixing(t.scalar("a"), t.scalar("b"), t.scalar("c")), "dst", "x", "y")
	finish()
}

func (t *target) mixRows() {
	t.function("MixRows", "func(dst, x, y, c *float32, dstStride, xStride, yStride, rows, columns int, a, b float32)")
	a, b, c := t.scalar("a"), t.scalar("b"), Mem{Base: Load(Param("c"), GP64())}
	t.eachRow(func(row reg.Register, each func(func([]Mem, Op))) {
		each(t.mixing(a, b, t.do(VBROADCASTSS, c.Idx(row, 4))))
	}, "dst", "x", "y")
}

func (t *target) mul() {
	t.function("Mul", "func(dst, x, y []float32)")
	t.each(func(at []Mem, mask Op) {
		t.store(t.do(VMULPS, t.load(at[1], mask), t.load(at[2], mask)), at[0], mask)
	}, "dst", "x", "y")
	finish()
}

// clamp passes a NaN on, since the minimum and the maximum return their first operand, in Go's order, when they meet one.
func (t *target) clamp(x, low, high Op) reg.VecVirtual {
	return t.do(VMINPS, t.do(VMAXPS, x, low), high)
}

func (t *target) integrate() {
	t.function("Integrate", "func(u, h []float32, dt, decay, low, high float32) float32")
	dt, decay, low, high := t.scalar("dt"), t.scalar("decay"), t.scalar("low"), t.scalar("high")
	largest, size := t.bits(0), t.bits(signBit-1)
	t.each(func(at []Mem, mask Op) {
		u, h := t.load(at[0], mask), t.load(at[1], mask)
		VFNMADD231PS(u, decay, h)
		VFMADD231PS(h, dt, u)
		u = t.clamp(u, low, high)
		t.store(u, at[0], mask)
		// As integers, sizes keep their order and a NaN is above them all.
		t.keep(t.do(VPMAXUD, t.do(VANDPS, size, u), largest), largest, mask)
	}, "u", "h")
	finishWith(t.fold(largest, VPMAXUD))
}

// activation emits v = f(gain u).
func (t *target) activation(name string, f func(x reg.VecVirtual) Op) {
	t.function(name, "func(v, u []float32, gain float32)")
	gain := t.scalar("gain")
	t.each(func(at []Mem, mask Op) {
		t.store(f(t.do(VMULPS, gain, t.load(at[1], mask))), at[0], mask)
	}, "v", "u")
	finish()
}

func (t *target) clip() {
	t.activation("Clip", func(x reg.VecVirtual) Op { return t.clamp(x, t.number(-1), t.number(1)) })
}

// split gives exp(x) as power (1 + excess), where power is a power of two. It overwrites x.
func (t *target) split(x reg.VecVirtual) (power, excess reg.VecVirtual) {
	// Adding this rounds to an integer, and leaves that integer plus the exponent's bias in the low bits.
	rounder := t.number(3<<22 + 127)
	n := t.number(math.Log2E)
	VFMADD213PS(rounder, x, n)
	power = t.do(VPSLLD, U8(23), n)
	VSUBPS(rounder, n, n)
	const high = float32(math.Ln2)
	VFNMADD231PS(t.number(high), n, x)
	VFNMADD231PS(t.number(float32(math.Ln2-float64(high))), n, x)
	// Chebyshev interpolation of (exp(x) - 1 - x) / x^2 for |x| <= ln(2)/2.
	excess = t.polynomial(x, 0.00139261761, 0.00836317307, 0.0416665547, 0.16666577, 0.5)
	VFMADD213PS(x, t.do(VMULPS, x, x), excess)
	return power, excess
}

func (t *target) exponential(x reg.VecVirtual) reg.VecVirtual {
	power, excess := t.split(x)
	VFMADD213PS(power, power, excess)
	return excess
}

func (t *target) sigmoid() {
	t.activation("Sigmoid", func(x reg.VecVirtual) Op {
		e := t.exponential(t.clamp(t.do(VMULPS, t.number(-2), x), t.number(-saturation), t.number(saturation)))
		one := t.number(1)
		return t.do(VDIVPS, t.do(VADDPS, one, e), one)
	})
}

// tanh is e / (e + 2) with e = exp(2|x|) - 1, which keeps its precision near zero.
func (t *target) tanh() {
	t.activation("Tanh", func(x reg.VecVirtual) Op {
		sign := t.do(VANDPS, t.bits(signBit), x)
		size := t.do(VXORPS, sign, x)
		power, e := t.split(t.do(VMINPS, t.do(VADDPS, size, size), t.number(saturation)))
		VFMADD213PS(t.do(VSUBPS, t.number(1), power), power, e)
		return t.do(VXORPS, sign, t.do(VDIVPS, t.do(VADDPS, t.number(2), e), e))
	})
}

func (t *target) exp() {
	t.function("Exp", "func(dst, x []float32, shift, floor float32)")
	shift, floor := t.scalar("shift"), t.scalar("floor")
	t.each(func(at []Mem, mask Op) {
		t.store(t.exponential(t.do(VMAXPS, t.do(VADDPS, shift, t.load(at[1], mask)), floor)), at[0], mask)
	}, "dst", "x")
	finish()
}

func (t *target) addNormal() {
	const golden = 0x9e3779b9
	t.function("AddNormal", "func(dst []float32, sigma float32, low, high, first uint32)")
	sigma, high := t.scalar("sigma"), t.scalar("high")
	counter := t.do(VPMULLD, t.bits(golden), t.do(VPADDD, t.laneNumbers(), t.scalar("first")))
	VPADDD(t.scalar("low"), counter, counter)
	fold := func(x Op, by U8) Op { return t.do(VXORPS, t.do(VPSRLD, by, x), x) }
	t.each(func(at []Mem, mask Op) {
		mixed := t.do(VPADDD, high, t.do(VPMULLD, t.bits(0x85ebca6b), fold(counter, 16)))
		x := fold(t.do(VPMULLD, t.bits(0xc2b2ae35), fold(mixed, 13)), 16)
		VPADDD(t.bits(golden*uint32(t.lanes)), counter, counter)
		sum := t.load(at[0], mask)
		VFMADD231PS(t.do(VXORPS, t.do(VPSLLD, U8(31), x), t.quantile(x)), sigma, sum)
		t.store(sum, at[0], mask)
	}, "dst")
	finish()
}

// quantile is what a normal number exceeds with probability p = (x>>1 | 1) / 2^32. The polynomials are Chebyshev
// interpolations: of -log2(1 + m) for m in [0, 1], and of the quantile as a function of sqrt(-log2 p) - 3.
func (t *target) quantile(x Op) Op {
	p := t.do(VCVTDQ2PS, t.do(VORPS, t.bits(1), t.do(VPSRLD, U8(1), x)))
	exponent := t.do(VCVTDQ2PS, t.do(VPSUBD, t.do(VPSRLD, U8(23), p), t.bits(127+32)))
	one := t.number(1)
	m := t.do(VSUBPS, one, t.do(VORPS, one, t.do(VANDPS, t.bits(1<<23-1), p)))
	logarithm := t.polynomial(m, 0.0245685347, -0.117613084, 0.272697565, -0.454508492, 0.71731278, -1.44245353, -2.44343872e-06)
	root := t.do(VSUBPS, t.number(3), t.do(VSQRTPS, t.do(VADDPS, exponent, logarithm)))
	return t.polynomial(root, 5.12159059e-06, -3.40475993e-05, 7.06643855e-05, -8.45535823e-05, 0.000456825804,
		-0.00223329039, 0.00821241702, -0.0314405146, 1.30899452, 2.88563273)
}

func (t *target) reduce(name string, identity uint32, combine func(...Op)) {
	t.function(name, "func(x []float32) float32")
	finishWith(t.reduced(identity, combine, func(body func([]Mem, Op)) { t.each(body, "x") }))
}

func (t *target) sumRows() {
	t.function("SumRows", "func(sums, x *float32, xStride, rows, columns int)")
	sums := Mem{Base: Load(Param("sums"), GP64())}
	t.eachRow(func(row reg.Register, each func(func([]Mem, Op))) {
		VMOVSS(t.reduced(0, VADDPS, each), sums.Idx(row, 4))
	}, "x")
}

// reduced works in 16 lanes at either width, so that both give the same sum.
func (t *target) reduced(identity uint32, combine func(...Op), each func(body func([]Mem, Op))) reg.Register {
	totals := []reg.VecVirtual{t.bits(identity)}
	if !t.wide() {
		totals = append(totals, t.bits(identity))
	}
	each(func(at []Mem, mask Op) {
		t.keep(t.do(combine, t.load(at[0], mask), totals[0]), totals[0], mask)
		if !t.wide() { // The two halves take turns.
			spare := t.do(VMOVAPS, totals[0])
			VMOVAPS(totals[1], totals[0])
			VMOVAPS(spare, totals[1])
		}
	})
	if !t.wide() {
		combine(totals[1], totals[0], totals[0])
	}
	return t.fold(totals[0], combine)
}
