package coordinator

import (
	"context"
	"encoding/binary"
	"io"
	"sort"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/weights"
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

func openNet(scope *store.Scope, name string) (*net, error) {
	manifest, err := scope.Open(name)
	return &net{Manifest: manifest, scope: scope}, err
}

// open returns the net of a run, whose files last as long as the scope.
func (c *Coordinator) open(ctx context.Context, scope *store.Scope, ref *pb.NetRef, partitions uint32) (*net, error) {
	if recipe := ref.GetRecipe(); recipe != nil {
		return (&builder{c: c, scope: scope, partitions: partitions}).create(ctx, recipe)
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

// loadJob is how a node builds one partition's rows.
func (n *net) loadJob(first, count uint32) (*pb.LoadJob, error) {
	job := &pb.LoadJob{
		Neurons: n.Spec.Neurons, First: first, Count: count, Units: n.Spec.Units, Layout: n.Layout, Rule: n.Rule,
		Divisor: n.Divisor, Arithmetic: n.Arithmetic, Segments: n.segments(),
		Input: n.Input != nil, Thresholds: n.Thresholds != nil, Stored: n.Weights != nil,
		Gaussian: n.Spec.GetGaussian(), Seed: n.Spec.Seed,
	}
	if job.Stored && n.Layout == pb.Layout_LAYOUT_SPARSE {
		from, to, err := n.weightBytes(job)
		job.Entries = uint64(to-from) / layout.EntrySize
		return job, err
	}
	return job, nil
}

// weightBytes is the part of the stored weights that has a partition's rows.
func (n *net) weightBytes(job *pb.LoadJob) (from, to int64, err error) {
	first, end := int64(job.First), int64(job.First+job.Count)
	if n.Layout == pb.Layout_LAYOUT_DENSE {
		rowSize := int64(n.neurons() * layout.ElementSize(n.Arithmetic.Element))
		end = min((end+layout.Band-1)/layout.Band*layout.Band, int64(n.neurons()))
		return first / layout.Band * layout.Band * rowSize, end * rowSize, nil
	}
	file := n.scope.Reader(n.Weights)
	find := func(row int64) int64 {
		if row == 0 || row == int64(n.neurons()) {
			return min(row, 1) * file.Size()
		}
		return layout.EntrySize * int64(sort.Search(int(file.Size()/layout.EntrySize), func(k int) bool {
			var index [4]byte
			if _, failed := file.ReadAt(index[:], int64(k)*layout.EntrySize); failed != nil {
				err = failed
			}
			return int64(binary.LittleEndian.Uint32(index[:])) >= row
		}))
	}
	from, to = find(first), find(end)
	return from, to, err
}

// feed writes what a LoadJob reads.
func (n *net) feed(job *pb.LoadJob, f *feeder) error {
	send := func(file io.ReaderAt, from, to int64) error {
		for from < to {
			size, err := file.ReadAt(f.room(to-from), from)
			if err == nil {
				err = f.wrote(size)
			}
			if from += int64(size); err != nil {
				return err
			}
		}
		return nil
	}
	first, count := int(job.First), int(job.Count)
	for _, file := range []*pb.File{n.Input, n.Thresholds} {
		if file != nil {
			if err := send(n.scope.Reader(file), 8*int64(first), 8*int64(first+count)); err != nil {
				return err
			}
		}
	}
	if layout.FedWholePatterns(job) {
		first, count = 0, n.neurons()
	}
	for _, segment := range n.Segments {
		for file, index := n.scope.Reader(segment.File), 0; segment.File != nil && index < int(segment.Segment.Count); index++ {
			bits, err := readBits(file, n.neurons(), index, first, count)
			if err == nil {
				err = f.write(bits.Bytes())
			}
			if err != nil {
				return err
			}
		}
	}
	if err := send(n.scope.Reader(n.Inverse), 0, int64(n.Inverse.GetSize())); err != nil || !job.Stored {
		return err
	}
	from, to, err := n.weightBytes(job)
	if err != nil {
		return err
	}
	return send(n.scope.Reader(n.Weights), from, to)
}

func (f *feeder) write(data []byte) (err error) {
	for len(data) > 0 && err == nil {
		size := copy(f.room(int64(len(data))), data)
		data, err = data[size:], f.wrote(size)
	}
	return err
}

// readBits reads count neurons, from first on, of one of a file's states or patterns.
func readBits(file io.ReaderAt, neurons, index, first, count int) (bitvec.Vector, error) {
	bits := bitvec.New(first%8 + count)
	_, err := file.ReadAt(bits.Bytes(), int64(index)*int64(bitvec.ByteCount(neurons))+int64(first/8))
	if bits.Trim(); first%8 != 0 {
		bits = bits.Slice(first%8, count)
	}
	return bits, err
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

// readValues reads count float64 of a file, from first on.
func readValues(file io.ReaderAt, first, count int) ([]float64, error) {
	values := make([]float64, count)
	_, err := file.ReadAt(raw.Bytes(values), 8*int64(first))
	return values, err
}

const tableLimit = 256 << 20 // bytes of patterns from which a matrix is written out

// source streams the net's rows, which are not yet divided by its divisor.
func (n *net) source() (weights.Source, error) {
	switch file := n.scope.Reader(n.Weights); {
	case n.Weights != nil && n.Layout == pb.Layout_LAYOUT_SPARSE:
		return weights.Entries(file, n.neurons(), file.Size()/layout.EntrySize), nil
	case n.Weights != nil:
		return weights.Bands(file, n.neurons(), n.Arithmetic.Element), nil
	case n.Spec.GetGaussian() != nil:
		return weights.Generated(rule.Gaussian(n.neurons(), n.Spec.GetGaussian().Symmetry, n.Spec.Seed), n.neurons()), nil
	case n.Rule == pb.Rule_RULE_EXPONENTIAL:
		return nil, invalid("the exponential rule has no weight matrix; create the net with another --rule")
	case n.neurons() > maxDenseNeurons || rule.TableBytes(n.neurons(), n.patterns()) > tableLimit:
		return nil, invalid("the weights of %d neurons and %d patterns are too many to write out", n.neurons(), n.patterns())
	}
	var files []io.Reader
	for _, segment := range n.Segments {
		files = append(files, n.scope.Reader(segment.File).All())
	}
	in := io.MultiReader(append(files, n.scope.Reader(n.Inverse).All())...)
	var err error
	read := func(data []byte) {
		if err == nil {
			_, err = io.ReadFull(in, data)
		}
	}
	generator := rule.FromPatterns(n.Rule, rule.ReadTable(n.segments(), 0, n.neurons(), read, round.Serially), read)
	return weights.Generated(generator, n.neurons()), err
}
