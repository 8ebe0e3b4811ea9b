// Package bitvec holds patterns, probes and states as one bit for each neuron.
package bitvec

import (
	"fmt"
	"math/bits"

	"github.com/hopnet-project/hopnet/internal/raw"
)

// Vector is a row of neurons, each on or off. Copies share their bits.
type Vector struct {
	n     int
	words []uint64
}

// WordCount is the number of words that hold n bits.
func WordCount(n int) int { return (n + 63) / 64 }

// ByteCount is the number of bytes that hold n bits.
func ByteCount(n int) int { return (n + 7) / 8 }

// New returns n neurons that are off.
func New(n int) Vector { return Vector{n, make([]uint64, WordCount(n))} }

// FromBytes copies n neurons from the form that Bytes gives.
func FromBytes(n int, data []byte) Vector {
	v := New(n)
	copy(v.Bytes(), data)
	v.Trim()
	return v
}

// Parse reads the form that String gives.
func Parse(text string) (Vector, error) {
	v := New(len(text))
	for i, c := range text {
		if c != '0' && c != '1' {
			return Vector{}, fmt.Errorf("neuron %d is %q, not 0 or 1", i, c)
		}
		v.Set(i, c == '1')
	}
	return v, nil
}

// Len is the number of neurons.
func (v Vector) Len() int { return v.n }

// Words shares the bits: neuron i is bit i%64 of word i/64. Bits past Len are zero; call Trim after setting any.
func (v Vector) Words() []uint64 { return v.words }

// Bytes shares the bits: neuron i is bit i%8 of byte i/8.
func (v Vector) Bytes() []byte { return raw.Bytes(v.words)[:ByteCount(v.n)] }

// Trim clears the bits past Len.
func (v Vector) Trim() {
	if v.n%64 != 0 {
		v.words[v.n/64] &= 1<<(v.n%64) - 1
	}
}

// On reports whether neuron i is on.
func (v Vector) On(i int) bool { return v.words[i>>6]>>(i&63)&1 != 0 }

// Set turns neuron i on or off.
func (v Vector) Set(i int, on bool) {
	v.words[i>>6] &^= 1 << (i & 63)
	if on {
		v.words[i>>6] |= 1 << (i & 63)
	}
}

// Flip turns neuron i over.
func (v Vector) Flip(i int) { v.words[i>>6] ^= 1 << (i & 63) }

// Invert turns every neuron over.
func (v Vector) Invert() {
	for w := range v.words {
		v.words[w] = ^v.words[w]
	}
	v.Trim()
}

// Clone returns a copy with bits of its own.
func (v Vector) Clone() Vector { return FromBytes(v.n, v.Bytes()) }

// Count is the number of neurons that are on.
func (v Vector) Count() int {
	count := 0
	for _, word := range v.words {
		count += bits.OnesCount64(word)
	}
	return count
}

// Distance is the number of neurons in which v differs from a vector of its length.
func (v Vector) Distance(other Vector) int {
	count := 0
	for i, word := range v.words {
		count += bits.OnesCount64(word ^ other.words[i])
	}
	return count
}

// Slice copies count neurons, from first on.
func (v Vector) Slice(first, count int) Vector {
	part := New(count)
	from, shift := v.words[first/64:], uint(first%64)
	copy(part.words, from)
	for i := 0; i < len(part.words) && shift != 0; i++ {
		if part.words[i] >>= shift; i+1 < len(from) {
			part.words[i] |= from[i+1] << (64 - shift)
		}
	}
	part.Trim()
	return part
}

// Paste turns on the neurons that are on in part, whose neuron 0 stands at first.
func (v Vector) Paste(first int, part Vector) {
	to, shift := v.words[first/64:], uint(first%64)
	for i, word := range part.words {
		to[i] |= word << shift
		if i+1 < len(to) {
			to[i+1] |= word >> (64 - shift)
		}
	}
}

// String has a 1 for each neuron that is on and a 0 for each that is off.
func (v Vector) String() string {
	text := make([]byte, v.n)
	for i := range text {
		text[i] = '0' + byte(v.words[i>>6]>>(i&63)&1)
	}
	return string(text)
}
