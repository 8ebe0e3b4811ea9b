package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	maxLineBytes = 64 << 20
	maxIdleLines = 1 << 20 // without data, one after another
)

var errNotText = errors.New("this is neither text nor a format that is read here; save it as PNG, .npy or UTF-8 text")

// Lines steps through the lines of UTF-8, or of UTF-16 with a byte-order mark.
type Lines struct {
	Count   int // of the lines so far
	path    string
	scanner *bufio.Scanner
	idle    int
	err     error
}

// NewLines reads text that comes from path.
func NewLines(path string, text io.Reader) *Lines {
	scanner := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLineBytes)
	scanner.Split(lineSplitter())
	return &Lines{path: path, scanner: scanner}
}

// lineSplitter ends lines at LF, CRLF or CR. It looks at each byte once, however many reads a long line takes.
func lineSplitter() bufio.SplitFunc {
	end := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		i := end
		for ; i < len(data) && (data[i] > '\r' || data[i] != '\n' && data[i] != '\r'); i++ {
			if data[i] == 0 {
				return 0, nil, errNotText
			}
		}
		if end = i; len(data) == 0 || !atEOF && (i == len(data) || i == len(data)-1 && data[i] == '\r') {
			return 0, nil, nil
		}
		end = 0
		if bytes.HasPrefix(data[i:], []byte("\r\n")) {
			return i + 2, data[:i], nil
		}
		return min(i+1, len(data)), data[:i], nil
	}
}

// Next returns the next line. After false, see Err.
func (l *Lines) Next() (string, bool) {
	if l.idle++; l.idle > maxIdleLines {
		l.fail("more than %d lines in a row hold no data; remove them", maxIdleLines)
	}
	if l.err != nil || l.scanner.Err() != nil || !l.scanner.Scan() {
		return "", false
	}
	l.Count++
	return l.scanner.Text(), true
}

// Used says that the last line held data. A compressed file cannot keep a reader busy with lines that hold none.
func (l *Lines) Used() { l.idle = 0 }

// Err is why the lines ended early.
func (l *Lines) Err() error {
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return source.Errorf(l.path, l.Count+1, "the line is longer than %d MiB; save it as .npy", maxLineBytes>>20)
	case err != nil:
		return source.Wrap(l.path, err)
	}
	return l.err
}

// fail ends the lines with a fault in the last one.
func (l *Lines) fail(format string, args ...any) {
	if l.err == nil {
		l.err = source.Errorf(l.path, l.Count, format, args...)
	}
}
