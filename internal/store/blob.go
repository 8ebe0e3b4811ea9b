package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	// A file is blocks of data, each followed by a CRC-32C of the file's name, the block's number and its data.
	blockSize = 64 << 10
	sumSize   = 4
	// memoryLimit is the size up to which a new file stays in memory until it is committed.
	memoryLimit = 4 << 20
	// sharedMemoryLimit is the same for all new files together, however many clients are sending them.
	sharedMemoryLimit = 32 << 20
)

// blob is an immutable file. Its first blocks may be on disk, and the rest in memory.
type blob struct {
	store     *Store
	net, name string
	size      int64
	file      *os.File
	tail      []byte // the last bytes, which are not in the file
	committed bool
}

func (b *blob) checksum(block int64, data []byte) uint32 {
	seed := crc32.Checksum(binary.LittleEndian.AppendUint64([]byte(b.name), uint64(block)), castagnoli())
	return crc32.Update(seed, castagnoli(), data)
}

// spill writes the first n bytes of the tail to the file. They are whole blocks, or the end.
func (b *blob) spill(n int) (err error) {
	if b.file == nil {
		if b.file, err = b.store.createTemp(); err != nil {
			return err
		}
	}
	framed := make([]byte, 0, min(n, blockSize)+sumSize)
	for at := 0; at < n; at += blockSize {
		data, block := b.tail[at:min(at+blockSize, n)], (b.size-int64(len(b.tail)-at))/blockSize
		if _, err := b.file.Write(binary.LittleEndian.AppendUint32(append(framed, data...), b.checksum(block, data))); err != nil {
			return err
		}
	}
	b.store.held.Add(-int64(n))
	b.tail = slices.Clone(b.tail[n:])
	return nil
}

func (b *blob) sync() error {
	if err := b.spill(len(b.tail)); err != nil {
		return err
	}
	return b.file.Sync()
}

// moveTo reopens the file, since Windows cannot rename an open one.
func (b *blob) moveTo(dir string) (err error) {
	path := filepath.Join(dir, b.name)
	if err = errors.Join(b.file.Close(), os.Rename(b.file.Name(), path)); err == nil {
		b.committed = true
		b.file, err = os.Open(path)
	}
	return err
}

func (b *blob) close() {
	if len(b.tail) > 0 {
		b.store.held.Add(-int64(len(b.tail)))
	}
	if b.file == nil {
		return
	}
	if _ = b.file.Close(); !b.committed {
		_ = os.Remove(b.file.Name()) // or else it goes with the temporary directory
	}
}

// Writer appends to a new file.
type Writer struct{ blob *blob }

func (w *Writer) Write(data []byte) (int, error) {
	b := w.blob
	b.tail, b.size = append(b.tail, data...), b.size+int64(len(data))
	held, limit := b.store.held.Add(int64(len(data))), memoryLimit
	if held > sharedMemoryLimit || b.file != nil {
		limit = blockSize
	}
	if len(b.tail) <= limit {
		return len(data), nil
	}
	return len(data), b.spill(len(b.tail) / blockSize * blockSize)
}

// File names what has been written, to which nothing more may be added.
func (w *Writer) File() *pb.File { return &pb.File{Name: w.blob.name, Size: uint64(w.blob.size)} }

// Reader reads a file, checking each block before it gives out any of it. It is for one goroutine.
type Reader struct {
	blob   *blob
	block  int64
	cached []byte // that block, if not empty
}

// Size is the number of bytes in the file.
func (r *Reader) Size() int64 { return r.blob.size }

// All reads the file from its start.
func (r *Reader) All() io.Reader { return io.NewSectionReader(r, 0, r.Size()) }

// ReadAt is io.ReaderAt's, but for concurrent use.
func (r *Reader) ReadAt(data []byte, offset int64) (n int, err error) {
	b := r.blob
	onDisk := b.size - int64(len(b.tail))
	for n < len(data) {
		at := offset + int64(n)
		switch {
		case at >= b.size:
			return n, io.EOF
		case at >= onDisk:
			n += copy(data[n:], b.tail[at-onDisk:])
		default:
			if err := r.load(at / blockSize); err != nil {
				return n, err
			}
			n += copy(data[n:], r.cached[at%blockSize:])
		}
	}
	return n, nil
}

func (r *Reader) load(block int64) error {
	if len(r.cached) > 0 && r.block == block {
		return nil
	}
	b, size := r.blob, min(blockSize, r.blob.size-block*blockSize)
	if r.cached == nil {
		r.cached = make([]byte, 0, min(blockSize, b.size)+sumSize)
	}
	r.block, r.cached = block, r.cached[:0]
	framed := r.cached[:size+sumSize]
	_, err := b.file.ReadAt(framed, block*(blockSize+sumSize))
	if errors.Is(err, io.EOF) || err == nil && binary.LittleEndian.Uint32(framed[size:]) != b.checksum(block, framed[:size]) {
		return fmt.Errorf("block %d of file %s fails its checksum: net %q %w", block, b.name, b.net, ErrDamaged)
	}
	if err == nil {
		r.cached = framed[:size]
	}
	return err
}
