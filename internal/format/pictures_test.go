package format

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// drawing is 101 above 110.
var drawing = &image.Gray{Pix: []byte{255, 0, 255, 255, 255, 0}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}

func encodedPictures(t testing.TB) map[string]string {
	colour, deep := image.NewRGBA(drawing.Rect), image.NewGray16(drawing.Rect)
	draw.Draw(colour, drawing.Rect, drawing, image.Point{}, draw.Src)
	for i, level := range drawing.Pix {
		deep.Pix[2*i+1] = level // differs in the low byte alone
	}
	ink := &image.Paletted{Pix: []byte{1, 0, 1, 1, 1, 0}, Stride: 3, Rect: drawing.Rect, Palette: color.Palette{color.Black, color.Transparent}}
	files := map[string]string{}
	for name, encode := range map[string]func(io.Writer) error{
		"png":         func(w io.Writer) error { return png.Encode(w, deep) },
		"png palette": func(w io.Writer) error { return png.Encode(w, ink) },
		"gif":         func(w io.Writer) error { return gif.Encode(w, ink, nil) },
		"jpeg":        func(w io.Writer) error { return jpeg.Encode(w, colour, nil) },
		"jpeg grey":   func(w io.Writer) error { return jpeg.Encode(w, drawing, nil) },
		"bmp":         func(w io.Writer) error { return bmp.Encode(w, colour) },
		"tiff":        func(w io.Writer) error { return tiff.Encode(w, deep, &tiff.Options{Compression: tiff.Deflate}) },
	} {
		var file bytes.Buffer
		require.NoError(t, encode(&file))
		files[name] = file.String()
	}
	return files
}

// tiffFile is big-endian: a header, the data, and a directory of tags and their short values for each page.
func tiffFile(data string, pages ...[][2]uint16) string {
	order := binary.BigEndian
	file := append(order.AppendUint32([]byte("MM\x00*"), uint32(8+len(data))), data...)
	for i, tags := range pages {
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, tag := range tags {
			file = append(order.AppendUint16(file, tag[0]), 0, 3, 0, 0, 0, 1, byte(tag[1]>>8), byte(tag[1]), 0, 0)
		}
		next := len(file) + 4
		if i == len(pages)-1 {
			next = 0
		}
		file = order.AppendUint32(file, uint32(next))
	}
	return string(file)
}

// withChunk puts a chunk after the header of a PNG.
func withChunk(file, kind, content string) string {
	const header = 33
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), kind+content...)
	return file[:header] + string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))) + file[header:]
}

func TestPictureFormats(t *testing.T) {
	for name, content := range encodedPictures(t) {
		assert.Equal(t, "101110", bitsOf(t, content, PatternOptions{}), name)
		_, err := collect(PatternOptions{}, save(t, "a", content[:len(content)/2]))
		requireFault(t, err, 0, "cannot be read")
	}
}

func TestOrientation(t *testing.T) {
	files := encodedPictures(t)
	for i, want := range []string{"101110", "101011", "011101", "110101", "110110", "111001", "011011", "100111"} {
		exif := tiffFile("", [][2]uint16{{274, uint16(i + 1)}})
		segment := "\xff\xe1" + string([]byte{0, byte(len(exif) + 8)}) + "Exif\x00\x00" + exif
		for _, content := range []string{files["jpeg"][:2] + segment + files["jpeg"][2:], withChunk(files["png"], "eXIf", exif)} {
			got, err := collect(PatternOptions{}, save(t, "a", content))
			require.NoError(t, err)
			assert.Equal(t, want, got[0].Bits.String(), i+1)
			assert.Equal(t, 3-i/4, got[0].Width, i+1)
		}
	}
}

// faxTags describe 3 by 1 pixels in Group 4 coding.
func faxTags(photometric uint16) [][2]uint16 {
	return [][2]uint16{{256, 3}, {257, 1}, {258, 1}, {259, 4}, {262, photometric}, {273, 8}, {278, 1}, {279, 4}}
}

// faxZeros is one row of zeros, and the end of the block.
const faxZeros = "\x80\x08\x00\x80"

func TestFaxKeepsItsColours(t *testing.T) {
	assert.Equal(t, "111", bitsOf(t, tiffFile(faxZeros, faxTags(0)), PatternOptions{}), "white is zero")
	assert.Equal(t, "000", bitsOf(t, tiffFile(faxZeros, faxTags(1)), PatternOptions{}), "black is zero")
}

func TestNoFrameIsDropped(t *testing.T) {
	frame := image.NewPaletted(drawing.Rect, color.Palette{color.Black, color.White})
	var animation bytes.Buffer
	require.NoError(t, gif.EncodeAll(&animation, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}))
	for _, content := range []string{
		animation.String(), withChunk(encodedPictures(t)["png"], "acTL", "\x00\x00\x00\x02\x00\x00\x00\x00"),
		tiffFile(faxZeros, faxTags(0), faxTags(0)), "P1 1 1 0\nP1 1 1 1\n",
	} {
		_, err := collect(PatternOptions{}, save(t, "a", content))
		requireFault(t, err, 0, "several frames")
	}
	assert.Equal(t, "111", bitsOf(t, tiffFile(faxZeros, faxTags(0), [][2]uint16{{254, 1}}), PatternOptions{}), "a thumbnail is no page")
	_, err := collect(PatternOptions{}, save(t, "a", "P2 2 1 255 1 2 3"))
	requireFault(t, err, 0, "more than the 2x1")
}

func TestPictureIsTheSameInEachPass(t *testing.T) {
	path := save(t, "a", encodedPictures(t)["png"])
	patterns := Patterns([]string{path, path}, PatternOptions{Invert: true})
	var seen []string
	for range 3 {
		for p, err := range patterns {
			require.NoError(t, err)
			seen = append(seen, p.Bits.String())
			p.Bits.Flip(0)
		}
	}
	assert.Equal(t, slices.Repeat([]string{"010001"}, 6), seen)
}
