package euler

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Rows is one partition's weights, in some layout.
type Rows interface {
	open(at place, lanes int) view
}

// view is what a batch knows of the states of the whole net. Each state is a lane.
type view interface {
	// own is where the partition keeps its own activations.
	own(lane int) []float32
	// exchange is the barrier, after which the view is current in these lanes. It returns every partition's marker.
	exchange(lanes []int, tally []uint64) []*pb.Delta
	// prepare does the work of field that the lanes share.
	prepare(lanes []int)
	// field sets h = W v. Calls for different lanes may run at once.
	field(lane int, h []float32)
}

// Work is counted in multiply-adds. A neuron's own arithmetic in a step takes as long as elementWork of them.
const (
	elementWork = 32
	wakingWork  = 1 << 20 // is worth waking a thread for
	sharingWork = 1 << 17 // is worth handing to one that is awake, as they stay in a job of one partition
)

// share calls do for consecutive ranges of n items, on as many threads as the work is worth.
func (p place) share(n, work int, do func(from, to int)) {
	pieces := min(n, work/wakingWork)
	if p.Parts == 1 {
		pieces = min(n, work/sharingWork)
	}
	if pieces > 1 {
		pieces = min(pieces, runtime.GOMAXPROCS(0))
	}
	if pieces <= 1 {
		do(0, n)
		return
	}
	p.Parallel(pieces, func(piece int) { do(piece*n/pieces, (piece+1)*n/pieces) })
}

// mirror holds the activations of the whole net. Its delta is, for each lane, a byte that says whether any has changed,
// and if so a bit for each of the sender's neurons and the values that the bits mark.
type mirror struct {
	place
	v      kernel.Matrix[float32]
	sent   kernel.Matrix[float32] // the own activations as the peers have them
	wanted []bitvec.Vector        // by peer, the own neurons that it needs; nil if all need all
	resend bool                   // peers overwrite their copies, so every activation is sent
}

// newLanes returns rows that start on cache lines, so that threads share none.
func newLanes(lanes, length int) kernel.Matrix[float32] {
	stride := (length+15)&^15 | 16
	return kernel.Matrix[float32]{Data: raw.Make[float32](lanes * stride), Rows: lanes, Columns: length, Stride: stride}
}

func newMirror(at place, lanes int) mirror {
	m := mirror{place: at, v: newLanes(lanes, at.neurons)}
	if at.Parts > 1 {
		m.sent = newLanes(lanes, at.count)
	}
	return m
}

func (m *mirror) own(lane int) []float32 { return m.v.Row(lane)[m.first:][:m.count] }

func (m *mirror) exchange(lanes []int, tally []uint64) []*pb.Delta {
	if m.Parts == 1 {
		return m.Exchange(nil, tally)
	}
	data := make([][]byte, m.Parts)
	if m.wanted == nil {
		data = data[:1]
	}
	changed := bitvec.New(m.count)
	for _, lane := range lanes {
		v, sent := m.own(lane), m.sent.Row(lane)
		clear(changed.Words())
		for i, value := range v {
			if m.resend || math.Float32bits(value) != math.Float32bits(sent[i]) {
				changed.Flip(i)
			}
		}
		copy(sent, v)
		for p := range data {
			marks := changed
			if m.wanted != nil {
				marks = changed.Clone()
				for w, word := range m.wanted[p].Words() {
					marks.Words()[w] &= word
				}
			}
			data[p] = appendMarked(data[p], marks, v)
		}
	}
	if m.wanted == nil {
		data = m.ToAll(data[0])
	}
	deltas := m.Exchange(data, tally)
	for p := range m.Peers {
		data := deltas[p].Data
		for _, lane := range lanes {
			data = readMarked(data, m.v.Row(lane)[m.bounds[p]:m.bounds[p+1]])
		}
	}
	return deltas
}

func appendMarked(data []byte, marks bitvec.Vector, v []float32) []byte {
	count := marks.Count()
	if count == 0 {
		return append(data, 0)
	}
	data = append(append(slices.Grow(data, 1+len(marks.Bytes())+4*count), 1), marks.Bytes()...)
	eachStretch(marks, func(from, to int) { data = append(data, raw.Bytes(v[from:to])...) })
	return data
}

func readMarked(data []byte, v []float32) (rest []byte) {
	if data[0] == 0 {
		return data[1:]
	}
	marks := bitvec.FromBytes(len(v), data[1:])
	rest = data[1+len(marks.Bytes()):]
	eachStretch(marks, func(from, to int) { rest = rest[copy(raw.Bytes(v[from:to]), rest):] })
	return rest
}

// eachStretch visits ranges that cover the set bits.
func eachStretch(marks bitvec.Vector, visit func(from, to int)) {
	for w, word := range marks.Words() {
		for word != 0 {
			from := bits.TrailingZeros64(word)
			to := from + bits.TrailingZeros64(^(word >> from))
			visit(64*w+from, 64*w+to)
			word &^= 1<<to - 1
		}
	}
}

// computed holds fields that prepare has worked out for all lanes at once.
type computed struct {
	h    kernel.Matrix[float32]
	rows []int // of h, by lane
}

func newComputed(lanes, count int) computed {
	return computed{newLanes(lanes, count), make([]int, lanes)}
}

// begin returns a row of h for each of these lanes.
func (c *computed) begin(lanes []int) kernel.Matrix[float32] {
	for row, lane := range lanes {
		c.rows[lane] = row
	}
	return c.h.Part(0, len(lanes), 0, c.h.Columns)
}

func (c *computed) field(lane int, h []float32) { copy(h, c.h.Row(c.rows[lane])) }
