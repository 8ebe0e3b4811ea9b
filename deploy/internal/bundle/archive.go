package bundle

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"
)

// modified is the time of every member, so that archives are reproducible. Zip knows none before 1980.
var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// under returns the files as they are named inside a directory.
func under(dir string, files []File) []File {
	moved := make([]File, len(files))
	for i, file := range files {
		moved[i] = File{path.Join(dir, file.Name), file.Mode, file.Data}
	}
	return moved
}

// WriteTar writes the files, each after the directories that lead to it. All belong to root.
func WriteTar(w io.Writer, files []File) error {
	archive := tar.NewWriter(w)
	written := map[string]bool{}
	for _, file := range files {
		for i, c := range file.Name {
			if dir := file.Name[:i+1]; c == '/' && !written[dir] {
				written[dir] = true
				if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755, ModTime: modified}); err != nil {
					return err
				}
			}
		}
		header := &tar.Header{Name: file.Name, Mode: int64(file.Mode), Size: int64(len(file.Data)), ModTime: modified}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(file.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// WriteZip writes the files, compressed.
func WriteZip(w io.Writer, files []File) error {
	archive := zip.NewWriter(w)
	for _, file := range files {
		header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: modified}
		header.SetMode(file.Mode)
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(file.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Save writes a file and any directories that lead to it, and prints its absolute path.
func Save(stdout io.Writer, name string, data []byte) error {
	name, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(name, data, 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, name)
	return err
}
