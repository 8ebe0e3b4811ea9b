package picture

import (
	"errors"
	"io"
	"math"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

// netpbm reads P1 to P6. After a failure it gives zeros, and err has the cause.
type netpbm struct {
	file *source.File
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

func decodeNetpbm(f *source.File) (Grey, error) {
	p := &netpbm{file: f}
	p.next()
	kind := p.next()
	g := Grey{Width: p.number(), Height: p.number()}
	top := 1
	if kind != '1' && kind != '4' {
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
	g.Levels = make([]uint16, 0, min(g.Width*g.Height, f.Size))
	var packed byte
	sample := func(x int) uint32 {
		var level int
		switch {
		case kind == '1': // in a bitmap 1 is black
			level = p.digit() ^ 1
		case kind == '4':
			if x%8 == 0 {
				packed = p.next()
			}
			level = int(^packed >> (7 - x%8) & 1)
		case kind < '4':
			level = p.number()
		case top < 256:
			level = int(p.next())
		default:
			level = int(p.next())<<8 | int(p.next())
		}
		if level > top && p.err == nil {
			p.err = f.Errorf("a pixel is above the picture's greatest level, %d; save it again", top)
		}
		return uint32(level * White / top)
	}
	for i := 0; i < g.Width*g.Height && p.err == nil; i++ {
		level := sample(i % g.Width)
		if kind == '3' || kind == '6' {
			level = luma(level, sample(0), sample(0))
		}
		g.Levels = append(g.Levels, uint16(level))
	}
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
