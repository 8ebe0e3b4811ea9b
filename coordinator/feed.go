package coordinator

import (
	"encoding/binary"
	"io"
	"sort"

	"github.com/hopnet-project/hopnet/internal/layout"
	"github.com/hopnet-project/hopnet/internal/wire"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const feedsAhead = 8 // chunks that a job has been sent and has not read

// loadJob is how a node builds one partition's rows.
func (n *net) loadJob(first, count uint32) (*pb.LoadJob, error) {
	job := &pb.LoadJob{
		Neurons: n.Spec.Neurons, First: first, Count: count, Units: n.Spec.Units, Layout: n.Layout, Rule: n.Rule,
		Divisor: n.Divisor, Arithmetic: n.Arithmetic, Segments: n.segments(),
		Input: n.Input != nil, Thresholds: n.Thresholds != nil, Stored: n.Weights != nil,
		Gaussian: n.Spec.GetGaussian(), Seed: n.Spec.Seed,
	}
	if job.Stored && n.Layout == pb.Layout_LAYOUT_SPARSE {
		from, to, err := n.weightBytes(job)
		job.Entries = uint64(to-from) / layout.EntrySize
		return job, err
	}
	return job, nil
}

// weightBytes is the part of the stored weights that has a partition's rows.
func (n *net) weightBytes(job *pb.LoadJob) (from, to int64, err error) {
	first, end := int64(job.First), int64(job.First+job.Count)
	if n.Layout == pb.Layout_LAYOUT_DENSE {
		rowSize := int64(n.neurons() * layout.ElementSize(n.Arithmetic.Element))
		end = min((end+layout.Band-1)/layout.Band*layout.Band, int64(n.neurons()))
		return first / layout.Band * layout.Band * rowSize, end * rowSize, nil
	}
	file := n.scope.Reader(n.Weights)
	find := func(row int64) int64 {
		if row == 0 || row == int64(n.neurons()) {
			return min(row, 1) * file.Size()
		}
		return layout.EntrySize * int64(sort.Search(int(file.Size()/layout.EntrySize), func(k int) bool {
			var index [4]byte
			if _, failed := file.ReadAt(index[:], int64(k)*layout.EntrySize); failed != nil {
				err = failed
			}
			return int64(binary.LittleEndian.Uint32(index[:])) >= row
		}))
	}
	from, to = find(first), find(end)
	return from, to, err
}

// feed writes what a LoadJob reads.
func (n *net) feed(job *pb.LoadJob, f *feeder) error {
	send := func(file io.ReaderAt, from, to int64) error {
		for from < to {
			size, err := file.ReadAt(f.room(to-from), from)
			if err == nil {
				err = f.wrote(size)
			}
			if from += int64(size); err != nil {
				return err
			}
		}
		return nil
	}
	first, count := int(job.First), int(job.Count)
	for _, file := range []*pb.File{n.Input, n.Thresholds} {
		if file != nil {
			if err := send(n.scope.Reader(file), 8*int64(first), 8*int64(first+count)); err != nil {
				return err
			}
		}
	}
	if layout.FedWholePatterns(job) {
		first, count = 0, n.neurons()
	}
	for _, segment := range n.Segments {
		for file, index := n.scope.Reader(segment.File), 0; segment.File != nil && index < int(segment.Segment.Count); index++ {
			bits, err := readBits(file, n.neurons(), index, first, count)
			if err == nil {
				err = f.write(bits.Bytes())
			}
			if err != nil {
				return err
			}
		}
	}
	if err := send(n.scope.Reader(n.Inverse), 0, int64(n.Inverse.GetSize())); err != nil || !job.Stored {
		return err
	}
	from, to, err := n.weightBytes(job)
	if err != nil {
		return err
	}
	return send(n.scope.Reader(n.Weights), from, to)
}

// feeder writes the input of a job with one partition, no faster than the job reads it.
type feeder struct {
	*attempt
	chunk []byte
	sent  uint64
}

// room is the free part of the chunk, which the caller fills and then counts with wrote.
func (f *feeder) room(wanted int64) []byte {
	if f.chunk == nil {
		f.chunk = make([]byte, 0, wire.ChunkSize/2)
	}
	return f.chunk[len(f.chunk):][:min(int64(cap(f.chunk)-len(f.chunk)), wanted)]
}

func (f *feeder) wrote(n int) error {
	if f.chunk = f.chunk[:len(f.chunk)+n]; len(f.chunk) < cap(f.chunk) {
		return nil
	}
	return f.flush()
}

func (f *feeder) write(data []byte) (err error) {
	for len(data) > 0 && err == nil {
		size := copy(f.room(int64(len(data))), data)
		data, err = data[size:], f.wrote(size)
	}
	return err
}

func (f *feeder) flush() error {
	for f.sent >= f.fed+feedsAhead {
		if err := f.step(nil); err != nil {
			return err
		}
	}
	if len(f.chunk) > 0 {
		f.send([]*pb.Envelope{{Epoch: f.job.Epoch, Job: f.job.Job, Body: &pb.Envelope_Feed{Feed: f.chunk}}})
		f.chunk, f.sent = nil, f.sent+1
	}
	return nil
}
