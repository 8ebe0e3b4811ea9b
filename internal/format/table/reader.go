// Package table reads text as rows of cells, however a person, a spreadsheet or a program wrote it.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	maxLineBytes = source.MaxNeurons + 1<<16 // the longest pattern as packed digits, with a name
	maxCells     = 1 << 24
	aheadRows    = 64
	aheadBytes   = 1 << 20
)

// Row is a line that is neither empty nor a comment.
type Row struct {
	Line      int
	Text      string
	Cells     []string // trimmed, without empty ones at the end
	separator byte     // ',', ';', '\t' or ' '
}

// Reader steps through the rows of a file.
type Reader struct {
	Row   // the current one; Next reuses its Cells
	Path  string
	Notes []string // the first comments above the first row

	scanner *bufio.Scanner
	lines   int
	started bool
	ahead   []Row
	marks   decimalMarks
	err     error
}

// NewReader reads UTF-8, or UTF-16 with a byte-order mark.
func NewReader(f *source.File) *Reader {
	scanner := bufio.NewScanner(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), maxLineBytes)
	scanner.Split(lineSplitter())
	return &Reader{Path: f.Path, scanner: scanner}
}

// lineSplitter ends lines at LF, CRLF or CR. It looks at each byte once, however many reads a long line takes.
func lineSplitter() bufio.SplitFunc {
	end := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		i := end
		for i < len(data) && (data[i] > '\r' || data[i] != '\n' && data[i] != '\r') {
			i++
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

// Next moves to the next row. After false, see Err.
func (r *Reader) Next() bool {
	if len(r.ahead) > 0 {
		r.Row, r.ahead = r.ahead[0], r.ahead[1:]
		return true
	}
	return r.scan(&r.Row)
}

// Ahead returns some of the rows that Next will give, enough to tell how the file is laid out.
func (r *Reader) Ahead() []Row {
	size := 0
	for _, row := range r.ahead {
		size += len(row.Text)
	}
	for len(r.ahead) < aheadRows && (size < aheadBytes || len(r.ahead) < 2) {
		var row Row
		if !r.scan(&row) {
			break
		}
		r.ahead, size = append(r.ahead, row), size+len(row.Text)
	}
	return slices.Clip(r.ahead)
}

func (r *Reader) scan(row *Row) bool {
	for r.err == nil && r.scanner.Scan() {
		r.lines++
		text := r.scanner.Text()
		cells, plain := splitPlain(row.Cells[:0], text)
		separator := byte(' ')
		if !plain {
			if strings.IndexByte(text, 0) >= 0 {
				r.err = source.Errorf(r.Path, 0, "this is neither text nor a format that is read here; save text as UTF-8")
				break
			}
			if note := strings.TrimSpace(text); isComment(note) {
				if !r.started && len(r.Notes) < aheadRows {
					r.Notes = append(r.Notes, strings.Clone(note[:min(len(note), 256)]))
				}
				continue
			}
			cells, separator = split(cells[:0], text)
		}
		if len(cells) > maxCells {
			r.err = source.Errorf(r.Path, r.lines, "the row has more than %d cells; save it as .npy", maxCells)
		} else if len(cells) > 0 {
			*row, r.started = Row{r.lines, text, cells, separator}, true
			return true
		}
	}
	return false
}

// sheetError is what a spreadsheet puts in a cell whose formula failed: a damaged value, not a comment.
var sheetError = regexp.MustCompile(`^#(N/A|NV\b|[A-Z/0]+[!?]|#+[,;\t])`)

func isComment(text string) bool {
	text = strings.TrimPrefix(text, `"`)
	return strings.HasPrefix(text, "%") || strings.HasPrefix(text, "//") ||
		strings.HasPrefix(text, "#") && !sheetError.MatchString(text)
}

// Err is why the rows ended early or, once all are read, a doubt about the file's decimal mark.
func (r *Reader) Err() error {
	switch err := r.scanner.Err(); {
	case r.err != nil:
		return r.err
	case errors.Is(err, bufio.ErrTooLong):
		return source.Errorf(r.Path, r.lines+1, "the line is longer than %d MiB; save it as .npy", maxLineBytes>>20)
	case err != nil:
		return source.Wrap(r.Path, err)
	}
	return r.marks.doubt(r.Path)
}

// Errorf returns a *source.Error about the current row. If the reading itself failed, which cuts a row short, that
// is the error.
func (r *Reader) Errorf(format string, args ...any) error {
	if r.err != nil || r.scanner.Err() != nil {
		return r.Err()
	}
	return source.Errorf(r.Path, r.Line, format, args...)
}

// Name checks a cell that is to be kept as text.
func (r *Reader) Name(cell string) (string, error) {
	if !utf8.ValidString(cell) {
		return "", r.Errorf("%.40q is not UTF-8; save the file as UTF-8", cell)
	}
	return strings.Clone(cell), nil
}

// Skip moves past count rows.
func (r *Reader) Skip(count int) {
	for range count {
		r.Next()
	}
}

// IsDelimited reports whether commas, semicolons or tabs part the cells, and not just spaces as in a sentence.
func (row Row) IsDelimited() bool { return row.separator != ' ' }
