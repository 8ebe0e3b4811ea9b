package coordinator

import (
	"context"
	"io"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/weights"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// ExportNet streams one part of a net.
func (c *Coordinator) ExportNet(request *pb.ExportNetRequest, stream pb.HopnetService_ExportNetServer) error {
	scope := c.config.Store.Scope()
	defer scope.Close()
	n, err := c.open(stream.Context(), scope, request.Net, nil)
	if err != nil {
		return err
	}
	data := &chunker[byte]{size: wire.ChunkSize, send: func(chunk []byte) error {
		return stream.Send(&pb.ExportNetResponse{Data: chunk})
	}}
	out := chunkWriter{data}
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
	if err != nil || len(data.held) == 0 {
		return err
	}
	return data.send(data.rest())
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
