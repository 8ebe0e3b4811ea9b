package picture

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// netpbm reads P1 to P6. After a failure it gives zeros, and err has the cause.
type netpbm struct {
	file *source.File
	kind byte // the digit after the P
	err  error
}

func (p *netpbm) next() byte {
	if p.err != nil {
		return 0
	}
	var c byte
	c, p.err = p.file.ReadByte()
	return c
}

// text returns the next character, with a comment as the line end that closes it.
func (p *netpbm) text() byte {
	c := p.next()
	if c == '#' {
		for p.err == nil && c != '\n' && c != '\r' {
			c = p.next()
		}
	}
	return c
}

// word returns the next character that is no white space.
func (p *netpbm) word() byte {
	c := p.text()
	for c <= ' ' && p.err == nil {
		c = p.text()
	}
	return c
}

// digit returns the first digit of the next number.
func (p *netpbm) digit() int {
	c := p.word()
	if p.err == nil && c-'0' > 9 {
		p.err = p.file.Errorf("the Netpbm picture has %q where a number should be; save it again", c)
	}
	return int(c - '0')
}

// number also consumes the character after the number, which in a binary file is all that precedes the pixels.
func (p *netpbm) number() int {
	n := p.digit()
	if p.err != nil {
		return 0
	}
	for c := p.text(); c-'0' < 10; c = p.text() {
		n = min(n*10+int(c-'0'), math.MaxInt32)
	}
	if errors.Is(p.err, io.EOF) {
		p.err = nil
	}
	return n
}

// pixels reads a piece of a row at a time, so that memory follows what the file has and not what its header promises.
func (p *netpbm) pixels(width, height, top int) []uint16 {
	const piece = 4096 // a multiple of 8, the pixels in a byte of P4
	channels := 1
	if p.kind == '3' || p.kind == '6' {
		channels = 3
	}
	scaled := make([]uint16, top+1)
	for sample := range scaled {
		scaled[sample] = uint16(sample * White / top)
	}
	levels := make([]uint16, 0, min(width*height, p.file.Size))
	buffer, data := make([]int32, channels*min(width, piece)), make([]byte, 2*channels*min(width, piece))
	for len(levels) < width*height {
		count := min(piece, width-len(levels)%width)
		samples := buffer[:channels*count]
		if p.samples(samples, data, top); p.err == nil && int(slices.Max(samples)) > top {
			p.err = p.file.Errorf("a pixel is above the picture's greatest level, %d; save it again", top)
		}
		if p.err != nil {
			return nil
		}
		levels = slices.Grow(levels, count)[:len(levels)+count]
		row := levels[len(levels)-count:]
		if channels == 1 {
			for x, sample := range samples {
				row[x] = scaled[sample]
			}
			continue
		}
		for x := range row {
			row[x] = uint16(luma(uint32(scaled[samples[3*x]]), uint32(scaled[samples[3*x+1]]), uint32(scaled[samples[3*x+2]])))
		}
	}
	return levels
}

// samples reads the next ones, with room in data for two bytes each. In a bitmap 1 is black.
func (p *netpbm) samples(samples []int32, data []byte, top int) {
	switch {
	case p.kind == '1':
		for i := range samples {
			samples[i] = int32(p.digit() ^ 1)
		}
	case p.kind < '4':
		for i := range samples {
			samples[i] = int32(p.number())
		}
	case p.kind == '4':
		_, p.err = io.ReadFull(p.file, data[:(len(samples)+7)/8])
		for i := range samples {
			samples[i] = int32(^data[i/8] >> (7 - i%8) & 1)
		}
	case top < 256:
		_, p.err = io.ReadFull(p.file, data[:len(samples)])
		for i, sample := range data[:len(samples)] {
			samples[i] = int32(sample)
		}
	default:
		_, p.err = io.ReadFull(p.file, data[:2*len(samples)])
		for i := range samples {
			samples[i] = int32(data[2*i])<<8 | int32(data[2*i+1])
		}
	}
}

func decodeNetpbm(f *source.File) (Grey, error) {
	p := &netpbm{file: f}
	p.next()
	p.kind = p.next()
	g := Grey{Width: p.number(), Height: p.number()}
	top := 1
	if p.kind != '1' && p.kind != '4' {
		top = p.number()
	}
	if p.err != nil {
		return Grey{}, p.err
	}
	if top < 1 || top > White {
		return Grey{}, f.Errorf("the picture's greatest level is %d, but must be from 1 to %d", top, White)
	}
	if err := CheckSize(f.Path, g.Width, g.Height); err != nil {
		return Grey{}, err
	}
	g.Levels = p.pixels(g.Width, g.Height, top)
	if p.err != nil {
		return Grey{}, p.err
	}
	switch c := p.word(); {
	case errors.Is(p.err, io.EOF):
		return g, nil
	case p.err != nil:
		return Grey{}, p.err
	case c == 'P':
		return Grey{}, f.Errorf(severalFrames)
	}
	return Grey{}, f.Errorf("the picture has more than the %dx%d pixels of its header; correct the header", g.Width, g.Height)
}
