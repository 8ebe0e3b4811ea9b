package instance

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

const maxCities = 1 << 24

// keyOf reads "KEY : value", with or without the colon. The key is in upper case.
func keyOf(row table.Row) (key, value string) {
	text := strings.TrimSpace(row.Text)
	end := strings.IndexAny(text+":", ": \t")
	return strings.ToUpper(text[:end]), strings.Trim(text[end:], ": \t")
}

func isTsplibKey(row table.Row) bool {
	key, _ := keyOf(row)
	return key == "DIMENSION" || key == "EDGE_WEIGHT_TYPE" || strings.HasSuffix(key, "_SECTION")
}

func endsSection(row table.Row) bool {
	key, _ := keyOf(row)
	return key == "EOF" || isTsplibKey(row) || strings.Contains(row.Text, ":")
}

// tsplib is a TSPLIB file in the reading.
type tsplib struct {
	*input
	*TSP
	metric, layout string
	nodes, display []point
}

func (t *TSP) readTsplib(in *input) error {
	f := tsplib{input: in, TSP: t}
	for in.Next() {
		key, value := keyOf(in.Row)
		if key == "EOF" {
			break
		}
		if err := f.readKey(key, value); err != nil {
			return err
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	if metric := metrics[strings.TrimSuffix(strings.TrimSuffix(f.metric, "_2D"), "_3D")]; metric != nil && f.nodes != nil {
		t.between = func(i, j int) float64 { return metric(f.nodes[i], f.nodes[j]) }
	} else if metric == nil && f.metric != "EXPLICIT" && t.between == nil {
		return in.file.Errorf("EDGE_WEIGHT_TYPE is %.40q; it must be EXPLICIT, EUC_2D, EUC_3D, MAN_2D, MAN_3D, MAX_2D, MAX_3D, CEIL_2D, ATT or GEO", f.metric)
	}
	if t.between == nil {
		return in.file.Errorf("the NODE_COORD_SECTION or EDGE_WEIGHT_SECTION that %s needs is missing", f.metric)
	}
	shown, x := f.display, 0
	if shown == nil {
		if shown = f.nodes; f.metric == "GEO" {
			x = 1
		}
	}
	for _, p := range shown {
		t.Coordinates = append(t.Coordinates, [2]float64{p[x], p[1-x]})
	}
	return nil
}

func (f *tsplib) readKey(key, value string) (err error) {
	word, _, _ := strings.Cut(strings.ToUpper(value), " ")
	switch {
	case key == "NAME":
		f.Name = cmp.Or(strings.ToValidUTF8(value, "\ufffd"), f.Name)
	case key == "TYPE" && word != "TSP" && word != "ATSP":
		return f.Errorf("TYPE is %.40q; only TSP and ATSP are read", value)
	case key == "DIMENSION" && f.Cities != 0:
		return f.Errorf("DIMENSION is given twice; keep one problem in each file")
	case key == "DIMENSION":
		f.Cities, err = f.Integer(word, key, 1, maxCities)
	case key == "EDGE_WEIGHT_TYPE":
		f.metric = word
	case key == "EDGE_WEIGHT_FORMAT":
		f.layout = word
	case !strings.HasSuffix(key, "_SECTION"):
	case f.Cities == 0:
		return f.Errorf("DIMENSION must come before the data")
	case key == "NODE_COORD_SECTION" && strings.HasSuffix(f.metric, "_3D"):
		f.nodes, err = f.readPoints(3)
	case key == "NODE_COORD_SECTION":
		f.nodes, err = f.readPoints(2)
	case key == "DISPLAY_DATA_SECTION":
		f.display, err = f.readPoints(2)
	case key == "EDGE_WEIGHT_SECTION":
		return f.readDistances()
	default:
		return f.Errorf("%.40s is not supported; remove it to solve the plain problem", key)
	}
	return err
}

func (f *tsplib) readSection(count int) ([]float64, error) {
	line := f.Line
	values, err := f.Numbers(count, endsSection)
	if err == nil && len(values) != count {
		err = matrix.CheckCount(f.Reader, line, count, len(values), "numbers in this section")
	}
	return values, err
}

func (f *tsplib) readPoints(axes int) ([]point, error) {
	line := f.Line
	values, err := f.readSection(f.Cities * (axes + 1))
	if err != nil {
		return nil, err
	}
	first := 1.0
	if values[0] == 0 {
		first = 0
	}
	points, given := make([]point, f.Cities), make([]bool, f.Cities)
	for row := range slices.Chunk(values, axes+1) {
		city := row[0] - first
		if city != math.Trunc(city) || city < 0 || city >= float64(f.Cities) || given[int(city)] {
			return nil, source.Errorf(f.Path, line, "city %v is repeated or out of range; number the cities from 1 to %d", row[0], f.Cities)
		}
		if max(slices.Max(row), -slices.Min(row)) > maxCoordinate {
			return nil, source.Errorf(f.Path, line, "city %v has a coordinate above the limit of %g", row[0], maxCoordinate)
		}
		given[int(city)] = true
		copy(points[int(city)][:], row[1:])
	}
	return points, nil
}

func (f *tsplib) readDistances() error {
	index, count := explicit(f.layout, f.Cities)
	if index == nil {
		return f.Errorf("EDGE_WEIGHT_FORMAT is %.40q; it must name a layout, such as FULL_MATRIX or UPPER_ROW", f.layout)
	}
	if count > source.MaxValues {
		return f.Errorf("the matrix is above the limit of %d values", source.MaxValues)
	}
	values, err := f.readSection(count)
	f.between = func(i, j int) float64 { return values[index(i, j)] }
	return err
}
