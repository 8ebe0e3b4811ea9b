package client

import (
	"context"
	"errors"
	"io"
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// uploader sends bulk data in chunks. After an error it does nothing.
type uploader struct {
	send    func(*pb.Chunk) error
	pending map[pb.Part][]byte
	err     error
}

// upload sends a call's header, and then in chunks what fill writes. It leaves the stream open, so after an error the
// stream is cancelled and not closed, and the coordinator acts on none of it.
func upload[Request any](send func(Request) error, header Request, wrap func(*pb.Chunk) Request, fill func(*uploader) error) error {
	u := &uploader{send: func(chunk *pb.Chunk) error { return send(wrap(chunk)) }, pending: map[pb.Part][]byte{}, err: send(header)}
	if err := fill(u); err != nil {
		return final{err}
	}
	return u.finish()
}

// exchange makes a call that uploads all of its input, and then hands each reply to take.
func exchange[Request, Reply any](
	ctx context.Context, open func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[Request, Reply], error),
	header *Request, wrap func(*pb.Chunk) *Request, fill func(*uploader) error, take func(*Reply) error,
) error {
	stream, err := open(ctx)
	if err != nil {
		return err
	}
	if err := upload(stream.Send, header, wrap, fill); err != nil {
		return err
	}
	if err := stream.CloseSend(); err != nil {
		return err
	}
	return receiveAll(stream.Recv, take)
}

func (u *uploader) write(part pb.Part, data []byte) {
	for len(data) > 0 && u.err == nil {
		n := min(len(data), wire.ChunkSize-len(u.pending[part]))
		if u.pending[part], data = append(u.pending[part], data[:n]...), data[n:]; len(u.pending[part]) == wire.ChunkSize {
			u.err = u.send(&pb.Chunk{Part: part, Data: u.pending[part]})
			u.pending[part] = make([]byte, 0, wire.ChunkSize)
		}
	}
}

func (u *uploader) writeEntry(e Entry) {
	u.write(pb.Part_PART_ENTRIES, raw.Bytes([]uint64{uint64(e.Row) | uint64(e.Column)<<32, math.Float64bits(e.Weight)}))
}

func (u *uploader) writeStates(part pb.Part, states []State, neurons int) error {
	for _, state := range states {
		if err := checkLength("probe or mask", state.Len(), neurons); err != nil {
			return err
		}
		u.write(part, state.Bytes())
	}
	return nil
}

func (u *uploader) writeInputs(inputs [][]float64, neurons int) error {
	for _, input := range inputs {
		if err := checkLength("held input", len(input), neurons); err != nil {
			return err
		}
		u.write(pb.Part_PART_INPUT, raw.Bytes(input))
	}
	return nil
}

func checkLength(what string, length, wanted int) error {
	if length != wanted {
		return status.Errorf(codes.InvalidArgument, "a %s has %d neurons, where %d are needed", what, length, wanted)
	}
	return nil
}

// finish sends what is left. A stream that the server has ended is no error here: its cause comes with the reply.
func (u *uploader) finish() error {
	for part, data := range u.pending {
		if len(data) > 0 && u.err == nil {
			u.err = u.send(&pb.Chunk{Part: part, Data: data})
		}
	}
	if errors.Is(u.err, io.EOF) {
		return nil
	}
	return u.err
}

// receiveAll hands each message of a stream to take, until the stream ends.
func receiveAll[Message any](recv func() (Message, error), take func(Message) error) error {
	for {
		message, err := recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := take(message); err != nil {
			return final{err}
		}
	}
}
