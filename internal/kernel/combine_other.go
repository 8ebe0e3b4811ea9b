//go:build purego || !amd64

package kernel

func combine[W Weight](dst, x []float64, b Matrix[W], mask uint64) { combinePortable(dst, x, b, mask) }
