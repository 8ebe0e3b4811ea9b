package coordinator

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/weights"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// keptOperations is how many changes to one net may come between a change and its retry.
const keptOperations = 1024

// PutNet creates a net, or stores or forgets patterns.
func (c *Coordinator) PutNet(stream pb.HopnetService_PutNetServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	header, scope := first.GetHeader(), c.config.Store.Scope()
	defer scope.Close()
	if header.GetChange() == nil || len(header.Operation) > 128 {
		return invalid("the first message is a header with a change, and an operation id of up to 128 bytes")
	}
	if err := checkExecution(&pb.Execution{Partitions: header.Partitions}); err != nil {
		return err
	}
	// What can be refused without the upload is refused before it.
	if _, _, err := c.base(scope, header); err != nil {
		return err
	}
	b := &builder{c: c, scope: scope, name: header.Name, partitions: header.Partitions}
	b.upload, err = receive(c, scope, stream.Recv, pb.Part_PART_PATTERNS, pb.Part_PART_NAMES,
		pb.Part_PART_WEIGHTS, pb.Part_PART_ENTRIES, pb.Part_PART_INPUT, pb.Part_PART_THRESHOLDS)
	if err != nil {
		return err
	}
	done, err := c.changes.take(stream.Context(), header.Name)
	if err != nil {
		return err
	}
	defer done()
	defer c.retire(header.Name)
	n, err := c.change(stream.Context(), b, header)
	for errors.Is(err, store.ErrConflict) {
		n, err = c.change(stream.Context(), b, header)
	}
	if err != nil {
		return err
	}
	response := &pb.PutNetResponse{Net: n.describe(), Duplicates: b.duplicates, DuplicateCount: b.duplicateCount, History: b.history}
	if response.Net.Partitions, err = c.partitions(n, header.Partitions); err != nil {
		return err
	}
	return stream.SendAndClose(response)
}

// base opens the revision that a change starts from, if there is one, and reports whether the change is already in it.
func (c *Coordinator) base(scope *store.Scope, header *pb.PutNetHeader) (base *net, applied bool, err error) {
	base, err = openNet(scope, header.Name)
	creating := header.GetCreate() != nil
	switch {
	case creating && errors.Is(err, store.ErrNotFound):
		return &net{}, false, nil
	case creating && header.Replace && errors.Is(err, store.ErrDamaged):
		base.Manifest, _ = c.config.Store.Manifest(header.Name) // it may be the files that are damaged
		return base, false, nil
	case err != nil:
		return nil, false, err
	case header.Operation != "" && slices.Contains(base.Operations, header.Operation):
		return base, true, nil
	case creating && !header.Replace:
		return nil, false, status.Errorf(codes.AlreadyExists, "a net called %q exists; add --replace to replace it", header.Name)
	}
	return base, false, nil
}

func (c *Coordinator) change(ctx context.Context, b *builder, header *pb.PutNetHeader) (n *net, err error) {
	base, applied, err := c.base(b.scope, header)
	if applied || err != nil {
		return base, err
	}
	switch change := header.Change.(type) {
	case *pb.PutNetHeader_Create:
		n, err = b.create(ctx, change.Create)
	case *pb.PutNetHeader_Store:
		n, err = b.store(ctx, base, change.Store)
	case *pb.PutNetHeader_Forget:
		n, err = b.forget(ctx, base, change.Forget)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	operations := append(slices.Clone(base.GetOperations()), header.Operation)
	n.Revision, n.Operations = base.GetRevision()+1, operations[max(len(operations)-keptOperations, 0):]
	if err := b.scope.Commit(n.Manifest, base.Manifest); err != nil {
		return nil, err
	}
	c.config.Log.Info("net saved", "net", n.Name, "revision", n.Revision)
	return n, nil
}

// GetNet describes a net.
func (c *Coordinator) GetNet(_ context.Context, request *pb.GetNetRequest) (*pb.GetNetResponse, error) {
	scope := c.config.Store.Scope()
	defer scope.Close()
	n, err := openNet(scope, request.Name)
	if err != nil {
		return nil, err
	}
	described := n.describe()
	described.Partitions, err = c.partitions(n, request.Partitions)
	return &pb.GetNetResponse{Net: described}, err
}

// ListNets lists the nets, damaged ones too.
func (c *Coordinator) ListNets(context.Context, *pb.ListNetsRequest) (*pb.ListNetsResponse, error) {
	names, err := c.config.Store.Names()
	response := &pb.ListNetsResponse{}
	for _, name := range names {
		if manifest, err := c.config.Store.Manifest(name); err == nil {
			described := (&net{Manifest: manifest}).describe()
			described.Advice = ""
			response.Nets = append(response.Nets, described)
		} else if !errors.Is(err, store.ErrNotFound) {
			response.Nets = append(response.Nets, &pb.Net{Name: name, Advice: err.Error()})
		}
	}
	return response, err
}

// DeleteNet deletes a net. Runs that have started go on.
func (c *Coordinator) DeleteNet(_ context.Context, request *pb.DeleteNetRequest) (*pb.DeleteNetResponse, error) {
	defer c.retire(request.Name)
	return &pb.DeleteNetResponse{}, c.config.Store.Delete(request.Name)
}

// ExportNet streams one part of a net.
func (c *Coordinator) ExportNet(request *pb.ExportNetRequest, stream pb.HopnetService_ExportNetServer) error {
	scope := c.config.Store.Scope()
	defer scope.Close()
	n, err := c.open(stream.Context(), scope, request.Net, 0)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(chunkWriter(func(data []byte) error { return stream.Send(&pb.ExportNetResponse{Data: data}) }), wire.ChunkSize)
	files := map[pb.Part]*pb.File{pb.Part_PART_NAMES: n.Names, pb.Part_PART_INPUT: n.Input, pb.Part_PART_THRESHOLDS: n.Thresholds}
	switch file, plain := files[request.Part]; {
	case plain:
		_, err = io.Copy(out, scope.Reader(file).All())
	case request.Part == pb.Part_PART_WEIGHTS:
		err = c.exportWeights(stream.Context(), n, out)
	case request.Part == pb.Part_PART_PATTERNS && len(request.Indices) > 0:
		err = n.writePatterns(out, request.Indices)
	case request.Part == pb.Part_PART_PATTERNS:
		err = n.writePatterns(out, n.indices())
	default:
		err = invalid("%v cannot be exported", request.Part)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (c *Coordinator) exportWeights(ctx context.Context, n *net, w io.Writer) error {
	release, err := c.reserve(ctx, n.sourceBytes())
	if err != nil {
		return err
	}
	defer release()
	source, err := n.source()
	if err != nil {
		return err
	}
	if n.neurons() > maxDenseNeurons {
		return invalid("the matrix of %d neurons is too large to write out; the limit is %d", n.neurons(), maxDenseNeurons)
	}
	scratch := make([]float64, n.neurons())
	divisors := slices.Repeat([]float64{n.Divisor}, n.neurons())
	return source(func(row weights.Row) error {
		_, err := w.Write(raw.Bytes(floats.DivTo(scratch, row.Dense(scratch), divisors)))
		return err
	})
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

// chunkWriter sends a copy of what is written, in pieces that fit a message.
type chunkWriter func([]byte) error

func (send chunkWriter) Write(data []byte) (int, error) {
	for chunk := range slices.Chunk(data, wire.ChunkSize) {
		if err := send(slices.Clone(chunk)); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
