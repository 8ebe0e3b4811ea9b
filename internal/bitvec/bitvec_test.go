package bitvec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSlicesPasteBackAtEveryOffset(t *testing.T) {
	text := strings.Repeat("1101000111010", 11)
	whole, err := Parse(text)
	require.NoError(t, err)
	for cut := range len(text) {
		left, right, joined := whole.Slice(0, cut), whole.Slice(cut, len(text)-cut), New(len(text))
		require.Equal(t, text[cut:], right.String())
		require.Equal(t, strings.Count(text[:cut], "1"), left.Count())
		joined.Paste(cut, right)
		joined.Paste(0, left)
		require.Equal(t, whole, joined)
	}
}

func TestPaddingIsNoPartOfAVector(t *testing.T) {
	require.Equal(t, []byte{0xff, 0x07}, FromBytes(11, []byte{0xff, 0xff, 0xff}).Bytes())
	_, err := Parse("10x")
	require.EqualError(t, err, "neuron 2 is 'x', not 0 or 1")
}
