//go:build purego || !amd64

package kernel

func flow() *flowForms { return &portableFlow }

func mulAdd[W Weight](c, a Matrix[float32], b Matrix[W]) { mulAddPortable(c, a, b) }

func mixRows(dst Matrix[float32], a float32, x Matrix[float32], b float32, y Matrix[float32], c []float32) {
	mixRowsPortable(dst, a, x, b, y, c)
}

func sumRows(sums []float32, x Matrix[float32]) { sumRowsPortable(sums, x) }
