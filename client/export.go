package client

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// export hands take a part of a described net's revision, in items of the given size.
func (c *Client) export(ctx context.Context, net *Net, request *pb.ExportNetRequest, size int, take func(item []byte) error) error {
	request.Net = &pb.NetRef{Net: &pb.NetRef_Name{Name: net.Name}, Fingerprint: net.Fingerprint}
	var held []byte
	received := 0
	return c.retry(ctx, func(ctx context.Context) error {
		stream, err := c.api.ExportNet(ctx, request)
		if err != nil {
			return err
		}
		skip := received
		return receiveAll(stream.Recv, func(message *pb.ExportNetResponse) error {
			data := message.Data[min(skip, len(message.Data)):]
			skip, received = skip-(len(message.Data)-len(data)), received+len(data)
			for held = append(held, data...); len(held) >= size; held = held[size:] {
				if err := take(held[:size]); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// ExportWeights gives each row of a net's weights in turn. The row is valid during that call.
func (c *Client) ExportWeights(ctx context.Context, net *Net, take func(row []float64) error) error {
	request := &pb.ExportNetRequest{Part: pb.Part_PART_WEIGHTS}
	return c.export(ctx, net, request, 8*int(net.Neurons), func(row []byte) error { return take(raw.As[float64](row)) })
}

// ExportPatterns gives a net's patterns in turn: those with the given indices, or else all.
func (c *Client) ExportPatterns(ctx context.Context, net *Net, indices []uint32, take func(State) error) error {
	request, neurons := &pb.ExportNetRequest{Part: pb.Part_PART_PATTERNS, Indices: indices}, int(net.Neurons)
	return c.export(ctx, net, request, bitvec.ByteCount(neurons), func(data []byte) error { return take(bitvec.FromBytes(neurons, data)) })
}

// Names returns the name and label of each of a net's patterns, without its bits.
func (c *Client) Names(ctx context.Context, net *Net) ([]Pattern, error) {
	var text []byte
	err := c.export(ctx, net, &pb.ExportNetRequest{Part: pb.Part_PART_NAMES}, 1, func(b []byte) error {
		text = append(text, b[0])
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
		err = c.export(ctx, net, &pb.ExportNetRequest{Part: part}, 8*int(net.Neurons), func(values []byte) error {
			*to = slices.Clone(raw.As[float64](values))
			return nil
		})
		if err != nil {
			break
		}
	}
	return input, thresholds, err
}
