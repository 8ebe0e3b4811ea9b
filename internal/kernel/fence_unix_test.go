//go:build unix

package kernel

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// beforeFence returns n bytes that are followed by a page which can be neither read nor written.
func beforeFence(t *testing.T, n int) []byte {
	page := os.Getpagesize()
	end := (n + page - 1) / page * page
	block, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(block)) })
	require.NoError(t, unix.Mprotect(block[end:], unix.PROT_NONE))
	return block[end-n : end : end]
}
