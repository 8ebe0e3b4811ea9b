package partition

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/exact"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// factoredView keeps each run's overlaps. A delta is the flips projected on the patterns: a word of lanes, and for
// each of those the change of sum_i x_pi (1 if on, else 0) for each pattern, as int32.
type factoredView struct {
	*factored
	batch     batch
	netTotals []int32 // for each pattern, the sum of x over the whole net
	overlaps  [][]int32
	readers   []reader
	inReader  uint64 // the lanes whose reader is current
	inList    uint64 // the lanes whose overlaps are current
	marks     [maxRuns][]int32
	marked    uint64 // the lanes that have a mark
	pulls     *pullCache
	cuts      tileCuts
	cutsSet   bool // whether some cut is not zero
}

// A greeting is the sender's totals, and then the delta from all off.
func (f *factored) open(b batch) (sweeper, [][]byte) {
	v := &factoredView{
		factored: f, batch: b, netTotals: make([]int32, f.table.Patterns),
		overlaps: make([][]int32, b.runs), readers: make([]reader, b.runs), inList: allLanes(b.runs),
	}
	for lane := range v.overlaps {
		v.overlaps[lane] = make([]int32, f.table.Patterns)
	}
	greeting := v.appendDelta(slices.Clone(raw.Bytes(f.totals)), 0, b.state)
	v.meet(b.index, greeting)
	return v, slices.Repeat([][]byte{greeting}, b.parts())
}

func (v *factoredView) meet(_ int, greeting []byte) {
	size := 4 * v.table.Patterns
	totals := raw.As[int32](greeting[:size])
	addScaled(v.netTotals, 1, totals)
	for _, overlaps := range v.overlaps {
		addScaled(overlaps, int32(v.off), totals)
	}
	v.apply(greeting[size:])
}

func addScaled(dst []int32, factor int32, values []int32) {
	for p, value := range values[:len(dst)] {
		dst[p] += factor * value
	}
}

func (v *factoredView) state() []uint64         { return v.batch.state }
func (v *factoredView) deltaSpan() int          { return 1 << 18 }
func (v *factoredView) passport(i int) []uint64 { return v.table.Row(i) }
func (v *factoredView) sharesVisits() bool      { return false }
func (v *factoredView) heeds(int, int) bool     { return true }

// overlapsOf is a lane's current overlaps. A caller that changes them clears the lane from inReader.
func (v *factoredView) overlapsOf(lane int) []int32 {
	if v.inList>>lane&1 == 0 {
		v.readers[lane].get(v.overlaps[lane])
		v.inList |= 1 << lane
	}
	return v.overlaps[lane]
}

// readerOf is a lane's current reader, which the caller may change.
func (v *factoredView) readerOf(lane int) reader {
	if v.inReader>>lane&1 == 0 {
		if v.readers[lane] == nil {
			v.readers[lane] = v.newReader()
		}
		v.readers[lane].set(v.overlaps[lane])
		v.inReader |= 1 << lane
	}
	v.inList &^= 1 << lane
	return v.readers[lane]
}

func (v *factoredView) newReader() reader {
	switch v.rule {
	case pb.Rule_RULE_PROJECTION:
		return v.newProjectionReader()
	case pb.Rule_RULE_EXPONENTIAL:
		return &exponentialReader{rows: v.factored, counter: newCounter(v.factored)}
	}
	return hebbReader{v.table.Words, kernel.NewOverlaps(v.table.Patterns, int(v.step))}
}

// appendDelta encodes flips that the state already shows.
func (v *factoredView) appendDelta(data []byte, first int, changed []uint64) []byte {
	// All lanes count a block of rows while it is in the cache.
	const blockBytes, mostWords = 1 << 19, 64
	words := min(max(blockBytes/(64*8*max(v.table.Stride, 1)), 4), mostWords)
	moved := anyLanes(changed)
	var counts [maxRuns][]int32
	var gained [maxRuns]int
	for lane := range each(moved) {
		counts[lane] = make([]int32, 64*v.table.Stride)
	}
	chosen := make([][mostWords]uint64, v.batch.runs)
	for from := 0; from < len(changed) && moved != 0; from += 64 * words {
		part := changed[from:min(from+64*words, len(changed))]
		for _, sign := range [...]int{1, -1} {
			for lane := range each(choose(chosen, part, v.batch.state[first+from:], sign)) {
				picked := chosen[lane][:(len(part)+63)/64]
				v.countRows(counts[lane], int32(2*sign), first+from, picked)
				for _, word := range picked {
					gained[lane] += sign * bits.OnesCount64(word)
				}
			}
		}
	}
	data = v.startDelta(data, moved)
	for lane := range each(moved) {
		addToAll(counts[lane], -gained[lane])
		data = append(data, raw.Bytes(counts[lane][:v.table.Patterns])...)
	}
	return data
}

// choose gives each lane a bit for each neuron that has turned on (sign 1) or off (sign -1), and returns the lanes
// that have any.
func choose(chosen [][64]uint64, changed, state []uint64, sign int) (lanes uint64) {
	invert := uint64(sign >> 1)
	var block [64]uint64
	for w := 0; 64*w < len(changed); w++ {
		part, union := changed[64*w:min(64*w+64, len(changed))], uint64(0)
		for k, flipped := range part {
			block[k] = flipped & (state[64*w+k] ^ invert)
			union |= block[k]
		}
		if clear(block[len(part):]); union != 0 {
			kernel.Transpose64(&block)
		}
		for lane := range chosen {
			chosen[lane][w] = block[lane]
		}
		lanes |= union
	}
	return lanes
}

func (v *factoredView) publish(first int, changed []uint64, pending bool) [][]byte {
	if !pending {
		return slices.Repeat([][]byte{v.sinceMark(changed)}, v.batch.parts())
	}
	toggle(v.batch.state[first:], changed)
	delta := v.appendDelta(nil, first, changed)
	v.apply(delta)
	return slices.Repeat([][]byte{delta}, v.batch.parts())
}

// mark notes the overlaps that peers know of, which saves counting the rows of flips a second time.
func (v *factoredView) mark(lanes uint64) {
	for lane := range each(lanes &^ v.marked) {
		v.marks[lane] = append(v.marks[lane][:0], v.overlapsOf(lane)...)
	}
	v.marked |= lanes
}

// sinceMark is the delta of the flips that visits have made.
func (v *factoredView) sinceMark(changed []uint64) []byte {
	moved := anyLanes(changed)
	data, halve := v.startDelta(nil, moved), uint(v.step-1)
	for lane := range each(moved) {
		change := v.marks[lane]
		for p, m := range v.overlapsOf(lane) {
			change[p] = (m - change[p]) >> halve
		}
		data = append(data, raw.Bytes(change)...)
	}
	v.marked = 0
	return data
}

func (v *factoredView) startDelta(data []byte, moved uint64) []byte {
	return binary.LittleEndian.AppendUint64(slices.Grow(data, 8+4*v.table.Patterns*bits.OnesCount64(moved)), moved)
}

func (v *factoredView) apply(delta []byte) {
	changes := raw.As[int32](delta[8:])
	for lane := range each(binary.LittleEndian.Uint64(delta)) {
		addScaled(v.overlapsOf(lane), int32(v.step), changes)
		changes = changes[v.table.Patterns:]
		v.inReader &^= 1 << lane
	}
}

func (v *factoredView) turn(f flip, passport []uint64) {
	if i := int(f.at) - v.first; v.owns(int(f.at)) {
		v.batch.state[i] ^= f.lanes
		passport = v.table.Row(i)
	}
	for lane := range each(f.lanes) {
		v.readerOf(lane).turn(int(f.at), passport, f.on>>lane&1 != 0)
	}
}

func (v *factoredView) visit(t *tile, changed []uint64) uint64 {
	if t.effect == toPublish && v.batch.parts() > 1 {
		v.mark(t.lanes)
	}
	cuts := v.cuts.real[:len(t.neurons)]
	if t.cutter == nil && v.batch.rest != nil {
		for k, i := range t.neurons {
			cuts[k] = v.batch.rest[i]
		}
		v.roundCuts(len(cuts))
	} else if t.cutter == nil && v.cutsSet {
		v.cuts, v.cutsSet = tileCuts{}, false
	}
	return visitByLane(t, v.batch.state, changed, func(lane int, on uint64) uint64 {
		if t.cutter != nil {
			t.cutter.fill(cuts, t, lane, on)
			v.roundCuts(len(cuts))
		}
		return v.readerOf(lane).sweep(t, on, &v.cuts)
	})
}

func (v *factoredView) roundCuts(n int) {
	for k, cut := range v.cuts.real[:n] {
		v.cuts.whole[k] = int64(math.Ceil(within(cut, 0x1p60)))
	}
	v.cutsSet = true
}

func (v *factoredView) addEnergy(sum *exact.Sum, lane, around int) {
	switch v.rule {
	case pb.Rule_RULE_PROJECTION:
		v.addProjectionEnergy(sum, lane, around)
	case pb.Rule_RULE_EXPONENTIAL:
		if v.batch.index == 0 {
			sum.Add(-logSumExp(v.overlapsOf(lane)))
		}
	default:
		v.addHebbEnergy(sum, lane, around)
	}
}

// near is the part of the state that addEnergy must read.
func (v *factoredView) near(around int) []uint64 {
	switch {
	case around == everywhere:
		return v.batch.state
	case v.owns(around):
		return v.batch.state[around-v.first:][:1]
	}
	return nil
}

// nearest finds the patterns that a lane is closest to. The net has some.
func (v *factoredView) nearest(lane int) *pb.Nearest {
	n := &pb.Nearest{Distance: math.MaxUint32, InverseDistance: math.MaxUint32}
	second := uint32(math.MaxUint32)
	for p, m := range v.overlapsOf(lane) {
		if v.off == 0 {
			m = 2*m - v.netTotals[p]
		}
		distance := uint32(v.neurons-int(m)) / 2
		second = min(second, max(distance, n.Distance))
		if distance < n.Distance {
			n.Index, n.Distance = uint32(p), distance
		}
		if inverse := uint32(v.neurons) - distance; inverse < n.InverseDistance {
			n.InverseIndex, n.InverseDistance = uint32(p), inverse
		}
	}
	if v.table.Patterns > 1 {
		n.RunnerUp = &second
	}
	return n
}
