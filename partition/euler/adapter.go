package euler

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/kernel"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// adapter changes one run's coefficients or rows. What it works out from the whole state, every partition works out
// alike.
type adapter interface {
	// exchanged follows the barrier, and comes before the verdict and the fields.
	exchanged()
	// push may add to the run's h, and change the pace of this step.
	push(step int, now *pace)
	// activate may set the v that holds after so many steps, and reports whether it did.
	activate(step int) bool
	// reached is this partition's share of what has adapted.
	reached() []float32
}

func newAdapter(r *run) adapter {
	switch spec := r.job.Adapter.(type) {
	case *pb.EulerJob_Ascent:
		return newAscent(onGrid(r), spec.Ascent)
	case *pb.EulerJob_Multipliers:
		g := onGrid(r)
		return &multipliers{gridRun: g, spec: spec.Multipliers, byLine: make([]float32, g.lines), byColumn: make([]float32, g.columns)}
	case *pb.EulerJob_SoftAssignment:
		return newSoftAssignment(onGrid(r), spec.SoftAssignment)
	case *pb.EulerJob_Dong:
		return newDong(r, spec.Dong)
	}
	return fixed{}
}

// fixed is the adapter that changes nothing.
type fixed struct{}

func (fixed) exchanged()         {}
func (fixed) push(int, *pace)    {}
func (fixed) activate(int) bool  { return false }
func (fixed) reached() []float32 { return nil }

// gridRun is what an adapter of grid rows works on.
type gridRun struct {
	fixed
	*grid
	lane    int
	u, v, h kernel.Matrix[float32] // the own lines
}

func onGrid(r *run) gridRun {
	g := r.view.(*grid)
	return gridRun{
		grid: g, lane: r.lanes[0],
		u: kernel.NewMatrix(r.u, g.columns), v: kernel.NewMatrix(r.v, g.columns), h: kernel.NewMatrix(r.h, g.columns),
	}
}

// ascent is Park's rule: the coefficient of a penalty grows with that penalty.
type ascent struct {
	gridRun
	rate    float64
	c       [4]float64
	squares []float32
}

func newAscent(g gridRun, spec *pb.Ascent) *ascent {
	a := &ascent{gridRun: g, rate: spec.Rate, c: [4]float64{0.25, 0.25, 0.25, 0.25}, squares: make([]float32, g.neurons)}
	a.apply()
	return a
}

// apply sets the field -C1 (r - v) - C2 (c - v) - C3 (r - 1) - C4 (c - 1).
func (a *ascent) apply() {
	l, c := &a.lanes[a.lane], a.c
	l.line, l.column, l.self, l.bias = float32(c[0]+c[2]), float32(c[1]+c[3]), float32(c[0]+c[1]), float32(c[2]+c[3])
}

// push uses E1 = 1/2 (sum r^2 - sum v^2) and E3 = 1/2 sum (r - 1)^2, and the same by columns for E2 and E4.
func (a *ascent) push(int, *pace) {
	l, v := &a.lanes[a.lane], a.grid.v.Row(a.lane)
	kernel.Mul(a.squares, v, v)
	squares := float64(kernel.Sum(a.squares))
	for k, sums := range [][]float32{l.lineSums, l.columnSums} {
		pairs, misses := -squares, 0.0
		for _, sum := range sums {
			pairs, misses = pairs+float64(sum)*float64(sum), misses+float64(sum-1)*float64(sum-1)
		}
		a.c[k], a.c[k+2] = a.c[k]+a.rate*max(pairs, 0)/2, a.c[k+2]+a.rate*misses/2
	}
	floats.Scale(1/(a.c[0]+a.c[1]+a.c[2]+a.c[3]), a.c[:])
	a.apply()
}

func (a *ascent) reached() []float32 {
	if a.Index > 0 {
		return nil
	}
	return []float32{float32(a.c[0]), float32(a.c[1]), float32(a.c[2]), float32(a.c[3])}
}

// multipliers are neurons that integrate how far each line and column is from a sum of 1.
type multipliers struct {
	gridRun
	spec             *pb.Multipliers
	byLine, byColumn []float32
}

func (m *multipliers) push(step int, _ *pace) {
	l, rate := &m.lanes[m.lane], float32(m.spec.Rate)
	kernel.Mix(m.byLine, 1, m.byLine, rate, l.lineSums, -rate)
	kernel.Mix(m.byColumn, 1, m.byColumn, rate, l.columnSums, -rate)
	for k := range l.offsets {
		l.offsets[k] = -m.byLine[m.firstLine+k]
	}
	kernel.MixRows(m.h, 1, m.h, -1, kernel.Repeat(m.byColumn, m.h.Rows), l.offsets)
	l.self = float32(m.grid.spec.Self + m.spec.Sharpening*float64(step+1))
}

// softAssignment keeps the sum of each line at 1 by its activation, and that of each column by a multiplier neuron.
type softAssignment struct {
	gridRun
	spec        *pb.SoftAssignment
	byColumn    []float32
	temperature float32 // of the last activation
}

func newSoftAssignment(g gridRun, spec *pb.SoftAssignment) *softAssignment {
	g.resend = true
	return &softAssignment{gridRun: g, spec: spec, byColumn: make([]float32, g.columns)}
}

// cooled is the share of the cooling that is over at a step, and the temperature then.
func (s *softAssignment) cooled(step int) (progress, temperature float64) {
	progress = min(1, float64(step)/float64(s.spec.Steps))
	return progress, s.spec.Hot * math.Pow(s.spec.Cold/s.spec.Hot, progress)
}

func (s *softAssignment) push(step int, now *pace) {
	p, temperature := s.cooled(step)
	dt := min(0.5, 4*temperature/s.spec.Stiffness)
	now.dt, now.sigma = float32(dt), float32(temperature*math.Sqrt(3*(2-dt)/dt)*max(math.Pow(1-p, 0.75), 0.01))
	s.temperature = float32(temperature)
	overtime := 0.01 * float32(max(0, step-int(s.spec.Steps)))
	for k := range s.ownLines {
		kernel.Mix(s.h.Row(k), 1, s.h.Row(k), s.spec.Scales[s.firstLine+k]*float32(5*p*p-2)+overtime, s.v.Row(k), 0)
	}
}

// activate is v = softmax((u - multiplier) / T) along each line. The floor keeps every column's sum above zero.
func (s *softAssignment) activate(step int) bool {
	const floor = -30
	if step == 0 {
		s.temperature = float32(s.spec.Hot)
	}
	for k := range s.ownLines {
		v := s.v.Row(k)
		kernel.Mix(v, 1/s.temperature, s.u.Row(k), -1/s.temperature, s.byColumn, 0)
		kernel.Exp(v, v, -kernel.Max(v), floor)
		kernel.Mix(v, 1/kernel.Sum(v), v, 0, v, 0)
	}
	return true
}

func (s *softAssignment) exchanged() {
	sums := s.sumColumns(s.lane)
	for i, sum := range sums {
		s.byColumn[i] += s.temperature * float32(math.Log(float64(sum)))
		sums[i] = 1 / sum
	}
	v := s.state(s.lane)
	for x := range s.lines {
		kernel.Mul(v.Row(x), v.Row(x), sums)
	}
}
