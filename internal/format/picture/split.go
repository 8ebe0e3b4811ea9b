package picture

import (
	"math"
	"math/bits"
	"slices"

	"github.com/hopnet-project/hopnet/internal/bitvec"
)

// upright turns and mirrors a picture as a viewer would.
func (g Grey) upright(orientation int) Grey {
	if orientation < 2 || orientation > 8 {
		return g
	}
	// Steps through the stored levels for one pixel to the right and one down, in orientations 2 to 8.
	w := g.Width
	steps := [][2]int{{-1, w}, {-1, -w}, {1, -w}, {w, 1}, {-w, 1}, {-w, -1}, {w, -1}}[orientation-2]
	turned := Grey{g.Width, g.Height, make([]uint16, 0, len(g.Levels))}
	if orientation >= 5 {
		turned.Width, turned.Height = g.Height, g.Width
	}
	corner := max(0, -steps[0]*(turned.Width-1)) + max(0, -steps[1]*(turned.Height-1))
	for y := range turned.Height {
		for x := range turned.Width {
			turned.Levels = append(turned.Levels, g.Levels[corner+x*steps[0]+y*steps[1]])
		}
	}
	return turned
}

// Resize gives each new pixel the mean of the area that it covers, so a drawing that is enlarged stays sharp.
func (g Grey) Resize(width, height int) Grey {
	if width == g.Width && height == g.Height {
		return g
	}
	// Across, an old pixel is width units long and a new one g.Width. A new one covers the old ones from first to end,
	// less some units of the first and of the last.
	type span struct{ first, end, before, after int32 }
	spans := make([]span, width)
	for x := range spans {
		left, right := x*g.Width, (x+1)*g.Width
		first, end := left/width, (right+width-1)/width
		spans[x] = span{int32(first), int32(end), int32(left - first*width), int32(end*width - right)}
	}
	resized := Grey{width, height, make([]uint16, 0, width*height)}
	area, sums := g.Width*g.Height, make([]int, width)
	for y := range height {
		clear(sums)
		for row := y * g.Height / height; row*height < (y+1)*g.Height; row++ {
			tall, levels := overlap(row, height, y, g.Height), g.Levels[row*g.Width:][:g.Width]
			for x, s := range spans {
				whole := 0
				for _, level := range levels[s.first:s.end] {
					whole += int(level)
				}
				sums[x] += tall * (width*whole - int(s.before)*int(levels[s.first]) - int(s.after)*int(levels[s.end-1]))
			}
		}
		for _, sum := range sums {
			resized.Levels = append(resized.Levels, uint16((sum+area/2)/area))
		}
	}
	return resized
}

// overlap is the length that the i-th interval of length a shares with the j-th of length b.
func overlap(i, a, j, b int) int { return min((i+1)*a, (j+1)*b) - max(i*a, j*b) }

// Split turns on the pixels at or above a level from 0 to 255. Level 0 stands for Otsu's threshold.
func (g Grey) Split(level float64) bitvec.Vector {
	threshold := int(math.Ceil(level * (White / 255)))
	if level == 0 {
		threshold = g.otsu()
	}
	on := bitvec.New(len(g.Levels))
	words := on.Words()
	for i, level := range g.Levels {
		words[i>>6] |= uint64(threshold-1-int(level)) >> 63 << (i & 63)
	}
	return on
}

// A picture is flat if its two classes are both close and no better parted than noise is. The best split explains
// 2/pi of the variance of Gaussian noise, at most 0.8 of uniform noise on four or more levels, and all of the variance
// of a drawing in two levels.
const (
	noiseGap   = 12 * (White / 255)
	noiseShare = 0.85
)

// otsu returns the least level of the light class, in the split with the greatest variance between the classes.
// A flat picture is all on or all off, by its mean.
func (g Grey) otsu() int {
	low, high := slices.Min(g.Levels), slices.Max(g.Levels)
	shift := max(0, bits.Len16(high-low)-8) & 15
	var counts [256]int32
	for _, level := range g.Levels {
		counts[uint8((level-low)>>shift)]++
	}
	var total, sum, squares float64
	for bin, count := range counts {
		n, x := float64(count), float64(bin)
		total, sum, squares = total+n, sum+float64(n*x), squares+float64(n*x*x)
	}
	var dark, darkSum, best, bestGap float64
	bestBin := 0
	for bin, count := range counts {
		dark, darkSum = dark+float64(count), darkSum+float64(int(count)*bin)
		if count == 0 || dark == total {
			continue
		}
		gap := (sum-darkSum)/(total-dark) - darkSum/dark
		if between := dark * (total - dark) * gap * gap; between > best {
			best, bestGap, bestBin = between, gap, bin
		}
	}
	binWidth := float64(int(1) << shift)
	switch {
	case best > 0 && (bestGap*binWidth >= noiseGap || best >= noiseShare*(float64(total*squares)-float64(sum*sum))):
		return int(low) + (bestBin+1)<<shift
	case float64(low)+sum/total*binWidth > White/2:
		return 0
	}
	return White + 1
}
