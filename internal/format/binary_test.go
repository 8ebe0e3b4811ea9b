package format

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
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
		npy("|i1", "False", "8,", "\x01\x00\xff\x01\x01\x01\x01\x01"): "both 0 and -1", "P5 99999 99999 255": "pixels",
		npy("|u1", "False", "1, 12, 3", strings.Repeat("\xff", 36)): "colour picture",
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

func gzipped(t testing.TB, content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, content)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.String()
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, members ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for member := range slices.Chunk(members, 2) {
		file, err := w.Create(member[0])
		require.NoError(t, err)
		_, err = io.WriteString(file, member[1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return packed.String()
}

func TestPackedFiles(t *testing.T) {
	for i, content := range append(binarySamples(t), "1 0 1 1\n") {
		assert.Equal(t, "1011", bitsOf(t, gzipped(t, content), PatternOptions{}), i)
	}
	x, y := npy("|u1", "False", "2,", "\x01\x00"), npy("|u1", "False", "2,", "\x00\x01")
	assert.Equal(t, "10", bitsOf(t, zipped(t, "arr_0.npy", x), PatternOptions{}))
	both := save(t, "a.npz", zipped(t, "x.npy", x, "y.npy", y))
	got, err := collect(PatternOptions{}, both+":y")
	require.NoError(t, err)
	assert.Equal(t, "01", got[0].Bits.String())
	_, err = collect(PatternOptions{}, both)
	requireFault(t, err, 0, "x, y; choose one")
	packed := gzipped(t, "1 0 1 1\n0 1 0 0\n")
	for content, cause := range map[string]string{
		packed[:len(packed)-6]: "cut short", packed[:len(packed)-8] + "12345678": "checksum", zipped(t, "xl/workbook.xml", ""): "workbook",
	} {
		_, err := collect(PatternOptions{}, save(t, "a", content))
		requireFault(t, err, 0, cause)
	}
}

func TestBombsAndLyingHeadersCostLittleMemory(t *testing.T) {
	endless := func(unit string) string { return strings.Repeat(gzipped(t, strings.Repeat(unit, 1<<20)), 1<<10) }
	vast := npy("<f8", "True", "16000, 16000", "\x00")
	for _, c := range [][2]string{
		{endless("\x00\x01"), "neither text"}, {endless("\n"), "hold no data"}, {endless("ab\n"), `"ab"`},
		{vast, "cut short"}, {gzipped(t, vast), "cut short"}, {"P5 11000 11000 255 abc", "cut short"},
	} {
		path := save(t, "a", c[0])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := collect(PatternOptions{}, path)
		runtime.ReadMemStats(&after)
		require.ErrorContains(t, err, c[1])
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20), c[1])
	}
}

func TestEveryOrderGivesTheSameArray(t *testing.T) {
	const count, height, width = 150, 5, 9 // more than a band, and than a tile
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 2, 4, 8} {
		inC, inFortran := make([]byte, count*height*width), make([]byte, count*height*width*size)
		for i := range inC {
			inC[i] = byte(random.IntN(2))
			inFortran[(i/(height*width)+count*(i/width%height+height*(i%width)))*size+size-1] = inC[i]
		}
		shape := fmt.Sprintf("%d, %d, %d", count, height, width)
		assert.Equal(t, bitsOf(t, npy("|i1", "False", shape, string(inC)), PatternOptions{}),
			bitsOf(t, npy(fmt.Sprint(">i", size), "True", shape, string(inFortran)), PatternOptions{}), size)
	}
}

func TestHalves(t *testing.T) {
	a, err := ReadArray(save(t, "a", npy(">f2", "False", "4,", "\x7b\xff\x80\x01\x35\x55\x00\x00")))
	require.NoError(t, err)
	assert.Equal(t, []float64{65504, -0x1p-24, 1365.0 / 4096, 0}, a.Values)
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
}

// fuzzReader holds a reader to giving a result or a *Error.
func fuzzReader(f *testing.F, read func(path string) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "a")
	f.Fuzz(func(t *testing.T, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		if err := read(path); err != nil {
			require.ErrorAs(t, err, new(*Error))
		}
	})
}

func readAsPatterns(path string) error {
	_, err := collect(PatternOptions{First: 1000}, path)
	return err
}

func FuzzBinaryPatterns(f *testing.F) {
	seeds := append(binarySamples(f), zipped(f, "a.npy", npy("<i2", "True", "2, 1, 2", "\x01\x00\x00\x00\x01\x00\x01\x00")))
	fuzzReader(f, readAsPatterns, append(seeds, slices.Collect(maps.Values(encodedPictures(f)))...)...)
}

func FuzzText(f *testing.F) {
	fuzzReader(f, func(path string) error {
		_, arrayErr := ReadArray(path)
		_, weightsErr := OpenWeights(path)
		_, labelsErr := Labels(path)
		return errors.Join(readAsPatterns(path), arrayErr, weightsErr, labelsErr)
	}, ",a,b\na,1,0\nb,0,1\n", "from;to;w\na;b;1,5\n", "T\n#.\n.#\n", "[[1, 0],\n [0, 1]]", "id,0,1,label\n0,1,0,\"a\nb\"\n",
		"sep=|\n1|0\n", "  0 1\n0 1 0\n1 0 1\n", "a b 1 0 c d\ne 0 1 f\n", ",,\n,a,b\n,1,0\n", "0,1,2\n1.,0.,1.\n0.,1.,1.\n",
		"%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 1\n")
}
