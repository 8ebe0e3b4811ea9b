package criteria

import (
	"runtime"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
)

// Dense is every weight into the own neurons: element j*count+i is from neuron j into own neuron i.
type Dense[W kernel.Weight] []W

func (d Dense[W]) multiply(at place, own, x []float64)         { d.combine(at, own, x, false) }
func (d Dense[W]) multiplyAbsolute(at place, own, x []float64) { d.combine(at, own, x, true) }

func (d Dense[W]) combine(at place, own, x []float64, absolute bool) {
	const weightsInTurn = 1 << 25
	clear(own)
	all, width := kernel.NewMatrix(d, at.count), stripWidth(at.count, at.neurons)
	for j, height := 0, max(weightsInTurn/at.count, 64)&^7; j < at.neurons; j += height {
		at.Parallel((at.count+width-1)/width, func(strip int) {
			from, to := strip*width, min((strip+1)*width, at.count)
			kernel.Combine(own[from:to], x[j:], all.Part(j, min(height, at.neurons-j), from, to-from), absolute)
		})
		at.Pause()
	}
}

// stripWidth cuts own neurons into equally many strips for each processor. Wide strips are read the fastest, while
// their sums fit the first-level cache. A strip's sums fill whole cache lines.
func stripWidth(count, neurons int) int {
	const narrowest, widest, fewestWeights = 128, 4096, 1 << 16
	side := runtime.GOMAXPROCS(0)
	strips := (count + side*widest - 1) / (side * widest) * side
	strips = max(min(strips, count/narrowest, count*neurons/fewestWeights), 1)
	return ((count+strips-1)/strips + 7) &^ 7
}

// transposed sends each peer the weights from its neurons, a band of them at a time and without copying.
func (d Dense[W]) transposed(at place) matrix {
	t, most := Dense[W](raw.Make[W](len(d))), 0
	for p := range at.Parts {
		most = max(most, int(at.bounds[p+1]-at.bounds[p]))
	}
	for top := 0; top < most; top += layout.Band {
		data := make([][]byte, at.Parts)
		for p := range data {
			from, end := int(at.bounds[p])+top, int(at.bounds[p+1])
			data[p] = raw.Bytes(d[min(from, end)*at.count : min(from+layout.Band, end)*at.count])
		}
		for p, delta := range at.Exchange(data, nil) {
			first, count := int(at.bounds[p]), int(at.bounds[p+1]-at.bounds[p])
			if band := raw.As[W](delta.Data); len(band) > 0 {
				all := kernel.NewMatrix(band, count)
				at.inPieces(count, 16*all.Rows, func(from, to int) { // a column lands on memory that is not yet mapped
					transpose(t[(first+from)*at.count+top:], at.count, all.Part(0, all.Rows, from, to-from))
				})
			}
		}
		at.Pause()
	}
	return t
}

// transpose writes each column of a band as a row of dst.
func transpose[W kernel.Weight](dst []W, stride int, band kernel.Matrix[W]) {
	for column := range band.Columns {
		to := dst[column*stride:][:band.Rows]
		for row := range to {
			to[row] = band.Data[row*band.Stride+column]
		}
	}
}

func (d Dense[W]) pair(at place, transposed matrix, unit float64, rows []census) {
	const width = 512 // rows whose censuses stay in the first-level cache
	t := transposed.(Dense[W])
	at.inPieces((at.count+width-1)/width, width*at.neurons, func(from, to int) {
		first := from * width
		rows := rows[first:min(to*width, at.count)]
		for j := range at.neurons {
			weights, mirrored := d[j*at.count+first:][:len(rows)], t[j*at.count+first:][:len(rows)]
			for k := range rows {
				rows[k].add(float64(unit*float64(weights[k])), float64(unit*float64(mirrored[k])), at.first+first+k == j)
			}
		}
	})
}

func (d Dense[W]) readers(at place) func(j int, visit func(i int)) {
	return func(j int, visit func(i int)) {
		for i, weight := range d[j*at.count:][:at.count] {
			if weight != 0 {
				visit(i)
			}
		}
	}
}
