package coordinator

import (
	"context"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// ownCapacity is the part of the coordinator's memory for what it cannot stream: instances, tables and inverses.
func (config Config) ownCapacity() int64 { return int64(config.Memory / 4 * 3) }

// reserve waits for some of the coordinator's own memory, and returns the function that gives it back. A call holds one
// reservation at a time, and takes it before any lease.
func (c *Coordinator) reserve(ctx context.Context, bytes uint64) (release func(), err error) {
	const trifle = 1 << 20
	size, capacity := int64(bytes), c.config.ownCapacity()
	switch {
	case bytes < trifle:
		return func() {}, nil
	case size > capacity:
		return nil, status.Errorf(codes.FailedPrecondition, "this needs %s on the coordinator, which has %s for it; give it more memory",
			humanize.IBytes(bytes), humanize.IBytes(uint64(capacity)))
	case !c.own.TryAcquire(size):
		c.blocked.Add(1)
		defer c.blocked.Add(-1)
		if err := c.own.Acquire(ctx, size); err != nil {
			return nil, err
		}
	}
	return func() { c.own.Release(size) }, nil
}

// sourceBytes is the memory that a net's source holds.
func (n *net) sourceBytes() uint64 {
	if n.Weights != nil || n.Rule == pb.Rule_RULE_EXPONENTIAL {
		return 0
	}
	return min(uint64(rule.TableBytes(n.neurons(), n.patterns())), tableLimit) + n.Inverse.GetSize()
}

// problemBytes is about the most that a problem holds. A graph takes memory for each vertex, even if it has no edges.
func problemBytes(header *pb.SolveHeader, files upload) uint64 {
	const counted = 1 << 24 // a larger problem is refused for its size
	variables := uint64(min(max(header.GetIndependentSet().GetVertices(), header.GetQuadratic().GetVariables()), counted))
	bytes := 128 * variables
	if header.GetIndependentSet().GetComplement() {
		bytes += 12 * min(variables*variables, 4*counted)
	}
	for _, file := range files {
		bytes += 3 * file.Size
	}
	return bytes
}
