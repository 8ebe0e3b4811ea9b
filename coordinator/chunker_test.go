package coordinator

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChunksAreFullAndInOrder(t *testing.T) {
	const size = 8
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var sent [][]int
		var all []int
		c := chunker[int]{size: size, send: func(chunk []int) error {
			require.Len(t, chunk, size)
			sent = append(sent, chunk)
			return nil
		}}
		for range 4 {
			data := random.Perm(random.IntN(3 * size))
			all = append(all, data...)
			require.NoError(t, c.add(data))
			clear(data) // the caller may use it again
		}
		rest := c.rest()
		require.LessOrEqual(t, len(rest), size)
		require.Equal(t, len(all) > 0, len(rest) > 0, "the last piece is kept back")
		require.Equal(t, all, append(slices.Concat(sent...), rest...))
		require.Empty(t, c.rest())
	}
}
