// Command release builds an archive for each system and architecture, and a file of their checksums.
//
//	go -C deploy run ./cmd/release --version v1.2.0
package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/hopnet-project/hopnet/deploy/internal/bundle"
)

type options struct {
	source, version, platforms, out string
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.version, "version", "", "the release's version, such as v1.2.0 (required)")
	flag.StringVar(&o.platforms, "platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "what to build for")
	flag.StringVar(&o.source, "source", "..", "the root of the checkout")
	flag.StringVar(&o.out, "out", "../dist", "the directory to write to")
	flag.Parse()
	if flag.NArg() > 0 || o.version == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := o.run(os.Stdout); err != nil {
		log.Fatal("release: ", err)
	}
}

// run prints the path of each file that it writes. The checksums come last, in the form that `sha256sum -c` reads.
func (o options) run(stdout io.Writer) error {
	var checksums bytes.Buffer
	for platform := range strings.SplitSeq(o.platforms, ",") {
		system, arch, _ := strings.Cut(platform, "/")
		if system == "" || arch == "" {
			return fmt.Errorf("platform %q is not of the form linux/amd64", platform)
		}
		name, data, err := archive(bundle.Target{Source: o.source, Version: o.version, OS: system, Arch: arch})
		if err != nil {
			return err
		}
		if err := bundle.Save(stdout, filepath.Join(o.out, name), data); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return bundle.Save(stdout, filepath.Join(o.out, "hopnet_"+o.version+"_checksums.txt"), checksums.Bytes())
}

func archive(target bundle.Target) (name string, data []byte, err error) {
	name = fmt.Sprintf("hopnet_%s_%s_%s", target.Version, target.OS, target.Arch)
	files, err := target.Files(name, name)
	if err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	if target.OS == "windows" {
		err = bundle.WriteZip(&packed, files)
		return name + ".zip", packed.Bytes(), err
	}
	compressor := gzip.NewWriter(&packed)
	err = errors.Join(bundle.WriteTar(compressor, files), compressor.Close())
	return name + ".tar.gz", packed.Bytes(), err
}
