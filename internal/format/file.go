package format

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// File is an output that takes the place of its target only when it is whole. What is not a regular file, such as a
// pipe or /dev/stdout, is written directly.
type File struct {
	buffer    *bufio.Writer
	file      *os.File
	target    string
	temporary string // "" if the target is written directly, or once it is replaced
}

// Create starts a file. A path that cannot be written gives a *Error.
func Create(path string) (*File, error) {
	f := &File{target: path}
	err := f.open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, source.Errorf(path, 0, "the folder %s does not exist; create it first", filepath.Dir(path))
	}
	if err != nil {
		f.Discard()
		return nil, source.Wrap(path, err)
	}
	f.buffer = bufio.NewWriterSize(f.file, 256<<10)
	return f, nil
}

// isStream also holds for a descriptor that the shell has pointed at a regular file.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/"))
}

func (f *File) open() (err error) {
	if f.target == "/dev/stdout" { // opening it anew would give a redirected file a second offset
		f.file = os.Stdout
		return nil
	}
	if isStream(f.target) {
		f.file, err = os.OpenFile(f.target, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	if linked, err := filepath.EvalSymlinks(f.target); err == nil {
		f.target = linked
	}
	temporary := filepath.Join(filepath.Dir(f.target), ".hopnet-"+rand.Text())
	if f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return err
	}
	f.temporary = temporary
	if old, err := os.Stat(f.target); err == nil {
		_ = f.file.Chmod(old.Mode().Perm()) // some file systems have no modes to keep
	}
	return nil
}

// Write buffers data. A failure is reported again by Commit.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.buffer.Write(data)
	return n, f.failure(err)
}

// Commit puts the file in its place.
func (f *File) Commit() error {
	defer f.Discard()
	if err := errors.Join(f.buffer.Flush(), f.close()); err != nil || f.temporary == "" {
		return f.failure(err)
	}
	return f.failure(os.Rename(f.temporary, f.target))
}

// Publish puts what has been written so far in its place, where it outlasts the process. Writing may go on.
func (f *File) Publish() (err error) {
	if f.temporary == "" {
		return f.failure(f.buffer.Flush())
	}
	if err := f.Commit(); err != nil { // Windows renames no file that is open
		return err
	}
	f.file, err = os.OpenFile(f.target, os.O_WRONLY|os.O_APPEND, 0)
	f.buffer.Reset(f.file)
	return f.failure(err)
}

// Discard drops what was written, and leaves any old file whole. It does nothing after Commit.
func (f *File) Discard() {
	_ = f.close() // its content is not wanted
	if f.temporary != "" {
		_ = os.Remove(f.temporary) // it is gone if Commit renamed it
		f.temporary = ""
	}
}

func (f *File) close() error {
	if f.file == os.Stdout {
		return nil
	}
	return f.file.Close()
}

// failure names the target, not the temporary file.
func (f *File) failure(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.target, err)
	}
	return nil
}
