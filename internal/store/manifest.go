package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// FormatVersion is the version of what this release writes.
const FormatVersion = 1

const headerFormat = "hopnet net, format %d, crc32c %08x"

// The errors that callers tell apart.
var (
	ErrName     = errors.New("a name has up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	ErrNotFound = errors.New("there is no net")
	ErrDamaged  = errors.New("is damaged; restore it from a backup, or create the net again with --replace")
	ErrConflict = errors.New("the net was changed meanwhile")
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// CheckName refuses a name that could not be a net's.
func CheckName(name string) error {
	if len(name) > 64 || !validName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a net: %w", name, ErrName)
	}
	return nil
}

// Manifest reads a net's current revision.
func (s *Store) Manifest(name string) (*pb.Manifest, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	path := filepath.Join(s.netDir(name), "manifest")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w called %q; `hopctl list-nets` lists them", ErrNotFound, name)
	} else if err != nil {
		return nil, err
	}
	return s.parsed.of(name, data)
}

// parsedManifests saves most calls the parsing, which would be a good part of a small recall. The file is still read
// each time, since another process may have changed it.
type parsedManifests struct {
	mu     sync.Mutex
	byName map[string]parsedManifest
}

type parsedManifest struct {
	data     []byte
	manifest *pb.Manifest
}

func (p *parsedManifests) of(name string, data []byte) (*pb.Manifest, error) {
	const kept = 64
	p.mu.Lock()
	known := p.byName[name]
	p.mu.Unlock()
	if known.manifest == nil || !bytes.Equal(known.data, data) {
		manifest, err := parseManifest(name, data)
		if err != nil {
			return nil, err
		}
		known = parsedManifest{data, manifest}
		p.mu.Lock()
		if p.byName == nil || len(p.byName) == kept {
			p.byName = map[string]parsedManifest{}
		}
		p.byName[name] = known
		p.mu.Unlock()
	}
	return proto.CloneOf(known.manifest), nil
}

func parseManifest(name string, data []byte) (*pb.Manifest, error) {
	header, body, _ := bytes.Cut(data, []byte("\n"))
	var format int
	var sum uint32
	if _, err := fmt.Sscanf(string(header), headerFormat, &format, &sum); err != nil || sum != crc32.Checksum(body, castagnoli()) {
		return nil, fmt.Errorf("the manifest of net %q %w", name, ErrDamaged)
	}
	if format != FormatVersion {
		return nil, fmt.Errorf("net %q has format version %d, and this release reads version %d; use a newer one", name, format, FormatVersion)
	}
	manifest := &pb.Manifest{}
	if err := protojson.Unmarshal(body, manifest); err != nil {
		return nil, fmt.Errorf("net %q needs a newer release: %w", name, err)
	}
	return manifest, nil
}

// Names lists the nets, in order.
func (s *Store) Names() ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, "nets"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, _, _ := strings.CutLast(entry.Name(), "-")
		if _, err := os.Stat(filepath.Join(s.netDir(name), "manifest")); err == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Files lists the files that a manifest names.
func Files(manifest *pb.Manifest) []*pb.File {
	files := []*pb.File{manifest.Names, manifest.Inverse, manifest.Weights, manifest.Input, manifest.Thresholds}
	for _, segment := range manifest.Segments {
		files = append(files, segment.File)
	}
	return slices.DeleteFunc(files, func(file *pb.File) bool { return file == nil })
}
