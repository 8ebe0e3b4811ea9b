package layout

import (
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// TakesGram reports whether the stability tests of factored rows can afford the overlap of every pair of patterns.
func TakesGram(neurons, patterns int) bool {
	return patterns <= 2048 && patterns*patterns*neurons <= 1<<42
}

// CriteriaBytes estimates the memory of the stability tests on a shard: some whole vectors, and the rows of W^T.
func CriteriaBytes(spec *pb.LoadJob) uint64 {
	neurons, patterns := uint64(spec.Neurons), rule.Count(spec.Segments)
	size := 64*neurons + 64*uint64(spec.Count)
	switch {
	case spec.Layout == pb.Layout_LAYOUT_FACTORED && TakesGram(int(neurons), patterns):
		size += uint64(patterns*patterns) * (12 + 4*neurons/uint64(spec.Count))
	case spec.Layout == pb.Layout_LAYOUT_FACTORED:
		size += 1024 * uint64(patterns)
	case spec.Layout == pb.Layout_LAYOUT_SPARSE && spec.Arithmetic.GetSymmetric():
		size += ShardBytes(spec)
	case spec.Layout == pb.Layout_LAYOUT_SPARSE:
		size += 3 * ShardBytes(spec)
	case !spec.Arithmetic.GetSymmetric():
		size += ShardBytes(spec) + 16*Band*neurons
	}
	return size
}
