package euler

import (
	"slices"

	"github.com/hopnet-project/hopnet/internal/kernel"
	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// GridNet is the net of a job's grid rows.
func GridNet(spec *pb.GridRows) Net { return Net{Rows: gridRows{spec}, Divisor: 1} }

type gridRows struct{ spec *pb.GridRows }

// grid holds nothing for each weight. Every partition sums the lines of the whole state, in the same order.
type grid struct {
	mirror
	spec                *pb.GridRows
	lines, columns      int
	firstLine, ownLines int
	ones                kernel.Matrix[float32] // one row, to sum the columns with
	legs                *legs                  // or nil
	lanes               []gridLane
}

// gridLane is a lane's coefficients, which an adapter may change, and its scratch.
type gridLane struct {
	bias, self, line, column float32

	lineSums, columnSums     []float32
	offsets                  []float32 // what is added to each own line
	diagonals, antidiagonals []float32 // by i - x + lines - 1, and by i + x
	neighbours               kernel.Matrix[float32]
}

func (rows gridRows) open(at place, lanes int) view {
	spec := rows.spec
	lines, columns := int(spec.Lines), int(spec.Columns)
	g := &grid{
		mirror: newMirror(at, lanes), spec: spec, lines: lines, columns: columns,
		firstLine: at.first / columns, ownLines: at.count / columns,
		ones: kernel.NewMatrix(slices.Repeat([]float32{1}, lines), lines),
	}
	if len(spec.Distances) > 0 {
		g.legs = newLegs(kernel.NewMatrix(raw.As[float32](spec.Distances), lines), float32(spec.Legs), g.firstLine, g.ownLines)
	}
	for lane := range lanes {
		g.lanes = append(g.lanes, gridLane{
			bias: float32(spec.Bias), self: float32(spec.Self), line: float32(spec.Line), column: float32(spec.Column),
			lineSums: raw.Make[float32](lines), columnSums: raw.Make[float32](columns), offsets: make([]float32, g.ownLines),
			diagonals: raw.Make[float32](lines + columns - 1), antidiagonals: raw.Make[float32](lines + columns - 1),
		})
		if g.legs != nil {
			g.lanes[lane].neighbours = newLanes(g.legs.weights.Columns, columns)
		}
	}
	return g
}

func (g *grid) state(lane int) kernel.Matrix[float32] {
	return kernel.NewMatrix(g.v.Row(lane), g.columns)
}

func (g *grid) sumLines(lane int) []float32 {
	sums := g.lanes[lane].lineSums
	kernel.SumRows(sums, g.state(lane))
	return sums
}

func (g *grid) sumColumns(lane int) []float32 {
	sums := g.lanes[lane].columnSums
	clear(sums)
	kernel.MulAdd(kernel.NewMatrix(sums, g.columns), g.ones, g.state(lane))
	return sums
}

// prepare leaves all to field, so that a run's whole step is made while its state is in the cache.
func (g *grid) prepare([]int) {}

// field includes the bias. It leaves the sums of lines and columns in the lane, unless all their weights are zero.
func (g *grid) field(lane int, fields []float32) {
	l, v, h := &g.lanes[lane], g.state(lane), kernel.NewMatrix(fields, g.columns)
	if l.bias == 0 && l.self == 0 && l.line == 0 && l.column == 0 && g.spec.Total == 0 {
		clear(fields)
	} else {
		lineSums, columnSums := g.sumLines(lane), g.sumColumns(lane)
		constant := l.bias - float32(g.spec.Total)*kernel.Sum(lineSums)
		for k, sum := range lineSums[g.firstLine:][:g.ownLines] {
			l.offsets[k] = constant - l.line*sum
		}
		kernel.MixRows(h, l.self, kernel.NewMatrix(g.own(lane), g.columns), -l.column, kernel.Repeat(columnSums, h.Rows), l.offsets)
	}
	if g.spec.Diagonal != 0 {
		g.addDiagonals(h, v, l.diagonals, float32(g.spec.Diagonal), g.lines-1, -1)
	}
	if g.spec.Antidiagonal != 0 {
		g.addDiagonals(h, v, l.antidiagonals, float32(g.spec.Antidiagonal), 0, 1)
	}
	if g.legs != nil {
		g.legs.add(h, v, l.neighbours)
	}
}

// addDiagonals takes off h the sums along one direction, in which line x starts at sums[start + slope*x].
func (g *grid) addDiagonals(h, v kernel.Matrix[float32], sums []float32, weight float32, start, slope int) {
	clear(sums)
	for x := range g.lines {
		part := sums[start+slope*x:][:g.columns]
		kernel.Mix(part, 1, part, 1, v.Row(x), 0)
	}
	for k := range g.ownLines {
		kernel.Mix(h.Row(k), 1, h.Row(k), -weight, sums[start+slope*(g.firstLine+k):], 0)
	}
}

// atGoal looks at the whole state, so every partition answers alike.
func (r *run) atGoal(step int) bool {
	goal := r.job.Grid.GetGoal()
	if goal == nil || step < int(goal.FromStep) {
		return false
	}
	g := r.view.(*grid)
	v, on, off := g.state(r.lanes[0]), float32(0.5+goal.Margin), float32(0.5-goal.Margin)
	for x := range g.lines {
		if kernel.Max(v.Row(x)) <= on {
			return false
		}
	}
	span := g.lines + g.columns
	taken := make([]bool, 3*span)
	for x := range g.lines {
		line := v.Row(x)
		i := slices.IndexFunc(line, func(v float32) bool { return v > off })
		if line[i] <= on || kernel.Max(line[i+1:]) > off || taken[i] || taken[span+i-x+g.lines] || taken[2*span+i+x] {
			return false
		}
		taken[i], taken[span+i-x+g.lines], taken[2*span+i+x] = true, goal.Diagonals, goal.Diagonals
	}
	return true
}
