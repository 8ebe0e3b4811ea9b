package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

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
	header := fmt.Appendf(nil, headerFormat+"\n", FormatVersion, crc32.Checksum(body, castagnoli()))
	staged, err := s.stage(append(header, body...))
	if err != nil {
		return err
	}
	defer os.Remove(staged)
	return s.locked(func() error {
		if current, err := s.Manifest(manifest.Name); err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrDamaged) {
			return err
		} else if current.GetFingerprint() != base.GetFingerprint() {
			return ErrConflict
		}
		if err := s.install(dir, fresh, staged); err != nil {
			for _, b := range fresh {
				_ = os.Remove(filepath.Join(dir, b.name))
			}
			_ = os.Remove(dir) // only if it is empty
			return err
		}
		if err := syncDir(dir); err != nil {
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

// install moves new files into a net's directory, and when they are durable there, the manifest that names them.
func (s *Store) install(dir string, fresh []*blob, manifest string) error {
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
	return os.Rename(manifest, filepath.Join(dir, "manifest"))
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
