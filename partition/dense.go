package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// dense holds every weight into its neurons, so that the effect of one neuron's flip is one contiguous pass.
type dense[W kernel.Weight, F kernel.Field] struct {
	extent
	scale   scale[F]
	largest float64
	weights []W // weights[j*count+i] is from neuron j into own neuron i
	rowSums []F
}

// loadDense takes the weights from the generator if there is one, and else from the link.
func loadDense(e extent, a *pb.Arithmetic, generator rule.Generator, link *round.Link) rows {
	switch {
	case a.Element == pb.Element_ELEMENT_INT8 && a.Bound <= rule.MaxInt16Bound:
		return newDense[int8, int16](e, a, generator, link)
	case a.Element == pb.Element_ELEMENT_INT8:
		return newDense[int8, int32](e, a, generator, link)
	case a.Element == pb.Element_ELEMENT_INT16:
		return newDense[int16, int32](e, a, generator, link)
	case a.Element == pb.Element_ELEMENT_FLOAT32:
		return newDense[float32, float64](e, a, generator, link)
	}
	return newDense[float64, float64](e, a, generator, link)
}

func newDense[W kernel.Weight, F kernel.Field](e extent, a *pb.Arithmetic, generator rule.Generator, link *round.Link) rows {
	d := &dense[W, F]{
		extent: e, scale: scale[F]{e.off, e.step, a.Grid, a.Bound, 1}, largest: a.Largest,
		weights: raw.Make[W](e.neurons * e.count), rowSums: make([]F, e.count),
	}
	if generator != nil {
		d.generate(generator, link)
	} else {
		touch(raw.Bytes(d.weights), link)
		d.readBands(link)
	}
	d.sumRows(link)
	return d
}

func (d *dense[W, F]) sumRows(link *round.Link) {
	const piece, group = 2048, 8 // own neurons; and sources, of which a processor prefetches only a few at a time
	link.Parallel((d.count+piece-1)/piece, func(k int) {
		sums, sources := d.rowSums[k*piece:min((k+1)*piece, d.count)], make([]uint32, 0, group)
		for j := range d.neurons {
			if sources = append(sources, uint32(j)); len(sources) == group || j == d.neurons-1 {
				kernel.AddRows(sums, d.weights[k*piece:], d.count, sources, nil, d.largest)
				sources = sources[:0]
			}
		}
	})
}

// touch has all idle threads fault new memory in, which takes longer than to fill it.
func touch(memory []byte, link *round.Link) {
	const page, piece = 4 << 10, 4 << 20
	for part := range slices.Chunk(memory, 16*piece) {
		link.Parallel((len(part)+piece-1)/piece, func(k int) {
			for at := k * piece; at < min((k+1)*piece, len(part)); at += page {
				part[at] = 0
			}
		})
		link.Pause()
	}
}

// from is the weights from neuron j.
func (d *dense[W, F]) from(j int) []W { return d.weights[j*d.count:][:d.count] }

func (d *dense[W, F]) generate(generator rule.Generator, link *round.Link) {
	const columns, pieces = 16, 16
	for first := 0; first < d.neurons; first += columns * pieces {
		link.Parallel(pieces, func(piece int) {
			column := make([]float64, d.count)
			for j := first + piece*columns; j < min(first+(piece+1)*columns, d.neurons); j++ {
				generator.Column(j, d.first, column)
				to := d.from(j)
				for i, weight := range column {
					to[i] = W(weight)
				}
			}
		})
		link.Pause()
	}
}

// readBands reads each band that has some of the partition's rows.
func (d *dense[W, F]) readBands(link *round.Link) {
	const columns = 512
	buffer := make([]W, columns*layout.Band)
	for top := d.first / layout.Band * layout.Band; top < d.first+d.count; top += layout.Band {
		height := min(layout.Band, d.neurons-top)
		low, high := max(top, d.first), min(top+height, d.first+d.count)
		for left := 0; left < d.neurons; left += columns {
			width := min(columns, d.neurons-left)
			link.Read(raw.Bytes(buffer[:width*height]))
			for c := range width {
				copy(d.from(left + c)[low-d.first:high-d.first], buffer[c*height+low-top:])
			}
		}
	}
}
