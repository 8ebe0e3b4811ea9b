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
		for row := 0; row < len(lanes); row += sparseGroup {
			var h, v [sparseGroup][]float32
			for k := range sparseGroup { // The last lane fills its group, and is then computed several times alike.
				at := min(row+k, len(lanes)-1)
				h[k], v[k] = fields.Row(at), s.v.Row(lanes[at])
			}
			s.multiply(h, v, from, to)
		}
	})
}

// sparseGroup is how many lanes share a pass over the rows, whose lengths a processor cannot predict.
const sparseGroup = 4

// multiply sets h = W v for a range of own neurons.
func (s Sparse[W]) multiply(h, v [sparseGroup][]float32, from, to int) {
	v0 := v[0]
	v1, v2, v3 := v[1][:len(v0)], v[2][:len(v0)], v[3][:len(v0)]
	for i := from; i < to; i++ {
		columns := s.Columns[s.Starts[i]:s.Starts[i+1]]
		var a, b, c, d float32
		for k, weight := range s.Weights[s.Starts[i]:][:len(columns)] {
			w, j := float32(weight), columns[k]
			a, b, c, d = a+w*v0[j], b+w*v1[j], c+w*v2[j], d+w*v3[j]
		}
		h[0][i], h[1][i], h[2][i], h[3][i] = a, b, c, d
	}
}
