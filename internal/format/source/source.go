// Package source opens the files that users name: on disk, on standard input or in a pipe, gzipped or in an .npz.
package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/raw"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"
	// MaxNeurons bounds the length of a pattern and the side of a matrix.
	MaxNeurons = 1 << 28
	// MaxValues bounds the numbers, edges or terms of a file that is held in memory.
	MaxValues = 1 << 28
	// MaxHeld bounds the bytes of a file that is held in memory.
	MaxHeld = 1 << 31
)

// Source is a file that can be read many times. One that the system gives only once, such as a pipe, is held in memory.
type Source struct {
	Path  string
	stdin io.Reader
	held  *bytes.Reader
	err   error // of the one attempt to hold the file
}

// New opens nothing yet. A nil stdin stands for the process's own. "x.npz:name" is one array of an archive.
func New(path string, stdin io.Reader) *Source {
	if stdin == nil {
		stdin = os.Stdin
	}
	return &Source{Path: path, stdin: stdin}
}

// File is one reading of a Source, unpacked.
type File struct {
	*bufio.Reader
	Path string
	Size int // bytes; 0 if the file is packed, since then only reading it tells
	disk *os.File
}

// Open starts a reading.
func (s *Source) Open() (*File, error) {
	path, member := s.Path, ""
	if archive, name, found := strings.CutLast(path, ":"); found && strings.EqualFold(filepath.Ext(archive), ".npz") {
		path, member = archive, name
	}
	f := &File{Path: s.Path}
	content, err := s.content(path, f)
	if err == nil {
		err = f.unpack(content, member)
	}
	if err != nil {
		f.Close()
		return nil, Wrap(s.Path, err)
	}
	return f, nil
}

func (s *Source) content(path string, f *File) (*io.SectionReader, error) {
	if s.held == nil && s.err == nil {
		stream := s.stdin
		if path != Stdin {
			var err error
			if f.disk, err = os.Open(path); err != nil {
				return nil, err
			}
			info, err := f.disk.Stat()
			switch {
			case err != nil:
				return nil, err
			case info.IsDir():
				return nil, f.Errorf("this is a folder; name a file in it")
			case info.Mode().IsRegular():
				return io.NewSectionReader(f.disk, 0, info.Size()), nil
			}
			stream = f.disk
		}
		var data []byte
		if data, s.err = io.ReadAll(io.LimitReader(stream, MaxHeld+1)); len(data) > MaxHeld {
			s.err = f.Errorf("a stream is read up to %d GiB; save it as a file", MaxHeld>>30)
		}
		s.held = bytes.NewReader(data)
	}
	return io.NewSectionReader(s.held, 0, s.held.Size()), s.err
}

func (f *File) unpack(content *io.SectionReader, member string) error {
	const buffer = 64 << 10
	f.Reader = bufio.NewReaderSize(content, int(min(content.Size()+1, buffer)))
	var inner io.Reader
	var err error
	switch {
	case f.StartsWith("\x1f\x8b"):
		inner, err = gzip.NewReader(f.Reader)
	case f.StartsWith("PK\x03\x04"):
		inner, err = f.openMember(content, member)
	default:
		f.Size = int(content.Size())
		return nil
	}
	f.Reader = bufio.NewReaderSize(inner, buffer)
	return err
}

func (f *File) openMember(content *io.SectionReader, member string) (io.Reader, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range archive.File {
		if name, ok := strings.CutSuffix(entry.Name, ".npy"); ok {
			if name == member || member == "" && len(archive.File) == 1 {
				return entry.Open()
			}
			names = append(names, name)
		}
	}
	switch {
	case len(names) == 0:
		return nil, f.Errorf("this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive")
	case slices.Contains(names, "format") && slices.Contains(names, "shape"):
		return nil, f.Errorf("this is a SciPy sparse matrix; save it as Matrix Market with scipy.io.mmwrite")
	}
	return nil, f.Errorf("the archive holds the arrays %.200s; choose one, as in %.200s:%.40s",
		strings.Join(names, ", "), strings.TrimSuffix(f.Path, ":"+member), names[0])
}

// Head returns the next bytes, enough to tell the format, without consuming them.
func (f *File) Head() []byte {
	head, _ := f.Peek(4096) // a short file gives what it has, and a failure comes again on the next read
	return head
}

// StartsWith reports whether magic comes next.
func (f *File) StartsWith(magic string) bool { return bytes.HasPrefix(f.Head(), []byte(magic)) }

// Errorf returns an *Error about the file as a whole.
func (f *File) Errorf(format string, args ...any) error { return Errorf(f.Path, 0, format, args...) }

// Close ends the reading.
func (f *File) Close() {
	if f.disk != nil {
		_ = f.disk.Close() // nothing was written
	}
}

// ReadUpTo reads to the end of the file, or stops after limit bytes. Memory follows what the file has, never what a
// header promises.
func (f *File) ReadUpTo(limit int) ([]byte, error) {
	data := bytes.NewBuffer(raw.Make[byte](min(f.Size, limit) + bytes.MinRead)[:0])
	_, err := data.ReadFrom(io.LimitReader(f, int64(limit)))
	return data.Bytes(), Wrap(f.Path, err)
}
