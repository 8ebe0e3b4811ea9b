//go:build !purego

package kernel

var supported = []Level{Portable, NEON}
