package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/hopnet-project/hopnet/client"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// scrambler makes any message of the API, mostly from values that suit a net of 8 neurons, so that it gets past the
// first check.
type scrambler struct{ *rand.Rand }

func oneOf[T any](s scrambler, usual []T, odd ...T) T {
	if s.IntN(8) == 0 {
		return odd[s.IntN(len(odd))]
	}
	return usual[s.IntN(len(usual))]
}

func (s scrambler) message(kind protoreflect.MessageDescriptor) *dynamicpb.Message {
	m, share := dynamicpb.NewMessage(kind), s.Float64()
	for _, k := range s.Perm(kind.Fields().Len()) {
		field := kind.Fields().Get(k)
		needed := field.ContainingOneof() != nil || field.Name() == "net" || field.Name() == "name" || field.Name() == "neurons"
		switch {
		case field.IsMap(), field.Name() == "fingerprint", s.Float64() > share && (!needed || s.IntN(10) == 0):
		case field.IsList():
			for range s.IntN(4) {
				m.Mutable(field).List().Append(s.value(field))
			}
		default:
			m.Set(field, s.value(field))
		}
	}
	return m
}

func (s scrambler) value(field protoreflect.FieldDescriptor) protoreflect.Value {
	whole := oneOf(s, []uint64{0, 1, 2, 3, 8}, 65, 1<<31, math.MaxUint32, 1<<63, math.MaxUint64)
	if field.Name() == "neurons" {
		whole = oneOf(s, []uint64{8}, whole)
	}
	number := oneOf(s, []float64{0, 0.25, 1}, -1, 7, 1e-300, 1e300, math.Inf(1), math.Inf(-1), math.NaN())
	switch field.Kind() {
	case protoreflect.MessageKind:
		if field.Message().FullName() == "google.protobuf.Duration" && s.IntN(8) > 0 {
			return protoreflect.ValueOf(dynamicpb.NewMessage(field.Message()))
		}
		return protoreflect.ValueOf(s.message(field.Message()))
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(protoreflect.EnumNumber(oneOf(s, []int{s.IntN(field.Enum().Values().Len())}, -1, 99)))
	case protoreflect.StringKind:
		if field.IsList() {
			return protoreflect.ValueOf(oneOf(s, []string{"10010110"}, "", "1", "1001011x"))
		}
		return protoreflect.ValueOf(oneOf(s, []string{"memory", "glass"}, "", "..", "a/b", "new"))
	case protoreflect.BytesKind:
		data := make([]byte, oneOf(s, []int{1, 16, 64, 512}, 0, 3, 100))
		for k := range data[:s.IntN(2)*len(data)] {
			data[k] = byte(s.Uint32())
		}
		return protoreflect.ValueOf(data)
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(s.IntN(2) == 0)
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(number)
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(number))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(whole))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(whole)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind:
		return protoreflect.ValueOf(int32(whole))
	}
	return protoreflect.ValueOf(int64(whole))
}

// requests is most often a header and then chunks, if the method takes a stream.
func (s scrambler) requests(method protoreflect.MethodDescriptor) (requests []*dynamicpb.Message) {
	count, chunk := 1, method.Input().Fields().ByName("chunk")
	if method.IsStreamingClient() {
		count = oneOf(s, []int{1, 1, 2}, 0, 3, 4)
	}
	for len(requests) < count {
		if m := s.message(method.Input()); chunk == nil || m.Has(chunk) == (len(requests) > 0) || s.IntN(20) == 0 {
			requests = append(requests, m)
		}
	}
	return requests
}

func call(ctx context.Context, conn *grpc.ClientConn, method protoreflect.MethodDescriptor, requests []*dynamicpb.Message) error {
	ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	name := fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name())
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, name)
	if err != nil {
		return err
	}
	for _, request := range requests {
		_ = stream.SendMsg(request) // RecvMsg has the cause
	}
	for err = stream.CloseSend(); err == nil; {
		err = stream.RecvMsg(dynamicpb.NewMessage(method.Output()))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// FuzzRequests sends scrambled requests to every public call. None may cause an internal error, or leave anything behind.
func FuzzRequests(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) {
		r, s := newRig(t, 2, 16<<20, true), scrambler{rand.New(rand.NewPCG(seed, 0))}
		conn, methods := r.connect(), pb.File_hopnet_v1_api_proto.Services().Get(0).Methods()
		for k := range methods.Len() {
			create(t, r.Client, "memory", randomMemory(8, 2, client.Hebb))
			create(t, r.Client, "glass", glass(8))
			for range 300 {
				requests := s.requests(methods.Get(k))
				err := call(t.Context(), conn, methods.Get(k), requests)
				if code := status.Code(err); code != codes.OK && code != codes.DeadlineExceeded && !client.IsBadInput(err) {
					for _, request := range requests {
						t.Log(prototext.MarshalOptions{}.Format(request))
					}
					require.NoError(t, err, methods.Get(k).Name())
				}
			}
			r.until("nothing is left", idle)
		}
	})
}

func TestARecipeIsNotSplitIntoTooManyPartitions(t *testing.T) {
	simulate(t, 1, 0, func(t *testing.T, r *rig) {
		huge := &client.NetSpec{Neurons: 1 << 28}
		_, err := r.Recall(t.Context(), client.Recall{Recipe: huge, Execution: &client.Execution{Partitions: 1 << 28}})
		require.ErrorContains(t, err, "partitions are too many")
	})
}

func TestAnUnknownOriginIsRefused(t *testing.T) {
	simulate(t, 1, 0, func(t *testing.T, r *rig) {
		create(t, r.Client, "glass", glass(8))
		stream, err := pb.NewHopnetServiceClient(r.connect()).Evolve(t.Context())
		require.NoError(t, err)
		header := &pb.EvolveHeader{Net: &pb.NetRef{Net: &pb.NetRef_Name{Name: "glass"}}, Origin: 99}
		require.NoError(t, stream.Send(&pb.EvolveRequest{Message: &pb.EvolveRequest_Header{Header: header}}))
		require.NoError(t, stream.CloseSend())
		_, err = stream.Recv()
		require.ErrorContains(t, err, "origin 99")
	})
}
