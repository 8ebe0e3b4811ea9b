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
	g := Grey{width, height, make([]uint16, width*height)}
	bounds := picture.Bounds()
	plane, stride := lumaPlane(picture)
	if plane != nil && bounds == image.Rect(0, 0, width, height) {
		for y := range height {
			row := g.Levels[y*width:][:width]
			for x, level := range plane[y*stride:][:width] {
				row[x] = uint16(level) * (White / 255)
			}
		}
		return g
	}
	pixels := picture.(image.RGBA64Image) // as are the results of all the decoders above
	for y := range height {
		for x := range width {
			var red, green, blue, alpha uint32 // the colours are multiplied by alpha
			if image.Pt(x, y).In(bounds) {
				red, green, blue, alpha = pixels.RGBA64At(x, y).RGBA()
			}
			g.Levels[y*width+x] = uint16(min(luma(red, green, blue)+White-alpha, White))
		}
	}
	return g
}

// lumaPlane returns the 8-bit grey levels of a picture that has them ready, or nil.
func lumaPlane(picture image.Image) (levels []uint8, stride int) {
	switch p := picture.(type) {
	case *image.Gray:
		return p.Pix, p.Stride
	case *image.YCbCr:
		return p.Y, p.YStride
	}
	return nil, 0
}

// luma is 0.299 red + 0.587 green + 0.114 blue, in weights that add up to 2^16.
func luma(red, green, blue uint32) uint32 {
	return (19595*red + 38470*green + 7471*blue + 1<<15) >> 16
}
