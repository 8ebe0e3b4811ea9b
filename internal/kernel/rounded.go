package kernel

import "github.com/hopnet-project/hopnet/internal/random"

// The sums of these kernels are not exact. Each form rounds every product by itself and adds in one order, so all have
// the same bits.

// AddLogistic is dst[k] += heat * key.Logistic(places[k]), for a tile of places.
func AddLogistic(dst []float64, heat float64, key random.Key, places []uint32) {
	addLogistic(dst[:len(places):len(dst)], heat, key, places)
}

func addLogisticPortable(dst []float64, heat float64, key random.Key, places []uint32) {
	for k, place := range places {
		dst[k] += float64(heat * key.Logistic(uint64(place)))
	}
}

// AdaptGroup divides the length of a row in AdaptRow.
const AdaptGroup = 8

// AdaptRow sets row i of W = keep W + a b^T + b a^T, with a zero diagonal, and returns its product with x. A symmetric
// W stays so, bit for bit.
func AdaptRow(row []float64, i int, keep float64, a, b, x []float64) (product float64) {
	n := len(row)
	if n%AdaptGroup != 0 || min(len(a), len(b), len(x)) < n {
		panic("kernel: AdaptRow of lengths that do not fit")
	}
	var sums [AdaptGroup]float64
	for j := 0; j < n; j += callSteps {
		adaptRow(row[j:min(j+callSteps, n)], keep, a[i], b[i], a[j:], b[j:], x[j:], &sums)
	}
	product, row[i] = -float64(row[i]*x[i]), 0
	for _, sum := range sums {
		product += sum
	}
	return product
}

func adaptRowPortable(row []float64, keep, ai, bi float64, a, b, x []float64, sums *[AdaptGroup]float64) {
	a, b, x = a[:len(row)], b[:len(row)], x[:len(row)]
	for j, w := range row {
		w = float64(keep*w) + (float64(ai*b[j]) + float64(bi*a[j]))
		row[j] = w
		sums[j%AdaptGroup] += float64(w * x[j])
	}
}
