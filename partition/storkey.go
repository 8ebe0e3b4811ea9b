package partition

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// learnStorkey makes the own rows of Storkey's weights from the shard's patterns, and emits them. For each pattern x,
//
//	W = (1 + 2/N) W + a b^T + b a^T,   a = x/N,   b = x/2 - Wx,
//
// off the diagonal. The pass that adds one pattern also gives Wx for the next.
func learnStorkey(bounds []uint32, shard *Shard, link *round.Link) {
	e := extentOf(shard.spec)
	n := float64(e.neurons)
	width := (e.neurons + kernel.AdaptGroup - 1) / kernel.AdaptGroup * kernel.AdaptGroup
	weights, fields := raw.Make[float64](e.count*width), make([]float64, e.count)
	if shard.patterns != nil {
		table := shard.patterns.table
		a, b, x := raw.Make[float64](width), raw.Make[float64](width), raw.Make[float64](width)
		gatherPattern(x, bounds, table.Pattern(0), link)
		for p := range table.Patterns {
			for j, field := range gather(slices.Clone(fields), link) {
				a[j], b[j] = x[j]/n, x[j]/2-field
			}
			gatherPattern(x, bounds, table.Pattern(min(p+1, table.Patterns-1)), link)
			link.Parallel((e.count+tileSize-1)/tileSize, func(piece int) {
				for i := piece * tileSize; i < min((piece+1)*tileSize, e.count); i++ {
					fields[i] = kernel.AdaptRow(weights[i*width:][:width], e.first+i, 1+2/n, a, b, x)
				}
			})
			link.Pause()
		}
	}
	emitRows(bounds, link, func(i int, dst []float64) { copy(dst, weights[i*width:]) })
}

// gather joins all partitions' values of their own neurons.
func gather[T raw.Number](own []T, link *round.Link) (all []T) {
	for _, delta := range link.Exchange(link.ToAll(raw.Bytes(own)), nil) {
		all = append(all, raw.As[T](delta.Data)...)
	}
	return all
}

// gatherPattern joins all partitions' parts of a pattern into x, as bipolar values.
func gatherPattern(x []float64, bounds []uint32, own bitvec.Vector, link *round.Link) {
	for p, delta := range link.Exchange(link.ToAll(own.Bytes()), nil) {
		for i := range bounds[p+1] - bounds[p] {
			x[bounds[p]+i] = 2*float64(delta.Data[i/8]>>(i%8)&1) - 1
		}
	}
}

// emitRows sends the coordinator each own row of learnt weights, which row puts into dst.
func emitRows(bounds []uint32, link *round.Link, row func(i int, dst []float64)) {
	const frameValues = 1 << 16
	neurons, first, count, most := int(bounds[link.Parts]), int(bounds[link.Index]), int(bounds[link.Index+1]-bounds[link.Index]), 0
	for p := range link.Parts {
		most = max(most, int(bounds[p+1]-bounds[p]))
	}
	for from, height := 0, max(frameValues/neurons, 1); from < most; from += height {
		values := make([]float64, max(min(height, count-from), 0)*neurons)
		for k := range len(values) / neurons {
			row(from+k, values[k*neurons:][:neurons])
		}
		link.Emit(&pb.Frame{Kind: &pb.Frame_Rows{Rows: &pb.RowsFrame{First: uint32(first + from), Weights: raw.Bytes(values)}}})
	}
}
