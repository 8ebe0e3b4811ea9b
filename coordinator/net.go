package coordinator

import (
	"context"
	"io"
	"math/rand/v2"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/store"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// net is one revision of a net, with its files open. One without a name is passing: it is never saved, and the nodes
// drop it after the call.
type net struct {
	*pb.Manifest
	scope   *store.Scope
	rowless bool // its jobs carry all that they need, and no shard is loaded
}

func (n *net) neurons() int { return int(n.Spec.Neurons) }

func (n *net) segments() []*pb.Segment {
	segments := make([]*pb.Segment, len(n.Segments))
	for k, stored := range n.Segments {
		segments[k] = stored.Segment
	}
	return segments
}

func (n *net) patterns() int { return rule.Count(n.segments()) }

// passingCopy is a net that may be changed, with no name and a fingerprint of its own.
func passingCopy(scope *store.Scope, from *pb.Manifest) *net {
	n := &net{Manifest: proto.CloneOf(from), scope: scope}
	n.Name, n.Fingerprint = "", rand.Uint64()|1
	return n
}

func openNet(scope *store.Scope, name string) (*net, error) {
	manifest, err := scope.Open(name)
	return &net{Manifest: manifest, scope: scope}, err
}

// open returns the net of a run, whose files last as long as the scope.
func (c *Coordinator) open(ctx context.Context, scope *store.Scope, ref *pb.NetRef, execution *pb.Execution) (*net, error) {
	if err := checkExecution(execution); err != nil {
		return nil, err
	}
	if recipe := ref.GetRecipe(); recipe != nil {
		return (&builder{c: c, scope: scope, partitions: execution.GetPartitions()}).create(ctx, recipe)
	}
	n, err := openNet(scope, ref.GetName())
	if err == nil && ref.Fingerprint != 0 && ref.Fingerprint != n.Fingerprint {
		return nil, status.Errorf(codes.Aborted, "net %q was changed while the call was under way; run it again", n.Name)
	}
	return n, err
}

func (n *net) describe() *pb.Net {
	return &pb.Net{
		Name: n.Name, Revision: n.Revision, Fingerprint: n.Fingerprint, Neurons: n.Spec.Neurons, Patterns: uint32(n.patterns()),
		Rule: n.Rule, Advice: n.Advice, Layout: n.Layout, Spec: n.Spec, Symmetric: n.Arithmetic.GetSymmetric(),
	}
}

// patternReader reads a net's patterns, for one goroutine.
type patternReader struct {
	net   *net
	files map[*pb.File]*store.Reader
}

func (n *net) patternReader() patternReader { return patternReader{n, map[*pb.File]*store.Reader{}} }

func (r patternReader) whole(index int) (bitvec.Vector, error) {
	return r.part(index, 0, r.net.neurons())
}

func (r patternReader) part(index, first, count int) (bitvec.Vector, error) {
	for _, stored := range r.net.Segments {
		if size := int(stored.Segment.Count); index >= size {
			index -= size
			continue
		}
		if stored.File == nil {
			return rule.RandomPattern(stored.Segment.Random, index, first, count), nil
		}
		if r.files[stored.File] == nil {
			r.files[stored.File] = r.net.scope.Reader(stored.File)
		}
		return readBits(r.files[stored.File], r.net.neurons(), index, first, count)
	}
	return bitvec.Vector{}, invalid("the net has only %d patterns", r.net.patterns())
}

// indices lists all patterns.
func (n *net) indices() []uint32 {
	indices := make([]uint32, n.patterns())
	for k := range indices {
		indices[k] = uint32(k)
	}
	return indices
}

func (n *net) writePatterns(w io.Writer, indices []uint32) error {
	patterns := n.patternReader()
	for _, index := range indices {
		pattern, err := patterns.whole(int(index))
		if err == nil {
			_, err = w.Write(pattern.Bytes())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
