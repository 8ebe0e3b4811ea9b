package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"iter"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Pattern is a pattern to store, or a stored one.
type Pattern struct {
	Bits  State  `json:"-"`
	Name  string `json:"name,omitempty"`
	Label string `json:"label,omitempty"`
}

// Patterns streams patterns. It is ranged over again if the call is retried.
type Patterns = iter.Seq2[Pattern, error]

// PatternsOf streams patterns that are in memory.
func PatternsOf(patterns ...Pattern) Patterns {
	return func(yield func(Pattern, error) bool) {
		for _, pattern := range patterns {
			if !yield(pattern, nil) {
				return
			}
		}
	}
}

// Entry is the weight from neuron Column into neuron Row.
type Entry struct {
	Row, Column uint32
	Weight      float64
}

// NewNet is a net to create: its spec, and whichever data that needs.
type NewNet struct {
	Spec              *NetSpec
	Patterns          Patterns
	Weights           iter.Seq2[[]byte, error] // a dense matrix in pieces: row by row, in the spec's element
	Entries           iter.Seq[Entry]          // a sparse matrix, sorted by row and then column
	Input, Thresholds []float64

	Replace    bool // whether a net of the same name may be replaced
	Partitions int  // to load and describe; 0 means one for each node
}

// Memory is a net that stores patterns under a rule.
func Memory(neurons int, rule Rule, patterns Patterns) NewNet {
	spec := &NetSpec{Neurons: uint32(neurons), Seed: 1, Weights: &pb.NetSpec_Memory{Memory: &pb.Memory{Rule: rule}}}
	return NewNet{Spec: spec, Patterns: patterns}
}

// Matrix is a net with given weights: rows[i][j] is the weight from neuron j into neuron i.
func Matrix(rows [][]float64) NewNet {
	given := &pb.NetSpec_Given{Given: &pb.Given{Element: pb.Element_ELEMENT_FLOAT64}}
	return NewNet{Spec: &NetSpec{Neurons: uint32(len(rows)), Weights: given}, Weights: func(yield func([]byte, error) bool) {
		for i, row := range rows {
			if len(row) != len(rows) {
				yield(nil, status.Errorf(codes.InvalidArgument, "row %d has %d weights, and there are %d rows", i, len(row), len(rows)))
				return
			}
			if !yield(raw.Bytes(row), nil) {
				return
			}
		}
	}}
}

// Create makes a net. It is durable when the call returns.
func (c *Client) Create(ctx context.Context, name string, net NewNet) (*Change, error) {
	header := &pb.PutNetHeader{Name: name, Replace: net.Replace, Change: &pb.PutNetHeader_Create{Create: net.Spec}}
	return c.put(ctx, header, net)
}

// Addition is patterns to add to a net.
type Addition struct {
	Neurons    int // in each
	Patterns   Patterns
	Picture    *pb.Picture // how they came from pictures, if they did
	Partitions int         // to load and describe; 0 means one for each node
}

// Store adds patterns to a net, all of them or none.
func (c *Client) Store(ctx context.Context, name string, a Addition) (*Change, error) {
	header := &pb.PutNetHeader{Name: name, Change: &pb.PutNetHeader_Store{Store: &pb.Store{Neurons: uint32(a.Neurons), Picture: a.Picture}}}
	return c.put(ctx, header, NewNet{Spec: &NetSpec{Neurons: uint32(a.Neurons)}, Patterns: a.Patterns, Partitions: a.Partitions})
}

// Forget removes patterns from a net. partitions is how many to load and describe; 0 means one for each node.
func (c *Client) Forget(ctx context.Context, name string, which *pb.Forget, partitions int) (*Change, error) {
	return c.put(ctx, &pb.PutNetHeader{Name: name, Change: &pb.PutNetHeader_Forget{Forget: which}}, NewNet{Partitions: partitions})
}

func (c *Client) put(ctx context.Context, header *pb.PutNetHeader, net NewNet) (change *Change, err error) {
	header.Operation, header.Partitions = rand.Text(), uint32(net.Partitions)
	err = c.retry(ctx, func(ctx context.Context) error {
		stream, err := c.api.PutNet(ctx)
		if err != nil {
			return err
		}
		first := &pb.PutNetRequest{Message: &pb.PutNetRequest_Header{Header: header}}
		if err := upload(stream.Send, first, putChunk, net.upload); err != nil {
			return err
		}
		change, err = stream.CloseAndRecv()
		return err
	})
	return change, err
}

func putChunk(chunk *pb.Chunk) *pb.PutNetRequest {
	return &pb.PutNetRequest{Message: &pb.PutNetRequest_Chunk{Chunk: chunk}}
}

func (net NewNet) upload(u *uploader) error {
	u.write(pb.Part_PART_INPUT, raw.Bytes(net.Input))
	u.write(pb.Part_PART_THRESHOLDS, raw.Bytes(net.Thresholds))
	if net.Patterns != nil {
		if err := uploadPatterns(u, net.Patterns, int(net.Spec.GetNeurons())); err != nil {
			return err
		}
	}
	if net.Weights != nil {
		for data, err := range net.Weights {
			if err != nil {
				return err
			}
			if u.write(pb.Part_PART_WEIGHTS, data); u.err != nil {
				break
			}
		}
	}
	if net.Entries != nil {
		for entry := range net.Entries {
			if u.writeEntry(entry); u.err != nil {
				break
			}
		}
	}
	return nil
}

func uploadPatterns(u *uploader, patterns Patterns, neurons int) error {
	for pattern, err := range patterns {
		if err != nil {
			return err
		}
		if err := checkLength("pattern", pattern.Bits.Len(), neurons); err != nil {
			return err
		}
		name, err := json.Marshal(pattern)
		if err != nil {
			return err
		}
		u.write(pb.Part_PART_NAMES, append(name, '\n'))
		if u.write(pb.Part_PART_PATTERNS, pattern.Bits.Bytes()); u.err != nil {
			break
		}
	}
	return nil
}

// Describe returns a net, split into so many partitions; 0 means one for each node.
func (c *Client) Describe(ctx context.Context, name string, partitions int) (*Net, error) {
	reply, err := unary(ctx, c, c.api.GetNet, &pb.GetNetRequest{Name: name, Partitions: uint32(partitions)})
	return reply.GetNet(), err
}

// List returns the nets, by name.
func (c *Client) List(ctx context.Context) ([]*Net, error) {
	reply, err := unary(ctx, c, c.api.ListNets, &pb.ListNetsRequest{})
	return reply.GetNets(), err
}

// Delete removes a net.
func (c *Client) Delete(ctx context.Context, name string) error {
	again := false
	return c.retry(ctx, func(ctx context.Context) error {
		_, err := c.api.DeleteNet(ctx, &pb.DeleteNetRequest{Name: name})
		if again && status.Code(err) == codes.NotFound {
			return nil // the first try got through
		}
		again = true
		return err
	})
}
