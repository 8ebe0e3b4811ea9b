// Command flow generates the AVX2 and AVX-512 forms of the float32 kernels.
package main

//go:generate go run . -out ../../flow_amd64.s -stubs ../../flow_stubs_amd64.go -pkg kernel

import . "github.com/mmcloughlin/avo/build" //nolint:revive // reads as assembly

func main() {
	ConstraintExpr("!purego")
	for _, t := range []*target{{name: "AVX2", lanes: 8}, {name: "AVX512", lanes: 16}} {
		t.mix()
		t.mixRows()
		t.mul()
		t.integrate()
		t.clip()
		t.sigmoid()
		t.tanh()
		t.exp()
		t.addNormal()
		t.reduce("Sum", 0, VADDPS)
		t.reduce("Max", negativeInfinity, VMAXPS)
		t.sumRows()
		if t.tile(); t.wide() {
			t.edge()
		} else {
			t.streamSigns()
		}
		for _, w := range weights {
			t.stream(w)
			t.widen(w)
		}
	}
	Generate()
}
