// Package bundle builds the files that images and releases hold, and packs them. The same source and Go version give
// the same bytes.
package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const versionVariable = "github.com/hopnet-project/hopnet/internal/version.release"

var (
	commands = []string{"./cmd/hopctl", "./cmd/hopnode"}
	// A version goes into file names, image tags and the linker's flags.
	versionPattern = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

	binaryNames   = regexp.MustCompile(`^hop`)
	documentNames = regexp.MustCompile(`^(LICENSE|README\.md|CHANGELOG\.md)$`)
	licenceNames  = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
)

// File is a member of an archive.
type File struct {
	Name string // with forward slashes
	Mode fs.FileMode
	Data []byte
}

// Target is what to build.
type Target struct {
	Source   string // the root of a checkout
	Version  string
	OS, Arch string // as GOOS and GOARCH
}

// Files returns hopctl and hopnode, statically linked, in one directory, and the README, changelog and licences in another.
func (t Target) Files(binaryDir, documentDir string) ([]File, error) {
	binaries, err := t.binaries()
	if err != nil {
		return nil, err
	}
	documents, err := t.documents()
	return append(under(binaryDir, binaries), under(documentDir, documents)...), err
}

func (t Target) binaries() ([]File, error) {
	if !versionPattern.MatchString(t.Version) {
		return nil, fmt.Errorf("version %q must be letters, digits, dots and dashes, such as v1.2.0", t.Version)
	}
	dir, err := os.MkdirTemp("", "hopnet-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	flags := []string{"build", "-trimpath", "-ldflags", "-s -w -X " + versionVariable + "=" + t.Version, "-o", dir}
	if _, err := t.goCommand(append(flags, commands...)...); err != nil {
		return nil, err
	}
	return read(dir, 0o755, binaryNames)
}

// documents includes the licences of Go and of the modules in the binaries.
func (t Target) documents() ([]File, error) {
	files, err := read(t.Source, 0o644, documentNames)
	if err != nil {
		return nil, err
	}
	const format = `{{if .Standard}}Go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}}@{{.Module.Version}} {{.Module.Dir}}{{end}}`
	listing, err := t.goCommand(append([]string{"list", "-deps", "-f", format}, commands...)...)
	if err != nil {
		return nil, err
	}
	var notices bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		licences, err := read(dir, 0o644, licenceNames)
		if err != nil {
			return nil, err
		}
		for _, licence := range licences {
			fmt.Fprintf(&notices, "==== %s: %s\n\n%s\n", module, licence.Name, licence.Data)
		}
	}
	return append(files, File{"THIRD_PARTY_LICENSES", 0o644, notices.Bytes()}), nil
}

// goCommand pins the baseline of each architecture, whatever the builder's own settings: kernels are chosen at run time.
func (t Target) goCommand(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Dir = t.Source
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.OS, "GOARCH="+t.Arch, "GOAMD64=v1", "GOARM64=v8.0")
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("go %s for %s/%s in %s: %s", args[0], t.OS, t.Arch, t.Source, bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}

// read returns the files of a directory whose names match.
func read(dir string, mode fs.FileMode, names *regexp.Regexp) ([]File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		if entry.IsDir() || !names.MatchString(entry.Name()) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, File{entry.Name(), mode, data})
	}
	return files, nil
}
