//go:build !unix

package kernel

import "testing"

// beforeFence returns n bytes that are followed by guard values.
func beforeFence(t *testing.T, n int) []byte {
	block := make([]byte, n+guardBytes)
	guard(t, block[n:])
	return block[:n:n]
}
