package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// svg checks that the panels make well-formed XML with finite coordinates, and returns it and its texts.
func svg(t *testing.T, panels ...Panel) (file string, texts []string) {
	var out strings.Builder
	require.NoError(t, Figure{Panels: panels}.Write(&out, SVG))
	decoder := xml.NewDecoder(strings.NewReader(out.String()))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out.String(), texts
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			require.Contains(t, []string{"svg", "g", "path", "text", "image"}, token.Name.Local)
			for _, a := range token.Attr {
				require.False(t, a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")), a)
			}
		}
	}
}

// record returns what a panel draws.
func record(t *testing.T, panel Panel) []recorder.Action {
	var canvas recorder.Canvas
	require.NoError(t, panel.draw(draw.NewCanvas(&canvas, panelWidth, panelHeight)))
	return canvas.Actions
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]Format{"a.svg": SVG, "b.svg/C.PNG": PNG, "a.pdf": "", "svg": ""} {
		format, err := FormatOf(path)
		assert.Equal(t, want, format)
		assert.Equal(t, want == "", err != nil, path)
	}
}

var oddValues = [][]float64{
	{}, {0}, {5}, {-3, -3, -3}, {math.NaN()}, {1, math.NaN(), 2, math.Inf(1), math.Inf(-1), 3},
	{-math.MaxFloat64, math.MaxFloat64}, {math.MaxFloat64}, {5e-324, 1e-320}, {1e-300, 1e300}, {1e-200, 3e-200},
	{1, 1 + 1e-15}, {1e15, 1e15 + 4096}, {-1000000.002, -1000000.001}, {0.1, 0.3}, {20, 90},
}

func TestOddValuesAreDrawn(t *testing.T) {
	for _, values := range oddValues {
		series := []Series{{X: values, Y: values, Error: values}, {Y: values, Style: Line}}
		guides := []Guide{Curve("1/x", func(x float64) float64 { return 1 / x }), Vertical("", math.NaN()), Horizontal("", 0)}
		file, _ := svg(t,
			XY{Series: series, Guides: guides},
			XY{X: Axis{Log: true}, Y: Axis{Log: true}, Series: series, Guides: guides},
			HeatMap{X: values, Y: []float64{1}, Values: [][]float64{values}, Boundary: Boundary{X: values, Y: values}},
			Tour{X: values, Y: values, Order: ascending(len(values), func(int) float64 { return 0 })})
		assert.Less(t, len(file), 200_000)
	}
	svg(t, XY{}, HeatMap{Diverging: true}, Tour{}, Board{}, Board{Columns: []int{0}})
}

func labels(log bool, values ...float64) (texts []string) {
	s := newScale(log)
	s.include(values...)
	s.settle(headroom)
	for _, tick := range s.ticks() {
		texts = append(texts, tick.Label)
	}
	return texts
}

func TestTicksAreRoundAndDistinct(t *testing.T) {
	assert.Equal(t, []string{"0", "0.2", "0.4", "0.6", "0.8", "1"}, labels(false, 0, 1))
	assert.Equal(t, []string{"0.01", "0.1", "1", "10", "100"}, labels(true, -1, 0, 0.01, 100))
	assert.Equal(t, []string{"100", "200", "500", "1000"}, labels(true, 100, 1000))
	for _, values := range oddValues {
		for _, log := range []bool{false, true} {
			texts := labels(log, values...)
			assert.True(t, len(texts) >= 2 && len(texts) <= 12, "%v: %v", values, texts)
			assert.Equal(t, texts, slices.Compact(slices.Clone(texts)))
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "<a>$x$&\x1b\xff"
	_, texts := svg(t,
		XY{Title: name, X: Axis{Label: name}, Y: Axis{Label: name}, Categories: []string{name},
			Series: []Series{{Name: name}}, Guides: []Guide{Vertical(name, 0)}},
		HeatMap{ValueLabel: name, MarkLabel: name, Boundary: Boundary{Label: name}})
	assert.Len(t, slices.DeleteFunc(texts, func(text string) bool { return text != `<a>$x$&\x1b\xff` }), 9)
}

func noise(count int) []float64 {
	random := rand.New(rand.NewPCG(uint64(count), 1))
	values := make([]float64, count)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

func TestLongSeriesMakeSmallFiles(t *testing.T) {
	file, _ := svg(t, XY{Series: []Series{{Y: noise(100_000)}}})
	assert.Less(t, len(file), 100_000)
}

func TestThinningKeepsSpikes(t *testing.T) {
	line := []vg.Point{{Y: 1}, {Y: 2}, {Y: 9}, {Y: 3}, {Y: -9}, {Y: 4}, {Y: 5}, {X: 7}}
	assert.Equal(t, []vg.Point{{Y: 1}, {Y: 9}, {Y: -9}, {Y: 5}, {X: 7}}, thinned(line))
}

func TestOrderOfPointsAndCellsDoesNotMatter(t *testing.T) {
	assert.Equal(t,
		record(t, XY{Series: []Series{{X: []float64{1, 2, 3}, Y: []float64{5, 7, 6}, Error: []float64{1, 2, 3}}}}),
		record(t, XY{Series: []Series{{X: []float64{3, 1, 2}, Y: []float64{6, 5, 7}, Error: []float64{3, 1, 2}}}}))
	sorted, _ := svg(t, HeatMap{X: []float64{1, 2}, Y: []float64{3, 4}, Values: [][]float64{{1, 2}, {3, 4}}, Marked: [][]bool{{true, false}, {false, false}}})
	turned, _ := svg(t, HeatMap{X: []float64{2, 1}, Y: []float64{4, 3}, Values: [][]float64{{4, 3}, {2, 1}}, Marked: [][]bool{{false, false}, {false, true}}})
	assert.Equal(t, sorted, turned)
}

func TestBoundaryFollowsUnevenCells(t *testing.T) {
	uneven := newCells([]float64{8, 1, 2, 4}, 4, false)
	for parameter, want := range map[float64]float64{0.5: 0, 1: 0.125, 3: 0.5, 8: 0.875, 10: 1} {
		assert.InDelta(t, want, uneven.place(parameter), 1e-12)
	}
	assert.InDelta(t, 0.875, newCells(nil, 4, true).place(1), 1e-12)
}

func TestOneActiveCellInAMillionShows(t *testing.T) {
	values := slices.Repeat([][]float64{make([]float64, 1000)}, 1000)
	quiet, _ := svg(t, HeatMap{Values: values, Include: []float64{1}})
	values[501] = slices.Replace(make([]float64, 1000), 333, 334, 1)
	active, _ := svg(t, HeatMap{Values: values, Include: []float64{1}})
	assert.NotEqual(t, quiet, active)
}

func TestTourIsClosedAndTrueToScale(t *testing.T) {
	var way vg.Path
	for _, action := range record(t, Tour{X: []float64{0, 4000, 4000}, Y: []float64{7, 7, 1007}, Order: []int{0, 1, 2}}) {
		if line, ok := action.(*recorder.Stroke); ok {
			way = line.Path
		}
	}
	require.Len(t, way, 4)
	assert.Equal(t, way[0].Pos, way[3].Pos)
	size := way[2].Pos.Sub(way[0].Pos)
	assert.InDelta(t, 4, float64(size.X/size.Y), 0.01)
}

func TestPNGHasAPlaceForEachPanel(t *testing.T) {
	var file bytes.Buffer
	figure := Figure{Columns: 3, Panels: []Panel{Board{Columns: []int{1, 3, 0, 2}}, HeatMap{Values: [][]float64{{1}}}}}
	require.NoError(t, figure.Write(&file, PNG))
	config, err := png.DecodeConfig(&file)
	require.NoError(t, err)
	assert.Equal(t, 2*panelWidth*dotsPerInch/72, config.Width)
}

func TestRasterFillsThePlaceOfAnImage(t *testing.T) {
	black, grey, white := color.RGBA{A: 255}, color.RGBA{9, 9, 9, 255}, color.RGBA{255, 255, 255, 255}
	canvas := newRaster(4, 3) // two pixels for each point
	img := &image.Paletted{Pix: []uint8{0, 1, 1, 0}, Stride: 2, Rect: image.Rect(0, 0, 2, 2), Palette: color.Palette{black, grey}}
	canvas.DrawImage(vg.Rectangle{Min: vg.Point{X: 1.1, Y: 0.5}, Max: vg.Point{X: 2.4, Y: 1.5}}, img)
	for y, want := range [][]color.RGBA{
		{white, white, white, white, white}, {white, black, grey, grey, white},
		{white, grey, black, black, white}, {white, white, white, white, white},
	} {
		for x := range want {
			assert.Equal(t, want[x], canvas.Image().At(1+x, 2+y), "%d, %d", x, y)
		}
	}
}

func TestMismatchesWriteNothing(t *testing.T) {
	one := []float64{1}
	for _, panels := range [][]Panel{
		nil, {XY{Series: []Series{{X: one}}}}, {XY{Series: []Series{{Error: one}}}}, {HeatMap{Values: [][]float64{one, nil}}},
		{HeatMap{Y: one}}, {Tour{X: one}}, {Tour{X: one, Y: one, Order: []int{1}}}, {Board{Columns: []int{-1}}},
	} {
		var file bytes.Buffer
		require.Error(t, Figure{Panels: panels}.Write(&file, SVG))
		assert.Zero(t, file.Len())
	}
}

func BenchmarkWrite(b *testing.B) {
	many := noise(100_000)
	for name, series := range map[string]Series{
		"small": {Y: noise(20), Error: noise(20)}, "line": {Y: many}, "points": {Y: many, Style: Points}, "bars": {Y: many, Error: many},
	} {
		for _, format := range []Format{SVG, PNG} {
			b.Run(name+"/"+string(format), func(b *testing.B) {
				for b.Loop() {
					require.NoError(b, Figure{Panels: []Panel{XY{Series: []Series{series}}}}.Write(io.Discard, format))
				}
			})
		}
	}
}
