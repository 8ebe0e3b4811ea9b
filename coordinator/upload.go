package coordinator

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/hopnet-project/hopnet/internal/store"
	"github.com/hopnet-project/hopnet/internal/weights"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// upload is the bulk data of a call, in files of its scope.
type upload map[pb.Part]*pb.File

// uploading is a message of a client's stream, which after its header has chunks.
type uploading interface{ GetChunk() *pb.Chunk }

// runsHeader is the first message of a call that makes runs on a net.
type runsHeader interface {
	comparable
	GetNet() *pb.NetRef
	GetExecution() *pb.Execution
}

// openRuns reads the whole of a client's stream that asks for runs. It opens the net before it takes the upload, so that
// a wrong name is refused at once.
func openRuns[H runsHeader, M interface {
	uploading
	GetHeader() H
}](ctx context.Context, c *Coordinator, scope *store.Scope, recv func() (M, error), parts ...pb.Part) (header H, n *net, files upload, err error) {
	first, err := recv()
	if err != nil {
		return header, nil, nil, err
	}
	var none H
	if header = first.GetHeader(); header == none {
		return header, nil, nil, invalid("the first message is the header")
	}
	if n, err = c.open(ctx, scope, header.GetNet(), header.GetExecution()); err == nil {
		files, err = receive(c, scope, recv, parts...)
	}
	return header, n, files, err
}

// receive spools the chunks of a client's stream until it is closed. Only the given parts are allowed.
func receive[M uploading](c *Coordinator, scope *store.Scope, recv func() (M, error), parts ...pb.Part) (upload, error) {
	writers, size, limit := map[pb.Part]*store.Writer{}, uint64(0), c.uploadLimit()
	for {
		message, err := recv()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		part, data := message.GetChunk().GetPart(), message.GetChunk().GetData()
		if !slices.Contains(parts, part) {
			return nil, invalid("after the header, this call takes chunks of %v, and not of %v", parts, part)
		}
		if size += uint64(len(data)); size > limit {
			return nil, invalid("the upload is over %s, far more than the nodes can hold", humanize.IBytes(limit))
		}
		if writers[part] == nil {
			writers[part] = scope.Create()
		}
		if _, err := writers[part].Write(data); err != nil {
			return nil, err
		}
	}
	files := upload{}
	for part, writer := range writers {
		if file := writer.File(); file.Size > 0 {
			files[part] = file
		}
	}
	return files, nil
}

// uploadLimit allows for float64 weights that turn out to fit a byte.
func (c *Coordinator) uploadLimit() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	var memory uint64
	for _, m := range c.usable() {
		memory += m.capacity()
	}
	return max(8*memory, 16<<30)
}

// count is the number of items of the given size in a part.
func (u upload) count(part pb.Part, size int, item string) (int, error) {
	total := int(u[part].GetSize())
	if total%size != 0 {
		return 0, invalid("%v has %d bytes, and each %s of this net takes %d", part, total, item, size)
	}
	return total / size, nil
}

// vectors checks a part that has a float64 for each neuron, any number of times, and returns that number.
func (u upload) vectors(scope *store.Scope, part pb.Part, neurons int, item string) (int, error) {
	count, err := u.count(part, 8*neurons, item)
	file := scope.Reader(u[part])
	for first := 0; first < count*neurons && err == nil; first += 8192 {
		var values []float64
		values, err = readValues(file, first, min(8192, count*neurons-first))
		if k := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= weights.MaxValue) }); k >= 0 {
			return 0, invalid("the %s of neuron %d is %g; the limit is %g", item, (first+k)%neurons, values[k], weights.MaxValue)
		}
	}
	return count, err
}
