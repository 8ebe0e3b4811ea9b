package euler

import (
	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
)

// Dense is rows that hold every weight: that from neuron j into own neuron i is at j*count + i.
type Dense[W kernel.Weight] []W

type denseView[W kernel.Weight] struct {
	mirror
	computed
	weights kernel.Matrix[W]
	live    kernel.Matrix[float32] // the lanes that still run, side by side
}

func (d Dense[W]) open(at place, lanes int) view {
	weights := kernel.NewMatrix(d[:at.neurons*at.count], at.count)
	return &denseView[W]{newMirror(at, lanes), newComputed(lanes, at.count), weights, newLanes(lanes, at.neurons)}
}

func (d *denseView[W]) prepare(lanes []int) {
	h, v := d.begin(lanes), d.v
	clear(h.Data)
	if len(lanes) < v.Rows {
		v = d.live.Part(0, len(lanes), 0, d.neurons)
		for row, lane := range lanes {
			copy(v.Row(row), d.v.Row(lane))
		}
	}
	const strip = 64
	d.share((d.count+strip-1)/strip, len(lanes)*d.neurons*d.count, func(from, to int) {
		first, count := from*strip, min(to*strip, d.count)-from*strip
		kernel.MulAdd(h.Part(0, h.Rows, first, count), v, d.weights.Part(0, d.neurons, first, count))
	})
}

// Sparse is compressed rows: own neuron i has the weights from Starts[i] to Starts[i+1], in the order of their Columns.
type Sparse[W kernel.Weight] struct {
	Starts  []int
	Columns []uint32
	Weights []W
	Heeded  bitvec.Vector // the neurons that some weight comes from
}

type sparseView[W kernel.Weight] struct {
	mirror
	computed
	Sparse[W]
}

// open tells each peer which of its neurons have a weight into this partition.
func (s Sparse[W]) open(at place, lanes int) view {
	view := &sparseView[W]{newMirror(at, lanes), newComputed(lanes, at.count), s}
	if at.Parts == 1 {
		return view
	}
	needs := make([][]byte, at.Parts)
	for p := range at.Peers {
		needs[p] = s.Heeded.Slice(int(at.bounds[p]), int(at.bounds[p+1]-at.bounds[p])).Bytes()
	}
	for _, delta := range at.Exchange(needs, nil) {
		view.wanted = append(view.wanted, bitvec.FromBytes(at.count, delta.Data))
	}
	return view
}

func (s *sparseView[W]) prepare(lanes []int) {
	const entryWork = 16
	fields := s.begin(lanes)
	s.share(s.count, len(lanes)*len(s.Columns)*entryWork, func(from, to int) {
		for row, lane := range lanes {
			h, v := fields.Row(row), s.v.Row(lane)
			for i := from; i < to; i++ {
				columns := s.Columns[s.Starts[i]:s.Starts[i+1]]
				sum := float32(0)
				for k, weight := range s.Weights[s.Starts[i]:][:len(columns)] {
					sum += float32(weight) * v[columns[k]]
				}
				h[i] = sum
			}
		}
	})
}
