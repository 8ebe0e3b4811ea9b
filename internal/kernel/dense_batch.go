package kernel

import (
	"math"
	"sync"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// RowSum is the arguments of AddRows that differ between the runs of a batch.
type RowSum[F Field] struct {
	Dst         []F
	Plus, Minus []uint32
}

// With AVX2, weights of -1, 0 and 1 are added faster than the second-level cache can give them. So rows that many runs
// add are copied into strips, each of which fits the first-level cache.
const (
	leastUses   = 12              // of the average row, for the copy to pay
	sharedRows  = 80              // at most
	sharedWidth = 256             // of a strip: what addRows sums in registers
	slabWidth   = 8 * sharedWidth // what is copied at a time
)

var slabs = sync.Pool{New: func() any { return (*[sharedRows * slabWidth]byte)(raw.Make[byte](sharedRows * slabWidth)) }}

// AddRowsToEach is AddRows for each of the sums, whose Dst have one length. It may overwrite their lists.
func AddRowsToEach[W Weight, F Field](sums []RowSum[F], weights []W, stride int, largest float64) {
	if level == AVX2 && raw.Size[W]() == 1 && largest <= 1 && len(sums) >= leastUses {
		if first, rows, uses := spanOf(sums); rows <= sharedRows && uses >= leastUses*rows {
			addInStrips(sums, Matrix[W]{weights[int(first)*stride:], rows, len(sums[0].Dst), stride}, first)
			return
		}
	}
	for _, s := range sums {
		AddRows(s.Dst, weights, stride, s.Plus, s.Minus, largest)
	}
}

// spanOf finds a range of at least one row that has all those of the sums, and how many they list together.
func spanOf[F Field](sums []RowSum[F]) (first uint32, rows, uses int) {
	first, last := uint32(math.MaxUint32), uint32(0)
	for _, s := range sums {
		for _, list := range [...][]uint32{s.Plus, s.Minus} {
			for _, j := range list {
				first, last = min(first, j), max(last, j)
			}
			uses += len(list)
		}
	}
	return first, max(int(last)-int(first), 0) + 1, uses
}

// addInStrips is given the weights from row first on.
func addInStrips[W Weight, F Field](sums []RowSum[F], weights Matrix[W], first uint32) {
	for _, s := range sums {
		for _, list := range [...][]uint32{s.Plus, s.Minus} {
			for k := range list {
				list[k] -= first
			}
		}
	}
	slab := slabs.Get().(*[sharedRows * slabWidth]byte)
	defer slabs.Put(slab)
	strips := raw.As[W](slab[:])
	for left := 0; left < weights.Columns; left += slabWidth {
		right := min(left+slabWidth, weights.Columns)
		for j := range weights.Rows {
			for column, row := left, weights.Row(j); column < right; column += sharedWidth {
				copy(strips[(column-left)*weights.Rows+j*sharedWidth:][:sharedWidth], row[column:])
			}
		}
		for column := left; column < right; column += sharedWidth {
			strip := strips[(column-left)*weights.Rows:]
			for _, s := range sums {
				addCheckedRows(s.Dst[column:min(column+sharedWidth, right)], strip, sharedWidth, s.Plus, s.Minus, 1)
			}
		}
	}
}
