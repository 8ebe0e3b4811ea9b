package coordinator

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/store"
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
