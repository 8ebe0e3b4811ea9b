package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkout = "../../testdata/checkout"

func release(t *testing.T, platform string) (dir, checksums string) {
	dir = t.TempDir()
	require.NoError(t, options{source: checkout, version: "v1.2.0", platforms: platform, out: dir}.run(io.Discard))
	data, err := os.ReadFile(filepath.Join(dir, "hopnet_v1.2.0_checksums.txt"))
	require.NoError(t, err)
	return dir, string(data)
}

func TestArchiveUnpacksAndRuns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the archive for Windows is a zip file")
	}
	platform, name := runtime.GOOS+"/"+runtime.GOARCH, "hopnet_v1.2.0_"+runtime.GOOS+"_"+runtime.GOARCH
	dir, checksums := release(t, platform)
	archive := filepath.Join(dir, name+".tar.gz")
	data, err := os.ReadFile(archive)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(data), name), checksums)

	require.NoError(t, exec.Command("tar", "-xzf", archive, "-C", dir).Run())
	for _, command := range []string{"hopctl", "hopnode"} {
		printed, err := exec.Command(filepath.Join(dir, name, command)).CombinedOutput()
		require.NoError(t, err)
		assert.Equal(t, "v1.2.0\n", string(printed))
	}
	_, again := release(t, platform)
	assert.Equal(t, checksums, again, "reproducible")
}

func TestWindowsGetsAZip(t *testing.T) {
	const name = "hopnet_v1.2.0_windows_amd64"
	dir, _ := release(t, "windows/amd64")
	archive, err := zip.OpenReader(filepath.Join(dir, name+".zip"))
	require.NoError(t, err)
	defer archive.Close()
	for file, start := range map[string]string{"hopctl.exe": "MZ", "hopnode.exe": "MZ", "README.md": "A ", "THIRD_PARTY_LICENSES": "=="} {
		data, err := fs.ReadFile(archive, name+"/"+file)
		require.NoError(t, err)
		assert.Equal(t, start, string(data[:2]), file)
	}
}

func TestBadOptionsWriteNothing(t *testing.T) {
	for cause, o := range map[string]options{
		"must be letters": {source: checkout, version: "../v1 -X", platforms: "linux/amd64"},
		"not of the form": {source: checkout, version: "v1", platforms: "linux"},
		"cmd/hopctl":      {source: ".", version: "v1", platforms: "linux/amd64"},
	} {
		o.out = filepath.Join(t.TempDir(), "dist")
		assert.ErrorContains(t, o.run(io.Discard), filepath.FromSlash(cause))
		assert.NoDirExists(t, o.out)
	}
}
