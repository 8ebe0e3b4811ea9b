package format

import (
	"bytes"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// digits is a pattern as text gives it: '0' for off, '1' for on, or '?'.
type digits []byte

func (d digits) pattern(path string, line int) Pattern {
	p := Pattern{Bits: bitvec.New(len(d)), Path: path, Line: line}
	words := p.Bits.Words()
	for i, digit := range d {
		words[i>>6] |= uint64(digit&^(digit>>1)&1) << (i & 63) // of the three, only '1' ends in the bits 01
	}
	if bytes.IndexByte(d, '?') >= 0 {
		p.Known = bitvec.New(len(d))
		for i, digit := range d {
			p.Known.Set(i, digit != '?')
		}
	}
	return p
}

// series names the patterns of a text file. Each waits for the next, which tells whether its name needs an index.
type series struct {
	reader  *patternReader
	waiting Pattern
	count   int
	sent    int
}

// more says that another pattern has begun.
func (s *series) more() error { return s.release(true) }

func (s *series) add(p Pattern) { s.waiting, s.count = p, s.count+1 }

func (s *series) end() error { return s.release(s.count > 1) }

func (s *series) release(several bool) error {
	if s.sent == s.count {
		return nil
	}
	s.waiting.Name, s.sent = patternName(s.waiting.Path, s.sent, several), s.count
	return s.reader.emitResized(s.waiting)
}
