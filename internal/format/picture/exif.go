package picture

import (
	"bytes"
	"encoding/binary"
)

// orientation is the EXIF tag of a JPEG or TIFF file, from 1 to 8; 0 if there is none.
func orientation(data []byte) int {
	if !bytes.HasPrefix(data, []byte("\xff\xd8")) {
		return tiffOrientation(data)
	}
	const app1, startOfScan = 0xe1, 0xda
	for at := 2; at+4 <= len(data) && data[at] == 0xff && data[at+1] != startOfScan; at += 2 + int(binary.BigEndian.Uint16(data[at+2:])) {
		if tiff, ok := bytes.CutPrefix(data[at+4:], []byte("Exif\x00\x00")); ok && data[at+1] == app1 {
			return tiffOrientation(tiff)
		}
	}
	return 0
}

// tiffOrientation looks through the first directory: a count, then 12 bytes for each tag.
func tiffOrientation(tiff []byte) int {
	var order binary.ByteOrder
	switch {
	case len(tiff) < 8:
		return 0
	case tiff[0] == 'I':
		order = binary.LittleEndian
	case tiff[0] == 'M':
		order = binary.BigEndian
	default:
		return 0
	}
	const orientationTag = 0x0112
	directory := int(order.Uint32(tiff[4:]))
	for i, at := 0, directory+2; at+12 <= len(tiff) && i < int(order.Uint16(tiff[directory:])); i, at = i+1, at+12 {
		if order.Uint16(tiff[at:]) == orientationTag {
			return int(order.Uint16(tiff[at+8:]))
		}
	}
	return 0
}

// upright turns and mirrors a picture as a viewer would.
func (g Grey) upright(orientation int) Grey {
	if orientation < 2 || orientation > 8 {
		return g
	}
	// Steps through the stored levels for one pixel to the right and one down, in orientations 2 to 8.
	w := g.Width
	steps := [][2]int{{-1, w}, {-1, -w}, {1, -w}, {w, 1}, {-w, 1}, {-w, -1}, {w, -1}}[orientation-2]
	turned := Grey{g.Width, g.Height, make([]uint16, 0, len(g.Levels))}
	if orientation >= 5 {
		turned.Width, turned.Height = g.Height, g.Width
	}
	corner := max(0, -steps[0]*(turned.Width-1)) + max(0, -steps[1]*(turned.Height-1))
	for y := range turned.Height {
		for x := range turned.Width {
			turned.Levels = append(turned.Levels, g.Levels[corner+x*steps[0]+y*steps[1]])
		}
	}
	return turned
}
