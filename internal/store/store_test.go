package store

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func open(t *testing.T, dir string) *Store {
	s := Open(dir)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func save(s *Store, name string, data []byte, base *pb.Manifest) (*pb.Manifest, error) {
	scope := s.Scope()
	defer scope.Close()
	w := scope.Create()
	for len(data) > 0 {
		n, err := w.Write(data[:min(len(data), 100_003)])
		if data = data[n:]; err != nil {
			return nil, err
		}
	}
	manifest := &pb.Manifest{Name: name, Fingerprint: base.GetFingerprint() + 1, Weights: w.File()}
	return manifest, scope.Commit(manifest, base)
}

func saved(t *testing.T, s *Store, name string, data []byte, base *pb.Manifest) *pb.Manifest {
	manifest, err := save(s, name, data, base)
	require.NoError(t, err)
	return manifest
}

func load(s *Store, name string) ([]byte, error) {
	scope := s.Scope()
	defer scope.Close()
	manifest, err := scope.Open(name)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(scope.Reader(manifest.Weights).All())
}

func holds(t *testing.T, s *Store, name string, want []byte) {
	t.Helper()
	got, err := load(s, name)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func files(t *testing.T, pattern ...string) []string {
	paths, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	return paths
}

func TestFilesOfAnySizeComeBack(t *testing.T) {
	s := open(t, t.TempDir())
	var base *pb.Manifest
	for _, size := range []int{0, 1, blockSize - 1, blockSize, blockSize + 1, memoryLimit + 3*blockSize + 5} {
		base = saved(t, s, "net", noise(size), base)
		holds(t, s, "net", noise(size))
	}
	assert.Len(t, files(t, s.netDir("net"), "*"), 2, "older revisions are gone")
	assert.Zero(t, s.held.Load())
}

func TestDamageIsAnErrorInOneNet(t *testing.T) {
	s, data := open(t, t.TempDir()), noise(2*blockSize+9)
	saved(t, s, "sound", data, nil)
	manifest := saved(t, s, "net", data, nil)
	for _, name := range []string{"manifest", manifest.Weights.Name} {
		path := filepath.Join(s.netDir("net"), name)
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		damaged := [][]byte{nil, whole[:len(whole)-1]}
		for _, at := range []int{0, len(whole) / 2, len(whole) - 1} {
			flipped := append([]byte{}, whole...)
			flipped[at] ^= 4
			damaged = append(damaged, flipped)
		}
		for _, content := range damaged {
			require.NoError(t, os.WriteFile(path, content, 0o600))
			_, err := load(s, "net")
			assert.ErrorIs(t, err, ErrDamaged)
			assert.ErrorContains(t, err, `"net"`)
			holds(t, s, "sound", data)
		}
		require.NoError(t, os.WriteFile(path, whole, 0o600))
		holds(t, s, "net", data)
	}
	require.NoError(t, os.Remove(filepath.Join(s.netDir("net"), manifest.Weights.Name)))
	_, err := load(s, "net")
	assert.ErrorIs(t, err, ErrDamaged)
	require.NoError(t, s.Delete("net"))
	names, err := s.Names()
	require.NoError(t, err)
	assert.Equal(t, []string{"sound"}, names)
}

func TestTwoStoresOnOneDirectory(t *testing.T) {
	dir := t.TempDir()
	a, b := open(t, dir), open(t, dir)
	first := saved(t, a, "net", []byte("first"), nil)
	run := a.Scope()
	defer run.Close()
	_, err := run.Open("net")
	require.NoError(t, err)

	saved(t, b, "net", []byte("second"), first)
	_, err = save(a, "net", []byte("late"), first)
	assert.ErrorIs(t, err, ErrConflict)
	holds(t, a, "net", []byte("second"))
	old, err := io.ReadAll(run.Reader(first.Weights).All())
	require.NoError(t, err)
	assert.Equal(t, "first", string(old), "a run sees one revision")
	assert.Empty(t, files(t, dir, "tmp", "*", "*"))
}

func TestBoot(t *testing.T) {
	dir := t.TempDir()
	left := filepath.Join(dir, "tmp", "KILLED")
	require.NoError(t, os.MkdirAll(left, 0o750))
	for want := range uint64(11) {
		s := Open(dir)
		boot, err := s.Boot()
		require.NoError(t, err)
		assert.Equal(t, want+1, boot)
		assert.Empty(t, files(t, dir, "tmp", "*"), "it frees space, and needs none")
		_, err = Open(dir).Boot()
		assert.ErrorContains(t, err, "another coordinator")
		require.NoError(t, s.Close())
	}
}

func TestManyUploadsShareTheMemory(t *testing.T) {
	s, data := open(t, t.TempDir()), noise(memoryLimit)
	scope := s.Scope()
	for range 2 * sharedMemoryLimit / memoryLimit {
		_, err := scope.Create().Write(data)
		require.NoError(t, err)
	}
	assert.LessOrEqual(t, s.held.Load(), int64(sharedMemoryLimit))
	scope.Close()
	assert.Zero(t, s.held.Load())
	assert.Empty(t, files(t, s.dir, "tmp", "*", "*"))
}

func TestNamesStayInTheDirectory(t *testing.T) {
	s := open(t, t.TempDir())
	for _, name := range []string{"", ".", "..", "../net", "a/b", `a\b`, "-a", "a\n"} {
		_, err := s.Manifest(name)
		assert.ErrorIs(t, err, ErrName)
		assert.ErrorIs(t, s.Delete(name), ErrName)
	}
}
