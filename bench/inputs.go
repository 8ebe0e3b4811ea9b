package main

import (
	"math"
	"os"
	"path/filepath"

	"github.com/hopnet-project/hopnet/client"
	"github.com/hopnet-project/hopnet/internal/format"
)

// published is the path of a file in the folder of published data, or empty if it is not there.
func (s suite) published(name string) string {
	path := must(filepath.Abs(filepath.Join(s.data, name)))
	if _, err := os.Stat(path); s.data == "" || err != nil {
		return ""
	}
	return path
}

// save writes an array into the trial's folder, and returns its name.
func save[T int8 | float32 | float64](t *trial, name string, rows, columns int, fill func(index int, row []T)) string {
	writer, row := must(format.CreateArray[T](t.path(name), rows, columns)), make([]T, columns)
	defer writer.Discard()
	for index := range rows {
		fill(index, row)
		check(writer.WriteRow(row))
	}
	check(writer.Commit())
	return name
}

func (t *trial) saveNormal(name string, rows, columns int, deviation float64) string {
	return save(t, name, rows, columns, func(_ int, row []float32) {
		for i := range row {
			row[i] = float32(deviation * t.random.NormFloat64())
		}
	})
}

func (t *trial) saveUniform(name string, rows, columns int) string {
	return save(t, name, rows, columns, func(_ int, row []float64) {
		for i := range row {
			row[i] = t.random.Float64()
		}
	})
}

func (t *trial) saveStates(name string, states []client.State) string {
	return save(t, name, len(states), states[0].Len(), func(k int, row []int8) { format.Unpack(row, states[k], -1) })
}

func (t *trial) readStates(name string) (states []client.State) {
	for pattern, err := range format.Patterns([]string{t.path(name)}, format.PatternOptions{}) {
		states = append(states, must(pattern, err).Bits)
	}
	return states
}

func (t *trial) loadStates(name string, count int) []client.State {
	states := t.readStates(name)
	expect(len(states) == count, "%s has %d states, and not %d", name, len(states), count)
	return states
}

func (t *trial) randomStates(count, neurons int) []client.State {
	states := make([]client.State, count)
	for k := range states {
		states[k] = client.NewState(neurons)
		for w := range states[k].Words() {
			states[k].Words()[w] = t.random.Uint64()
		}
		states[k].Trim()
	}
	return states
}

// noise is the share of a probe's neurons that differ from its pattern.
const noise = 0.1

func (t *trial) noisy(pattern client.State) client.State {
	probe := pattern.Clone()
	for i := range probe.Len() {
		if t.random.Float64() < noise {
			probe.Flip(i)
		}
	}
	return probe
}

// spinGlass is symmetric weights of +1 (on) and -1 (off). The bits on its diagonal are off and stand for 0.
type spinGlass []client.State

func (t *trial) spinGlass(neurons int) spinGlass {
	glass := t.randomStates(neurons, neurons)
	for i, row := range glass {
		for j := range i {
			row.Set(j, glass[j].On(i))
		}
		row.Set(i, false)
	}
	return glass
}

func (g spinGlass) save(t *trial) string {
	return save(t, "glass.npy", len(g), len(g), func(i int, row []int8) {
		format.Unpack(row, g[i], -1)
		row[i] = 0
	})
}

// rests reports whether no neuron would flip.
func (g spinGlass) rests(state client.State) bool {
	for i, row := range g {
		field, on := len(g)-2*row.Distance(state)-1, state.On(i)
		if on { // the diagonal has added -s_i
			field += 2
		}
		if field >= 0 != on {
			return false
		}
	}
	return true
}

// scribbles are 28 by 28 pictures in ten classes. Like handwritten digits, they are mostly off, and those of a class
// are one thick stroke with its corners moved.
func (t *trial) scribbles(count int) []client.State {
	const side, corners = 28, 5
	var classes [10][corners]complex128
	for c := range classes {
		for k := range corners {
			classes[c][k] = complex(7+14*t.random.Float64(), 4+20*t.random.Float64())
		}
	}
	pictures := make([]client.State, count)
	for p := range pictures {
		pictures[p] = client.NewState(side * side)
		stroke := classes[p%len(classes)]
		for k := range stroke {
			stroke[k] += complex(2*t.random.NormFloat64(), 2*t.random.NormFloat64())
		}
		for step := range (corners - 1) * side {
			from, to := stroke[step/side], stroke[step/side+1]
			pen := from + (to-from)*complex(float64(step%side)/side, 0)
			for dot := range 9 {
				x, y := int(math.Round(real(pen)))+dot%3-1, int(math.Round(imag(pen)))+dot/3-1
				if min(x, y) >= 0 && max(x, y) < side {
					pictures[p].Set(y*side+x, true)
				}
			}
		}
	}
	return pictures
}
