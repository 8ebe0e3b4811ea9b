package euler

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Factored is W = X^T A X less its diagonal, held as the own neurons' bits of the patterns X.
type Factored struct {
	Table    *rule.Table
	Inverse  *rule.Inverse // A, or nil for the identity
	Diagonal []float64     // with an Inverse, each own neuron's x_i.A x_i
}

// factoredView exchanges each partition's share of the overlaps X v. Terms are rounded to a grid on which float64 adds
// them exactly, so the shares add up to the same whatever the partitions.
type factoredView struct {
	place
	computed
	Factored
	v        kernel.Matrix[float32]
	width    int       // the patterns, rounded up to whole words
	overlaps []float64 // width for each lane of the last exchange
}

func (f Factored) open(at place, lanes int) view {
	return &factoredView{at, newComputed(lanes, at.count), f, newLanes(lanes, at.count), 64 * f.Table.Stride, nil}
}

func (f *factoredView) own(lane int) []float32 { return f.v.Row(lane) }

func (f *factoredView) exchange(lanes []int, tally []uint64) []*pb.Delta {
	share := make([]float64, len(lanes)*f.width)
	var adding sync.Mutex
	f.share((f.count+tileNeurons-1)/tileNeurons, len(lanes)*f.count*f.width, func(from, to int) {
		part := f.project(lanes, from*tileNeurons, min(to*tileNeurons, f.count))
		adding.Lock()
		defer adding.Unlock()
		floats.Add(share, part)
	})
	deltas := f.Exchange(f.ToAll(raw.Bytes(share)), tally)
	f.overlaps = slices.Clone(share)
	for p := range f.Peers {
		floats.Add(f.overlaps, raw.As[float64](deltas[p].Data))
	}
	return deltas
}

// tileNeurons is how many rows of the table are turned into patterns at a time.
const tileNeurons = 512

// project returns what a range of own neurons adds to the overlaps.
func (f *factoredView) project(lanes []int, from, to int) []float64 {
	overlaps, grid := make([]float64, len(lanes)*f.width), rule.Grid(2*float64(f.neurons))
	tile, v := &rule.Tile{}, make([]float64, tileNeurons)
	for first := from; first < to; first += tileNeurons {
		count := min(tileNeurons, to-first)
		f.Table.Turn(tile, first, count)
		clear(v[count:])
		for row, lane := range lanes {
			for i, value := range f.v.Row(lane)[first:][:count] {
				v[i] = rule.Round(float64(value), grid)
			}
			tile.AddOverlaps(overlaps[row*f.width:], v)
		}
	}
	return overlaps
}

func (f *factoredView) prepare(lanes []int) {
	fields, totals := f.begin(lanes), make([]float64, len(lanes))
	f.share(len(lanes), len(lanes)*f.width*f.width, func(from, to int) {
		for row := from; row < to; row++ {
			totals[row] = f.Inverse.Weigh(f.overlaps[row*f.width:][:f.width])
		}
	})
	f.share(f.count, len(lanes)*f.count*f.width, func(from, to int) {
		on := make([]float64, tileNeurons)
		for first := from; first < to; first += tileNeurons {
			on = on[:min(tileNeurons, to-first)]
			for row, lane := range lanes {
				kernel.DotBits(on, f.Table.Words[first*f.Table.Stride:], f.Table.Stride, f.overlaps[row*f.width:], 0, f.Table.Stride)
				h, v := fields.Row(row)[first:], f.v.Row(lane)[first:]
				for i, sum := range on {
					diagonal := float64(f.Table.Patterns)
					if f.Inverse != nil {
						diagonal = f.Diagonal[first+i]
					}
					h[i] = float32(2*sum - totals[row] - diagonal*float64(v[i]))
				}
			}
		}
	})
}
