package client

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// export hands take a part of a described net's revision, in pieces of any size.
func (c *Client) export(ctx context.Context, net *Net, request *pb.ExportNetRequest, take func(data []byte) error) error {
	if net.Neurons == 0 {
		return status.Error(codes.InvalidArgument, "the net has no neurons; export one that Describe, List or a change returned")
	}
	request.Net = &pb.NetRef{Net: &pb.NetRef_Name{Name: net.Name}, Fingerprint: net.Fingerprint}
	received := 0
	return c.retry(ctx, func(ctx context.Context) error {
		stream, err := c.api.ExportNet(ctx, request)
		if err != nil {
			return err
		}
		skip := received
		return receiveAll(stream.Recv, func(message *pb.ExportNetResponse) error {
			repeated := min(skip, len(message.Data))
			skip, received = skip-repeated, received+len(message.Data)-repeated
			return take(message.Data[repeated:])
		})
	})
}

// inItems regroups pieces of any size into items of one size.
func inItems(size int, take func(item []byte) error) func(data []byte) error {
	var held []byte
	return func(data []byte) error {
		for held = append(held, data...); len(held) >= size; held = held[size:] {
			if err := take(held[:size]); err != nil {
				return err
			}
		}
		return nil
	}
}

// ExportWeights gives each row of a net's weights in turn. The row is valid during that call.
func (c *Client) ExportWeights(ctx context.Context, net *Net, take func(row []float64) error) error {
	request := &pb.ExportNetRequest{Part: pb.Part_PART_WEIGHTS}
	return c.export(ctx, net, request, inItems(8*int(net.Neurons), func(row []byte) error { return take(raw.As[float64](row)) }))
}

// ExportPatterns gives a net's patterns in turn: those with the given indices, or else all.
func (c *Client) ExportPatterns(ctx context.Context, net *Net, indices []uint32, take func(State) error) error {
	request, neurons := &pb.ExportNetRequest{Part: pb.Part_PART_PATTERNS, Indices: indices}, int(net.Neurons)
	return c.export(ctx, net, request, inItems(bitvec.ByteCount(neurons), func(data []byte) error {
		return take(bitvec.FromBytes(neurons, data))
	}))
}

// Names returns the name and label of each of a net's patterns, without its bits.
func (c *Client) Names(ctx context.Context, net *Net) ([]Pattern, error) {
	var text []byte
	err := c.export(ctx, net, &pb.ExportNetRequest{Part: pb.Part_PART_NAMES}, func(data []byte) error {
		text = append(text, data...)
		return nil
	})
	patterns := make([]Pattern, net.Patterns)
	for index, line := range slices.Collect(bytes.Lines(text)) {
		if err == nil && index < len(patterns) {
			err = json.Unmarshal(line, &patterns[index])
		}
	}
	return patterns, err
}

// Biases returns a net's held inputs and thresholds. Either is nil if the net was given none.
func (c *Client) Biases(ctx context.Context, net *Net) (input, thresholds []float64, err error) {
	for part, to := range map[pb.Part]*[]float64{pb.Part_PART_INPUT: &input, pb.Part_PART_THRESHOLDS: &thresholds} {
		err = c.export(ctx, net, &pb.ExportNetRequest{Part: part}, inItems(8*int(net.Neurons), func(values []byte) error {
			*to = slices.Clone(raw.As[float64](values))
			return nil
		}))
		if err != nil {
			break
		}
	}
	return input, thresholds, err
}
