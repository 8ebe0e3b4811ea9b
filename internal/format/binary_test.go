package format

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

func npy(descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

func binarySamples(t testing.TB) []string {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, &image.NRGBA{Pix: append([]byte{7: 255}, make([]byte, 8)...), Stride: 8, Rect: image.Rect(0, 0, 2, 2)}))
	return []string{
		picture.String(), "P1\n# c\n2 2\n0100", "P2 2 2 255 104 100 104 104", "P4 2 2\n\x40\x00", "P5 2 2 255\n\xf0\x10\xe0\xff",
		npy("|i1", "False", "4,", "\x01\xff\x01\x01"), npy("|b1", "True", "1, 2, 2", "\x01\x01\x00\x01"),
		npy(">f2", "False", "1, 4", "\x3c\x00\xbc\x00\x3c\x00\x3c\x00"), "\x00\x00\x08\x03\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x02\xf0\x10\xe0\xff",
	}
}

func TestBinaryPatterns(t *testing.T) {
	for i, content := range binarySamples(t) {
		assert.Equal(t, "1011", bitsOf(t, content, PatternOptions{}), i)
	}
	assert.Equal(t, "11001111", bitsOf(t, "P1 2 2 0100", PatternOptions{Width: 4, Height: 2}))
	assert.Equal(t, "1111", bitsOf(t, "P2 2 2 255 250 251 252 253", PatternOptions{}), "flat")
	for content, cause := range map[string]string{
		npy("|i1", "False", "9,", "\x01"): "cut short", npy("|i1", "False", "8,", "\x01\x01\x02\x01\x01\x01\x01\x01"): "[2] is 2",
		npy("|i1", "False", "8,", "\x01\x00\xff\x01\x01\x01\x01\x01"): "both 0 and -1", "P5 99999 99999 255 ": "pixels",
	} {
		_, err := collect(PatternOptions{}, save(t, "a", content))
		requireFault(t, err, 0, cause)
	}
}

func TestWrittenArraysComeBack(t *testing.T) {
	const text = "1011001110001111010"
	bits, err := bitvec.Parse(text)
	require.NoError(t, err)
	row := make([]int8, len(text))
	Unpack(row, bits, -1)
	for _, name := range []string{"a.npy", "a.CSV", "a.tsv", "a.txt"} {
		path := save(t, name, "old")
		w, err := CreateArray[int8](path, 1, len(row))
		require.NoError(t, err)
		require.NoError(t, w.WriteRow(row))
		require.NoError(t, w.Commit())
		w, err = CreateArray[int8](path, 1, len(row))
		require.NoError(t, err)
		w.Discard()
		got, err := collect(PatternOptions{}, filepath.Dir(path))
		require.NoError(t, err)
		assert.Equal(t, text, got[0].Bits.String())
		left, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, left, 1)
	}
}

func TestWeights(t *testing.T) {
	w, err := OpenWeights(save(t, "w", "Source,Target,Weight\na , b,2\na,b,3\n"))
	require.NoError(t, err)
	assert.Equal(t, []Entry{{Row: 1, Column: 0, Weight: 5}}, w.Entries)
	w, err = OpenWeights(save(t, "w", npy("|u1", "True", "2, 2", "\x01\x02\x03\xff")))
	require.NoError(t, err)
	var all []byte
	for chunk, err := range w.Chunks() {
		require.NoError(t, err)
		all = append(all, chunk...)
	}
	assert.Equal(t, []byte{1, 0, 3, 0, 2, 0, 255, 0}, all)
	labels, err := Labels(save(t, "l", "id,label\n0,big cat\n1,dog\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"big cat", "dog"}, labels)
}

func FuzzReaders(f *testing.F) {
	for _, seed := range append(binarySamples(f), ",a,b\na,1,0\nb,0,1\n", "from;to;w\na;b;1,5\n") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, "a", content)
		_, patternsErr := collect(PatternOptions{Stdin: strings.NewReader(content)}, "-")
		_, arrayErr := ReadArray(path)
		_, weightsErr := OpenWeights(path)
		_, labelsErr := Labels(path)
		for _, err := range []error{patternsErr, arrayErr, weightsErr, labelsErr} {
			if err != nil {
				require.ErrorAs(t, err, new(*Error))
			}
		}
	})
}
