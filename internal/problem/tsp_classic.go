package problem

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopnet-project/hopnet/internal/raw"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const classicGain = 50

// classicTsp is an instance scaled for the classic coefficients.
type classicTsp struct {
	*tsp
	scaled []byte   // the distances
	starts [][]byte // Willshaw's bias, or nothing
}

func (t *tsp) classic() (*Problem, error) {
	if t.Willshaw && len(t.X) == 0 {
		return nil, errors.New("the start of Willshaw needs the cities' places, and there are only distances; use --start random")
	} else if !(math.Abs(t.SelfDistance) <= 1e15) {
		return nil, fmt.Errorf("the distance from a city to itself is %g; the limit is 1e15", t.SelfDistance)
	}
	x, y, scale := t.intoUnitSquare()
	scaled := floats.ScaleTo(make([]float64, t.n*t.n), scale, t.distances)
	for city := range t.n {
		scaled[city*t.n+city] = t.SelfDistance
	}
	c := classicTsp{tsp: t, scaled: raw.Bytes(raw.Narrow(scaled))}
	if t.Willshaw {
		bias := make([]float32, t.n*t.n)
		for k := range bias {
			sin, cos := math.Sincos(2 * math.Pi * float64(k%t.n) / float64(t.n))
			bias[k] = float32(0.02 * ((x[k/t.n]-0.5)*cos - (y[k/t.n]-0.5)*sin))
		}
		c.starts = [][]byte{raw.Bytes(bias)}
	}
	p := &Problem{Runs: min(max(1e8/(t.n*t.n*t.n), 2), 100)}
	switch t.Method {
	case pb.TspMethod_TSP_METHOD_HOPFIELD_TANK:
		return p, c.hopfieldTank(p)
	case pb.TspMethod_TSP_METHOD_PENALTY:
		return p, c.penalty(p)
	case pb.TspMethod_TSP_METHOD_PARK:
		return p, c.park(p)
	}
	return nil, fmt.Errorf("method %d is not one that this release knows", t.Method)
}

// intoUnitSquare moves and scales places that lie outside the unit square into it, and returns the factor that makes
// the longest distance that between the places. Without places, it keeps that distance within the square's diagonal.
func (t *tsp) intoUnitSquare() (x, y []float64, scale float64) {
	longest := floats.Norm(t.distances, math.Inf(1))
	if len(t.X) == 0 || longest == 0 {
		return t.X, t.Y, min(1, math.Sqrt2/longest)
	}
	left, bottom, side := floats.Min(t.X), floats.Min(t.Y), 1.0
	if right, top := floats.Max(t.X), floats.Max(t.Y); min(left, bottom) >= 0 && max(right, top) <= 1 {
		left, bottom = 0, 0
	} else if extent := max(right-left, top-bottom); extent > 0 {
		side = extent
	}
	widest := 0.0
	for city := range t.n {
		x, y = append(x, (t.X[city]-left)/side), append(y, (t.Y[city]-bottom)/side)
		for other := range city {
			widest = max(widest, math.Hypot(x[city]-x[other], y[city]-y[other]))
		}
	}
	return x, y, widest / longest
}

// job starts every v near 1/n.
func (c classicTsp) job(grid *pb.GridRows, legs float64, settings *pb.EvolveSettings, spread float64) *pb.EulerJob {
	grid.Distances, grid.Legs, grid.HoldFirst = c.scaled, legs, c.FixFirst
	return &pb.EulerJob{Settings: settings, Grid: grid, Starts: c.starts, Centre: oneIn(c.n) / (2 * settings.Gain), Spread: spread}
}

// hopfieldTank is du/dt = -u - A (r - v) - B (c - v) + C (N - sum of all v) - D legs.
func (c classicTsp) hopfieldTank(p *Problem) error {
	k, err := coefficients(c.given, "A, B, C, D and N", 500, 500, 200, 500, float64(c.n+5))
	p.Steps, p.Advice = 1000, "Hopfield and Tank's net seldom finds a tour, and hardly ever past 10 cities; try more --runs, or --method auto"
	p.Euler = func(steps int, _ []float32) *pb.EulerJob {
		grid := penalties(c.n, []float64{k[0], k[1], 0, 0})
		grid.Total, grid.Bias, grid.Goal = k[2], k[2]*k[4], &pb.Goal{}
		return c.job(grid, k[3], recipe{gain: classicGain, dt: 1e-5, tolerance: 1, decays: true}.settings(c.given, steps), 0.002)
	}
	return err
}

// penaltyJob is du/dt = -C1 (r - v) - C2 (c - v) - C3 (r - 1) - C4 (c - 1) - C5 legs, with gain u kept within 5.
func (c classicTsp) penaltyJob(k []float64, steps int) *pb.EulerJob {
	settings := recipe{gain: classicGain, dt: 0.01}.settings(c.given, steps)
	job := c.job(penalties(c.n, k), k[4], settings, 0.01/settings.Gain)
	job.Low, job.High = -5/settings.Gain, 5/settings.Gain
	return job
}

// fewCitiesC5 weighs the length of a tour of under six cities. Their legs are as long as the square is wide, and at the
// usual C5 they outweigh the penalties, so that no v ends above a half.
func (c classicTsp) fewCitiesC5() float64 { return 0.025 * float64(c.n-1) }

func (c classicTsp) penalty(p *Problem) error {
	defaults := []float64{0.05, 0.05, 0.45, 0.45, 0.2}
	if c.n < 6 { // a tour and its reverse would otherwise share the stops
		defaults = []float64{0.1, 0.1, 0.4, 0.4, 0.2}
	}
	if c.n < 4 {
		defaults[4] = c.fewCitiesC5()
	}
	k, err := coefficients(c.given, "C1 to C5", defaults...)
	p.Steps, p.Advice = 2000, "try a smaller C5 in --coefficients, --method park to adapt the others, or --method auto"
	p.Euler = func(steps int, _ []float32) *pb.EulerJob { return c.penaltyJob(k, steps) }
	return err
}

func (c classicTsp) park(p *Problem) error {
	c5 := 0.5
	if c.n < 6 {
		c5 = c.fewCitiesC5()
	}
	k, err := coefficients(c.given, "only C5, since the others adapt", c5)
	if err != nil {
		return err
	}
	p.Steps, p.Advice = 2000, fmt.Sprintf("try a smaller C5, such as --coefficients %.2g, or --method auto", 0.4*k[0])
	p.Tuning = c.penaltyJob([]float64{0, 0, 0, 0, k[0]}, 3000)
	p.Tuning.Adapter, p.Tuning.Settings.RecordEvery = &pb.EulerJob_Ascent{Ascent: &pb.Ascent{Rate: 0.01}}, 20
	p.Euler = func(steps int, tuned []float32) *pb.EulerJob {
		return c.penaltyJob([]float64{float64(tuned[0]), float64(tuned[1]), float64(tuned[2]), float64(tuned[3]), k[0]}, steps)
	}
	return nil
}
