package format

import (
	"github.com/hopnet-project/hopnet/internal/bitvec"
	"github.com/hopnet-project/hopnet/internal/raw"
)

const (
	lowBits = 0x0101010101010101 // bit 0 of each byte
	gather  = 0x0102040810204080 // times this, bit 0 of byte i lands on bit 56+i
)

// seen says which values, beside 1, have occurred.
type seen struct{ zero, minus, other bool }

func (s *seen) add(value int8) {
	s.zero, s.minus, s.other = s.zero || value == 0, s.minus || value == -1, s.other || value < -1 || value > 1
}

func (s seen) faulty() bool { return s.other || s.zero && s.minus }

// pack sets bit i of dst, which is zero, where values[i] is 1 as an int8.
func (s *seen) pack(dst, values []byte) {
	words := raw.As[uint64](values)
	all, some, wrong := uint64(lowBits), uint64(0), uint64(0)
	whole := dst[:len(words)]
	for i, word := range words {
		minus := word >> 7 & lowBits
		on := word & lowBits &^ minus
		wrong |= word ^ (minus*0xff | on) // what the word would be if each byte were 0, 1 or -1
		all &= word
		some |= word
		whole[i] = byte(on * gather >> 56)
	}
	s.zero, s.minus, s.other = s.zero || all != lowBits, s.minus || some&(lowBits<<7) != 0, s.other || wrong != 0
	for i := len(words) * 8; i < len(values); i++ {
		s.add(int8(values[i]))
		if values[i] == 1 {
			dst[i/8] |= 1 << (i % 8)
		}
	}
}

// spread has bit k of its index in byte k.
var spread = func() (table [256]uint64) {
	for b := range table {
		for k := range 8 {
			table[b] |= uint64(b>>k&1) << (8 * k)
		}
	}
	return table
}()

// Unpack writes 1 for each neuron that is on, and off for the others. dst must hold bits.Len() values.
func Unpack(dst []int8, bits bitvec.Vector, off int8) {
	to := raw.Bytes(dst[:bits.Len()])
	words, zeroToOff := raw.As[uint64](to), uint64(uint8(off))
	for i, b := range bits.Bytes()[:len(words)] {
		words[i] = spread[b] | (spread[b]^lowBits)*zeroToOff
	}
	for i := len(to) &^ 7; i < len(to); i++ {
		if dst[i] = off; bits.On(i) {
			dst[i] = 1
		}
	}
}
