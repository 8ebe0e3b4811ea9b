package instance

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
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
	promised, line, err := in.cityCount()
	if err != nil {
		return err
	}
	m, err := in.matrix()
	if err != nil {
		return err
	}
	axis := func(name string) int {
		return slices.IndexFunc(m.Header, func(heading string) bool { return table.OneOf(heading, name) })
	}
	x, y, z := axis("x"), axis("y"), axis("z")
	axes := x >= 0 && y >= 0 && !slices.Equal(m.Header, m.Labels)
	points := m.Values != nil && (axes || m.Columns == 2 || m.Columns == 3 && m.Counts(m.Rows, 3))
	named := m.Header != nil && slices.Equal(m.Header, m.Labels)
	switch {
	case m.Values == nil:
		return in.file.Errorf("a sparse matrix leaves distances out; save all of them as CSV or .npy")
	case in.format == "" && !axes && !named && m.Rows == m.Columns && (m.Rows == 2 || m.Rows == 3) && points == mayBeDistances(m):
		return in.file.Errorf("this may be coordinates or distances; say which with --format coordinates or --format matrix")
	case in.format == "matrix" || in.format == "" && (named || !points):
		if m.MakeSquare() != nil {
			return in.file.Errorf("the table is %d by %d; head the coordinates x and y, or give a square matrix of distances", m.Rows, m.Columns)
		}
		t.Cities, t.between = m.Rows, func(i, j int) float64 { return m.Values[i*m.Rows+j] }
	case axes:
		err = t.takePoints(m, x, y, z)
	case m.Columns == 2 || m.Columns == 3:
		err = t.takePoints(m, m.Columns-2, m.Columns-1, -1)
	default:
		return in.file.Errorf("the rows have %d numbers; give x and y, after the city's name or number if you like", m.Columns)
	}
	if err == nil && line > 0 {
		err = matrix.CheckCount(in.Reader, line, promised, t.Cities, "cities")
	}
	return err
}

// cityCount reads the number of cities, if it stands alone above the rows. The line is 0 if it does not.
func (in *input) cityCount() (count, line int, err error) {
	if in.Reader == nil || matrix.IsMarket(in.Reader) {
		return 0, 0, nil
	}
	if rows := in.Ahead(); len(rows) < 2 || len(rows[0].Cells) > 1 || len(rows[1].Cells) == 1 || strings.Trim(rows[0].Cells[0], "0123456789") != "" {
		return 0, 0, nil
	}
	in.Next()
	count, err = in.Integer(in.Cells[0], "the number of cities", 1, maxCities)
	return count, in.Line, err
}

// takePoints finds the coordinates in the columns x, y and, unless it is negative, z.
func (t *TSP) takePoints(m *matrix.Matrix, x, y, z int) error {
	for row := range slices.Chunk(m.Values, m.Columns) {
		if max(math.Abs(row[x]), math.Abs(row[y])) > maxCoordinate || z >= 0 && math.Abs(row[z]) > maxCoordinate {
			return source.Errorf(m.Path, 0, "a coordinate is above the limit of %g; scale them down", maxCoordinate)
		}
		t.Coordinates = append(t.Coordinates, [2]float64{row[x], row[y]})
	}
	t.Cities, t.between = m.Rows, func(i, j int) float64 {
		a, b := m.Values[i*m.Columns:], m.Values[j*m.Columns:]
		distance := math.Hypot(a[x]-b[x], a[y]-b[y])
		if z >= 0 {
			distance = math.Hypot(distance, a[z]-b[z])
		}
		return distance
	}
	return nil
}

// mayBeDistances holds for a square table with one value all along its diagonal, unless it is two cities with a way of
// length 0 between them.
func mayBeDistances(m *matrix.Matrix) bool {
	for i := range m.Rows {
		if m.Values[i*m.Columns+i] != m.Values[0] {
			return false
		}
	}
	return m.Rows != 2 || min(m.Values[1], m.Values[2]) > 0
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
