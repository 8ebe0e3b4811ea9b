package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Scope holds the files of one call: those of the revisions that it opened, which stay readable whatever happens to
// the net, and those that it wrote, which vanish with it unless they are committed. It is safe for concurrent use.
type Scope struct {
	store *Store
	mu    sync.Mutex
	blobs map[string]*blob
}

// Scope returns an empty scope, which the caller closes.
func (s *Store) Scope() *Scope { return &Scope{store: s, blobs: map[string]*blob{}} }

// Close closes the scope's files, and removes those that it did not commit.
func (sc *Scope) Close() {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, b := range sc.blobs {
		b.close()
	}
	clear(sc.blobs)
}

func (sc *Scope) blob(file *pb.File) *blob {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.blobs[file.GetName()]
}

func (sc *Scope) add(b *blob) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.blobs[b.name] = b
}

// Open reads a net's current revision and opens its files.
func (sc *Scope) Open(name string) (*pb.Manifest, error) {
	for missingIn := uint64(0); ; {
		manifest, err := sc.store.Manifest(name)
		if err != nil {
			return nil, err
		}
		if err = sc.openFiles(manifest); !errors.Is(err, fs.ErrNotExist) {
			return manifest, err
		}
		if manifest.Fingerprint == missingIn { // and not because a newer revision came
			return nil, fmt.Errorf("a file is missing: net %q %w", name, ErrDamaged)
		}
		missingIn = manifest.Fingerprint
	}
}

func (sc *Scope) openFiles(manifest *pb.Manifest) error {
	for _, file := range Files(manifest) {
		if sc.blob(file) != nil {
			continue
		}
		handle, err := os.Open(filepath.Join(sc.store.netDir(manifest.Name), filepath.Base(file.Name)))
		if err != nil {
			return err
		}
		sc.add(&blob{net: manifest.Name, name: file.Name, size: int64(file.Size), file: handle, committed: true})
	}
	return nil
}

// Create starts a new file.
func (sc *Scope) Create() *Writer {
	b := &blob{store: sc.store, name: rand.Text()}
	sc.add(b)
	return &Writer{b}
}

// Scratch is a temporary file without checksums, for data that is written out of order.
func (sc *Scope) Scratch() (*os.File, error) {
	file, err := sc.store.createTemp()
	if err == nil {
		sc.add(&blob{name: rand.Text(), file: file})
	}
	return file, err
}

// Reader reads one of the scope's files. A nil file is empty.
func (sc *Scope) Reader(file *pb.File) *Reader {
	if file == nil {
		return &Reader{blob: &blob{}}
	}
	return &Reader{blob: sc.blob(file)}
}
