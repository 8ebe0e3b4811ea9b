package instance

import "math"

// maxCoordinate keeps squared distances finite.
const maxCoordinate = 1e150

type point = [3]float64

func nearest(x float64) float64 { return math.Floor(x + 0.5) }

// squared rounds each product, so that no machine fuses it into the sum and rounds a distance another way.
func squared(a, b point) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return float64(x*x) + float64(y*y) + float64(z*z)
}

func gaps(a, b point) (x, y, z float64) {
	return math.Abs(a[0] - b[0]), math.Abs(a[1] - b[1]), math.Abs(a[2] - b[2])
}

// metrics has TSPLIB's EDGE_WEIGHT_TYPEs, less any _2D or _3D.
var metrics = map[string]func(a, b point) float64{
	"EUC":  func(a, b point) float64 { return nearest(math.Sqrt(squared(a, b))) },
	"CEIL": func(a, b point) float64 { return math.Ceil(math.Sqrt(squared(a, b))) },
	"ATT":  func(a, b point) float64 { return math.Ceil(math.Sqrt(squared(a, b) / 10)) },
	"MAN":  func(a, b point) float64 { x, y, z := gaps(a, b); return nearest(x + y + z) },
	"MAX":  func(a, b point) float64 { return nearest(max(gaps(a, b))) },
	"GEO":  geographic,
}

// radians reads DDD.MM, degrees and minutes, with TSPLIB's own pi.
func radians(x float64) float64 {
	degrees, minutes := math.Modf(x)
	return 3.141592 * (degrees + 5*minutes/3) / 180
}

// geographic is in kilometres, between points of latitude and longitude.
func geographic(a, b point) float64 {
	q1 := math.Cos(radians(a[1]) - radians(b[1]))
	q2, q3 := math.Cos(radians(a[0])-radians(b[0])), math.Cos(radians(a[0])+radians(b[0]))
	cosine := (float64((1+q1)*q2) - float64((1-q1)*q3)) / 2
	return math.Floor(float64(6378.388*math.Acos(max(-1, min(1, cosine)))) + 1)
}

// explicit indexes the values of an EDGE_WEIGHT_FORMAT, and says how many it has. A triangle by columns is the other
// one by rows.
func explicit(layout string, n int) (index func(i, j int) int, count int) {
	upperRows := func(side int) func(i, j int) int {
		return func(i, j int) int { i, j = min(i, j), max(i, j); return i*side - i*(i-1)/2 + j - i - (n - side) }
	}
	lowerRows := func(side int) func(i, j int) int {
		return func(i, j int) int { row := max(i, j) - (n - side); return row*(row+1)/2 + min(i, j) }
	}
	switch layout {
	case "FULL_MATRIX":
		return func(i, j int) int { return i*n + j }, n * n
	case "UPPER_ROW", "LOWER_COL":
		return upperRows(n - 1), n * (n - 1) / 2
	case "LOWER_ROW", "UPPER_COL":
		return lowerRows(n - 1), n * (n - 1) / 2
	case "UPPER_DIAG_ROW", "LOWER_DIAG_COL":
		return upperRows(n), n * (n + 1) / 2
	case "LOWER_DIAG_ROW", "UPPER_DIAG_COL":
		return lowerRows(n), n * (n + 1) / 2
	}
	return nil, 0
}
