package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/memory"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

func (s suite) describe() string {
	processor := cmp.Or(procField("cpuinfo", "model name"), "An unnamed CPU")
	if family := procField("cpuinfo", "cpu family"); family != "" {
		processor += fmt.Sprintf(" (family %s, model %s)", family, procField("cpuinfo", "model"))
	}
	text := fmt.Sprintf("%s, %d cores with %s kernels, %s of memory; %s/%s, %s, gRPC %s.", processor, runtime.GOMAXPROCS(0),
		kernel.Current(), humanize.IBytes(memory.Available()), runtime.GOOS, runtime.GOARCH, runtime.Version(), grpc.Version)
	if s.quick {
		text += " **The sizes are those of --quick.**"
	}
	return text
}

func avx2Row(t *trial) {
	if !slices.Contains(kernel.Supported(), kernel.AVX512) {
		printCells(t.row, "", "", "", "", "", "", "this CPU has no AVX-512")
		return
	}
	compare := func(w work) {
		under := func(level kernel.Level) time.Duration {
			t.kernel = string(level)
			return t.measure(w).took
		}
		t.report(figure{work: w.name, ours: under(kernel.AVX2), baseline: "AVX-512", theirs: under(kernel.AVX512), goal: goal{floor: 1 / 2.5}})
	}
	compare(t.batchWork())
	compare(t.denseWork())
	t.eulerWorks(func(w work, _ goal) { compare(w) })
	compare(t.annealWork(t.gSet("G22", one), 128, t.gSetSweeps()))
}

// fastest is the least time of some calls: what the machine does when nothing is in the way.
func fastest(calls int, call func()) time.Duration {
	laps := make([]time.Duration, calls)
	for k := range laps {
		began := time.Now()
		call()
		laps[k] = time.Since(began)
	}
	return slices.Min(laps)
}

func limitsRow(t *trial) {
	block := raw.Make[byte](t.size(1<<30, 1<<26))
	for i := range block { // pages that were never written are all the same one
		block[i] = 1
	}
	for _, cores := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
		took := fastest(5, func() {
			var readers sync.WaitGroup
			for part := range slices.Chunk(block, (len(block)+cores-1)/cores) {
				readers.Go(func() { runtime.KeepAlive(bytes.IndexByte(part, 0)) })
			}
			readers.Wait()
		})
		t.report(figure{
			work: fmt.Sprintf("the machine: read %s of memory, cores: %d", humanize.IBytes(uint64(len(block))), cores), ours: took,
			notes: []string{fmt.Sprintf("%.1f GB/s", float64(len(block))/1e9/took.Seconds())},
		})
	}
	productLimit(t)
	for _, size := range []int{0, 64 << 10} {
		t.report(figure{work: "the machine: a loopback gRPC round trip with " + humanize.IBytes(uint64(size)), ours: t.roundTrip(size)})
	}
}

// productLimit multiplies matrices that fit the first-level cache, on every core.
func productLimit(t *trial) {
	const rows, depth, columns = 24, 96, 64
	products, cores := t.size(100_000, 10), runtime.GOMAXPROCS(0)
	matrix := func(rows, columns int) kernel.Matrix[float32] {
		return kernel.NewMatrix(raw.Make[float32](rows*columns), columns)
	}
	took := fastest(5, func() {
		var workers sync.WaitGroup
		for range cores {
			workers.Go(func() {
				c, a, b := matrix(rows, columns), matrix(rows, depth), matrix(depth, columns)
				for range products {
					kernel.MulAdd(c, a, b)
				}
			})
		}
		workers.Wait()
	})
	terms := float64(cores) * float64(products) * rows * depth * columns
	t.report(figure{
		work: fmt.Sprintf("the machine: float32 products in the cache, cores: %d", cores), ours: took,
		notes: []string{fmt.Sprintf("%.0f G multiply-adds/s", terms/1e9/took.Seconds())},
	})
}

// echoCommand makes this program the far end of a round trip.
const echoCommand = "echo"

type echo struct {
	pb.UnimplementedNodeServiceServer
}

func (echo) Exchange(stream pb.NodeService_ExchangeServer) error {
	for {
		request, err := stream.Recv()
		if err == nil {
			err = stream.Send(&pb.ExchangeResponse{Envelope: request.Envelope})
		}
		if err != nil {
			return err
		}
	}
}

func serveEcho(ctx context.Context, address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := grpc.NewServer(wire.ServerOptions(insecure.NewCredentials())...)
	pb.RegisterNodeServiceServer(server, echo{})
	context.AfterFunc(ctx, server.Stop)
	return server.Serve(listener)
}

// roundTrip times a message and its echo on a stream between two processes, with the product's gRPC options.
func (t *trial) roundTrip(size int) time.Duration {
	address := freeAddress()
	t.daemon(must(os.Executable()), echoCommand, address)
	defer t.stopDaemons()
	conn := must(grpc.NewClient(address, wire.DialOptions(insecure.NewCredentials())...))
	defer conn.Close()
	ctx, cancel := context.WithTimeout(t.ctx, time.Minute)
	defer cancel()
	stream := must(pb.NewNodeServiceClient(conn).Exchange(ctx, grpc.WaitForReady(true)))
	request := &pb.ExchangeRequest{Envelope: &pb.Envelope{Body: &pb.Envelope_Delta{Delta: &pb.Delta{Data: make([]byte, size)}}}}
	trips := t.size(2000, 100)
	return fastest(5, func() {
		for range trips {
			check(stream.Send(request))
			must(stream.Recv())
		}
	}) / time.Duration(trips)
}
