package format

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// randomRow is random so that branches on the values cannot be foreseen.
func randomRow(length int, separator string, spell func(*rand.Rand) string) string {
	random, cells := rand.New(rand.NewPCG(1, 2)), make([]string, length)
	for i := range cells {
		cells[i] = spell(random)
	}
	return strings.Join(cells, separator)
}

func either(a, b string) func(*rand.Rand) string {
	return func(random *rand.Rand) string { return [2]string{a, b}[random.IntN(2)] }
}

func BenchmarkPatterns(b *testing.B) {
	floats := strings.Repeat(randomRow(4096, "", either("\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x00\x00\x00\x00\x00\x00\xf0\xbf")), 1000)
	var photo bytes.Buffer
	require.NoError(b, jpeg.Encode(&photo, image.NewYCbCr(image.Rect(0, 0, 4000, 3000), image.YCbCrSubsampleRatio420), nil))
	for _, c := range [][2]string{
		{"int8", npy("|i1", "False", "8000, 4096", strings.Repeat(randomRow(4096, "", either("\x01", "\xff")), 8000))},
		{"float64", npy("<f8", "False", "1000, 4096", floats)},
		{"fortran", npy("<f8", "True", "4096, 1000", floats)},
		{"csv", strings.Repeat(randomRow(784, ",", either("1", "-1"))+"\n", 10_000)},
		{"savetxt", strings.Repeat(randomRow(784, " ", either("1.000000000000000000e+00", "-1.000000000000000000e+00"))+"\n", 1000)},
		{"jpeg", photo.String()},
	} {
		b.Run(c[0], func(b *testing.B) {
			path := save(b, "a", c[1])
			b.SetBytes(int64(len(c[1])))
			for b.Loop() {
				_, err := collect(PatternOptions{Width: 64, Height: 64}, path)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkTextWeights(b *testing.B) {
	row := randomRow(1000, ",", func(random *rand.Rand) string { return strconv.FormatFloat(random.NormFloat64(), 'f', 6, 64) })
	path := save(b, "w", strings.Repeat(row+"\n", 1000))
	b.SetBytes(int64(1000 * len(row)))
	for b.Loop() {
		_, err := OpenWeights(path)
		require.NoError(b, err)
	}
}

func BenchmarkWriteInt8(b *testing.B) {
	const rows, columns = 8000, 4096
	path, bits, row := filepath.Join(b.TempDir(), "a.npy"), bitvec.New(columns), make([]int8, columns)
	b.SetBytes(rows * columns)
	for b.Loop() {
		w, err := CreateArray[int8](path, rows, columns)
		require.NoError(b, err)
		for range rows {
			Unpack(row, bits, -1)
			require.NoError(b, w.WriteRow(row))
		}
		require.NoError(b, w.Commit())
	}
}
