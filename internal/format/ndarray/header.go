// Package ndarray streams the binary arrays of .npy and idx files.
package ndarray

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
)

const (
	npyMagic       = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
	maxElements    = 1 << 48 // so that counts of bytes cannot overflow
)

// Type is a kind of element, with NumPy's letters: b for bool, i, u and f for numbers, S and U for text.
type Type struct {
	Kind byte
	Size int // bytes
}

var idxTypes = map[byte]Type{0x08: {'u', 1}, 0x09: {'i', 1}, 0x0B: {'i', 2}, 0x0C: {'i', 4}, 0x0D: {'f', 4}, 0x0E: {'f', 8}}

// Is reports whether a .npy or idx file comes next.
func Is(f *source.File) bool {
	head := f.Head()
	return f.StartsWith(npyMagic) || f.StartsWith("\x00\x00") && len(head) >= 4 && idxTypes[head[2]].Size > 0
}

func (a *Array) readIdxHeader() error {
	var magic [4]byte
	if _, err := io.ReadFull(a.file, magic[:]); err != nil {
		return err
	}
	sides := make([]uint32, magic[3])
	if err := binary.Read(a.file, binary.BigEndian, sides); err != nil {
		return err
	}
	for _, side := range sides {
		a.Shape = append(a.Shape, int(side))
	}
	a.Type, a.bigEndian = idxTypes[magic[2]], true
	return nil
}

var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([biufSU])(\d{1,4})['"]`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	digitRun   = regexp.MustCompile(`\d+`)
)

// readNpyHeader reads versions 1 to 3. npyio's reader allocates whatever length a header claims, and panics on a
// damaged one.
func (a *Array) readNpyHeader() error {
	var start [12]byte // magic, version, and a length of 2 bytes in version 1 and of 4 since
	if _, err := io.ReadFull(a.file, start[:10]); err != nil {
		return err
	}
	if start[6] > 1 {
		if _, err := io.ReadFull(a.file, start[10:]); err != nil {
			return err
		}
	}
	text := make([]byte, min(binary.LittleEndian.Uint32(start[8:]), maxHeaderBytes+1))
	if _, err := io.ReadFull(a.file, text); err != nil {
		return err
	}
	descr, order, shape := descrField.FindSubmatch(text), orderField.FindSubmatch(text), shapeField.FindSubmatch(text)
	if len(text) > maxHeaderBytes || order == nil || shape == nil {
		return a.file.Errorf("the .npy header is damaged; save the array again")
	}
	if descr != nil {
		size, _ := strconv.Atoi(string(descr[3])) // at most four digits
		a.Type, a.bigEndian = Type{descr[2][0], size}, string(descr[1]) == ">"
	}
	if a.Type.Kind == 'U' {
		a.Type.Size *= 4
	}
	if decoders[a.Type] == nil && (!a.IsText() || a.Type.Size == 0) {
		return a.file.Errorf("the array holds objects, records, or complex or long numbers; save it with astype(float), or labels with astype(str)")
	}
	for _, digits := range digitRun.FindAll(shape[1], -1) {
		side, _ := strconv.Atoi(string(digits)) // too many digits give the largest int, which Open refuses
		a.Shape = append(a.Shape, side)
	}
	a.fortran = string(order[1]) == "True"
	return nil
}

// Header starts a .npy file of rows by columns elements in C order. Its length is a multiple of 64.
func Header(t Type, rows, columns int) []byte {
	text := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%d, %d), }", t.Kind, t.Size, rows, columns)
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n"
	return slices.Concat([]byte(npyMagic+"\x01\x00"), binary.LittleEndian.AppendUint16(nil, uint16(len(text))), []byte(text))
}
