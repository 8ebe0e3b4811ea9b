// Package picture reads pictures as grey levels, resizes them, and splits them into light and dark.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"regexp"
	"slices"

	// Each registers its decoder with package image.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	// So do these.
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	// MaxPixels bounds a picture, before and after resizing.
	MaxPixels = 1 << 27
	// White is the greatest level. An 8-bit level is multiplied by White/255.
	White = 0xffff

	maxUnpacked   = 64 << 20
	severalFrames = "the file holds several frames or pages; save each as a file of its own"
)

// Grey is a picture, row by row from the top.
type Grey struct {
	Width, Height int
	Levels        []uint16
}

// Is reports whether a picture comes next.
func Is(f *source.File) bool {
	return slices.ContainsFunc([]string{"\x89PNG", "\xff\xd8", "GIF87a", "GIF89a", "II*\x00", "MM\x00*"}, f.StartsWith) ||
		f.StartsWith("BM") && bytes.IndexByte(f.Head(), 0) >= 0 || netpbmStart.Match(f.Head())
}

// netpbmStart does not match a header of columns called P1, P2 and so on.
var netpbmStart = regexp.MustCompile(`^P[1-6]\s+[#\d]`)

// Decode reads a file for which Is holds. Transparent is white.
func Decode(f *source.File) (Grey, error) {
	if netpbmStart.Match(f.Head()) {
		g, err := decodeNetpbm(f)
		return g, source.Wrap(f.Path, err)
	}
	limit := source.MaxHeld
	if f.Size == 0 {
		limit = maxUnpacked
	}
	data, err := f.ReadUpTo(limit + 1)
	if err != nil {
		return Grey{}, err
	}
	if len(data) > limit {
		return Grey{}, f.Errorf("a picture's file is read up to %d GiB, or %d MiB if gzipped; unpack or shrink it", source.MaxHeld>>30, maxUnpacked>>20)
	}
	about := inspect(data)
	if about.several {
		return Grey{}, f.Errorf(severalFrames)
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	var decoded image.Image
	if err == nil {
		if err := CheckSize(f.Path, config.Width, config.Height); err != nil {
			return Grey{}, err
		}
		decoded, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return Grey{}, f.Errorf("the picture cannot be read (%v); save it again as PNG", err)
	}
	g := flatten(decoded, config.Width, config.Height)
	if about.inverted {
		for i, level := range g.Levels {
			g.Levels[i] = White - level
		}
	}
	return g.upright(about.orientation), nil
}

// CheckSize refuses a picture with no pixels or too many.
func CheckSize(path string, width, height int) error {
	if width < 1 || height < 1 || width > MaxPixels/height {
		return source.Errorf(path, 0, "a picture of %dx%d cannot be read: it must have from 1 to %d pixels", width, height, MaxPixels)
	}
	return nil
}

// flatten lays a picture, which in a GIF may cover only a part, on a white sheet.
func flatten(picture image.Image, width, height int) Grey {
	g, sheet := Grey{width, height, make([]uint16, width*height)}, image.Rect(0, 0, width, height)
	covered := picture.Bounds().Intersect(sheet)
	if covered != sheet {
		for i := range g.Levels {
			g.Levels[i] = White
		}
	}
	read := rowReader(picture)
	for y := covered.Min.Y; y < covered.Max.Y; y++ {
		read(g.Levels[y*width+covered.Min.X:][:covered.Dx()], covered.Min.X, y)
	}
	return g
}

// rowReader returns a function that fills a row with the levels from a pixel rightward. The last case serves any
// picture; the others spare the common ones a dynamic call for each pixel.
func rowReader(picture image.Image) func(row []uint16, left, y int) {
	switch p := picture.(type) {
	case *image.Gray:
		return func(row []uint16, left, y int) { widen(row, p.Pix[p.PixOffset(left, y):]) }
	case *image.YCbCr:
		return func(row []uint16, left, y int) { widen(row, p.Y[p.YOffset(left, y):]) }
	case *image.Paletted:
		var levels [256]uint16
		for i, c := range p.Palette[:min(len(p.Palette), len(levels))] {
			levels[i] = onWhite(c.RGBA())
		}
		return func(row []uint16, left, y int) {
			for x, index := range p.Pix[p.PixOffset(left, y):][:len(row)] {
				row[x] = levels[index]
			}
		}
	case *image.RGBA:
		return func(row []uint16, left, y int) {
			pixels := p.Pix[p.PixOffset(left, y):]
			for x := range row {
				c := pixels[4*x:][:4]
				row[x] = onWhite(color.RGBA{c[0], c[1], c[2], c[3]}.RGBA())
			}
		}
	case *image.NRGBA:
		return func(row []uint16, left, y int) {
			pixels := p.Pix[p.PixOffset(left, y):]
			for x := range row {
				c := pixels[4*x:][:4]
				row[x] = onWhite(color.NRGBA{c[0], c[1], c[2], c[3]}.RGBA())
			}
		}
	}
	pixels := picture.(image.RGBA64Image) // as are the results of all the decoders above
	return func(row []uint16, left, y int) {
		for x := range row {
			row[x] = onWhite(pixels.RGBA64At(left+x, y).RGBA())
		}
	}
}

func widen(row []uint16, levels []uint8) {
	for x, level := range levels[:len(row)] {
		row[x] = uint16(level) * (White / 255)
	}
}

// onWhite is the level of a colour, multiplied by its alpha, over white.
func onWhite(red, green, blue, alpha uint32) uint16 {
	return uint16(min(luma(red, green, blue)+White-alpha, White))
}

// luma is 0.299 red + 0.587 green + 0.114 blue, in weights that add up to 2^16.
func luma(red, green, blue uint32) uint32 {
	return (19595*red + 38470*green + 7471*blue + 1<<15) >> 16
}
