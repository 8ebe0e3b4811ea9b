// Package rule turns patterns and recipes into weights.
package rule

import (
	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// Table holds patterns by neuron: bit p of row i is set if pattern p has neuron i on.
type Table struct {
	Neurons, Patterns int
	Stride            int      // words in a row
	Words             []uint64 // the rows, and kernel.Slack words more
}

// TableBytes is the memory of a table.
func TableBytes(neurons, patterns int) int { return 8 * neurons * bitvec.WordCount(patterns) }

// Count is the number of patterns in the segments.
func Count(segments []*pb.Segment) int {
	count := 0
	for _, segment := range segments {
		count += int(segment.Count)
	}
	return count
}

// Row is neuron i's bit of each pattern.
func (t *Table) Row(i int) []uint64 { return t.Words[i*t.Stride:][:t.Stride] }

// Part shares the rows of count neurons, from first on.
func (t *Table) Part(first, count int) *Table {
	return &Table{count, t.Patterns, t.Stride, t.Words[first*t.Stride:][:count*t.Stride+kernel.Slack]}
}

// Pattern is the table's part of pattern p.
func (t *Table) Pattern(p int) bitvec.Vector {
	pattern := bitvec.New(t.Neurons)
	for i := range t.Neurons {
		pattern.Words()[i/64] |= t.Words[i*t.Stride+p/64] >> (p % 64) & 1 << (i % 64)
	}
	return pattern
}

// ReadTable makes the table of count neurons, from first on. It calls read for these neurons' bits of each pattern
// that is not random.
func ReadTable(segments []*pb.Segment, first, count int, read func([]byte), parallel round.Parallel) *Table {
	t := &Table{Neurons: count, Patterns: Count(segments)}
	t.Stride = bitvec.WordCount(t.Patterns)
	t.Words = raw.Make[uint64](count*t.Stride + kernel.Slack)

	// Patterns are turned in groups that fill a cache line of each row, unless such a group would take too much memory.
	const groupBytes = 32 << 20
	words := bitvec.WordCount(count) | 1 // odd, so that a column does not fall in one cache set
	size := min(t.Patterns, 64*min(max(groupBytes/(64*8*words), 1), 8))
	group := raw.Make[uint64](size * words)
	done, held := 0, 0
	for _, segment := range segments {
		for index := range int(segment.Count) {
			pattern := group[held*words:][:bitvec.WordCount(count)]
			if segment.Random != nil {
				copy(pattern, RandomPattern(segment.Random, index, first, count).Words())
			} else {
				read(raw.Bytes(pattern)[:bitvec.ByteCount(count)])
			}
			if held++; held == size || done+held == t.Patterns {
				t.fill(done/64, group[:held*words], words, parallel)
				done, held = done+held, 0
			}
		}
	}
	return t
}

// fill turns a group of patterns, each of so many words, into the rows' words from column on.
func (t *Table) fill(column int, group []uint64, words int, parallel round.Parallel) {
	const span = 64 * 64 // neurons in one piece of work
	patterns := len(group) / words
	parallel((t.Neurons+span-1)/span, func(piece int) {
		var block [64]uint64
		for i := piece * span; i < min((piece+1)*span, t.Neurons); i += 64 {
			for p := 0; p < patterns; p += 64 {
				held := min(64, patterns-p)
				for k := range held {
					block[k] = group[(p+k)*words+i/64]
				}
				clear(block[held:])
				kernel.Transpose64(&block)
				to := t.Words[i*t.Stride+column+p/64:]
				for k, word := range block[:min(64, t.Neurons-i)] {
					to[k*t.Stride] = word
				}
			}
		}
	})
}

// RandomPattern is count neurons, from first on, of a recipe's pattern. Stored nets depend on it.
func RandomPattern(recipe *pb.RandomPatterns, index, first, count int) bitvec.Vector {
	return RandomBits(random.New(recipe.Seed, random.Patterns).With(index), recipe.Bias, first, count)
}

// RandomBits is count neurons, from first on, of a key's endless state, whose bipolar values have the given mean.
func RandomBits(key random.Key, mean float64, first, count int) bitvec.Vector {
	if mean != 0 {
		state := bitvec.New(count)
		for i := range count {
			state.Set(i, key.Uniform(uint64(first+i)) < (1+mean)/2)
		}
		return state
	}
	whole := bitvec.New(first%64 + count)
	for w := range whole.Words() {
		whole.Words()[w] = key.Uint64(uint64(first/64 + w))
	}
	if whole.Trim(); first%64 == 0 {
		return whole
	}
	return whole.Slice(first%64, count)
}
