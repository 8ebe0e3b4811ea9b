package instance

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// Kind says what values a model's variables take.
type Kind string

// Variables are 0 or 1 in a QUBO, and -1 or +1 in an Ising model.
const (
	QUBO  Kind = "qubo"
	Ising Kind = "ising"
)

// QuadraticFormats are the formats of ReadQuadratic.
var QuadraticFormats = []string{"biqmac", "orlib", "qbsolv", "dimod", "gset", "matrix"}

var conventions = map[string]string{
	"biqmac": "Biq Mac: variables count from 1, an entry off the diagonal counts twice, and the format is for minimising.",
	"orlib":  "OR-Library: variables count from 1, an entry off the diagonal counts twice, and the format is for maximising.",
	"qbsolv": "qbsolv: variables count from 0, each entry counts once, and the format is for minimising.",
	"dimod":  "dimod: variables count from 0, each entry counts once, and the format is for minimising.",
	"gset":   "G-set: variables count from 1, each entry counts once, and the format is for minimising.",
	"matrix": "Matrix: the diagonal holds the linear terms, both triangles count, and the format is for minimising.",
}

// Quadratic has the value sum of Linear[i] x[i], plus the sum of Weight x[Row] x[Column] over Pairs. None of the
// formats has a constant term.
type Quadratic struct {
	Variables  int
	Linear     []float64
	Pairs      []Pair // already doubled where the format counts twice
	Maximize   bool   // by the format's convention
	Problems   int    // in the file
	Convention string // a sentence on how the file was read
}

// ReadQuadratic reads a model. Problems count from 1, as in OR-Library's names; 0 stands for a file's only one.
func ReadQuadratic(path, format string, kind Kind, problem int) (*Quadratic, error) {
	in, err := open(path, format, QuadraticFormats)
	if err != nil {
		return nil, err
	}
	defer in.file.Close()
	if format, err = in.quadraticFormat(kind); err != nil {
		return nil, err
	}
	q := &Quadratic{Problems: 1, Convention: conventions[format], Maximize: format == "orlib"}
	entries, err := q.readEntries(in, format, problem)
	if err == nil && (problem < 0 || problem > q.Problems || problem == 0 && q.Problems > 1) {
		err = in.file.Errorf("choose a problem from 1 to %d with --problem", q.Problems)
	}
	if err == nil {
		err = in.checkUsed(q.Variables, len(entries))
	}
	if err == nil && (format == "biqmac" || format == "orlib") {
		entries, err = in.once(entries, q.Variables)
		for i, e := range entries {
			if e.Row != e.Column {
				entries[i].Weight *= 2
			}
		}
	}
	if err == nil {
		entries, err = matrix.Merge(path, upper(entries), q.Variables)
	}
	if err != nil {
		return nil, err
	}
	q.Linear, q.Pairs = make([]float64, q.Variables), entries[:0]
	for _, e := range entries {
		if e.Row == e.Column {
			q.Linear[e.Row] = e.Weight
		} else {
			q.Pairs = append(q.Pairs, e)
		}
	}
	return q, nil
}

var vartype = regexp.MustCompile(`(?i)vartype\s*[=:]\s*(spin|binary)`)

func (in *input) quadraticFormat(kind Kind) (string, error) {
	if in.Reader == nil {
		return "matrix", nil
	}
	declared := vartype.FindStringSubmatch(strings.Join(in.Notes, "\n"))
	if declared != nil && strings.EqualFold(declared[1], "spin") != (kind == Ising) {
		return "", in.file.Errorf("the file declares %s variables; solve SPIN as ising, and BINARY as qubo", declared[1])
	}
	widths, rows := in.widths(), in.Ahead()
	_, headed := findTerms(rows)
	switch {
	case in.format != "":
		return in.format, nil
	case declared != nil:
		return "dimod", nil
	case in.hasKeywords():
		return "qbsolv", nil
	case table.OneOf(filepath.Ext(strings.TrimSuffix(in.Path, ".gz")), ".sparse"):
		return "biqmac", nil
	case headed:
		return "dimod", nil
	case in.hasCorner():
		return "matrix", nil
	case len(widths) > 1 && widths[0] == 1 && widths[1] == 2:
		return "orlib", nil
	case len(widths) > 0 && widths[0] == 2 && (len(widths) == 1 || widths[1] == 3):
		return "", in.file.Errorf("formats that start with \"n m\" differ; choose --format biqmac (pairs count twice), orlib (twice, maximised) or gset (once)")
	case len(widths) == 0 || widths[0] != 3:
		return "matrix", nil
	case len(rows[0].Cells) == 3 && table.OneOf(rows[0].Cells[2], biasHeadings...):
		return "dimod", nil
	case len(widths) != 3 && (len(rows) != 4 || !rows[0].IsDelimited() || !slices.Equal(rows[0].Cells, []string{"0", "1", "2"})): // pandas' header
		return "dimod", nil
	case slices.ContainsFunc(rows[len(rows)-3:], func(row table.Row) bool {
		return strings.Trim(strings.Join(row.Cells[:min(2, len(row.Cells))], ""), "0123456789") != ""
	}):
		return "matrix", nil
	}
	return "", in.file.Errorf("this may be terms or a 3 by 3 matrix; say which with --format dimod or --format matrix")
}

func (q *Quadratic) readEntries(in *input, format string, problem int) (entries []Pair, err error) {
	switch format {
	case "matrix":
		m, err := in.squareMatrix()
		if err != nil {
			return nil, err
		}
		q.Variables = m.Rows
		return m.NonZero(), nil
	case "qbsolv":
		return q.readQbsolv(in)
	case "dimod":
		return q.readDimod(in)
	}
	in.SkipTitles()
	if rows := in.Ahead(); format == "orlib" && len(rows) > 0 && len(rows[0].Cells) == 1 && in.Next() {
		q.Problems, err = in.Integer(in.Cells[0], "the number of problems", 1, source.MaxValues)
	}
	for k := 1; err == nil && k <= q.Problems; k++ {
		var n int
		var listed []Pair
		if n, listed, err = in.counted(3, k == q.Problems); k == max(problem, 1) {
			q.Variables, entries = n, listed
		}
	}
	return entries, err
}

func (q *Quadratic) readQbsolv(in *input) (entries []Pair, err error) {
	if !in.nextWords() || len(in.Cells) != 6 || !table.OneOf(in.Cells[1], "qubo") {
		return nil, in.Errorf("expected \"p qubo TOPOLOGY VARIABLES DIAGONALS COUPLERS\"")
	}
	line, promised := in.Line, 0
	q.Variables, promised, err = in.sizes(in.Cells[3:])
	for err == nil && in.nextWords() {
		entries, err = in.appendEntry(entries, in.Cells, 3, 0, q.Variables)
	}
	if err != nil {
		return nil, err
	}
	return entries, matrix.CheckCount(in.Reader, line, promised, len(entries), "entries")
}
