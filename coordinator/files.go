package coordinator

import (
	"io"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/store"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// write makes a file in a scope.
func write(scope *store.Scope, fill func(io.Writer) error) (*pb.File, error) {
	w := scope.Create()
	err := fill(w)
	return w.File(), err
}

func writeBytes(scope *store.Scope, data []byte) (*pb.File, error) {
	w := scope.Create()
	_, err := w.Write(data)
	return w.File(), err
}

// readBits reads count neurons, from first on, of one of a file's states or patterns.
func readBits(file io.ReaderAt, neurons, index, first, count int) (bitvec.Vector, error) {
	bits := bitvec.New(first%8 + count)
	_, err := file.ReadAt(bits.Bytes(), int64(index)*int64(bitvec.ByteCount(neurons))+int64(first/8))
	if bits.Trim(); first%8 != 0 {
		bits = bits.Slice(first%8, count)
	}
	return bits, err
}

// readValues reads count float64 of a file, from first on.
func readValues(file io.ReaderAt, first, count int) ([]float64, error) {
	values := make([]float64, count)
	_, err := file.ReadAt(raw.Bytes(values), 8*int64(first))
	return values, err
}
