// Command discrete writes the amd64 forms of the discrete kernels. Each is specified by the portable Go function of the
// same name, and its Go caller has checked the lengths. Counts are positive unless a kernel says otherwise.
package main

import "github.com/mmcloughlin/avo/build"

//go:generate go run . -out ../../discrete_amd64.s -stubs ../../discrete_stubs_amd64.go -pkg kernel

func main() {
	build.ConstraintExpr("!purego")
	for _, f := range []form{avx2, avx512} {
		addBitRows(f)
		foldRows(f)
		cutDigits(f)
		dotDigits(f)
		screen(f)
		signedDistance(f)
		xorCount(f)
		dotBits(f)
		addRows(f)
		atLeast(f)
		sweepLanes(f)
		addLogistic(f)
		adaptRow(f)
		roundScaled(f)
		addSigned(f)
	}
	transposeHalves()
	transposeBlocks()
	build.Generate()
}
