package picture

import (
	"fmt"
	"image"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// Sizes in pixels. Framed, four letters fit side by side in 80 columns.
const (
	letterWidth  = 17
	letterHeight = 18
	letterSize   = 19
)

// Letters draws each character of text, white space aside, as a bold pattern of 17x18 neurons with itself as caption.
func Letters(text string) ([]Picture, error) {
	face, err := newFace(gobold.TTF, letterSize)
	if err != nil {
		return nil, err
	}
	var letters []Picture
	for _, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		ink, _, ok := face.GlyphBounds(r)
		if !ok || !unicode.IsGraphic(r) {
			return nil, fmt.Errorf("the font has no %q: it has Latin, Greek and Cyrillic letters", r)
		}
		// Centre the ink, on whole pixels so that stems stay sharp.
		origin := fixed.P(letterWidth, letterHeight).Sub(ink.Min).Sub(ink.Max).Div(fixed.I(2))
		img := image.NewAlpha(image.Rect(0, 0, letterWidth, letterHeight))
		pen := font.Drawer{Dst: img, Src: image.Opaque, Face: face, Dot: fixed.P(origin.X.Round(), origin.Y.Round())}
		pen.DrawString(string(r))
		bits := bitvec.New(len(img.Pix))
		for i, cover := range img.Pix {
			bits.Set(i, cover >= 0x80)
		}
		letters = append(letters, Picture{Bits: bits, Width: letterWidth, Height: letterHeight, Caption: string(r)})
	}
	return letters, nil
}

func newFace(ttf []byte, pixels float64) (font.Face, error) {
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: pixels, DPI: 72, Hinting: font.HintingFull})
}
