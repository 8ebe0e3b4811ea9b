package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

const maxNames = 1 << 24

var (
	sourceHeadings = []string{"source", "src", "from", "pre", "presynaptic", "origin", "node1", "neuron1", "neuron 1"}
	targetHeadings = []string{"target", "dst", "dest", "destination", "to", "post", "postsynaptic", "node2", "neuron2", "neuron 2"}
	weightHeadings = []string{"weight", "weights", "w", "value", "strength", "count", "synapses", "cost"}
)

// edgeLayout says where a list of edges starts, and which columns matter.
type edgeLayout struct {
	skip                   int // rows of titles and header
	source, target, weight int // weight is -1 if every edge weighs 1
	width                  int
	unclear                string // a column that may hold the weights, under a heading that does not say so
}

// findEdges tells a list of edges from a matrix: by its header, or else by rows that start with two names.
func findEdges(r *table.Reader) (edgeLayout, bool) {
	rows := r.Ahead()
	if len(rows) == 0 {
		return edgeLayout{}, false
	}
	last := rows[len(rows)-1].Cells
	pairs := 0
	for _, row := range rows {
		if len(row.Cells) >= 2 && table.CountValues(row.Cells[:2]) == 0 {
			pairs++
		}
	}
	named := 2*pairs > len(rows) && len(last) >= 2 && table.CountValues(last[:2]) == 0
	for i, row := range rows {
		column := func(headings []string) int {
			return slices.IndexFunc(row.Cells, func(cell string) bool { return table.OneOf(cell, headings...) })
		}
		l := edgeLayout{skip: i + 1, source: column(sourceHeadings), target: column(targetHeadings), weight: column(weightHeadings), width: len(row.Cells)}
		if l.source < 0 && l.target < 0 && l.weight == 2 && named {
			l.source, l.target = 0, 1
		}
		// A title may have the same words, but not the table's separator and width; so may a matrix of node1, node2.
		fits := row.IsDelimited() || len(row.Cells) == len(last)
		isMatrix := l.weight < 0 && table.OneOf(row.Cells[max(l.source, 0)], "node1", "neuron1", "neuron 1") && !named
		if l.source >= 0 && l.target >= 0 && fits && !isMatrix {
			for c, cell := range last[:min(len(last), l.width)] {
				if l.weight < 0 && c != l.source && c != l.target && table.IsValue(cell) && !table.OneOf(row.Cells[c], "", "id", "index") {
					l.unclear = row.Cells[c]
				}
			}
			return l, true
		}
		if len(row.Cells) == len(last) && table.IsValue(row.Cells[len(last)-1]) && row.IsDelimited() == rows[len(rows)-1].IsDelimited() {
			break // the data has begun
		}
	}
	l := edgeLayout{target: 1, weight: -1, width: len(last)}
	if len(last) > 2 {
		l.weight = 2
	}
	return l, named
}

// readEdges numbers the neurons in the order in which their names first occur or, if all names are whole numbers, in
// the order of those.
func readEdges(r *table.Reader, l edgeLayout) (*Weights, error) {
	if r.Skip(l.skip); l.unclear != "" {
		return nil, r.Errorf("the column %.40q has numbers; head it \"weight\" if they are the weights, or remove it", l.unclear)
	}
	w := &Weights{Order: ByMention}
	numbers, spellings := map[string]uint32{}, map[string]string{}
	neuron := func(cell string) (uint32, error) {
		if number, ok := numbers[cell]; ok {
			return number, nil
		}
		name, err := r.Name(cell)
		lower := strings.ToLower(name)
		switch _, known := numbers[name]; {
		case cell == "":
			err = r.Errorf("the source or target is empty; name both, and start notes with #")
		case len(cell) > maxLabelBytes || len(numbers) == maxNames:
			err = r.Errorf("the limits are %d names of %d bytes each", maxNames, maxLabelBytes)
		case !known && len(name) > 1 && spellings[lower] != "":
			err = r.Errorf("%q and %q differ only in letter case; spell them alike, or rename one if they are two neurons", name, spellings[lower])
		case !known:
			spellings[lower] = name
			numbers[name], w.Names = uint32(len(w.Names)), append(w.Names, name)
		}
		return numbers[name], err
	}
	for r.Next() {
		if len(r.Cells) <= max(l.source, l.target, l.weight) || len(r.Cells) > l.width {
			return nil, r.Errorf("the row has %d cells, but an edge in this file has %d; start notes with #", len(r.Cells), l.width)
		}
		e := Entry{Weight: 1}
		var err error
		if e.Column, err = neuron(r.Cells[l.source]); err == nil {
			e.Row, err = neuron(r.Cells[l.target])
		}
		if err == nil && l.weight >= 0 {
			e.Weight, err = r.Number(r.Cells[l.weight])
		}
		if err == nil {
			w.Entries, err = matrix.Append(r, w.Entries, e)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if w.Neurons = len(w.Names); w.Neurons == 0 {
		return nil, source.Errorf(r.Path, 0, "the file has no edges")
	}
	w.sortNumberedNames(numbers)
	var err error
	w.Entries, err = matrix.Merge(r.Path, w.Entries, w.Neurons)
	return w, err
}

func (w *Weights) sortNumberedNames(numbers map[string]uint32) {
	if slices.ContainsFunc(w.Names, func(name string) bool { return strings.Trim(name, "0123456789") != "" }) {
		return
	}
	slices.SortFunc(w.Names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	moved := make([]uint32, w.Neurons)
	w.Order = AsGiven
	for i, name := range w.Names {
		if moved[numbers[name]] = uint32(i); name != strconv.Itoa(i) {
			w.Order = ByNumber
		}
	}
	for i, e := range w.Entries {
		w.Entries[i] = Entry{Row: moved[e.Row], Column: moved[e.Column], Weight: e.Weight}
	}
}
