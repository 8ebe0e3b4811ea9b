package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// edgeList is a text format of graphs.
type edgeList struct {
	header string // of the numbers of vertices and edges
	line   string // of two vertices and a weight
	first  int    // the first vertex's number
}

var edgeLists = map[string]edgeList{
	"gset":   {"%d %d\n", "%d %d %v\n", 1},
	"sparse": {"%d %d\n", "%d %d %v\n", 1},
	"orlib":  {"1\n%d %d\n", "%d %d %v\n", 1},
	"dimacs": {"p edge %d %d\n", "e %[1]d %[2]d\n", 1},
	"qbsolv": {"p qubo 0 %d 0 %d\n", "%d %d %v\n", 0},
	"dimod":  {"# %d variables, %d pairs\n", "%d %d %v\n", 0},
	"mtx":    {"%%%%MatrixMarket matrix coordinate real symmetric\n%[1]d %[1]d %[2]d\n", "%[2]d %[1]d %[3]v\n", 1},
	"named":  {"# %d neurons, %d edges\nsource,target,weight\n", "n%d,n%d,%v\n", 0},
}

// draw gives every edge an equal chance.
func (l edgeList) draw(t *trial, vertices, edges int, weight func() float64) []byte {
	text, taken := fmt.Appendf(nil, l.header, vertices, edges), make(map[[2]int]bool, edges)
	for len(taken) < edges {
		if pair := [2]int{t.random.IntN(vertices), t.random.IntN(vertices)}; pair[0] < pair[1] && !taken[pair] {
			taken[pair] = true
			text = fmt.Appendf(text, l.line, l.first+pair[0], l.first+pair[1], weight())
		}
	}
	return text
}

// generators write the survey's input files. The key is a name up to its first dot, the rest of the name chooses the
// format, and the sizes are rows and columns unless they are named otherwise.
var generators = map[string]func(t *trial, name string, rows, columns int){
	"patterns":  func(t *trial, name string, rows, columns int) { t.saveStates(name, t.randomStates(rows, columns)) },
	"scribbles": func(t *trial, name string, rows, _ int) { t.saveStates(name, t.scribbles(rows)) },
	"uniform":   func(t *trial, name string, rows, columns int) { t.saveUniform(name, rows, columns) },
	"glass":     func(t *trial, _ string, rows, _ int) { t.spinGlass(rows).save(t) },
	"normal":    func(t *trial, name string, rows, _ int) { t.saveNormal(name, rows, rows, 1/math.Sqrt(float64(rows))) },
	"graph": func(t *trial, name string, vertices, degree int) {
		t.write(name, edgeLists[extension(name)].draw(t, vertices, vertices*degree/2, t.sign))
	},
	"packed": func(t *trial, name string, rows, columns int) {
		t.writeLines(name, "", rows, func(int) string { return t.randomStates(1, columns)[0].String() })
	},
	"drawn": func(t *trial, name string, count, side int) {
		ink := strings.NewReplacer("0", ".", "1", "#")
		t.writeLines(name, "", count*(side+1), func(line int) string {
			if line%(side+1) == side {
				return ""
			}
			return ink.Replace(t.randomStates(1, side)[0].String())
		})
	},
	"labels": func(t *trial, name string, rows, _ int) {
		t.writeLines(name, "", rows, func(k int) string { return fmt.Sprint("class ", k%11) })
	},
	"cities": func(t *trial, name string, rows, _ int) {
		header := fmt.Sprintf("TYPE: TSP\nDIMENSION: %d\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n", rows)
		t.writeLines(name, header, rows, func(k int) string { return fmt.Sprint(k+1, t.random.IntN(1e5), t.random.IntN(1e5)) })
	},
	"distances": func(t *trial, name string, rows, _ int) {
		header := fmt.Sprintf("TYPE: TSP\nDIMENSION: %d\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n", rows)
		t.writeLines(name, header, rows*(rows-1)/2, func(int) string { return fmt.Sprint(1 + t.random.IntN(1e5)) })
	},
	"fortran": func(t *trial, name string, rows, columns int) {
		t.write(name, bytes.Replace(t.patternArray(rows, columns), []byte("False"), []byte("True "), 1))
	},
	"gzipped": func(t *trial, name string, rows, columns int) {
		t.encode(name, func(file io.Writer) error {
			packer := must(gzip.NewWriterLevel(file, gzip.BestSpeed))
			must(packer.Write(t.patternArray(rows, columns)))
			return packer.Close()
		})
	},
	"archive": func(t *trial, name string, rows, columns int) {
		t.encode(name, func(file io.Writer) error {
			archive := zip.NewWriter(file)
			must(must(archive.CreateHeader(&zip.FileHeader{Name: "x.npy"})).Write(t.patternArray(rows, columns)))
			return archive.Close()
		})
	},
	"stack": func(t *trial, name string, count, side int) {
		const greyStack = 0x803 // the idx format's number for three dimensions of bytes
		header := must(binary.Append(nil, binary.BigEndian, []uint32{greyStack, uint32(count), uint32(side), uint32(side)}))
		t.write(name, append(header, t.shades(side, count*side).Pix...))
	},
	"picture": (*trial).savePicture,
	"folder": func(t *trial, name string, count, side int) {
		check(os.RemoveAll(t.path(name)))
		check(os.Mkdir(t.path(name), 0o700))
		for k := range count {
			t.savePicture(filepath.Join(name, fmt.Sprint(k, ".png")), side, side)
		}
	},
}

func extension(name string) string { return strings.TrimPrefix(filepath.Ext(name), ".") }

func (t *trial) encode(name string, encoder func(io.Writer) error) {
	var file bytes.Buffer
	check(encoder(&file))
	t.write(name, file.Bytes())
}

func (t *trial) writeLines(name, header string, count int, line func(int) string) {
	text := []byte(header)
	for k := range count {
		text = append(append(text, line(k)...), '\n')
	}
	t.write(name, text)
}

func (t *trial) patternArray(rows, columns int) []byte {
	return must(os.ReadFile(t.path(t.saveStates("plain.npy", t.randomStates(rows, columns)))))
}

// shades is a picture of random greys, each a few pixels wide.
func (t *trial) shades(width, height int) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for stripe := range slices.Chunk(picture.Pix, 13) {
		grey := uint8(t.random.Uint32())
		for i := range stripe {
			stripe[i] = grey
		}
	}
	return picture
}

func (t *trial) savePicture(name string, height, width int) {
	picture := t.shades(width, height)
	t.encode(name, func(file io.Writer) error {
		switch extension(name) {
		case "png":
			return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, picture)
		case "jpg":
			return jpeg.Encode(file, picture, nil)
		case "gif":
			return gif.Encode(file, &image.Paletted{Pix: picture.Pix, Stride: width, Rect: picture.Rect, Palette: palette.Plan9}, nil)
		case "bmp":
			return bmp.Encode(file, picture)
		case "tiff":
			return tiff.Encode(file, picture, nil)
		}
		_, err := fmt.Fprintf(file, "P5 %d %d 255\n%s", width, height, picture.Pix)
		return err
	})
}
