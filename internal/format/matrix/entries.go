package matrix

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// Entry is one element of a sparse matrix, with indices from 0.
type Entry struct {
	Row, Column uint32
	Weight      float64
}

// Compare orders entries by row, then column.
func Compare(a, b Entry) int {
	return cmp.Compare(uint64(a.Row)<<32|uint64(a.Column), uint64(b.Row)<<32|uint64(b.Column))
}

// Sort returns the entries in the order of Compare, with repeats in the order given. Rows must be below rows.
func Sort(entries []Entry, rows int) []Entry {
	if slices.IsSortedFunc(entries, Compare) {
		return entries
	}
	// A counting sort into at most one bucket for each entry leaves little for comparisons to do.
	shift := max(0, bits.Len(uint(rows))-bits.Len(uint(len(entries))))
	next := make([]uint32, rows>>shift+2)
	for _, e := range entries {
		next[e.Row>>shift+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	sorted := make([]Entry, len(entries))
	for _, e := range entries {
		sorted[next[e.Row>>shift]] = e
		next[e.Row>>shift]++
	}
	start := uint32(0)
	for _, end := range next {
		slices.SortStableFunc(sorted[start:end], Compare)
		start = end
	}
	return sorted
}

// Merge sorts the entries of a file and adds up repeats. It may overwrite entries.
func Merge(path string, entries []Entry, rows int) ([]Entry, error) {
	sorted := Sort(entries, rows)
	merged := sorted[:0]
	for _, e := range sorted {
		if last := len(merged) - 1; last >= 0 && Compare(merged[last], e) == 0 {
			e.Weight += merged[last].Weight
			merged = merged[:last]
		}
		if math.IsInf(e.Weight, 0) {
			return nil, source.Errorf(path, 0, "the weights add up to more than a float64 holds; scale them down")
		}
		merged = append(merged, e)
	}
	return merged, nil
}

// Append adds an entry from the current row of r, within the limit on their number.
func Append(r *table.Reader, entries []Entry, e Entry) ([]Entry, error) {
	if len(entries) >= source.MaxValues {
		return nil, r.Errorf("the file is above the limit of %d entries", source.MaxValues)
	}
	if len(entries) == cap(entries) { // append grows a large slice by a quarter, which copies it four times as often
		entries = slices.Grow(entries, len(entries))
	}
	return append(entries, e), nil
}

// ParseEntry reads two or three cells of the current row: indices that count from first, and a weight, 1 if absent.
func ParseEntry(r *table.Reader, cells []string, first, rows, columns int) (Entry, error) {
	row, err := r.Integer(cells[0], "the first index", first, first+rows-1)
	if err != nil {
		return Entry{}, err
	}
	column, err := r.Integer(cells[1], "the second index", first, first+columns-1)
	e := Entry{uint32(row - first), uint32(column - first), 1}
	if err == nil && len(cells) > 2 {
		e.Weight, err = r.Number(cells[2])
	}
	return e, err
}

// CheckCount ends the reading of a file whose header, on some line, promised a number of things.
func CheckCount(r *table.Reader, line, promised, found int, things string) error {
	if err := r.Err(); err != nil || promised == found {
		return err
	}
	return source.Errorf(r.Path, line, "the header promises %d %s, but the file has %d; correct the header, or copy the file again", promised, things, found)
}
