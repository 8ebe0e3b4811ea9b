package euler

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/random"
	"github.com/hopnet-project/hopnet/internal/raw"
	"github.com/hopnet-project/hopnet/internal/round"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

// alone runs work as the one partition of a net.
func alone(t *testing.T, neurons int, work func(at place)) {
	start := &pb.Envelope{Body: &pb.Envelope_Start{Start: &pb.Start{Peers: []*pb.Peer{{}}, Steps: math.MaxUint64}}}
	machine := round.NewMachine(start, func(link *round.Link) (*pb.Result, error) {
		work(newPlace(link, []uint32{0, uint32(neurons)}))
		return nil, nil
	}, round.Serially)
	for state := round.Paused; state != round.Done; {
		_, state = machine.Advance()
	}
	require.NoError(t, machine.Err())
}

// weight is the explicit matrix of grid rows: the weight from line y and column j into line x and column i.
func weight(g *pb.GridRows, x, i, y, j int) float64 {
	is := func(so bool) float64 {
		if so {
			return 1
		}
		return 0
	}
	w := g.Self*is(x == y && i == j) - g.Line*is(x == y) - g.Column*is(i == j) - g.Total -
		g.Diagonal*is(i-x == j-y) - g.Antidiagonal*is(i+x == j+y)
	if d, n := raw.As[float32](g.Distances), int(g.Lines); d != nil {
		w -= g.Legs * (float64(d[x*n+y])*is(j == (i+1)%n) + float64(d[y*n+x])*is(j == (i+n-1)%n))
	}
	return w
}

func TestGridRowsEqualTheirMatrix(t *testing.T) {
	key := random.New(1, random.Trial)
	for _, n := range []int{1, 2, 3, 7, 19} {
		directed, symmetric := make([]float32, n*n), make([]float32, n*n)
		for k := range directed {
			directed[k], symmetric[k] = float32(key.Uniform(uint64(k))), float32(key.Uniform(uint64((1+k/n)*(1+k%n))))
		}
		for name, g := range map[string]*pb.GridRows{
			"hopfield-tank": {Self: 10, Line: 5, Column: 5, Total: 2, Bias: 30, Legs: 5, Distances: raw.Bytes(symmetric)},
			"asymmetric":    {Self: 0.1, Line: 0.4, Column: 0.6, Bias: 0.9, Legs: 0.5, Distances: raw.Bytes(directed)},
			"legs alone":    {Legs: 1, Distances: raw.Bytes(symmetric)},
			"queens":        {Self: 1.06, Line: 1.03, Column: 1.03, Bias: 2, Diagonal: 0.3, Antidiagonal: 0.7},
			"one line":      {Lines: 1, Self: 2, Line: 2, Bias: 1},
		} {
			if g.Columns = uint32(n); g.Lines == 0 {
				g.Lines = g.Columns
			}
			neurons := int(g.Lines) * n
			v, h := make([]float32, neurons), make([]float32, neurons)
			for k := range v {
				v[k] = float32(key.With(1).Uniform(uint64(k)))
			}
			alone(t, neurons, func(at place) {
				view := GridNet(g).Rows.open(at, 1)
				copy(view.own(0), v)
				view.field(0, h)
			})
			for k := range h {
				want := g.Bias
				for from := range v {
					want += weight(g, k/n, k%n, from/n, from%n) * float64(v[from])
				}
				require.InDelta(t, want, h[k], 1e-5*(1+math.Abs(want)), "%s, n = %d, neuron %d", name, n, k)
			}
		}
	}
}

func TestDongsTwoNeuronsHaveFiveStablePoints(t *testing.T) {
	const g, h = 20, 1.5
	settle := func(u1, u2, s float32) (end [3]float32) {
		job := &pb.EulerJob{
			Runs: 1, Starts: [][]byte{raw.Bytes([]float32{u1, u2})}, Adapter: &pb.EulerJob_Dong{Dong: &pb.Dong{H: h, B: 100}},
			Settings: &pb.EvolveSettings{Activation: pb.Activation_ACTIVATION_CLIP, Gain: g, Tau: 1, Dt: 0.1, Steps: 12_000},
		}
		alone(t, 2, func(at place) {
			b := newBatch(job, at, Net{Rows: adaptiveRows{}, Divisor: 1})
			d := b.runs[0].adapter.(*dong)
			d.s.Data[1], d.s.Data[2] = s, s
			b.loop()
			end = [3]float32{b.runs[0].v[0], b.runs[0].v[1], d.reached()[0]}
		})
		for k, value := range end {
			end[k] = float32(math.Round(1000*float64(value))) / 1000
		}
		return end
	}
	stable := [][3]float32{{0, 0, 0}, {1, 1, 1}, {-1, -1, 1}, {1, -1, -1}, {-1, 1, -1}}
	for _, point := range stable {
		require.Equal(t, point, settle(point[0]+0.01, point[1]-0.02, point[2]+0.01), "a nudge from %v", point)
	}
	key := random.New(2, random.Trial)
	for trial := range 20 {
		draw := func(k uint64) float32 { return float32(2*key.With(trial).Uniform(k) - 1) }
		require.Contains(t, stable, settle(draw(0), draw(1), draw(2)))
	}
}
