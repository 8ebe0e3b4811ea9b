package instance

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// TSPFormats are the formats of ReadTSP.
var TSPFormats = []string{"tsplib", "coordinates", "matrix"}

// TSP is a travelling salesman problem, whose cities count from 0.
type TSP struct {
	Name        string
	Cities      int
	Coordinates [][2]float64 // x and y for plots, with longitude as x; nil if the file has none
	between     func(i, j int) float64
}

// Distance is the length of the way from city i to city j, by the file's own rule. It is 0 from a city to itself.
func (t *TSP) Distance(i, j int) float64 {
	if i == j {
		return 0
	}
	return t.between(i, j)
}

// ReadTSP reads TSPLIB, rows of coordinates, or a matrix of distances from each row to each column.
func ReadTSP(path, format string) (*TSP, error) {
	in, err := open(path, format, TSPFormats)
	if err != nil {
		return nil, err
	}
	defer in.file.Close()
	t := &TSP{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	if in.Reader != nil && (in.format == "tsplib" || in.format == "" && slices.ContainsFunc(in.Ahead(), isTsplibKey)) {
		err = t.readTsplib(in)
	} else {
		err = t.readTable(in)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *TSP) readTable(in *input) error {
	m, err := in.matrix()
	if err != nil {
		return err
	}
	if m.Values == nil {
		return in.file.Errorf("a sparse matrix leaves distances out; save all of them as CSV or .npy")
	}
	numbered := m.Columns == 3 && m.Counts(m.Rows, 3)
	points := m.Columns == 2 || numbered
	axes := len(m.Header) > 1 && table.OneOf(m.Header[len(m.Header)-1], "y")
	switch {
	case in.format == "matrix" || in.format == "" && !points:
		if m.MakeSquare() != nil {
			return in.file.Errorf("the table is %d by %d; give x and y in each row, or a square matrix of distances", m.Rows, m.Columns)
		}
		t.Cities, t.between = m.Rows, func(i, j int) float64 { return m.Values[i*m.Rows+j] }
		return nil
	case in.format == "" && !axes && mayBeDistances(m):
		return in.file.Errorf("this may be coordinates or distances; say which with --format coordinates or --format matrix")
	case !points && m.Columns != 3:
		return in.file.Errorf("the rows have %d numbers; give x and y, after the city's name or number if you like", m.Columns)
	}
	for row := range slices.Chunk(m.Values, m.Columns) {
		point := [2]float64(row[m.Columns-2:])
		if max(math.Abs(point[0]), math.Abs(point[1])) > maxCoordinate {
			return in.file.Errorf("a coordinate is above the limit of %g; scale them down", maxCoordinate)
		}
		t.Coordinates = append(t.Coordinates, point)
	}
	t.Cities, t.between = m.Rows, func(i, j int) float64 {
		a, b := t.Coordinates[i], t.Coordinates[j]
		return math.Hypot(a[0]-b[0], a[1]-b[1])
	}
	return nil
}

// mayBeDistances holds for a square table with one value all along its diagonal.
func mayBeDistances(m *matrix.Matrix) bool {
	for i := range min(m.Rows, m.Columns) {
		if m.Values[i*m.Columns+i] != m.Values[0] {
			return false
		}
	}
	return m.Rows == m.Columns
}

// WriteTour writes TSPLIB's .tour format. The cities of tour count from 0.
func WriteTour(w io.Writer, name string, tour []int) error {
	text := fmt.Appendf(nil, "NAME : %s\nTYPE : TOUR\nDIMENSION : %d\nTOUR_SECTION\n", strings.Join(strings.Fields(name), " "), len(tour))
	for _, city := range tour {
		text = fmt.Appendln(text, city+1)
	}
	_, err := w.Write(append(text, "-1\nEOF\n"...))
	return err
}
