package euler

import "github.com/hopnet-project/hopnet/internal/kernel"

// legs is the weights of a tour's length: the own lines of -weight d, and unless d is symmetric those of its transpose.
type legs struct {
	weights kernel.Matrix[float32]
	zeros   []float32 // one for each line
}

func newLegs(d kernel.Matrix[float32], weight float32, first, count int) *legs {
	lines, width := d.Rows, d.Rows
	for x := range lines {
		for y, distance := range d.Row(x)[:x] {
			if distance != d.Row(y)[x] {
				width = 2 * lines
			}
		}
	}
	l := &legs{weights: newLanes(count, width), zeros: make([]float32, lines)}
	for k := range count {
		row := l.weights.Row(k)
		for y, distance := range d.Row(first + k) {
			if row[y] = -weight * distance; width > lines {
				row[lines+y] = -weight * d.Row(y)[first+k]
			}
		}
	}
	return l
}

// add adds to the own lines' fields those from the stops before and after. It overwrites neighbours.
func (l *legs) add(h, v, neighbours kernel.Matrix[float32]) {
	l.gatherNeighbours(neighbours, v)
	kernel.MulAdd(h, l.weights, neighbours)
}

// gatherNeighbours sets line y to v_y,i+1 + v_y,i-1, or for asymmetric distances puts the second terms in lines of
// their own.
func (l *legs) gatherNeighbours(neighbours, v kernel.Matrix[float32]) {
	lines, last := v.Rows, v.Columns-1
	if neighbours.Rows > lines {
		for y := range lines {
			from, after, before := v.Row(y), neighbours.Row(y), neighbours.Row(lines+y)
			copy(after, from[1:])
			copy(before[1:], from)
			after[last], before[0] = from[0], from[last]
		}
		return
	}
	if inner := last - 1; inner > 0 {
		kernel.MixRows(neighbours.Part(0, lines, 1, inner), 1, v.Part(0, lines, 2, inner), 1, v, l.zeros)
	}
	second, beforeLast := min(1, last), max(0, last-1)
	for y := range lines {
		from, to := v.Data[y*v.Stride:], neighbours.Data[y*neighbours.Stride:]
		to[0], to[last] = from[second]+from[last], from[0]+from[beforeLast]
	}
}
