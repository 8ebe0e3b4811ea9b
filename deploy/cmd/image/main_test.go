package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const checkout = "../../testdata/checkout"

// requireRunnable checks that the entry point is a static binary for the machine, which a user other than root may run.
func requireRunnable(t *testing.T, image v1.Image, machine elf.Machine) {
	require.NoError(t, validate.Image(image))
	config, err := image.ConfigFile()
	require.NoError(t, err)
	assert.Equal(t, user, config.Config.User)
	contents := mutate.Extract(image)
	defer contents.Close()
	files := tar.NewReader(contents)
	for {
		header, err := files.Next()
		require.NoError(t, err, "looking for the entry point")
		if "/"+header.Name == config.Config.Entrypoint[0] {
			assert.EqualValues(t, 0o755, header.Mode)
			break
		}
	}
	data, err := io.ReadAll(files)
	require.NoError(t, err)
	binary, err := elf.NewFile(bytes.NewReader(data))
	require.NoError(t, err)
	assert.Equal(t, machine, binary.Machine)
	assert.Nil(t, binary.Section(".interp"))
}

func TestTarball(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "image.tar")
	require.NoError(t, options{source: checkout, version: "dev", arch: "amd64", out: out}.run(io.Discard))
	manifest, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(out) })
	require.NoError(t, err)
	assert.Equal(t, []string{"hopnet:dev"}, manifest[0].RepoTags)
	image, err := tarball.ImageFromPath(out, nil)
	require.NoError(t, err)
	requireRunnable(t, image, elf.EM_X86_64)
}

func TestPush(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	var printed strings.Builder
	o := options{source: checkout, version: "v1", push: server.Listener.Addr().String() + "/lab/hopnet:v1", keychain: authn.NewMultiKeychain()}
	require.NoError(t, o.run(&printed))
	require.True(t, strings.HasPrefix(printed.String(), o.push+"@sha256:"), printed.String())
	pushed, err := name.NewDigest(strings.TrimSpace(printed.String()))
	require.NoError(t, err)
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		image, err := remote.Image(pushed, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		require.NoError(t, err)
		requireRunnable(t, image, machine)
	}
}

// These options name no checkout, so even a missed refusal could build and push nothing.
func TestBadOptions(t *testing.T) {
	for cause, o := range map[string]options{
		"REGISTRY/NAME:TAG": {push: "hopnet:v1"},
		"not both":          {push: "127.0.0.1/hopnet:v1", out: "image.tar"},
		"one architecture":  {arch: "amd64,arm64"},
		"neither":           {arch: "x86"},
	} {
		assert.ErrorContains(t, o.run(io.Discard), cause)
	}
}
