package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"
	"slices"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/math/fixed"

	"github.com/hopnet-project/hopnet/internal/display"
)

// Sizes in pixels.
const (
	sheetSide     = 160 // small pictures are scaled up by a whole factor to about this
	frameSide     = 280
	maxSide       = 512 // larger ones are scaled down
	margin        = 10
	captionSize   = 13
	captionHeight = 20
)

// MaxRows is the most cases that a sheet shows.
const MaxRows = 40

const bandRows = 10 // a sheet goes on to the right after this many rows

// Greys.
const (
	paper  = 0xe4
	border = 0x80
)

var errNoPicture = errors.New("there is no picture to draw")

// WriteSheet writes a contact sheet as PNG, with a row for each case, such as its stored pattern, probe and result. The
// rows are the first of so many cases, up to MaxRows, and the sheet says if there are more.
func WriteSheet(w io.Writer, rows [][]Picture, cases int) error {
	cells, err := newLayout(slices.Concat(rows...), sheetSide)
	if err != nil {
		return err
	}
	columns := len(slices.MaxFunc(rows, func(a, b []Picture) int { return len(a) - len(b) }))
	bandWidth := columns*cells.size.X + 3*margin
	size := image.Pt(ceilDiv(len(rows), bandRows)*bandWidth-2*margin, min(len(rows), bandRows)*cells.size.Y+margin)
	if len(rows) < cases {
		size.Y += captionHeight
	}
	sheet := blank(size)
	for i, row := range rows {
		for j, p := range row {
			cells.draw(sheet, image.Pt(i/bandRows*bandWidth+j*cells.size.X, i%bandRows*cells.size.Y), p)
		}
	}
	if len(rows) < cases {
		note := fmt.Sprintf("the first %d of %d rows", len(rows), cases)
		cells.caption(sheet, image.Pt(margin, size.Y-captionHeight-margin/2), size.X, note)
	}
	return png.Encode(w, sheet)
}

// WriteGIF writes an animation that loops, and rests on its first and last frames.
func WriteGIF(w io.Writer, frames []Picture, delay time.Duration) error {
	cells, err := newLayout(frames, frameSide)
	if err != nil {
		return err
	}
	greys := make(color.Palette, 256)
	for i := range greys {
		greys[i] = color.Gray{Y: uint8(i)}
	}
	size := cells.size.Add(image.Pt(margin, margin/2))
	animation := gif.GIF{Config: image.Config{ColorModel: greys, Width: size.X, Height: size.Y}}
	for i, frame := range frames {
		img := blank(size)
		cells.draw(img, image.Point{}, frame)
		shown := max(delay, 20*time.Millisecond) // browsers slow down anything shorter
		if i == 0 || i == len(frames)-1 {
			shown += time.Second
		}
		animation.Image = append(animation.Image, &image.Paletted{Pix: img.Pix, Stride: img.Stride, Rect: img.Rect, Palette: greys})
		animation.Delay = append(animation.Delay, int(shown/(10*time.Millisecond)))
	}
	return gif.EncodeAll(w, &animation)
}

func blank(size image.Point) *image.Gray {
	return &image.Gray{Pix: bytes.Repeat([]uint8{paper}, size.X*size.Y), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

// enlarge scales source up by the whole factor at which it fills place. Package draw has no fast path into a Gray.
func enlarge(img *image.Gray, place image.Rectangle, source *image.Gray) {
	factor := place.Dx() / source.Rect.Dx()
	for y := range source.Rect.Dy() {
		rows := img.Pix[img.PixOffset(place.Min.X, place.Min.Y+y*factor):]
		for x, grey := range source.Pix[y*source.Stride:][:source.Rect.Dx()] {
			for k := range factor {
				rows[x*factor+k] = grey
			}
		}
		for k := 1; k < factor; k++ {
			copy(rows[k*img.Stride:], rows[:place.Dx()])
		}
	}
}

// layout draws pictures in cells of one size. A cell has its margins at the left and top, and a caption at the bottom.
type layout struct {
	side int
	size image.Point
	face font.Face
}

func newLayout(pictures []Picture, side int) (*layout, error) {
	if len(pictures) == 0 {
		return nil, errNoPicture
	}
	if err := check(pictures...); err != nil {
		return nil, err
	}
	face, err := newFace(goregular.TTF, captionSize)
	if err != nil {
		return nil, err
	}
	l := &layout{side: side, face: face}
	room := image.Pt(side*3/4, 0)
	for _, p := range pictures {
		size := l.scaled(p)
		room = image.Pt(max(room.X, size.X), max(room.Y, size.Y))
	}
	l.size = room.Add(image.Pt(margin, margin+captionHeight))
	return l, nil
}

// scaled is the size at which the picture is drawn.
func (l *layout) scaled(p Picture) image.Point {
	size, _ := p.shrunkSize(maxSide, maxSide)
	return size.Mul(max(1, l.side/max(size.X, size.Y)))
}

func (l *layout) draw(img *image.Gray, cell image.Point, p Picture) {
	corner := cell.Add(image.Pt(margin, margin))
	place := image.Rectangle{Min: corner, Max: corner.Add(l.scaled(p))}
	frame := place.Inset(-1)
	line := bytes.Repeat([]uint8{border}, frame.Dx())
	for y := frame.Min.Y; y < frame.Max.Y; y++ {
		copy(img.Pix[img.PixOffset(frame.Min.X, y):], line)
	}
	enlarge(img, place, p.shrunk(maxSide, maxSide))
	l.caption(img, image.Pt(place.Min.X, place.Max.Y), l.size.X-margin/2, p.Caption)
}

func (l *layout) caption(img *image.Gray, corner image.Point, width int, text string) {
	pen := font.Drawer{Dst: img, Src: image.Black, Face: l.face, Dot: fixed.P(corner.X, corner.Y+captionSize+2)}
	pen.DrawString(display.Fit(text, width, func(s string) int { return pen.MeasureString(s).Ceil() }))
}
