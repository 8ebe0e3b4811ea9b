// Package layout is what the coordinator and the nodes both know of rows: how a net is split, the form in which
// weights are stored and fed, and the memory that they take.
package layout

import (
	"math/bits"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const (
	// Band is the number of dense rows that are stored together. A band lists each column's part of them in turn,
	// which is how a partition holds them. The last band of a net may be narrower.
	Band = 64
	// EntrySize is the number of bytes in a stored weight of sparse rows: uint32 row, uint32 column, float64 value.
	EntrySize = 16
	// KeptPullBytes bounds the products A x_i that a shard of the projection rule keeps.
	KeptPullBytes = 280 << 20
	// MaxRuns is the most runs in a discrete batch.
	MaxRuns = 64
	// WindowPlaces is the most places in the windows of all orders of a batch.
	WindowPlaces = 1 << 18
	// WindowBytes bounds the rows of factored neurons that those windows can hold.
	WindowBytes = 32 << 20
)

// FedWholePatterns reports whether a shard needs every neuron of the patterns, and not only its own.
func FedWholePatterns(spec *pb.LoadJob) bool {
	return spec.Layout != pb.Layout_LAYOUT_FACTORED && !spec.Stored && spec.Gaussian == nil
}

// ShardBytes is the memory that a shard takes, at most.
func ShardBytes(spec *pb.LoadJob) uint64 {
	n, count, patterns := float64(spec.Neurons), float64(spec.Count), rule.Count(spec.Segments)
	width := 64 * float64(bitvec.WordCount(patterns))
	size := count * width / 8
	if FedWholePatterns(spec) {
		size = n * width / 8
	}
	if spec.Input || spec.Thresholds {
		size += 16 * count
	}
	if spec.Rule == pb.Rule_RULE_PROJECTION {
		size += 8 * width * width
	}
	switch {
	case spec.Layout == pb.Layout_LAYOUT_DENSE:
		size += count * (8 + n*float64(ElementSize(spec.Arithmetic.GetElement())))
	case spec.Layout == pb.Layout_LAYOUT_SPARSE && spec.Stored:
		size += 16*count + 12*float64(spec.Entries)
	case spec.Layout == pb.Layout_LAYOUT_SPARSE:
		size += count * (16 + 12*n)
	case spec.Rule == pb.Rule_RULE_PROJECTION:
		size += 8*count + min(8*count*width, KeptPullBytes)
	}
	return uint64(size)
}

// ElementSize is the number of bytes in an element, or 0 if it is none.
func ElementSize(element pb.Element) int {
	switch element {
	case pb.Element_ELEMENT_INT8:
		return 1
	case pb.Element_ELEMENT_INT16:
		return 2
	case pb.Element_ELEMENT_FLOAT32:
		return 4
	case pb.Element_ELEMENT_FLOAT64:
		return 8
	}
	return 0
}

// Split cuts a net into nearly equal partitions, at most one for each neuron. It returns the first neuron of each,
// and last the number of neurons.
func Split(neurons, partitions int) []uint32 {
	partitions = max(1, min(partitions, neurons))
	bounds := make([]uint32, partitions+1)
	for p := range bounds {
		bounds[p] = uint32(p * neurons / partitions)
	}
	return bounds
}

// Batch is what the memory of some discrete runs depends on, beside their shard.
type Batch struct {
	Settings *pb.RecallSettings
	Runs     int
	Orders   int // the different orders among them
	Inputs   int // the different held inputs among them, at least 1
}

// Bytes estimates the memory of the batch on a shard.
func (b Batch) Bytes(spec *pb.LoadJob) uint64 {
	neurons, count, patterns := int(spec.Neurons), int(spec.Count), rule.Count(spec.Segments)
	view, deltas, flip := 24*count+32*b.Runs*patterns, 20*neurons, 80 // flip is one that is kept with its place
	switch spec.Layout {
	case pb.Layout_LAYOUT_DENSE:
		view += 8 * b.Runs * count
	case pb.Layout_LAYOUT_SPARSE:
		view += 8*neurons + 16*count
	case pb.Layout_LAYOUT_FACTORED:
		deltas, flip = 4*b.Runs*patterns*(neurons/count), flip+16*bitvec.WordCount(patterns)
	}
	size := view + deltas + 16*count*b.Inputs
	switch b.Settings.Schedule {
	case pb.Schedule_SCHEDULE_SHUFFLED, pb.Schedule_SCHEDULE_RANDOM:
		size += 4*neurons*b.Orders + min(min(neurons*b.Orders, WindowPlaces)*2*flip, 4*WindowBytes)
	case pb.Schedule_SCHEDULE_SYNCHRONOUS, pb.Schedule_SCHEDULE_STALE:
		anchors := bits.Len32(b.Settings.Sweeps) + 2 // of cycles
		size += (8*count*anchors + deltas) * int(b.Settings.Delay+1)
	}
	if b.Settings.Record != nil {
		size += 2 * view
	}
	if b.Settings.Trace {
		size += view + neurons*b.Orders*flip
	}
	return uint64(size)
}
