//go:build !purego

#include "textflag.h"

// The NEON forms of the recall kernels. Each is specified by its portable form, and its counts are positive.

// Instructions that the assembler lacks, by register number.
#define SADALP_8H(n, d) WORD $(0x4e206800 | (n)<<5 | (d)) // Vd.8H += pairs of Vn.16B
#define SADALP_4S(n, d) WORD $(0x4e606800 | (n)<<5 | (d)) // Vd.4S += pairs of Vn.8H
#define UADALP_4S(n, d) WORD $(0x6e606800 | (n)<<5 | (d))
#define UADDLP_8H(n, d) WORD $(0x6e202800 | (n)<<5 | (d))
#define USHL_4S(m, n, d) WORD $(0x6ea04400 | (m)<<16 | (n)<<5 | (d))
#define SADDW 0x0e201000
#define SSUBW 0x0e203000

// Applies the two halves of Vm.16B to Vd.8H and the register after it.
#define WIDEN(op, m, d) \
	WORD $(op | (m)<<16 | (d)<<5 | (d)); \
	WORD $(op | 1<<30 | (m)<<16 | (d+1)<<5 | (d+1))

#define ADD_WHERE(bit, sum) \
	VCMTST bit.S4, V24.S4, V26.S4; \
	VAND   V25.B16, V26.B16, V26.B16; \
	VADD   V26.S4, sum.S4, sum.S4

#define ADD4(x, a, b, c, d) VADD x, a, a; VADD x, b, b; VADD x, c, c; VADD x, d, d

// addBitRowsNEON takes half a word at a time. V16 to V23 hold each lane's bit.
TEXT ·addBitRowsNEON(SB), NOSPLIT, $0-52
	MOVD  dst+0(FP), R0
	MOVD  words+8(FP), R1
	MOVD  rows+16(FP), R2
	MOVD  offsets+24(FP), R3
	MOVD  weights+32(FP), R4
	MOVD  count+40(FP), R5
	MOVW  base+48(FP), R6
	VDUP  R6, V27.S4
	LSL   $1, R1
	VMOVQ $0x200000001, $0x800000004, V16
	VSHL  $4, V16.S4, V17.S4
	VSHL  $8, V16.S4, V18.S4
	VSHL  $12, V16.S4, V19.S4
	VSHL  $16, V16.S4, V20.S4
	VSHL  $20, V16.S4, V21.S4
	VSHL  $24, V16.S4, V22.S4
	VSHL  $28, V16.S4, V23.S4

half:
	ADD  $64, R0, R7
	VLD1 (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1 (R7), [V4.S4, V5.S4, V6.S4, V7.S4]
	ADD4(V27.S4, V0.S4, V1.S4, V2.S4, V3.S4)
	ADD4(V27.S4, V4.S4, V5.S4, V6.S4, V7.S4)
	MOVD $0, R6

row:
	MOVD  (R3)(R6<<3), R7
	ADD   R7<<3, R2, R7
	VLD1R (R7), [V24.S4]
	ADD   R6<<2, R4, R7
	VLD1R (R7), [V25.S4]
	ADD_WHERE(V16, V0)
	ADD_WHERE(V17, V1)
	ADD_WHERE(V18, V2)
	ADD_WHERE(V19, V3)
	ADD_WHERE(V20, V4)
	ADD_WHERE(V21, V5)
	ADD_WHERE(V22, V6)
	ADD_WHERE(V23, V7)
	ADD   $1, R6
	CMP   R5, R6
	BLT   row
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	ADD   $4, R2
	SUBS  $1, R1
	BNE   half
	RET

// Adds a and b to sum in each bit, and leaves the carry in a.
#define FULL_ADD(sum, a, b) \
	VEOR a.B16, b.B16, b.B16; \
	VBIT b.B16, sum.B16, a.B16; \
	VEOR b.B16, sum.B16, sum.B16

#define FOLD2(i, carry) \
	LDP  (8*(i))(R4), (R9, R10); \
	ADD  R9<<3, R7, R9; \
	ADD  R10<<3, R7, R10; \
	VLD1 (R9), [carry.B16]; \
	VLD1 (R10), [V8.B16]; \
	FULL_ADD(V0, carry, V8)

#define FOLD4(i, carry) FOLD2(i, carry); FOLD2(i+2, V7); FULL_ADD(V1, carry, V7)
#define FOLD8(i, carry) FOLD4(i, carry); FOLD4(i+4, V6); FULL_ADD(V2, carry, V6)

// foldRowsNEON holds planes 0 to 3 of a column in V0 to V3, and ripples the carry of 16 rows through the others.
TEXT ·foldRowsNEON(SB), NOSPLIT, $0-48
	MOVD planes+0(FP), R0
	MOVD pitch+8(FP), R1
	MOVD depth+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD offsets+32(FP), R4
	MOVD count+40(FP), R5
	LSL  $3, R1

group:
	MOVD $0, R6

column:
	ADD    R6, R3, R7
	ADD    R6, R0, R8
	VLD1.P (R8)(R1), [V0.B16]
	VLD1.P (R8)(R1), [V1.B16]
	VLD1.P (R8)(R1), [V2.B16]
	VLD1   (R8), [V3.B16]
	FOLD8(0, V4)
	FOLD8(8, V5)
	FULL_ADD(V3, V4, V5)
	ADD    R6, R0, R8
	VST1.P [V0.B16], (R8)(R1)
	VST1.P [V1.B16], (R8)(R1)
	VST1.P [V2.B16], (R8)(R1)
	VST1.P [V3.B16], (R8)(R1)
	SUB    $4, R2, R9

ripple:
	VLD1   (R8), [V0.B16]
	VEOR   V0.B16, V4.B16, V1.B16
	VAND   V0.B16, V4.B16, V4.B16
	VST1.P [V1.B16], (R8)(R1)
	SUBS   $1, R9
	BNE    ripple
	ADD    $16, R6
	CMP    R1, R6
	BLT    column
	ADD    $128, R4
	SUBS   $16, R5
	BNE    group
	RET

// Leaves the digits of the next 16 values in out, in their order. V21 gathers the fields' bits, and V22 their sum.
#define CUT16(out) \
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	ADD4(V16.S4, V0.S4, V1.S4, V2.S4, V3.S4); \
	USHL_4S(17, 0, 0); USHL_4S(17, 1, 1); USHL_4S(17, 2, 2); USHL_4S(17, 3, 3); \
	VORR  V0.B16, V1.B16, V8.B16; \
	VORR  V2.B16, V3.B16, V9.B16; \
	VORR  V8.B16, V9.B16, V8.B16; \
	VORR  V8.B16, V21.B16, V21.B16; \
	VUZP1 V1.H8, V0.H8, V0.H8; \
	VUZP1 V3.H8, V2.H8, V2.H8; \
	VUZP1 V2.B16, V0.B16, V0.B16; \
	VAND  V18.B16, V0.B16, V0.B16; \
	UADDLP_8H(0, 1); \
	UADALP_4S(1, 22); \
	VSUB  V19.B16, V0.B16, out.B16

// Interleaves the first and last halves of 64 bytes, which rotates the bits of each byte's place by one.
#define RIFFLE(a, b, c, d, w, x, y, z) \
	VZIP1 c.B16, a.B16, w.B16; \
	VZIP2 c.B16, a.B16, x.B16; \
	VZIP1 d.B16, b.B16, y.B16; \
	VZIP2 d.B16, b.B16, z.B16

// cutDigitsNEON takes its shift as a negative shift to the left.
TEXT ·cutDigitsNEON(SB), NOSPLIT, $0-56
	MOVD digits+0(FP), R0
	MOVD m+8(FP), R1
	MOVD words+16(FP), R2
	MOVW bias+24(FP), R3
	VDUP R3, V16.S4
	MOVW left+28(FP), R3
	VDUP R3, V17.S4
	MOVW mask+32(FP), R3
	VDUP R3, V18.B16
	MOVW half+36(FP), R3
	VDUP R3, V19.B16
	VMOVI $0, V21.B16
	VMOVI $0, V22.B16

word:
	CUT16(V4)
	CUT16(V5)
	CUT16(V6)
	CUT16(V7)
	RIFFLE(V4, V5, V6, V7, V0, V1, V2, V3)
	RIFFLE(V0, V1, V2, V3, V4, V5, V6, V7)
	RIFFLE(V4, V5, V6, V7, V0, V1, V2, V3)
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	SUBS   $1, R2
	BNE    word
	VADDV  V22.S4, V22
	VMOV   V22.S[0], R3
	MOVD   R3, sum+40(FP)
	VMOV   V21.D[0], R3
	VMOV   V21.D[1], R4
	ORR    R4, R3
	MOVD   R3, seen+48(FP)
	RET

#define SELECT(bits, digits) VCMTST bits.B16, V8.B16, V9.B16; VAND V9.B16, digits.B16, digits.B16

// dotDigitsNEON sums up to 128 words at a time in 16 bits. V16 to V19 hold two bits j each.
TEXT ·dotDigitsNEON(SB), NOSPLIT, $0-28
	MOVD  row+0(FP), R0
	MOVD  words+8(FP), R1
	MOVD  digits+16(FP), R2
	VMOVQ $0x0101010101010101, $0x0202020202020202, V16
	VSHL  $2, V16.B16, V17.B16
	VSHL  $4, V16.B16, V18.B16
	VSHL  $6, V16.B16, V19.B16
	VMOVI $0, V20.B16

span:
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16
	VMOVI $0, V6.B16
	VMOVI $0, V7.B16

word:
	VLD1R.P 8(R0), [V8.D2]
	VLD1.P  64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	SELECT(V16, V0)
	SELECT(V17, V1)
	SELECT(V18, V2)
	SELECT(V19, V3)
	SADALP_8H(0, 4); SADALP_8H(1, 5); SADALP_8H(2, 6); SADALP_8H(3, 7)
	SUB     $1, R1
	TST     $127, R1
	BNE     word
	SADALP_4S(4, 20); SADALP_4S(5, 20); SADALP_4S(6, 20); SADALP_4S(7, 20)
	CBNZ    R1, span
	VADDV   V20.S4, V20
	VMOV    V20.S[0], R0
	MOVW    R0, ret+24(FP)
	RET

// xorCountNEON takes rows of whole pairs of words.
TEXT ·xorCountNEON(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD count+8(FP), R1
	MOVD rows+16(FP), R2
	MOVD stride+24(FP), R3

row:
	MOVD  x+32(FP), R4
	MOVD  pairs+40(FP), R5
	MOVD  R2, R6
	VMOVI $0, V2.B16

pair:
	VLD1.P 16(R4), [V0.B16]
	VLD1.P 16(R6), [V1.B16]
	VEOR   V1.B16, V0.B16, V0.B16
	VCNT   V0.B16, V0.B16
	UADDLP_8H(0, 0)
	UADALP_4S(0, 2)
	SUBS   $1, R5
	BNE    pair
	VADDV  V2.S4, V2
	VMOV   V2.S[0], R5
	MOVW   (R0), R6
	ADD    R5, R6
	MOVW.P R6, 4(R0)
	ADD    R3<<3, R2
	SUBS   $1, R1
	BNE    row
	RET

// Applies 64 weights of each of the R5 rows listed at R4 to V0 to V7.
#define APPLY_ROWS(op, next, done) \
	CBZ     R5, done; \
next: \
	MOVWU.P 4(R4), R6; \
	MADD    R3, R2, R6, R6; \
	VLD1    (R6), [V8.B16, V9.B16, V10.B16, V11.B16]; \
	WIDEN(op, 8, 0); WIDEN(op, 9, 2); WIDEN(op, 10, 4); WIDEN(op, 11, 6); \
	SUBS    $1, R5; \
	BNE     next; \
done:

// addRowsNEON takes lists that may be empty.
TEXT ·addRowsNEON(SB), NOSPLIT, $0-64
	MOVD dst+0(FP), R0
	MOVD blocks+8(FP), R1
	MOVD weights+16(FP), R2
	MOVD stride+24(FP), R3

block:
	ADD  $64, R0, R7
	VLD1 (R0), [V0.H8, V1.H8, V2.H8, V3.H8]
	VLD1 (R7), [V4.H8, V5.H8, V6.H8, V7.H8]
	MOVD plus+32(FP), R4
	MOVD pluses+40(FP), R5
	APPLY_ROWS(SADDW, add, added)
	MOVD minus+48(FP), R4
	MOVD minuses+56(FP), R5
	APPLY_ROWS(SSUBW, subtract, subtracted)
	VST1.P [V0.H8, V1.H8, V2.H8, V3.H8], 64(R0)
	VST1.P [V4.H8, V5.H8, V6.H8, V7.H8], 64(R0)
	ADD    $64, R2
	SUBS   $1, R1
	BNE    block
	RET
