// Package picture reads pictures as grey levels, resizes them, and splits them into light and dark.
package picture

import (
	"bytes"
	"image"
	"regexp"

	// Each registers its decoder with package image.
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	// MaxPixels bounds a picture, before and after resizing.
	MaxPixels = 1 << 27
	// White is the greatest level. An 8-bit level is multiplied by White/255.
	White = 0xffff
)

// Grey is a picture, row by row from the top.
type Grey struct {
	Width, Height int
	Levels        []uint16
}

// Is reports whether a picture comes next.
func Is(f *source.File) bool {
	for _, magic := range []string{"\x89PNG", "\xff\xd8", "GIF87a", "GIF89a", "II*\x00", "MM\x00*"} {
		if f.StartsWith(magic) {
			return true
		}
	}
	return f.StartsWith("BM") && bytes.IndexByte(f.Head(), 0) >= 0 || netpbmStart.Match(f.Head())
}

// netpbmStart does not match a header of columns called P1, P2 and so on.
var netpbmStart = regexp.MustCompile(`^P[1-6]\s+[#\d]`)

// Decode reads a file for which Is holds. Transparent is white.
func Decode(f *source.File) (Grey, error) {
	if netpbmStart.Match(f.Head()) {
		g, err := decodeNetpbm(f)
		return g, source.Wrap(f.Path, err)
	}
	data, err := source.ReadAll(f.Path, f)
	if err != nil {
		return Grey{}, err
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
	return flatten(decoded, config.Width, config.Height).upright(orientation(data)), nil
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
	g := Grey{width, height, make([]uint16, width*height)}
	bounds := picture.Bounds()
	direct, isDirect := picture.(image.RGBA64Image)
	for y := range height {
		for x := range width {
			var red, green, blue, alpha uint32 // the colours are multiplied by alpha
			switch {
			case !image.Pt(x, y).In(bounds):
			case isDirect:
				red, green, blue, alpha = direct.RGBA64At(x, y).RGBA()
			default:
				red, green, blue, alpha = picture.At(x, y).RGBA()
			}
			g.Levels[y*width+x] = uint16(min(luma(red, green, blue)+White-alpha, White))
		}
	}
	return g
}

// luma is 0.299 red + 0.587 green + 0.114 blue, in weights that add up to 2^16.
func luma(red, green, blue uint32) uint32 {
	return (19595*red + 38470*green + 7471*blue + 1<<15) >> 16
}
