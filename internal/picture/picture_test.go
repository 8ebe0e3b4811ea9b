package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

func drawn(width, height int, caption string, on func(x, y int) bool) Picture {
	bits := bitvec.New(width * height)
	for i := range bits.Len() {
		bits.Set(i, on(i%width, i/width))
	}
	return Picture{Bits: bits, Width: width, Height: height, Caption: caption}
}

func diagonal(x, y int) bool { return x == y }

func grey(img image.Image, x, y int) uint8 {
	return color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y
}

func terminal(t *testing.T, columns int, pictures ...Picture) string {
	var out strings.Builder
	require.NoError(t, WriteTerminal(&out, columns, pictures...))
	return out.String()
}

func TestTerminalWraps(t *testing.T) {
	full := drawn(2, 2, "", func(int, int) bool { return true })
	assert.Equal(t, `┌───┐ ┌──┐
│▀▄ │ │██│
│  ▀│ └──┘
└───┘
猫
┌─┐
│▀│
└─┘
a\x1b[… name
`, terminal(t, 12, drawn(3, 3, "猫", diagonal), full, drawn(1, 1, "a\x1b[2Jlong name", diagonal)))
}

func TestTerminalShrinksAndKeepsThinLines(t *testing.T) {
	for _, columns := range []int{3, 20, 200} {
		text := terminal(t, columns, drawn(300, 300, "", diagonal))
		lines := strings.Split(strings.TrimSpace(text), "\n")
		assert.LessOrEqual(t, uniseg.StringWidth(lines[0]), min(columns, 66))
		if columns > 3 {
			assert.Contains(t, lines[len(lines)/2], "▀▄")
		}
	}
	assert.Equal(t, 3, strings.Count(terminal(t, 80, drawn(100000, 1, "", diagonal)), "\n"))
}

func TestPNGHasAPixelForEachNeuron(t *testing.T) {
	var file bytes.Buffer
	p := drawn(13, 7, "", func(x, y int) bool { return (x*y+x)%3 == 0 })
	require.NoError(t, WritePNG(&file, p))
	img, err := png.Decode(&file)
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 13, 7), img.Bounds())
	assert.Equal(t, p, drawn(13, 7, "", func(x, y int) bool { return grey(img, x, y) == 255 }))
}

func TestFold(t *testing.T) {
	for neurons, want := range map[int]image.Point{1: {1, 1}, 5: {3, 2}, 784: {28, 28}, 785: {29, 28}} {
		p := Fold(bitvec.New(neurons))
		assert.Equal(t, want, image.Pt(p.Width, p.Height))
		assert.NoError(t, WriteSheet(io.Discard, [][]Picture{{p}}, 1))
	}
}

func sheet(t *testing.T, rows [][]Picture, cases int) image.Image {
	var file bytes.Buffer
	require.NoError(t, WriteSheet(&file, rows, cases))
	img, err := png.Decode(&file)
	require.NoError(t, err)
	return img
}

func TestSheetScales(t *testing.T) {
	img := sheet(t, [][]Picture{{drawn(2, 2, "probe", diagonal), drawn(2, 2, "result", diagonal)}}, 1)
	left, half := sheetSide+2*margin, sheetSide/2
	assert.EqualValues(t, 255, grey(img, left+half-1, margin))
	assert.EqualValues(t, 0, grey(img, left+half, margin))

	img = sheet(t, [][]Picture{{drawn(1024, 600, "", func(x, _ int) bool { return x%2 == 0 })}}, 1)
	assert.Equal(t, maxSide+2*margin, img.Bounds().Dx())
	assert.EqualValues(t, 127, grey(img, 100, 100))
}

func TestSheetHasRoomToSayThatThereAreMoreCases(t *testing.T) {
	rows := slices.Repeat([][]Picture{{drawn(8, 2, "probe", diagonal)}}, MaxRows)
	all, some := sheet(t, rows, MaxRows), sheet(t, rows, 10000)
	assert.Equal(t, all.Bounds().Size().Add(image.Pt(0, captionHeight)), some.Bounds().Size())
}

func TestGIFKeepsTheFirstAndLastFrame(t *testing.T) {
	dark, light := drawn(20, 1, "start", func(int, int) bool { return false }), drawn(20, 1, "end", diagonal)
	for _, count := range []int{2, 50} {
		var file bytes.Buffer
		require.NoError(t, WriteGIF(&file, append(slices.Repeat([]Picture{dark}, count-1), light), 50*time.Millisecond))
		animation, err := gif.DecodeAll(&file)
		require.NoError(t, err)
		require.Len(t, animation.Image, count)
		assert.EqualValues(t, 0, grey(animation.Image[0], margin, margin))
		assert.EqualValues(t, 255, grey(animation.Image[len(animation.Image)-1], margin, margin))
		assert.Equal(t, 105, animation.Delay[0])
	}
}

func TestWrongShapesAreErrors(t *testing.T) {
	for _, p := range []Picture{{}, {Bits: bitvec.New(10), Width: 3, Height: 3}, {Bits: bitvec.New(4), Width: 4, Height: 2}} {
		assert.Error(t, WritePNG(io.Discard, p))
		assert.Error(t, WriteTerminal(io.Discard, 80, p))
		assert.Error(t, WriteSheet(io.Discard, [][]Picture{{p}}, 1))
		assert.Error(t, WriteGIF(io.Discard, []Picture{p}, 0))
	}
	assert.ErrorIs(t, WriteSheet(io.Discard, nil, 0), errNoPicture)
	assert.ErrorIs(t, WriteGIF(io.Discard, nil, 0), errNoPicture)
}

func TestLettersAreBoldAndDistinct(t *testing.T) {
	letters, err := Letters("ABCDEFGHIJKLM NOPQRSTUVWXYZ")
	require.NoError(t, err)
	require.Len(t, letters, 26)
	require.NoError(t, check(letters...))
	for i, letter := range letters {
		assert.Greater(t, letter.Bits.Count(), 40, letter.Caption)
		for _, other := range letters[:i] {
			assert.Greater(t, letter.Bits.Distance(other.Bits), 10, letter.Caption+other.Caption)
		}
	}
	_, err = Letters("猫")
	assert.ErrorContains(t, err, "猫")
}
