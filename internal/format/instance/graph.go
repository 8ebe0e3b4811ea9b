package instance

import (
	"fmt"
	"slices"

	"github.com/hopnet-project/hopnet/internal/format/matrix"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// GraphFormats are the formats of ReadGraph.
var GraphFormats = []string{"gset", "dimacs", "matrix"}

// Graph is undirected, and has no loops.
type Graph struct {
	Vertices      int
	Edges         []Pair
	VertexWeights []float64 // nil if the file gives none
	Convention    string    // a sentence on how the file was read
}

// ReadGraph reads a G-set, Biq Mac or DIMACS graph, or a matrix.
func ReadGraph(path, format string) (*Graph, error) {
	in, err := open(path, format, GraphFormats)
	if err != nil {
		return nil, err
	}
	defer in.file.Close()
	g := &Graph{}
	if format = in.graphFormat(); in.format == "" && format != "dimacs" && in.Reader != nil && in.isBareEdges() {
		return nil, in.file.Errorf("this looks like a list of edges; put the numbers of vertices and edges above it, and count vertices from 1")
	}
	switch format {
	case "dimacs":
		g.Convention = "DIMACS graph: vertices count from 1, and a repeated edge counts once"
		err = g.readDimacs(in)
	case "gset":
		g.Convention = "G-set graph: vertices count from 1, each line is an edge, and repeated edges add"
		in.SkipTitles()
		if g.Vertices, g.Edges, err = in.counted(2, true); err == nil {
			g.Edges, err = matrix.Merge(path, upper(g.Edges), g.Vertices)
		}
	case "matrix":
		g.Convention = "Adjacency matrix: an edge counts once, whether in one triangle or in both"
		var m *matrix.Matrix
		if m, err = in.squareMatrix(); err == nil {
			g.Vertices = m.Rows
			g.Edges, err = in.once(m.NonZero(), m.Rows)
		}
	default:
		err = in.file.Errorf("this may be a graph or a 2 by 2 matrix; say which with --format gset or --format matrix")
	}
	if err == nil {
		err = in.checkUsed(g.Vertices, len(g.Edges))
	}
	if err != nil {
		return nil, err
	}
	listed := len(g.Edges)
	if g.Edges = slices.DeleteFunc(g.Edges, func(e Pair) bool { return e.Row == e.Column }); len(g.Edges) < listed {
		g.Convention += fmt.Sprintf("; loops (%d) are left out", listed-len(g.Edges))
	}
	g.Convention += "."
	return g, nil
}

func (in *input) graphFormat() string {
	switch {
	case in.Reader == nil:
		return "matrix"
	case in.format != "":
		return in.format
	case in.hasKeywords():
		return "dimacs"
	case in.hasCorner():
		return "matrix"
	}
	switch widths := in.widths(); {
	case len(widths) == 0 || widths[0] != 2:
		return "matrix"
	case !slices.Equal(widths, []int{2, 2}):
		return "gset"
	case slices.Contains(in.Ahead()[len(in.Ahead())-1].Cells, "0"): // which is no vertex
		return "matrix"
	}
	return ""
}

// isBareEdges knows rows of two or three cells that are too many for a matrix, and do not start with "n m".
func (in *input) isBareEdges() bool {
	rows, widths := in.Ahead(), in.widths()
	if len(widths) < 5 || widths[0] != widths[1] {
		return false
	}
	return widths[0] == 3 || widths[0] == 2 && table.OneOf(rows[len(rows)-len(widths)].Cells[0], "0", "1") // too few for n
}

func (g *Graph) readDimacs(in *input) error {
	if !in.nextWords() || len(in.Cells) != 4 || !table.OneOf(in.Cells[0], "p") {
		return in.Errorf("expected \"p edge VERTICES EDGES\"")
	}
	line := in.Line
	n, promised, err := in.sizes(in.Cells[2:])
	var weights []Pair
	for err == nil && in.nextWords() {
		switch {
		case table.OneOf(in.Cells[0], "e", "a"):
			g.Edges, err = in.appendEntry(g.Edges, in.Cells[1:], 2, 1, n)
		case table.OneOf(in.Cells[0], "n", "v") && len(in.Cells) == 3:
			weights, err = in.appendEntry(weights, []string{in.Cells[1], in.Cells[1], in.Cells[2]}, 3, 1, n)
		default:
			err = in.Errorf("expected \"e VERTEX VERTEX\", \"n VERTEX WEIGHT\" or a \"c\" comment")
		}
	}
	listed := len(g.Edges)
	if err == nil {
		g.Edges, err = in.once(g.Edges, n)
	}
	if err != nil {
		return err
	}
	// Headers count lines, distinct edges, or each edge in both directions.
	if promised == len(g.Edges) || promised == 2*listed {
		listed = promised
	}
	if err := matrix.CheckCount(in.Reader, line, promised, listed, "edges"); err != nil {
		return err
	}
	if g.Vertices = n; weights != nil {
		if err := in.checkUsed(n, len(g.Edges)); err != nil {
			return err
		}
		g.VertexWeights = slices.Repeat([]float64{1}, n)
		for _, w := range weights {
			g.VertexWeights[w.Row] = w.Weight
		}
	}
	return nil
}
