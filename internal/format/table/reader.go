// Package table reads text as rows of cells, however a person, a spreadsheet or a program wrote it.
package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	maxCells   = 1 << 24
	aheadRows  = 64
	aheadBytes = 1 << 20
)

// Row is a line that is neither empty nor a comment.
type Row struct {
	Line      int
	Text      string
	Cells     []string // trimmed, without empty ones at the end
	separator byte     // ' ' for any white space
}

// Reader steps through the rows of a file.
type Reader struct {
	Row   // the current one; Next reuses its Cells
	Path  string
	Size  int      // as in source.File
	Notes []string // the first comments above the first row

	records records
	splitter
	started bool
	ahead   []Row
	marks   decimalMarks
}

// NewReader reads the first rows, to learn the file's separator.
func NewReader(f *source.File) *Reader {
	r := &Reader{Path: f.Path, Size: f.Size, records: records{Lines: NewLines(f.Path, f)}}
	r.Ahead()
	r.learn(r.ahead)
	return r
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
	for {
		text, ok := r.records.nextRecord()
		switch note := strings.TrimSpace(text); {
		case !ok:
			return false
		case note == "":
		case isComment(note):
			if !r.started && len(r.Notes) < aheadRows {
				r.Notes = append(r.Notes, strings.Clone(note[:min(len(note), 256)]))
			}
		case !r.started && r.declare(note):
		case isTooWide(text):
			r.records.fail("the row has more than %d cells; save it as .npy", maxCells)
			return false
		default:
			if cells, separator := r.split(row.Cells[:0], text); len(cells) > 0 {
				*row, r.started = Row{r.records.Count, text, cells, separator}, true
				r.records.Used()
				return true
			}
		}
	}
}

func isTooWide(text string) bool {
	return len(text) > maxCells && slices.ContainsFunc([]string{",", ";", "|", "\t", " "}, func(separator string) bool {
		return strings.Count(text, separator) >= maxCells
	})
}

// sheetError is what a spreadsheet puts in a cell whose formula failed: a damaged value, not a comment.
var sheetError = regexp.MustCompile(`^#(N/A|NV\b|[A-Z/0]+[!?]|#+[,;\t])`)

func isComment(text string) bool {
	text = strings.TrimPrefix(text, `"`)
	return strings.HasPrefix(text, "%") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "```") ||
		strings.HasPrefix(text, "#") && !sheetError.MatchString(text)
}

// Err is why the rows ended early or, once all are read, a doubt about the file's decimal mark.
func (r *Reader) Err() error {
	if err := r.records.Err(); err != nil {
		return err
	}
	return r.marks.doubt(r.Path)
}

// Errorf returns a *source.Error about the current row. If the reading itself failed, which cuts a row short, that
// is the error.
func (r *Reader) Errorf(format string, args ...any) error {
	if err := r.records.Err(); err != nil {
		return err
	}
	return source.Errorf(r.Path, r.Line, format, args...)
}

// Name checks a cell that is to be kept as text, and composes its accents, which some systems store apart.
func (r *Reader) Name(cell string) (string, error) {
	if !utf8.ValidString(cell) {
		return "", r.Errorf("%.40q is not UTF-8; save the file as UTF-8", cell)
	}
	return strings.Clone(norm.NFC.String(cell)), nil
}

// Skip moves past count rows.
func (r *Reader) Skip(count int) {
	for range count {
		r.Next()
	}
}

// IsDelimited reports whether commas, semicolons or tabs part the cells, and not just spaces as in a sentence.
func (row Row) IsDelimited() bool { return row.separator != ' ' }
