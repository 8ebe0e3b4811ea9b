package kernel

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/raw"
)

const guardBytes = 64

// guard fills data with values that must outlast the test.
func guard(t *testing.T, data []byte) {
	want := bytes.Repeat([]byte{0xa5}, len(data))
	copy(data, want)
	t.Cleanup(func() { require.Equal(t, want, data, "wrote outside a slice") })
}

// fenced copies values to between guard values and a fence.
func fenced[T raw.Number](t *testing.T, values []T) []T {
	block := beforeFence(t, guardBytes+len(raw.Bytes(values)))
	guard(t, block[:guardBytes])
	copy(block[guardBytes:], raw.Bytes(values))
	return raw.As[T](block[guardBytes:])
}

// atEachLevel runs a test or benchmark at each level, with the same random numbers.
func atEachLevel[T interface{ Run(string, func(T)) bool }](t T, run func(T, *rand.Rand)) {
	defer func(was Level) { level = was }(level)
	for _, level = range supported {
		t.Run(string(level), func(t T) { run(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func generate[T raw.Number](n int, next func() T) []T {
	values := raw.Make[T](n)
	for i := range values {
		values[i] = next()
	}
	return values
}

// integers are uniform from -largest to largest.
func integers[T raw.Number](r *rand.Rand, n, largest int) []T {
	return generate(n, func() T { return T(r.IntN(2*largest+1) - largest) })
}

// randomBits are words of n bits, each set with the given probability.
func randomBits(r *rand.Rand, n int, probability float64) []uint64 {
	words := make([]uint64, (n+63)/64)
	for i := range n {
		if r.Float64() < probability {
			words[i/64] |= 1 << (i % 64)
		}
	}
	return words
}

func bitAt(words []uint64, p int) int { return int(words[p/64] >> (p % 64) & 1) }

func consecutive(first, n int) []uint32 {
	next := uint32(first) - 1
	return generate(n, func() uint32 { next++; return next })
}

// reportEach adds the time for each of the units of work in one operation.
func reportEach(b *testing.B, units int, name string) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(units), "ns/"+name)
}
