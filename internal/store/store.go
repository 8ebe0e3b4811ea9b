// Package store keeps nets in a data directory, the only durable state of a cluster:
//
//	nets/NAME-HASH/manifest   the current revision: a header line with the format version and a checksum, then JSON
//	nets/NAME-HASH/*          the immutable files that it names, in checksummed blocks
//	tmp/ID/, tmp/ID.lock      one process's files that are not committed
//	boot                      the number of times that a coordinator has started here
//
// A change is committed by renaming a new manifest into place, under a lock that other processes respect.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
)

// Store is a data directory. It is safe for concurrent use, by several processes too.
type Store struct {
	dir    string
	held   atomic.Int64 // bytes of new files that are in memory
	parsed parsedManifests

	mu       sync.Mutex
	temp     string // made when first needed
	tempLock *flock.Flock
	owner    *flock.Flock
}

// Open returns the store in a directory, which is made when something is first written.
func Open(dir string) *Store { return &Store{dir: dir} }

// Boot claims the directory for a coordinator that serves a cluster, and returns its durable boot count.
func (s *Store) Boot() (uint64, error) {
	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return 0, err
	}
	owner := flock.New(filepath.Join(s.dir, "coordinator.lock"))
	if locked, err := owner.TryLock(); err != nil {
		return 0, err
	} else if !locked {
		return 0, fmt.Errorf("another coordinator is using %s; stop it, or give this one its own --data-dir", s.dir)
	}
	s.owner = owner
	s.sweep()
	// The count is written in place, so that the coordinator starts on a full disk, and nets can be deleted.
	file, err := os.OpenFile(filepath.Join(s.dir, "boot"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	var boot uint64
	_, _ = fmt.Fscan(file, &boot) // A lost count only delays the nodes.
	boot++
	_, err = file.WriteAt(fmt.Appendln(nil, boot), 0)
	return boot, errors.Join(err, file.Sync(), file.Close(), syncDir(s.dir))
}

// Close removes this process's temporary files and releases its locks.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	if s.temp != "" {
		errs = append(errs, os.RemoveAll(s.temp), s.tempLock.Close(), os.Remove(s.tempLock.Path()))
		s.temp = ""
	}
	if s.owner != nil {
		errs = append(errs, s.owner.Close())
	}
	return errors.Join(errs...)
}

// createTemp makes a file in this process's temporary directory.
func (s *Store) createTemp() (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.temp == "" {
		// The lock comes first, so a directory without a held lock is a dead process's.
		temp := filepath.Join(s.dir, "tmp", rand.Text())
		lock := flock.New(temp + ".lock")
		if err := os.MkdirAll(filepath.Dir(temp), 0o750); err != nil {
			return nil, err
		}
		if err := lock.Lock(); err != nil {
			return nil, err
		}
		if err := os.Mkdir(temp, 0o750); err != nil {
			return nil, errors.Join(err, lock.Close(), os.Remove(lock.Path()))
		}
		s.temp, s.tempLock = temp, lock
		s.sweep()
	}
	return os.CreateTemp(s.temp, "")
}

// sweep removes what killed processes left behind. What it cannot remove only takes space.
func (s *Store) sweep() {
	temps, _ := os.ReadDir(filepath.Join(s.dir, "tmp"))
	for _, entry := range slices.DeleteFunc(temps, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		temp := filepath.Join(s.dir, "tmp", entry.Name())
		lock := flock.New(temp + ".lock")
		if dead, _ := lock.TryLock(); dead {
			_ = errors.Join(os.RemoveAll(temp), lock.Close(), os.Remove(lock.Path()))
		}
	}
}

// stage writes data durably to a temporary file, which the caller renames or removes.
func (s *Store) stage(data []byte) (path string, err error) {
	file, err := s.createTemp()
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// netDir has a hash of the name in it, since some file systems ignore case and some names are devices on Windows.
func (s *Store) netDir(name string) string {
	return filepath.Join(s.dir, "nets", fmt.Sprintf("%s-%08x", name, crc32.Checksum([]byte(name), castagnoli())))
}

func syncDir(path string) error {
	if filepath.Separator != '/' {
		return nil // Windows cannot sync a directory
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
