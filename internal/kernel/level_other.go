//go:build purego || !(amd64 || arm64)

package kernel

var supported = []Level{Portable}
