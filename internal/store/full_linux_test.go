package store

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A limit on the size of files makes writes fail as a full disk does, and needs no mount.
func TestAFailedWriteChangesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	base := saved(t, s, "net", []byte("old"), nil)
	before := files(t, s.dir, "*", "*", "*")

	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, size := range []int{1, 1000, memoryLimit + blockSize} { // fails at the manifest, at the commit, in the upload
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 50, Max: usual.Max}))
		_, changing := save(s, "net", noise(size), base)
		_, creating := save(s, "new", noise(size), nil)
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		assert.ErrorIs(t, changing, syscall.EFBIG)
		assert.ErrorIs(t, creating, syscall.EFBIG)
		assert.Equal(t, before, files(t, s.dir, "*", "*", "*"))
		holds(t, s, "net", []byte("old"))
	}
	assert.Zero(t, s.held.Load())
}
