package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

func TestResizeIsTheMeanOverEachArea(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		g := Grey{Width: 1 + random.IntN(12), Height: 1 + random.IntN(12)}
		for range g.Width * g.Height {
			g.Levels = append(g.Levels, uint16(random.Uint32()))
		}
		width, height, area := 1+random.IntN(12), 1+random.IntN(12), len(g.Levels)
		for i, level := range g.Resize(width, height).Levels {
			sum := 0
			for k := range area { // on a grid that both pictures' pixels divide
				x, y := i%width*g.Width+k%g.Width, i/width*g.Height+k/g.Width
				sum += int(g.Levels[y/height*g.Width+x/width])
			}
			require.EqualValues(t, (sum+area/2)/area, level)
		}
	}
}

func TestEveryKindOfImageIsFlattenedAlike(t *testing.T) {
	random, part := rand.New(rand.NewPCG(1, 2)), image.Rect(1, 2, 6, 5)
	for _, img := range []draw.Image{image.NewGray(part), image.NewRGBA(part), image.NewNRGBA(part), image.NewPaletted(part, palette.Plan9)} {
		for i := range 7 * 6 {
			n := random.Uint32()
			img.Set(i%7, i/7, color.NRGBA{uint8(n), uint8(n >> 8), uint8(n >> 16), uint8(n >> 24)})
		}
		general := image.NewRGBA64(image.Rect(0, 0, 7, 6))
		draw.Draw(general, part, img, part.Min, draw.Src)
		assert.Equal(t, flatten(general, 7, 6), flatten(img, 7, 6), "%T", img)
	}
}

func TestNetpbmRowsLongerThanAPiece(t *testing.T) {
	const width, height = 4099, 2
	random := rand.New(rand.NewPCG(1, 2))
	want, bitmap := make([]uint16, width*height), make([]byte, (width+7)/8*height)
	for i := range want {
		if x := i % width; random.IntN(2) == 0 {
			bitmap[i/width*(len(bitmap)/height)+x/8] |= 0x80 >> (x % 8)
		} else {
			want[i] = White
		}
	}
	for _, c := range []struct{ kind, top, black, white string }{
		{"P1", "", "1", "0"}, {"P2", "9\n", "0 ", "9 "}, {"P3", "9\n", "0 0 0 ", "9 9 9 "}, {"P4", "", "", ""},
		{"P5", "255\n", "\x00", "\xff"}, {"P5", "258\n", "\x00\x00", "\x01\x02"}, {"P6", "7\n", "\x00\x00\x00", "\x07\x07\x07"},
	} {
		file := fmt.Appendf(nil, "%s %d %d\n%s", c.kind, width, height, c.top)
		for _, level := range want {
			file = append(file, []string{c.black, c.white}[level/White]...)
		}
		if c.kind == "P4" {
			file = append(file, bitmap...)
		}
		decode := func(file []byte) (Grey, error) {
			f, err := source.New(source.Stdin, bytes.NewReader(file)).Open()
			require.NoError(t, err)
			return Decode(f)
		}
		g, err := decode(file)
		require.NoError(t, err, c.kind)
		assert.Equal(t, want, g.Levels, c.kind)
		_, err = decode(file[:len(file)-2])
		assert.ErrorContains(t, err, "cut short", c.kind)
	}
}
