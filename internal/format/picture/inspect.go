package picture

import (
	"bytes"
	"encoding/binary"
)

// facts are what a picture's file says and its decoder does not.
type facts struct {
	orientation int  // as in EXIF, from 1 to 8; 0 if the file has none
	several     bool // frames or pages
	inverted    bool // the decoder swaps black and white
}

func inspect(data []byte) facts {
	switch data[0] {
	case 0xff:
		return inspectJPEG(data)
	case 0x89:
		return inspectPNG(data)
	case 'G':
		return facts{several: gifFrames(data) > 1}
	}
	return inspectTIFF(data)
}

// inspectJPEG walks the segments: 0xff, a marker, and a length that counts itself.
func inspectJPEG(data []byte) facts {
	const app1, startOfScan = 0xe1, 0xda
	for at := 2; at+4 <= len(data) && data[at] == 0xff && data[at+1] != startOfScan; at += 2 + int(binary.BigEndian.Uint16(data[at+2:])) {
		if exif, ok := bytes.CutPrefix(data[at+4:], []byte("Exif\x00\x00")); ok && data[at+1] == app1 {
			return facts{orientation: inspectTIFF(exif).orientation}
		}
	}
	return facts{}
}

// inspectPNG walks the chunks: a length, a type, the content and a checksum.
func inspectPNG(data []byte) (f facts) {
	for at := 8; at+12 <= len(data); at += 12 + int(binary.BigEndian.Uint32(data[at:])) {
		switch content := data[at+8:]; string(data[at+4 : at+8]) {
		case "eXIf":
			f.orientation = inspectTIFF(content).orientation
		case "acTL":
			f.several = binary.BigEndian.Uint32(content) > 1
		}
	}
	return f
}

// gifFrames walks the blocks, each of which ends in runs of bytes that start with their length.
func gifFrames(data []byte) (frames int) {
	const extension, frame = 0x21, 0x2c
	palette := func(flagsAt int) int {
		if flagsAt >= len(data) || data[flagsAt] < 0x80 {
			return 0
		}
		return 6 << (data[flagsAt] & 7)
	}
	for at := 13 + palette(10); at < len(data); at++ {
		switch data[at] {
		case extension:
			at += 2
		case frame:
			frames, at = frames+1, at+11+palette(at+9)
		default:
			return frames
		}
		for at < len(data) && data[at] != 0 {
			at += 1 + int(data[at])
		}
	}
	return frames
}

// inspectTIFF also reads EXIF, which has the same form.
func inspectTIFF(data []byte) facts {
	const subfileType, compression, photometric, orientation = 254, 259, 262, 274
	const thumbnail, faxGroup3, faxGroup4, blackIsZero = 1, 3, 4, 1
	var order binary.ByteOrder
	switch {
	case len(data) >= 8 && data[0] == 'I':
		order = binary.LittleEndian
	case len(data) >= 8 && data[0] == 'M':
		order = binary.BigEndian
	default:
		return facts{}
	}
	tags, next := tiffDirectory(data, order, int(order.Uint32(data[4:])))
	second, _ := tiffDirectory(data, order, next)
	return facts{
		orientation: tags[orientation],
		several:     len(second) > 0 && second[subfileType]&thumbnail == 0,
		// x/image/tiff takes a fax's white runs for white, though they stand for zeros.
		inverted: (tags[compression] == faxGroup3 || tags[compression] == faxGroup4) && tags[photometric] == blackIsZero,
	}
}

// tiffDirectory reads a count, 12 bytes for each tag, and the place of the next directory, which is 0 after the last.
func tiffDirectory(data []byte, order binary.ByteOrder, at int) (tags map[uint16]int, next int) {
	const long = 4
	if at == 0 || at+2 > len(data) {
		return nil, 0
	}
	tags = map[uint16]int{}
	end := at + 2 + 12*int(order.Uint16(data[at:]))
	for at += 2; at < end && at+12 <= len(data); at += 12 {
		value := int(order.Uint16(data[at+8:]))
		if order.Uint16(data[at+2:]) == long {
			value = int(order.Uint32(data[at+8:]))
		}
		tags[order.Uint16(data[at:])] = value
	}
	if end+4 <= len(data) {
		next = int(order.Uint32(data[end:]))
	}
	return tags, next
}
