// Command image builds the container image from static binaries, with no Docker daemon and no base image.
//
//	go -C deploy run ./cmd/image
//	go -C deploy run ./cmd/image --version v1.2.0 --push registry.example.com/hopnet:v1.2.0
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/hopnet-project/hopnet/deploy/internal/bundle"
)

const (
	binaryDir = "usr/local/bin"
	user      = "65532:65532" // a number, or the kubelet cannot tell that it is not root
)

type options struct {
	source, version, arch, out, push string
	keychain                         authn.Keychain
}

func main() {
	log.SetFlags(0)
	o := options{keychain: authn.DefaultKeychain}
	flag.StringVar(&o.version, "version", "dev", "the binaries' version; a tarball's image is named hopnet:VERSION")
	flag.StringVar(&o.push, "push", "", "push to `REGISTRY/NAME:TAG`, with the credentials of docker login")
	flag.StringVar(&o.out, "out", "", "the tarball to write (default ../dist/hopnet-image.tar, unless pushing)")
	flag.StringVar(&o.arch, "arch", "", "architectures (default: this machine's for a tarball, amd64,arm64 for a push)")
	flag.StringVar(&o.source, "source", "..", "the root of the checkout")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := o.run(os.Stdout); err != nil {
		log.Fatal("image: ", err)
	}
}

// run prints the tarball's path, or the pushed image's name with its digest.
func (o options) run(stdout io.Writer) error {
	switch {
	case o.push != "" && o.out != "":
		return errors.New("give --push or --out, not both")
	case o.push != "":
		return o.pushIndex(stdout)
	case strings.Contains(o.arch, ","):
		return errors.New("a tarball holds one architecture: name one, or use --push")
	default:
		return o.writeTarball(stdout)
	}
}

func (o options) writeTarball(stdout io.Writer) error {
	image, err := o.build(cmp.Or(o.arch, runtime.GOARCH))
	if err != nil {
		return err
	}
	tag, err := name.NewTag("hopnet:" + o.version)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := tarball.Write(tag, image, &archive); err != nil {
		return err
	}
	return bundle.Save(stdout, cmp.Or(o.out, "../dist/hopnet-image.tar"), archive.Bytes())
}

func (o options) pushIndex(stdout io.Writer) error {
	// Without strict validation, a name with no registry would go to Docker Hub.
	tag, err := name.NewTag(o.push, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("--push takes REGISTRY/NAME:TAG: %w", err)
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for arch := range strings.SplitSeq(cmp.Or(o.arch, "amd64,arm64"), ",") {
		image, err := o.build(arch)
		if err != nil {
			return err
		}
		platform := &v1.Platform{OS: "linux", Architecture: arch}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Platform: platform})
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(o.keychain)); err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "%s@%s\n", tag, digest)
	return err
}

func (o options) build(arch string) (v1.Image, error) {
	if arch != "amd64" && arch != "arm64" {
		return nil, fmt.Errorf("architecture %q is neither amd64 nor arm64", arch)
	}
	files, err := bundle.Target{Source: o.source, Version: o.version, OS: "linux", Arch: arch}.Files(binaryDir, "usr/share/doc/hopnet")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := bundle.WriteTar(&archive, files); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/" + binaryDir + "/hopnode"},
			Env:        []string{"PATH=/" + binaryDir},
			User:       user,
			Labels: map[string]string{
				"org.opencontainers.image.title":    "hopnet",
				"org.opencontainers.image.version":  o.version,
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
