package partition

import (
	"math"
	"sync"

	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	"github.com/hopnet-project/hopnet/internal/rule"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// sparse holds the weights that are not zero, as compressed rows.
type sparse[F kernel.Field] struct {
	extent
	scale   scale[F]
	starts  []int
	sources []uint32
	weights []F // times scale.boost
	rowSums []float64
	heeded  bitvec.Vector // the neurons that some weight comes from

	readersOnce sync.Once
	readers     map[uint32][]uint32 // for each heeded neuron, the own neurons with a weight from it
}

// loadSparse takes the weights from the generator if there is one, and else from the link.
func loadSparse(e extent, spec *pb.LoadJob, generator rule.Generator, link *round.Link) rows {
	// Annealing needs cuts that are finer than the weights.
	const leastBoost = 4
	a := spec.Arithmetic
	boostWithin := func(limit float64) float64 { return math.Ldexp(1, math.Ilogb(limit/max(a.Bound, 1))) }
	s := scale[float64]{e.off, e.step, a.Grid, a.Bound, 1}
	switch narrow, wide := boostWithin(rule.MaxInt16Bound), boostWithin(rule.MaxInt32Bound); {
	case a.Grid == 1 && narrow >= leastBoost:
		s.boost = narrow
		return newSparse(e, scale[int16](s), int(spec.Entries), generator, link)
	case a.Grid == 1 && wide >= leastBoost:
		s.boost = wide
		return newSparse(e, scale[int32](s), int(spec.Entries), generator, link)
	}
	return newSparse(e, s, int(spec.Entries), generator, link)
}

func newSparse[F kernel.Field](e extent, scale scale[F], entries int, generator rule.Generator, link *round.Link) rows {
	if generator != nil {
		entries = e.count * e.neurons
	}
	s := &sparse[F]{
		extent: e, scale: scale, starts: make([]int, e.count+1), rowSums: make([]float64, e.count),
		sources: raw.Make[uint32](entries)[:0], weights: raw.Make[F](entries)[:0], heeded: bitvec.New(e.neurons),
	}
	if generator != nil {
		s.generate(generator, link)
	} else {
		s.readEntries(entries, link)
	}
	for i := range e.count {
		s.starts[i+1] += s.starts[i]
	}
	return s
}

// add appends a weight to the last row that has any, or to a later one. While loading, starts holds the rows' lengths.
func (s *sparse[F]) add(i, j int, weight float64) {
	s.starts[i+1]++
	s.sources, s.weights = append(s.sources, uint32(j)), append(s.weights, F(weight*s.scale.boost))
	s.rowSums[i] += weight
	s.heeded.Set(j, true)
}

func (s *sparse[F]) generate(generator rule.Generator, link *round.Link) {
	row := make([]float64, s.neurons)
	for i := range s.count {
		generator.Row(s.first+i, row)
		for j, weight := range row {
			if weight != 0 {
				s.add(i, j, weight)
			}
		}
		link.Pause()
	}
}

func (s *sparse[F]) readEntries(entries int, link *round.Link) {
	buffer := make([]uint64, 2*min(entries, 4096))
	for ; entries > 0; entries -= len(buffer) / 2 {
		buffer = buffer[:min(len(buffer), 2*entries)]
		link.Read(raw.Bytes(buffer))
		for k := 0; k < len(buffer); k += 2 {
			s.add(int(uint32(buffer[k]))-s.first, int(buffer[k]>>32), math.Float64frombits(buffer[k+1]))
		}
	}
}

// readersOf lists the own neurons that have a weight from neuron j.
func (s *sparse[F]) readersOf(j int) []uint32 {
	s.readersOnce.Do(func() {
		s.readers = map[uint32][]uint32{}
		for i := range s.count {
			for _, source := range s.sources[s.starts[i]:s.starts[i+1]] {
				s.readers[source] = append(s.readers[source], uint32(i))
			}
		}
	})
	return s.readers[uint32(j)]
}
