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

	"github.com/gofrs/flock"
	"google.golang.org/protobuf/encoding/protojson"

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
		name := entry.Name()[:max(strings.LastIndexByte(entry.Name(), '-'), 0)]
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

// locked runs a change while no other process or goroutine makes one.
func (s *Store) locked(change func() error) error {
	if err := os.MkdirAll(filepath.Join(s.dir, "nets"), 0o750); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "commit.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(change(), lock.Close())
}

// Commit makes a manifest the current revision of its net, and durable. Its files are the scope's. It fails with
// ErrConflict unless the current revision is base, which is nil for a net that is absent or damaged.
func (sc *Scope) Commit(manifest, base *pb.Manifest) error {
	s, dir := sc.store, sc.store.netDir(manifest.Name)
	body, err := protojson.MarshalOptions{Multiline: true}.Marshal(manifest)
	if err != nil {
		return err
	}
	body = append(body, '\n')
	keep := map[string]bool{"manifest": true}
	var fresh []*blob
	for _, file := range Files(manifest) {
		if keep[file.Name] = true; !sc.blob(file).committed {
			fresh = append(fresh, sc.blob(file))
			if err := sc.blob(file).sync(); err != nil {
				return err
			}
		}
	}
	return s.locked(func() error {
		if current, _ := s.Manifest(manifest.Name); current.GetFingerprint() != base.GetFingerprint() {
			return ErrConflict
		}
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
		for _, b := range fresh {
			if err := b.moveTo(dir); err != nil {
				return err
			}
		}
		if err := errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)), syncDir(s.dir)); err != nil {
			return err
		}
		header := fmt.Appendf(nil, headerFormat+"\n", FormatVersion, crc32.Checksum(body, castagnoli()))
		if err := s.replace(filepath.Join(dir, "manifest"), append(header, body...)); err != nil {
			return err
		}
		// Runs of older revisions have their files open. What cannot be removed now goes with the next change.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !keep[entry.Name()] {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
		return nil
	})
}

// Delete removes a net, a damaged one too.
func (s *Store) Delete(name string) error {
	if _, err := s.Manifest(name); errors.Is(err, ErrName) || errors.Is(err, ErrNotFound) {
		return err
	}
	return s.locked(func() error {
		dir := s.netDir(name)
		if err := os.Remove(filepath.Join(dir, "manifest")); errors.Is(err, fs.ErrNotExist) {
			return nil // another caller came first
		} else if err != nil {
			return err
		}
		return errors.Join(syncDir(dir), os.RemoveAll(dir))
	})
}
