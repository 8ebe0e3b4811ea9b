package partition

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/layout"
)

const (
	maxRuns  = layout.MaxRuns
	fewFlips = 8 // in a tile: more are quicker to transpose than to take one by one
)

func allLanes(runs int) uint64 { return 1<<runs - 1 }

func anyLanes(words []uint64) (lanes uint64) {
	for _, word := range words {
		lanes |= word
	}
	return lanes
}

// each yields the number of each bit that is set.
func each(word uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for word != 0 && yield(bits.TrailingZeros64(word)) {
			word &= word - 1
		}
	}
}

// byLane turns up to 64 words of lanes, which it overwrites, into a word for each wanted lane.
func byLane(block *[64]uint64, n int, wanted uint64) {
	if n*bits.OnesCount64(wanted) > 32 {
		kernel.Transpose64(block)
		return
	}
	var words [32]uint64
	copy(words[:], block[:n])
	for lane := range each(wanted) {
		block[lane] = 0
		for k, word := range words[:n] {
			block[lane] |= word >> lane & 1 << k
		}
	}
}

// toLanes turns each run's bits into each neuron's lanes.
func toLanes(dst []uint64, runs [][]byte) {
	var block [64]uint64
	for i := 0; i < len(dst); i += 64 {
		for lane, run := range runs {
			var word [8]byte
			copy(word[:], run[i/8:])
			block[lane] = binary.LittleEndian.Uint64(word[:])
		}
		clear(block[len(runs):])
		kernel.Transpose64(&block)
		copy(dst[i:], block[:])
	}
}

// fromLanes returns the bits of each wanted lane.
func fromLanes(state []uint64, wanted uint64) [][]byte {
	runs := make([][]byte, bits.OnesCount64(wanted))
	for r := range runs {
		runs[r] = make([]byte, 0, 8*bitvec.WordCount(len(state)))
	}
	var block [64]uint64
	for i := 0; i < len(state); i += 64 {
		clear(block[copy(block[:], state[i:]):])
		kernel.Transpose64(&block)
		r := 0
		for lane := range each(wanted) {
			runs[r] = binary.LittleEndian.AppendUint64(runs[r], block[lane])
			r++
		}
	}
	for r := range runs {
		runs[r] = runs[r][:bitvec.ByteCount(len(state))]
	}
	return runs
}

// visitByLane is a visit for layouts that take one run at a time. sweep gets a lane's states of the tile's neurons,
// bit k for neuron k, and returns which of them change.
func visitByLane(t *tile, state, changed []uint64, sweep func(lane int, on uint64) uint64) uint64 {
	var block [64]uint64
	for k, i := range t.neurons {
		block[k] = state[i]
	}
	byLane(&block, len(t.neurons), t.lanes)
	var flips [64]uint64
	count := 0
	for lane := range each(t.lanes) {
		flips[lane] = sweep(lane, block[lane]&allLanes(len(t.neurons)))
		count += bits.OnesCount64(flips[lane])
	}
	if count > fewFlips {
		kernel.Transpose64(&flips)
		copy(changed, flips[:])
	} else if clear(changed); count > 0 {
		for lane := range each(t.lanes) {
			for k := range each(flips[lane]) {
				changed[k] |= 1 << lane
			}
		}
	}
	if count > 0 && t.commits() {
		for k, i := range t.neurons {
			state[i] ^= changed[k]
		}
	}
	return anyLanes(changed)
}

// countLanes adds to each lane's count the number of words that have it.
func countLanes(counts *[maxRuns]uint64, words []uint64) {
	for part := range slices.Chunk(words, 64) {
		count := 0
		for _, word := range part {
			count += bits.OnesCount64(word)
		}
		if count > fewFlips {
			var block [64]uint64
			copy(block[:], part)
			kernel.Transpose64(&block)
			for lane, word := range &block {
				counts[lane] += uint64(bits.OnesCount64(word))
			}
			continue
		}
		for _, word := range part {
			for lane := range each(word) {
				counts[lane]++
			}
		}
	}
}

// flipWriter encodes flips as the step from the last one's number, and two masks as wide as the batch.
type flipWriter struct {
	data  []byte
	width int
	last  uint32
}

func newFlipWriter(runs int) flipWriter { return flipWriter{width: bitvec.ByteCount(runs)} }

func (w *flipWriter) write(f flip) {
	w.data = binary.AppendVarint(w.data, int64(f.at)-int64(w.last))
	w.data = binary.LittleEndian.AppendUint64(w.data, f.lanes)[:len(w.data)+w.width]
	w.data = binary.LittleEndian.AppendUint64(w.data, f.on)[:len(w.data)+w.width]
	w.last = f.at
}

// writeChanges writes the flips of neurons first+k that are wanted, given their states after the flips.
func (w *flipWriter) writeChanges(first int, changed, state []uint64, wanted func(k int) bool) {
	for k, lanes := range changed {
		if lanes != 0 && (wanted == nil || wanted(k)) {
			w.write(flip{uint32(first + k), lanes, lanes & state[k]})
		}
	}
}

// flipReader decodes what a flipWriter wrote.
type flipReader flipWriter

func newFlipReader(data []byte, runs int) flipReader {
	return flipReader{data: data, width: bitvec.ByteCount(runs)}
}

func (r *flipReader) more() bool { return len(r.data) > 0 }

func (r *flipReader) read() flip {
	step, n := binary.Varint(r.data)
	r.last, r.data = uint32(int64(r.last)+step), r.data[n:]
	return flip{r.last, r.mask(), r.mask()}
}

func (r *flipReader) mask() (lanes uint64) {
	if len(r.data) >= 8 {
		lanes = binary.LittleEndian.Uint64(r.data) & allLanes(8*r.width)
	} else {
		for k, b := range r.data[:r.width] {
			lanes |= uint64(b) << (8 * k)
		}
	}
	r.data = r.data[r.width:]
	return lanes
}

// take returns the next n bytes, which the writer appended itself.
func (r *flipReader) take(n int) []byte {
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}
