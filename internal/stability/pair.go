package stability

import (
	"math"

	"github.com/hopnet-project/hopnet/internal/random"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// separation is a neighbour's distance, as a share of the potentials' size: far above the rounding of float32, and
// small enough for the activation to be nearly straight across it.
const separation = 1e-3

// pair is a run and its neighbour.
type pair struct {
	state, neighbour []float32
	unit             float64 // 1/gain, the least size that the potentials count as having
	key              random.Key
	gap              float64 // between the two at the start of a stretch

	diverged bool
	growth   float64    // of the logarithm of the gap, over the measured steps
	halfway  []float32  // the state at the first measured step
	path     [4]float64 // the length that the run covered in each quarter
}

func distance(x, y []float32) float64 {
	sum := 0.0
	for i, value := range x {
		d := float64(value) - float64(y[i])
		sum += float64(d * d)
	}
	return math.Sqrt(sum)
}

// place puts the neighbour at its distance, in the direction of a point, or at random if that is the state itself.
func (p *pair) place(toward []float32) {
	n := len(p.state)
	p.neighbour = make([]float32, n)
	wanted := separation * max(distance(p.state, p.neighbour), p.unit*math.Sqrt(float64(n)))
	length := distance(toward, p.state)
	for i, u := range p.state {
		if length > 0 {
			p.neighbour[i] = u + float32((float64(toward[i])-float64(u))*wanted/length)
		} else {
			p.neighbour[i] = u + float32((2*p.key.Uniform(uint64(i))-1)*wanted*math.Sqrt(3/float64(n)))
		}
	}
	p.flush(p.state)
	p.flush(p.neighbour)
	p.gap = distance(p.neighbour, p.state)
}

// flush ends a decay toward zero before it reaches the subnormal numbers, which many CPUs are slow with.
func (p *pair) flush(potentials []float32) {
	for i, u := range potentials {
		if math.Abs(float64(u)) < 1e-15*p.unit {
			potentials[i] = 0
		}
	}
}

// take follows a stretch in some quarter of the run, and returns the logarithm of the factor by which the gap grew.
func (p *pair) take(run, neighbour End, quarter int) float64 {
	const lost = 1e-5 // the factor that is counted where float32 can no longer tell the two apart
	if p.diverged = p.diverged || run.Outcome == pb.Outcome_OUTCOME_DIVERGED || neighbour.Outcome == pb.Outcome_OUTCOME_DIVERGED; p.diverged {
		return 0
	}
	growth := math.Log(lost)
	if factor := distance(run.Values, neighbour.Values) / p.gap; factor > lost && p.gap > 0 {
		growth = math.Log(factor)
	}
	if quarter >= 2 {
		p.growth += growth
		if p.halfway == nil {
			p.halfway = p.state
		}
	}
	p.path[quarter] += distance(run.Values, p.state)
	p.state = run.Values
	p.place(neighbour.Values)
	return growth
}

// keepsMoving reports whether the run has not slowed down, and has gone round rather than crept one way. Movement that
// is smaller than the gap may be rounding.
func (p *pair) keepsMoving() bool {
	measured := p.path[2] + p.path[3]
	return p.path[3] > 0.75*p.path[2] && measured > 2*distance(p.state, p.halfway) && measured > 10*p.gap
}
